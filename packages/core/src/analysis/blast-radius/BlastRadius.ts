import { Effect, Schema } from "effect"
import type { Refusal } from "../../base/errors.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { Count, integer, list } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { compileAhead } from "../../evaluator/decisions/Policy.js"
import { entriesOf, entryOf } from "../../evaluator/meaning/traffic.js"
import type { Host } from "../../evaluator/reachability/hosts.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { type Label, labelsOf } from "../../records/labels.js"
import { PortRange, serviceKind } from "../../records/services.js"
import { WorkloadId, workloadKind } from "../../records/workloads.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { checkReferences } from "../../store/resources/integrity.js"
import { readAtVersion } from "../../store/versions/at-version.js"
import { Version } from "../../store/versions/history.js"
import { type NamedWorkload, nameOf } from "../decisions/names.js"
import { type ReachedHosts, spread } from "./spread.js"

export const BlastQuery = Schema.Struct({
  workload: WorkloadId,
  /** The default is the active policy. */
  version: Schema.optional(Version),
  /** The default is the ports of the risky services. */
  ports: Schema.optional(list(PortRange, { min: 1, max: 100 })),
  /** Follows only ports on which the destination's agent has reported a listener. */
  listeningOnly: Schema.optional(Schema.Boolean),
  maxHops: Schema.optional(integer(1, 1_000_000)),
  /** How many of the reached workloads to return, nearest first. The default is 500. */
  limit: Schema.optional(Count)
})
export interface BlastQuery extends Schema.Schema.Encoded<typeof BlastQuery> {}

export interface Hop {
  /** The workload that this hop arrives at, or null for one outside the caller's scope. */
  readonly workload: NamedWorkload | null
  readonly proto: number
  readonly port: number | null
}

export interface Reached {
  readonly workload: NamedWorkload
  readonly labels: ReadonlyArray<Label>
  readonly hops: number
  /** A shortest way there, without the origin. Of a very long one, only the end is kept. */
  readonly path: ReadonlyArray<Hop>
}

export interface Blast {
  readonly origin: NamedWorkload
  /** How many workloads in the caller's scope are reached, whatever the limit. */
  readonly total: number
  readonly reached: ReadonlyArray<Reached>
}

const parseQuery = parse(BlastQuery)

/** In a chain of hosts, whole paths would make the answer quadratic. */
const longestPath = 32

const pathTo = (reading: Reading, host: Host, last: ReachedHosts): Array<Hop> => {
  const path: Array<Hop> = []
  for (let arrival: ReachedHosts | null = last; arrival !== null && path.length < longestPath; arrival = arrival.from) {
    const { workload } = arrival === last ? host : arrival.hosts[0]
    const { proto, port = null } = arrival.traffic
    path.unshift({ workload: workloads.may(reading, "read", workload) ? nameOf(workload) : null, proto, port })
  }
  return path
}

/** The hosts of one arrival differ in the labels that no rule tests, so a scope may hold only some of them. */
function* shown(reading: Reading, arrivals: ReadonlyArray<ReachedHosts>, limit: number): Paced<Omit<Blast, "origin">> {
  const reached: Array<Reached> = []
  let total = 0
  for (const arrival of arrivals) {
    for (const [index, host] of arrival.hosts.entries()) {
      if (index % 256 === 0) yield
      const { workload } = host
      if (!workloads.may(reading, "read", workload) || ++total > limit) continue
      const labels = labelsOf(reading.view, workload.labels)
      reached.push({ workload: nameOf(workload), labels, hops: arrival.hops, path: pathTo(reading, host, arrival) })
    }
  }
  return { total, reached }
}

/** How far an intruder on one workload could get, hop by hop, through what policy and modes let pass. */
export class BlastRadius extends Effect.Service<BlastRadius>()("firebreak/BlastRadius", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity

    const from = (orgId: OrgId, input: BlastQuery): Read<Blast, Refusal> =>
      Effect.gen(function* () {
        const query = yield* parseQuery(input)
        const { version = "active", listeningOnly = false, maxHops = Infinity, limit = 500 } = query
        const reading = yield* readAtVersion(store, orgId, ["policy", "read"], { version })
        const { view } = reading
        yield* checkReferences(view, [{ kind: workloadKind.name, id: query.workload }])
        const origin = yield* workloads.find(reading, query.workload)
        const risky = view
          .table(serviceKind)
          .allLive()
          .flatMap(({ id, riskDetails }) => (riskDetails?.ransomware ? id : []))
        const asked = query.ports?.map(entryOf) ?? entriesOf(view, risky)
        // An answer of "nothing is reached" would reassure without having asked anything.
        if (asked.length === 0) return yield* invalid("ports", "is required, since this policy has no risky service")
        yield* compileAhead(view)
        const evaluator = new Evaluator(view, server)
        const arrivals = yield* paced(() => spread(evaluator, { origin, asked, listeningOnly, maxHops }))
        return { origin: nameOf(origin), ...(yield* paced(() => shown(reading, arrivals, limit))) }
      })

    return {
      /** Says which workloads an intruder could reach from a starting point, hop by hop. */
      from
    }
  })
}) {}
