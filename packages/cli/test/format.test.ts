import { formatVersion } from "@firebreak/storage-sql"
import { readFileSync, writeFileSync } from "node:fs"
import { gunzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { Server } from "../../../test-support/command.js"
import { newSqliteFile, on } from "./support/databases.js"
import { readEverything } from "./support/reads.js"

// scripts/write-format-fixture.ts writes these. The fixture of a released format never changes.
const fixture = (version, extension) =>
  readFileSync(new URL(`fixtures/format-${version}.${extension}`, import.meta.url))

describe("a database that an earlier release wrote", () => {
  it.each(Array.from({ length: formatVersion }, (_, index) => index + 1))("opens from format %i", async (version) => {
    const facts = JSON.parse(fixture(version, "json").toString())
    const database = newSqliteFile()
    writeFileSync(database, gunzipSync(fixture(version, "db.gz")))
    const server = await Server.start(on(database))
    server.auth = `${facts.apiKey.authUsername}:${facts.apiKey.secret}`

    const { answers } = await readEverything(server)
    expect(Object.entries(answers).filter(([, { status }]) => status >= 500)).toEqual([])
    for (const [path, names] of Object.entries(facts.names)) {
      expect(answers[path].body.map(({ name }) => name).sort(), path).toEqual(names)
    }

    const provision = await server.ok("POST", "/orgs/1/sec_policy", { update_description: "After the upgrade" })
    expect(provision.href).toBe(`/orgs/1/sec_policy/${facts.versions + 1}`)
  })
})
