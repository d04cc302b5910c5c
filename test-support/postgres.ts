import { SqlClient } from "@effect/sql"
import { PgClient } from "@effect/sql-pg"
import { Effect, Redacted } from "effect"
import { randomBytes } from "node:crypto"
import { afterAll, beforeAll } from "vitest"
import { postgresBinaries, PostgresServer } from "./PostgresServer.js"
import { allOf, installed, type Requirement } from "./requirement.js"

const givenUrl = process.env.FIREBREAK_TEST_DATABASE_URL || undefined

const startsPostgres = allOf(
  {
    isMet: postgresBinaries !== undefined,
    advice: "Install PostgreSQL (on Debian: apt install postgresql), or put initdb and postgres on the PATH."
  },
  installed("coreutils dash", "cp", "id", "sh")
)

/** For tests that stop or freeze the server, and so must start their own. */
export const ownPostgres = allOf(startsPostgres, installed("procps", "pgrep"))

export const anyPostgres: Requirement = {
  isMet: startsPostgres.isMet || givenUrl !== undefined,
  advice: `${startsPostgres.advice} Or set FIREBREAK_TEST_DATABASE_URL to a database where tests may create schemas.`
}

export const runSql = (url: string, text: string) =>
  Effect.flatMap(SqlClient.SqlClient, (sql) => sql.unsafe(text)).pipe(
    Effect.provide(PgClient.layer({ url: Redacted.make(url) }))
  )

/** A URL that reaches only a new, empty schema on the server. The schema is dropped with the scope. */
export const emptySchema = (serverUrl: string) =>
  Effect.gen(function* () {
    const schema = `firebreak_test_${randomBytes(6).toString("hex")}`
    yield* Effect.acquireRelease(runSql(serverUrl, `create schema ${schema}`), () =>
      Effect.ignore(runSql(serverUrl, `drop schema ${schema} cascade`))
    )
    const url = new URL(serverUrl)
    url.searchParams.set("options", `-csearch_path=${schema}`)
    return url.href
  })

/** Starts a server for the enclosing `describe`, and gives a function that returns it. */
export const useOwnPostgres = (): (() => PostgresServer) => {
  let server: PostgresServer
  beforeAll(async () => void (server = await PostgresServer.create()))
  afterAll(() => server?.destroy())
  return () => server
}

/** Gives the tests of the enclosing `describe` an effect that makes the URL of an empty database. */
export const usePostgres = () => {
  if (givenUrl !== undefined) return emptySchema(givenUrl)
  const server = useOwnPostgres()
  return Effect.suspend(() => emptySchema(server().url))
}
