import { Database } from "@firebreak/storage-sql"
import { Effect, Redacted } from "effect"
import { describe, expect, it } from "vitest"
import { ownPostgres, useOwnPostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { pgDatabase, pgHosts, pgOwnAddresses } from "../src/index.js"

describe("the hosts of a database URL", () => {
  it.each([
    ["postgres://u:p@one.example:5432,[fd00::2]:5433/db?sslmode=prefer", ["one.example", "fd00::2"]],
    ["postgres:///db?host=10.0.0.5,/run/postgresql", ["10.0.0.5"]]
  ])("%s are all found", (url, hosts) => {
    expect(pgHosts(Redacted.make(url))).toEqual(hosts)
  })
})

describeWith(ownPostgres, "a primary", () => {
  const server = useOwnPostgres()

  it("says at which address it listens", async () => {
    const database = pgDatabase({ url: Redacted.make(server().url) })
    const addresses = await Effect.runPromise(Effect.provide(Effect.flatMap(Database, pgOwnAddresses), database))
    expect(addresses).toEqual(["127.0.0.1"])
  })
})
