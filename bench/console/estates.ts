/** The data folders on which the console is timed. */
import { type Engine, firstOrg, type FlowReport, onBehalfOf, systemCaller, trafficLimits } from "@firebreak/core"
import { buildDemo, buildEstateOn } from "@firebreak/testing"
import { Array as Arr, Runtime } from "effect"
import { copyOfEstate, emptyFolder, engineOn } from "../scale/estate.js"
import { Chance } from "../suggest/Chance.js"
import { connectionsOf } from "../suggest/speed.js"

interface Filled {
  readonly folder: string
  /** Each is one source, one destination and one port. */
  readonly connections: number
  /** The nodes of its first map. */
  readonly groups: number
  readonly links: number
}

const filled = async (folder: string, fill: (engine: Engine) => Promise<unknown>): Promise<Filled> => {
  const engine = await engineOn(folder)
  await fill(engine)
  const { links } = await engine.trafficMap.draw(firstOrg, { limit: 100_000 })
  const { nodes, numLinks } = await engine.trafficMap.draw(firstOrg, { foldShared: true })
  await engine.close()
  return {
    folder,
    connections: links.reduce((sum, { flows }) => sum + flows, 0),
    groups: nodes.length,
    links: numLinks
  }
}

export const demo = (): Promise<Filled> =>
  filled(emptyFolder(), ({ runtime }) =>
    buildDemo(firstOrg).pipe(onBehalfOf(systemCaller), Runtime.runPromise(runtime))
  )

/** The large estate, with so many connections from all over it. As in the demo, both ends report each on seven days. */
export const large = async (size: number, connections: number, keep: string | undefined): Promise<Filled> => {
  const all = [...connectionsOf(size)].filter(([source, destination]) => source !== destination)
  const reports = new Chance(1, 2).some(all, connections).flatMap(([source, destination, proto, port]) =>
    Arr.cartesian(["inbound", "outbound"] as const, Arr.range(0, 6)).map(([flowDirection, day]): FlowReport => {
      const seen = new Date(Date.now() - day * 86_400_000).toISOString()
      const timestampRange = { firstDetected: seen, lastDetected: seen }
      return { src: { ip: source }, dst: { ip: destination }, service: { proto, port }, flowDirection, timestampRange }
    })
  )
  return filled(await copyOfEstate(size, keep), async ({ flows }) => {
    for (const batch of Arr.chunksOf(reports, trafficLimits.uploadFlows)) await flows.upload(firstOrg, batch)
  })
}

/** Applications of one host, each of which calls four others. A rule allows three of the four. */
export const manyGroups = (count: number): Promise<Filled> => {
  const [dice, names] = [new Chance(1, 3), Arr.makeBy(count, (n) => `app${n}`)]
  const workloads = Object.fromEntries(
    names.map((app, n) => [
      app,
      { address: `10.0.${n >> 7}.${1 + (n % 128)}`, labels: { app, env: "prod" }, mode: "visibility_only" as const }
    ])
  )
  const flows = names.flatMap((from) =>
    dice
      .some(Arr.difference(names, [from]), 4)
      .map((to, index) => ({ from, to, service: index === 0 ? "tcp/8080" : "tcp/443" }))
  )
  const ruleSets = { Web: { rules: [{ from: "all", to: "all", services: "tcp/443" }] } }
  return filled(emptyFolder(), (engine) => buildEstateOn(engine, { workloads, ruleSets, flows }))
}
