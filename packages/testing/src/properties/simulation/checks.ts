import {
  eventTypes,
  type Actor,
  type Boundary,
  type Engine,
  firstOrg as org,
  type Label,
  type Workload
} from "@firebreak/core"
import { Array as Arr, Record } from "effect"
import { isDeepStrictEqual } from "node:util"
import type { SimulatedAgent } from "../../agents/SimulatedAgent.js"
import { spelled } from "../models/Model.js"
import { decide, readWorld, type World } from "../naive/index.js"
import { isA, policyNames } from "./commands.js"
import { addressOf, isPaired, lifecycleEvents, pendingIn, type State } from "./model.js"

/** The system has broken a promise. */
export class Violation extends Error {
  override readonly name = "Violation"
}

/** The first place at which two values differ, in words. */
const difference = (actual: unknown, expected: unknown, path: string): string => {
  if (typeof actual === "object" && typeof expected === "object" && actual !== null && expected !== null) {
    const [left, right] = [new Map(Object.entries(actual)), new Map(Object.entries(expected))]
    const key = [...left.keys(), ...right.keys()].find((key) => !isDeepStrictEqual(left.get(key), right.get(key)))
    if (key !== undefined) return difference(left.get(key), right.get(key), `${path}.${key}`)
  }
  return `${path} is ${spelled(actual)}, and should be ${spelled(expected)}`
}

/** Compares as JSON does, where a field that is undefined is the same as one that is absent. */
export const demand = (promise: string, subject: string, ...values: [actual: unknown, expected: unknown]): void => {
  const [actual, expected]: Array<unknown> = JSON.parse(JSON.stringify(values))
  if (!isDeepStrictEqual(actual, expected)) throw new Violation(`${promise}: ${difference(actual, expected, subject)}`)
}

const nameOfLabel = ({ key, value }: Label): string => `${key}=${value}`

const byName = <A>(entries: ReadonlyArray<readonly [string | null, A]>): Record<string, A> => {
  const record = Object.fromEntries(entries)
  demand("A command has its effect once", "the number of records", entries.length, Object.keys(record).length)
  return record
}

/** The world's policy in the model's terms. Following each reference, it finds any that dangles. */
const policyOf = (world: World, version: string): Record<string, object> => {
  const find = <A extends { readonly id: unknown }>(kind: string, records: ReadonlyArray<A>, id: unknown): A => {
    const found = records.find((record) => record.id === id)
    if (found !== undefined) return found
    throw new Violation(`No reference dangles: the ${version} policy names ${kind} ${String(id)}, which is not there`)
  }
  const actor = ({ label, labelGroup, ipList, workload }: Partial<Actor>): string | null => {
    if (label !== undefined) return nameOfLabel(find("label", world.labels, label))
    if (labelGroup !== undefined) return find("label group", world.groups, labelGroup).name
    if (ipList !== undefined) return find("IP list", world.ipLists, ipList).name
    return workload === undefined ? "all" : find("workload", world.workloads, workload).hostname
  }
  const rule = (rule: Pick<Boundary, "consumers" | "providers" | "ingressServices">) => [
    ...[...rule.consumers, ...rule.providers].map(actor),
    ...rule.ingressServices.map((id) => find("service", world.services, id).name)
  ]
  const objects = [
    ...world.services.map(({ name, servicePorts }) => ({ name, port: servicePorts[0]?.port })),
    ...world.ipLists.map(({ name, ipRanges }) => ({ name, block: ipRanges[0]?.fromIp })),
    ...world.groups.map(({ name, labels, subGroups }) => ({
      name,
      members: [...labels.map((label) => actor({ label })), ...subGroups.map((labelGroup) => actor({ labelGroup }))]
    })),
    ...world.boundaries.map((boundary) => ({ name: boundary.name, blocks: rule(boundary) })),
    ...world.ruleSets.map(({ name, scopes, rules, denyRules }) => ({
      name,
      scope: scopes.flat().map(actor),
      allow: rules.filter(({ deletedAt }) => deletedAt === null).map(rule),
      overrideDeny: denyRules.filter(({ deletedAt }) => deletedAt === null).map(rule)
    }))
  ]
  return byName(objects.filter(({ name }) => policyNames.some((known) => known === name)).map((o) => [o.name, o]))
}

const lifeOf = ({ agent, formerAgent, online }: Workload): string => {
  if (agent === null) return formerAgent ? "unpaired" : "unmanaged"
  const absence = agent.absence && (agent.absence.reason === "goodbye" ? "leaving" : "late")
  return `${agent.status === "active" ? "managed" : "suspended"} and ${online ? (absence ?? "online") : "offline"}`
}

const readAll = async (engine: Engine) => ({
  active: await readWorld(engine, org, "active"),
  draft: await readWorld(engine, org, "draft"),
  version: (await engine.provisioning.version(org, "active")).id,
  pending: (await engine.provisioning.pending(org)).map(({ name }) => name).sort()
})

/** Holds what the two engines show against each other and against the model. */
export const checkState = async (state: State, first: Engine, second: Engine): Promise<void> => {
  const seen = await readAll(first)
  demand("Both engines agree", "org", seen, await readAll(second))

  const { labels, workloads } = seen.active
  const labelNames = new Map(labels.map((label) => [label.id, nameOfLabel(label)]))
  const hostOf = ({ labels, enforcementMode: mode, addresses, quarantine }: Workload) => ({
    labels: labels.map((id) => labelNames.get(id)).sort(),
    mode,
    addresses: addresses.map(({ address }) => address),
    quarantinedAt: quarantine?.addresses ?? []
  })
  const stored = {
    ...seen,
    active: policyOf(seen.active, "active"),
    draft: policyOf(seen.draft, "draft"),
    labels: [...labelNames.values()].sort(),
    hosts: byName(workloads.map((workload) => [workload.hostname, hostOf(workload)]))
  }
  demand("Nothing acknowledged is lost, and nothing else is stored", "org", stored, {
    active: Object.fromEntries(state.active),
    draft: Object.fromEntries(state.draft),
    version: state.versions.length,
    pending: pendingIn(state).toSorted(),
    labels: [...state.born.keys()].filter((name) => isA("label", name)).sort(),
    hosts: Record.fromIterableWith(state.hosts, ([name, { labels, mode, subnet, quarantinedIn }]) => [
      name,
      {
        labels: labels.toSorted(),
        mode,
        addresses: [addressOf(name, subnet)],
        quarantinedAt: quarantinedIn === null ? [] : [addressOf(name, quarantinedIn)]
      }
    ])
  })

  const legal = "Every lifecycle step is legal"
  for (const [name, host] of state.hosts) {
    const expected = isPaired(host) ? `${host.lifecycle} and ${host.contact.status}` : host.lifecycle
    demand(legal, name, workloads.filter(({ hostname }) => hostname === name).map(lifeOf)[0], expected)
  }
  for (const type of eventTypes.filter((each) => each in lifecycleEvents)) {
    const { matched } = await second.events.list(org, { type, limit: 0 })
    demand(legal, `the number of ${type} events`, matched, state.events.filter((raised) => raised === type).length)
  }
}

/** Puts each connection to `explain`, to the naive evaluator, and to agents that are up to date. Gives their verdicts. */
export const checkAgents = async (
  engine: Engine,
  agents: ReadonlyMap<string | null, SimulatedAgent>
): Promise<ReadonlyArray<string>> => {
  const promise = "Agents converge on the policy that explain describes"
  const world = await readWorld(engine, org, "active")
  for (const { hostname, agent } of world.workloads.filter(({ hostname }) => agents.has(hostname))) {
    demand(promise, `the sync state of ${hostname}`, agent?.syncState, "applied")
  }
  const verdicts: Array<string> = []
  const pairs = Arr.cartesian(world.workloads, world.workloads).filter(([a, b]) => a !== b)
  for (const [[from, to], port] of Arr.cartesian(pairs, [80, 81])) {
    const [source, destination, flow] = [{ workload: from.id }, { workload: to.id }, { proto: 6, port }]
    const subject = `(${from.hostname} to ${to.hostname} on port ${port})`
    const { decision, boundary, ...ends } = await engine.decisions.explain(org, { source, destination, ...flow })
    const explained = { decision, boundary, outbound: ends.outbound.verdict, inbound: ends.inbound.verdict }
    demand("Explain gives the policy's meaning", subject, explained, decide(world, source, destination, [flow])[0])
    for (const direction of ["outbound", "inbound"] as const) {
      const [own, peer] = direction === "outbound" ? [from, to] : [to, from]
      const agent = agents.get(own.hostname)
      if (agent === undefined) continue
      const verdict = agent.judge(direction, peer.addresses[0]?.address ?? "", flow)?.verdict ?? null
      demand(promise, `${subject}.${direction}`, verdict, explained[direction])
      verdicts.push(String(verdict))
    }
  }
  return verdicts
}
