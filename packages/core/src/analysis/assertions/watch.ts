import { Effect, Either, type Scope } from "effect"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import { type ServerFacts, ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { firstOrg } from "../../base/schema/ids.js"
import { compileAhead } from "../../evaluator/decisions/Policy.js"
import { forwardsUnfiltered } from "../../evaluator/meaning/capabilities.js"
import { modeInForce } from "../../evaluator/meaning/host-state.js"
import { changeBetween } from "../../inventory/agents/transitions.js"
import type { Kind } from "../../records/catalog/Kind.js"
import type { Snapshot } from "../../records/catalog/Snapshot.js"
import { View } from "../../records/catalog/View.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { labelsOf } from "../../records/labels.js"
import { orgKind } from "../../records/orgs.js"
import { policyKinds } from "../../records/policy-kinds.js"
import { serviceBindingKind } from "../../records/virtual-services.js"
import { addressIndex, type Workload, workloadKind } from "../../records/workloads.js"
import type { CurrentCaller } from "../../store/access/Caller.js"
import type { ResourceChange } from "../../store/audit/events.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import { isLeading } from "../../store/regions/OwnRegion.js"
import { nameOf } from "../decisions/names.js"
import { report } from "./breaches.js"
import { type Breach, Checker, enabledAssertions } from "./check.js"
import { assertionKind, breachKind } from "./model.js"
import { checkedPartOf } from "./outdated.js"

const otherInputs: ReadonlyArray<Kind> = [assertionKind, breachKind, serviceBindingKind, ...Object.values(policyKinds)]

/** Whether a check could come out otherwise. Most writes to a workload, such as a new description, cannot make it so. */
export function* needsRecheck(before: View, after: View): Paced<boolean> {
  if (otherInputs.some((kind) => before.table(kind) !== after.table(kind))) return true
  const [then, now] = [before.table(workloadKind), after.table(workloadKind)]
  for (const { id } of now.differences(then)) {
    if (checkedPartOf(then.live(id)) !== checkedPartOf(now.live(id))) return true
    yield
  }
  // A pod matters only where it may hold a workload's address.
  for (const { addresses } of after.table(containerWorkloadKind).differences(before.table(containerWorkloadKind))) {
    if (addresses.some(({ address }) => now.count(addressIndex(address)) > 0)) return true
    yield
  }
  return false
}

/** The same in words, for an event. */
const factsOf = (view: View, workload: Workload): Record<string, string> => ({
  labels: labelsOf(view, workload.labels)
    .map(({ key, value }) => `${key}=${value}`)
    .sort()
    .join(" "),
  mode: workload.agent === null ? "unmanaged" : (modeInForce(workload) ?? "suspended"),
  addresses: workload.addresses.map(({ address }) => address).join(" "),
  OS: workload.osId ?? "",
  "forwarded traffic": workload.agent !== null && forwardsUnfiltered(workload.agent) ? "unfiltered" : "filtered"
})

const describeChange = (view: View, before: Workload | undefined, after: Workload): Array<string> => {
  const { name } = nameOf(after)
  const now = factsOf(view, after)
  if (before === undefined) return [`${name} was added with the labels "${now["labels"]}"`]
  return Object.entries(factsOf(view, before))
    .filter(([fact, value]) => value !== now[fact])
    .map(([fact, value]) => `the ${fact} of ${name} changed from "${value}" to "${now[fact]}"`)
}

/** What broke an assertion since `before`. The counter-example is new, so the cause is at one of its two ends. */
const causeOf = (
  { assertion, counterExample, evaluator: { view } }: Breach,
  before: View | undefined
): { readonly cause: string; readonly causes: Array<ResourceChange> } => {
  if (before === undefined) return { cause: "a change that was made before this server started", causes: [] }
  if (before.table(assertionKind).get(assertion.id) !== assertion) {
    return { cause: "it was broken when it was written", causes: [] }
  }
  const changed = [counterExample.source, counterExample.destination].flatMap(({ workload }) => {
    const after = workload && view.table(workloadKind).get(workload.id)
    if (!after) return []
    const former = before.table(workloadKind).live(after.id)
    const sentences = describeChange(view, former, after)
    return sentences.length === 0 ? [] : [{ sentences, change: changeBetween(former, after) }]
  })
  return {
    cause: changed.flatMap(({ sentences }) => sentences).join(", and ") || "a service binding or the policy changed",
    causes: changed.map(({ change }) => change)
  }
}

/** Brings the record of an org's breaches up to date with one view, and raises an event for each that comes or goes. */
const recheck = (store: Store, server: ServerFacts, view: View, before: View | undefined): Write<void> =>
  Effect.gen(function* () {
    yield* compileAhead(view)
    const checker = new Checker(view, server)
    for (const assertion of enabledAssertions(view)) {
      const finding = yield* paced(() => checker.check(assertion))
      const isRecorded = (at: View): boolean => at.table(breachKind).get(assertion.id) !== undefined
      if ((finding.status === "broken") === isRecorded(view)) continue
      yield* store.unchecked.write(view.orgId, (tx) => {
        // Another server may have been quicker, or the assertion edited. Either way, this one checks again next.
        const isCurrent = tx.view.table(assertionKind).get(assertion.id)?.revision === assertion.revision
        if (!isCurrent || isRecorded(tx.view) !== isRecorded(view)) return Either.void
        if (finding.status === "broken") {
          const breach = { assertion, counterExample: finding.counterExample, evaluator: checker.evaluator }
          report(tx, breach, { type: "assertion.broken", ...causeOf(breach, before) })
        } else {
          tx.remove(breachKind, assertion.id)
          const type = "assertion.restored"
          tx.raise({ type, notifications: [{ type, info: { assertion: assertion.name } }] })
        }
        return Either.void
      })
    }
  })

const recheckAll = (store: Store, server: ServerFacts, now: Snapshot, then: Snapshot | undefined): Write<void> =>
  Effect.gen(function* () {
    for (const { id } of new View(now, firstOrg).table(orgKind).allLive()) {
      if (new View(now, id).table(assertionKind).size === 0) continue
      const view = new View(now, id).provisioned
      const before = then && new View(then, id).provisioned
      if (before === undefined || (yield* paced(() => needsRecheck(before, view))))
        yield* recheck(store, server, view, before)
    }
  })

/**
 * Labels, modes and bindings change without provisioning, so assertions are checked again whenever this process sees
 * them change. It happens after the write and off the lock, and changes that come meanwhile are checked together.
 */
export const watchAssertions: Effect.Effect<void, never, Store | CurrentCaller | Scope.Scope> = Effect.gen(
  function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    let checked: Snapshot | undefined
    yield* Effect.suspend(() => (checked === undefined ? store.unchecked.latest : store.unchecked.after(checked))).pipe(
      Effect.flatMap((now) =>
        Effect.if(isLeading, {
          onTrue: () => Effect.map(recheckAll(store, server, now, checked), () => void (checked = now)),
          // A member that comes to lead starts afresh.
          onFalse: () => Effect.map(Effect.sleep("5 seconds"), () => void (checked = undefined))
        })
      ),
      Effect.catchAllCause((cause) =>
        Effect.zipRight(Effect.logWarning("Assertions could not be checked", cause), Effect.sleep("5 seconds"))
      ),
      Effect.forever,
      Effect.interruptible,
      Effect.forkScoped
    )
  }
)
