import { createEngine, type Engine, firstOrg, type WorkloadId } from "@firebreak/core"
import { buildEstateOn, type Estate, generateEstate } from "@firebreak/testing"
import { type Benchmark, type Figure, race } from "./measure.js"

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

/** Assertions, the blast radius and previews as the estate grows. */
export const analysis: Benchmark = growth
