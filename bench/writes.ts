import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createEngine, type Engine, type EngineOptions, firstOrg, memoryStorage } from "@firebreak/core"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { buildEstateOn, generateEstate } from "@firebreak/testing"
import { type Benchmark, clocks, type Figure, race, type Round } from "./measure.js"

const writesPerRound = 20

/** Each write gives another workload a new label and a new address, so that every index of it changes. */
const writer = async (engine: Engine, workloads: number): Promise<Round> => {
  // An agent is attached in a transaction of its own, so a large share of them would only lengthen the set-up.
  const estate = generateEstate({ seed: 1, workloads, rules: 100, managed: 0.02 })
  const ids = await buildEstateOn(engine, estate)
  const hosts = Object.entries(estate.workloads ?? {})
  let serial = 0
  return async () => {
    for (let count = 0; count < writesPerRound; count++, serial++) {
      const [name = "", { labels = {} } = {}] = hosts[(serial * 7919) % hosts.length] ?? []
      const moved = Object.entries({ ...labels, env: labels.env === "dev" ? "staging" : "dev" })
      await engine.workloads.update(firstOrg, ids.workload(name), {
        labels: moved.map((pair) => ids.label(pair.join("="))),
        interfaces: [{ name: "eth0", address: `172.16.${serial >> 8}.${serial & 255}` }]
      })
    }
    return writesPerRound
  }
}

const compare = async (store: string, storage: (name: string) => EngineOptions["storage"]): Promise<Array<Figure>> => {
  const [few, many] = [
    await createEngine({ storage: storage("few") }),
    await createEngine({ storage: storage("many") })
  ]
  try {
    const small = await writer(few, 1250)
    const start = performance.now()
    const large = await writer(many, 125_000)
    const buildSeconds = (performance.now() - start) / 1000
    // Waiting for the disk is part of a write's cost, and CPU time would leave it out.
    const cost = await race({ small, large }, { rounds: 51, clock: clocks.wall })
    return [
      { name: `${store}: building 125,000 workloads`, value: buildSeconds, unit: "s" },
      { name: `${store}: one write among 1,250`, value: cost("small"), unit: "µs" },
      { name: `${store}: one write among 125,000`, value: cost("large"), unit: "µs" },
      { name: `${store}: cost of 100 times the workloads`, value: cost("large") / cost("small"), unit: "×", atMost: 2 }
    ]
  } finally {
    await Promise.all([few.close(), many.close()])
  }
}

/** One workload write in a small estate and in a very large one. */
export const writes: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), "firebreak-bench-"))
  try {
    return [
      ...(await compare("Memory", () => memoryStorage)),
      ...(await compare("SQLite", (name) => sqliteStorage({ filename: join(folder, `${name}.db`) })))
    ]
  } finally {
    rmSync(folder, { recursive: true })
  }
}
