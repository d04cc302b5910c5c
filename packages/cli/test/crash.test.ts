import { describe, expect, it } from "vitest"
import { Server } from "../../../test-support/command.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { newSqliteFile, on } from "./support/databases.js"
import { Load } from "./support/Load.js"
import { forThisTest } from "./support/resources.js"

const kills = 4

const survivesKills = (newDatabase) =>
  it("loses no acknowledged write and leaves no provision half applied", async () => {
    const database = await newDatabase()
    const load = new Load()
    for (let kill = 1; kill <= kills; kill++) {
      const server = await Server.start(on(database))
      load.start(server)
      await load.progress(kill + 2)
      await server.stop("SIGKILL")
      await load.stop()
    }
    // Otherwise the kills would have met no call in flight.
    expect(load.failures.length).toBeGreaterThanOrEqual(kills)
    await load.verify(await Server.start(on(database)), database)
  })

describe("kill -9 under load on SQLite", () => void survivesKills(newSqliteFile))

describeWith(anyPostgres, "kill -9 under load on PostgreSQL", () => {
  const emptyDatabase = usePostgres()
  survivesKills(() => forThisTest(emptyDatabase))
})
