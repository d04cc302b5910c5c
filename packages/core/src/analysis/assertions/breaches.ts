import { Either } from "effect"
import { IllegalState } from "../../base/errors.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import type { Basis, Verdict } from "../../evaluator/meaning/precedence.js"
import type { Traffic } from "../../evaluator/meaning/traffic.js"
import type { GuardCheck, ProvisionGuard } from "../../policy/provisioning/plan.js"
import type { WorkloadId } from "../../records/workloads.js"
import { changeOf, type ResourceChange } from "../../store/audit/events.js"
import type { EventType } from "../../store/audit/types.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import { type NamedRule, rulesBehind, showEnd, type NamedEnd, showRule } from "../decisions/names.js"
import { trafficName } from "../decisions/reasons.js"
import { type Breach, newBreaches } from "./check.js"
import { assertionKind, breachKind } from "./model.js"
import { isOutdated } from "./outdated.js"

/** A connection that shows an assertion to be false. */
export interface CounterExample extends Omit<Traffic, "fqdn"> {
  readonly source: NamedEnd
  readonly destination: NamedEnd
  readonly decision: Verdict
  readonly rules: ReadonlyArray<NamedRule>
  /** All of the above as a sentence. */
  readonly summary: string
}

const exemptions: ReadonlyArray<Basis> = ["essential", "upkeep", "dns"]

const spoken = ({ workload, address }: NamedEnd): string =>
  workload === null ? "a workload outside your scope" : address ? `${workload.name} (${address})` : workload.name

export const showCounterExample = (
  reading: Reading,
  { counterExample, evaluator }: Omit<Breach, "assertion">
): CounterExample => {
  const { decision, traffic } = counterExample
  const [source, destination] = [showEnd(reading, counterExample.source), showEnd(reading, counterExample.destination)]
  const verb = decision === "blocked" ? "cannot reach" : "reaches"
  const { outboundBasis, inboundBasis } = counterExample
  const isExempt = decision !== "blocked" && [outboundBasis, inboundBasis].some((basis) => exemptions.includes(basis))
  const aside = isExempt ? ", which is essential traffic" : ""
  return {
    ...traffic,
    source,
    destination,
    decision,
    rules: rulesBehind(evaluator, counterExample).map((rule) => showRule(reading, rule)),
    summary: `${spoken(source)} ${verb} ${spoken(destination)} on ${trafficName(traffic)}${aside}`
  }
}

/** Stores that an assertion is broken, and raises the event. `causes` are the changes that broke it. */
export const report = (
  tx: Transaction,
  breach: Breach,
  { type, cause, causes }: { readonly type: EventType; readonly cause: string; readonly causes: Array<ResourceChange> }
): void => {
  const { assertion } = breach
  tx.put(breachKind, { ...tx.created(assertion.id), assertion: assertion.id })
  const info = { assertion: assertion.name, counterExample: showCounterExample(tx, breach).summary, cause }
  tx.raise({
    type,
    severity: "warning",
    changes: [changeOf(assertionKind.name, [assertion, assertion]), ...causes],
    notifications: [{ type, info }]
  })
}

/** Refuses a provision, already made in `tx`, that goes against an assertion, unless an owner overrides. */
const enforce =
  (breaches: ReadonlyArray<Breach>): GuardCheck["enforce"] =>
  (tx, { override, version }) =>
    Either.gen(function* () {
      if (override) yield* tx.access.require(["assertions", "write"])
      if (breaches.length > 0 && !override) {
        const sentences = breaches.map(
          (breach) =>
            `This would break the assertion "${breach.assertion.name}": ${showCounterExample(tx, breach).summary}.`
        )
        const message = `${sentences.join(" ")} Only an owner can override an assertion`
        return yield* Either.left(new IllegalState({ code: "assertion_broken", message }))
      }
      const cause = `${tx.circumstances.caller.name} overrode it to provision version ${version}`
      for (const breach of breaches) report(tx, breach, { type: "assertion.override", cause, causes: [] })
    })

export const assertionGuard = (server: ServerFacts): ProvisionGuard["Type"] =>
  function* (views) {
    const witnesses = new Set<WorkloadId>()
    const breaches = yield* newBreaches(views, server, ({ source, destination }) => {
      for (const { workload } of [source, destination]) if (workload) witnesses.add(workload.id)
    })
    return {
      hasBreaches: breaches.length > 0,
      isOutdated: (head) => isOutdated(views, witnesses, server, head),
      enforce: enforce(breaches)
    }
  }
