import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createEngine, type Engine, firstOrg, type WorkloadId } from "@firebreak/core"
import { FlowStore } from "@firebreak/core/ports"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { buildEstateOn, type Estate, generateEstate } from "@firebreak/testing"
import { Context, Effect, Layer, ManagedRuntime, Stream } from "effect"
import { type Benchmark, clocks, type Figure, race } from "./measure.js"

const addressOf = (index: number): string => `10.${index >> 16}.${(index >> 8) & 255}.${index & 255}`

/** The same policy and the same sets of labels, with each workload so many times over. */
const multiplied = (estate: Estate, times: number): Estate => {
  const hosts = Object.entries(estate.workloads ?? {})
  const copies = Array.from({ length: hosts.length * times }, (_, index) => {
    const [name = "", spec = {}] = hosts[index % hosts.length] ?? []
    return [`${name}-${Math.floor(index / hosts.length)}`, { ...spec, address: addressOf(index + 1) }] as const
  })
  return { ...estate, workloads: Object.fromEntries(copies) }
}

const base = generateEstate({ seed: 1, workloads: 2500, rules: 1000, managed: 1 })
const enforced: Estate = {
  ...base,
  workloads: Object.fromEntries(
    Object.entries(base.workloads ?? {}).map(([name, spec]) => [name, { ...spec, mode: "full", suspended: false }])
  )
}

type Analyses = Record<"An assertion that holds" | "A blast radius" | "A preview without flows", () => Promise<number>>

const analysesOn = async (engine: Engine, times: number): Promise<Analyses> => {
  const estate = multiplied(enforced, times)
  const ids = await buildEstateOn(engine, estate)
  const origin: WorkloadId = ids.workload(Object.keys(estate.workloads ?? {})[0] ?? "")
  // It is disabled so that only the timed calls check it.
  const { id } = await engine.assertions.create(firstOrg, {
    name: "Dev never reaches prod",
    enabled: false,
    reaches: "never",
    sources: [{ label: ids.label("env=dev") }],
    destinations: [{ label: ids.label("env=prod") }]
  })
  const ensure = (isRight: boolean, what: string): number => {
    if (!isRight) throw new Error(`The benchmark expects ${what}`)
    return 1
  }
  const suppose = [{ matching: [ids.label("env=staging")], enforcementMode: "selective" }] as const
  return {
    "An assertion that holds": async () =>
      ensure((await engine.assertions.check(firstOrg, id)).status === "holds", "no early counter-example"),
    "A blast radius": async () =>
      ensure(
        (await engine.blastRadius.from(firstOrg, { workload: origin, ports: [{ proto: 6 }] })).total > 100,
        "a wide spread"
      ),
    "A preview without flows": async () =>
      ensure((await engine.previews.preview(firstOrg, { suppose })).outcome === "inconclusive", "no flows")
  }
}

const growth = async (): Promise<Array<Figure>> => {
  const [few, many] = [await createEngine(), await createEngine()]
  try {
    const [small, large] = [await analysesOn(few, 1), await analysesOn(many, 10)]
    const figures: Array<Figure> = []
    for (const name of ["An assertion that holds", "A blast radius", "A preview without flows"] as const) {
      const cost = await race({ small: small[name], large: large[name] }, { rounds: 5 })
      figures.push(
        { name: `${name}: 25,000 workloads`, value: cost("large") / 1000, unit: "ms" },
        {
          name: `${name}: cost of ten times the workloads`,
          value: cost("large") / cost("small"),
          unit: "×",
          atMost: 12
        }
      )
    }
    return figures
  } finally {
    await Promise.all([few.close(), many.close()])
  }
}

const flowCount = 2_000_000
const ports = [443, 5432, 6379, 8443]

/** Each flow is of another kind, so that the store merges none. */
const record = async (engine: Engine, hosts: number): Promise<void> => {
  const flowAt = (index: number) => ({
    src: { ip: addressOf((index % hosts) + 1) },
    dst: { ip: addressOf((((index % hosts) + Math.floor(index / hosts / ports.length) + 1) % hosts) + 1) },
    service: { proto: 6, port: ports[Math.floor(index / hosts) % ports.length] }
  })
  for (let start = 0; start < flowCount; start += 1000) {
    await engine.flows.upload(
      firstOrg,
      Array.from({ length: 1000 }, (_, offset) => flowAt(start + offset))
    )
  }
}

const replay = async (folder: string): Promise<Array<Figure>> => {
  const storage = ManagedRuntime.make(sqliteStorage({ filename: join(folder, "flows.db") }))
  const { context } = await storage.runtime()
  const engine = await createEngine({ storage: Layer.succeedContext(context) })
  try {
    const ids = await buildEstateOn(engine, multiplied(base, 1))
    await record(engine, Object.keys(base.workloads ?? {}).length)
    const everything = {
      orgId: firstOrg,
      fromSeconds: 0,
      toSeconds: 2 ** 32,
      sources: null,
      destinations: null,
      eitherEnd: false,
      ports: null,
      decisions: null
    }
    const read = (): Promise<number> =>
      Effect.runPromise(
        Stream.runFold(Context.get(context, FlowStore).read(everything), 0, (count, page) => count + page.length)
      )
    const suppose = [{ matching: [ids.label("app=app1")], enforcementMode: "full" }] as const
    const preview = async (): Promise<number> => {
      const { judgedFlows, unjudgedFlows } = await engine.previews.preview(firstOrg, { suppose })
      if (judgedFlows + unjudgedFlows !== flowCount) throw new Error("The preview did not replay every flow")
      return flowCount
    }
    const cost = await race({ read, preview }, { rounds: 3, clock: clocks.wall })
    return [
      { name: "SQLite: reading 2 million flows from the store", value: (cost("read") * flowCount) / 1e6, unit: "s" },
      {
        name: "SQLite: a preview over them, against reading them",
        value: cost("preview") / cost("read"),
        unit: "×",
        atMost: 2
      }
    ]
  } finally {
    await engine.close()
    await storage.dispose()
  }
}

/** Assertions, the blast radius and previews as the estate grows, and a preview beside the reading of its flows. */
export const analysis: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), "firebreak-bench-"))
  try {
    return [...(await growth()), ...(await replay(folder))]
  } finally {
    rmSync(folder, { recursive: true })
  }
}
