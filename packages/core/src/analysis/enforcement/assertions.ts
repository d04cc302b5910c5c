import type { Paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import type { EnforcementMode, Managed, WorkloadId } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { enabledAssertions, newBreaches } from "../assertions/check.js"
import { withMode } from "./Guard.js"
import type { Objection } from "./model.js"

/** Each round checks all the assertions. In the last, a breach is held against every host that is left. */
const mostRounds = 8

export interface AssertionFindings {
  readonly objections: ReadonlyMap<WorkloadId, Objection>
  /** The hosts by which an assertion was found to be broken already. */
  readonly witnesses: ReadonlySet<WorkloadId>
}

/**
 * Finds hosts without which the change breaks no assertion. A check gives one counter-example, so the changing hosts at its
 * ends are taken out, with those that have the same labels, and the rest are checked again.
 */
export function* againstAssertions(
  { view, access }: Reading,
  server: ServerFacts,
  hosts: ReadonlyArray<Managed>,
  mode: EnforcementMode
): Paced<AssertionFindings> {
  const [objections, witnesses] = [new Map<WorkloadId, Objection>(), new Set<WorkloadId>()]
  const labelsOf = ({ labels }: Pick<Managed, "labels">): string => labels.toSorted().join()
  let rest = enabledAssertions(view).length > 0 ? hosts : []
  for (let round = 1; rest.length > 0; round++) {
    const views = [view.provisioned, yield* withMode(view, rest, mode)] as const
    const breaches = yield* newBreaches(views, server, ({ source, destination }) => {
      for (const { workload } of [source, destination]) if (workload) witnesses.add(workload.id)
    })
    if (breaches.length === 0) break
    for (const { assertion, counterExample } of breaches) {
      const ends = [counterExample.source, counterExample.destination].flatMap(({ workload }) => workload ?? [])
      const atFault = new Set(ends.map(labelsOf))
      const found = rest.filter((host) => atFault.has(labelsOf(host)))
      const what = access.reach(["assertions", "read"]) ? `the assertion "${assertion.name}"` : "an assertion"
      for (const { id } of found.length > 0 && round < mostRounds ? found : rest) {
        objections.set(id, { cause: "breaks_assertion", reason: `It would break ${what}` })
      }
    }
    rest = rest.filter(({ id }) => !objections.has(id))
  }
  return { objections, witnesses }
}
