// Kills a server 1,000 times in the middle of its writes, and checks that none that it acknowledged is lost.
import { searchSettings } from "@firebreak/testing/properties"
import { Utils } from "effect"
import { writeFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { it } from "vitest"
import { Server } from "../../../test-support/command.js"
import { usePostgres } from "../../../test-support/postgres.js"
import { newSqliteFile, on } from "./support/databases.js"
import { Load } from "./support/Load.js"
import { forThisTest } from "./support/resources.js"

// A fresh database now and then keeps the start of a server short.
const [databasesEach, killsEach] = [10, 50]

const emptyDatabase = usePostgres()

const killOn = async (store, newDatabase, seed) => {
  const random = new Utils.PCGRandom(seed)
  let [kills, acknowledged, interrupted] = [0, 0, 0]
  for (let round = 0; round < databasesEach; round++) {
    const [database, load] = [await newDatabase(), new Load()]
    for (let kill = 0; kill < killsEach; kill++, kills++) {
      const server = await Server.start(on(database))
      load.start(server)
      await load.progress(1)
      await sleep(random.integer(40))
      await server.stop("SIGKILL")
      await load.stop()
    }
    const last = await Server.start(on(database))
    await load.verify(last, database)
    await last.stop()
    acknowledged += load.acknowledged
    interrupted += load.failures.length
  }
  return [
    { name: `${store}: kills after which every acknowledged write was there`, value: kills, atLeast: 500 },
    { name: "  labels and provisions acknowledged", value: acknowledged },
    { name: "  calls that got no answer", value: interrupted }
  ]
}

it("loses no acknowledged write", async () => {
  const { seed } = searchSettings()
  const figures = await Promise.all([
    killOn("SQLite", newSqliteFile, seed),
    killOn("PostgreSQL", () => forThisTest(emptyDatabase), seed + 1)
  ])
  writeFileSync(
    process.env.FIREBREAK_FIGURES,
    JSON.stringify(figures.flat().map((figure) => ({ ...figure, unit: "" })))
  )
})
