/**
 * Finds the hosts that would block something after a change that they let through before it.
 *
 * It compares what the hosts would be sent, so it needs no list of the things that can tighten one: a rule, a label, a
 * peer's label and a firewall setting all show in its entries.
 */
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { customRulesOf } from "../../evaluator/decisions/custom-rules.js"
import type { Identity } from "../../evaluator/decisions/Identity.js"
import { policyOf } from "../../evaluator/decisions/Policy.js"
import { isInScopes } from "../../evaluator/firewall-scopes.js"
import type { HostRules } from "../../evaluator/host-policy/model.js"
import { supposedRules } from "../../evaluator/host-policy/resolve.js"
import { can, capabilitiesOf } from "../../evaluator/meaning/capabilities.js"
import { modeInForce } from "../../evaluator/meaning/host-state.js"
import { passes } from "../../evaluator/meaning/precedence.js"
import { isManaged } from "../../inventory/agents/transitions.js"
import { entriesFor } from "../../inventory/host-policy/entries.js"
import { recipientOf } from "../../inventory/host-policy/recipient.js"
import type { View } from "../../records/catalog/View.js"
import { type EnforcementMode, type Managed, type Workload, workloadKind } from "../../records/workloads.js"
import { type EntryLists, EntryLosses } from "./entry-losses.js"

export interface TightenedHost {
  /** As it is today. */
  readonly workload: Workload
  /** Whether it loses traffic that its policy allows. It is worked out only for a host that does not report such traffic. */
  readonly losesAllowed: boolean
  /** Whether it would deny a domain name that it did not before. */
  readonly deniesNewNames: boolean
  /** Whether it would filter what it has so far routed without a record. */
  readonly stopsRouting: boolean
  /** Whether it would apply other custom iptables rules. To take one away may cut traffic as well as to add one. */
  readonly changesCustomRules: boolean
}

export const strictness: Record<EnforcementMode, number> = { idle: 0, visibility_only: 0, selective: 1, full: 2 }

const strictnessOf = (workload: Workload): number => strictness[modeInForce(workload) ?? "idle"]

/** Whether the host only records the packets that it forwards, and would filter them after the change. */
export const startsFilteringForwarded = (before: Workload | null, after: Workload | null): boolean =>
  before?.agent?.forwardedTraffic === "record" && after?.agent?.forwardedTraffic === "enforce"

const isRouter = (view: View, { labels }: Workload): boolean => isInScopes(view, "ipForwardingEnabledScopes", labels)

/** The entries that a host would hold in full enforcement, with no quarantine and with its offline peers. */
const listsOf = (view: View, workload: Managed, rules: HostRules, server: ServerFacts): EntryLists => {
  const agent = { ...workload.agent, capabilities: [...capabilitiesOf(workload.agent), "open_connections" as const] }
  const actual = recipientOf(view, { ...workload, agent, quarantine: undefined }, server)
  const settings = { ...actual.settings, enforcementMode: "full" } as const
  const recipient = { ...actual, settings, mode: "full", quarantine: null } as const
  const [inbound, outbound] = [entriesFor(recipient, "inbound", rules), entriesFor(recipient, "outbound", rules)]
  const addressSets = [...inbound.sets, ...outbound.sets, ...rules.addressSets]
  return { inbound: inbound.entries, outbound: outbound.entries, addressSets }
}

type Views = readonly [before: View, after: View]

const deniedNamesIn = ({ outbound }: HostRules): Array<string> =>
  outbound.flatMap(({ action, fqdns }) => (action === "deny" || action === "override_deny" ? fqdns : []))

/** Makes the tests of what a host's new entries block that its old ones passed. Alike hosts share one answer. */
function* lossTest([before, after]: Views, server: ServerFacts) {
  const [rulesBefore, rulesAfter] = [yield* supposedRules(before), yield* supposedRules(after)]
  const [losses, answers] = [new EntryLosses(), new Map<string, boolean>()]
  const newNames = new Map<string, boolean>()
  const deniesNewNames = (was: Workload, is: Workload): boolean => {
    const [then, now] = [rulesBefore(was), rulesAfter(is)]
    return ensure(newNames, `${then.digest} ${now.digest}`, () => {
      const known = new Set(deniedNamesIn(then.list()))
      return deniedNamesIn(now.list()).some((pattern) => !known.has(pattern))
    })
  }
  function* loses(was: Managed, is: Managed, passedTheRest: boolean): Paced<boolean> {
    const [then, now] = [rulesBefore(was), rulesAfter(is)]
    if (then.digest === now.digest) return false
    const passesTheRest = passes("nothing", is.enforcementMode)
    const key = `${then.digest} ${now.digest} ${passedTheRest} ${passesTheRest} ${capabilitiesOf(was.agent).join()}`
    const answer =
      answers.get(key) ??
      (yield* losses.existBetween(
        { lists: listsOf(before, was, then.list(), server), passesTheRest: passedTheRest },
        { lists: listsOf(after, is, now.list(), server), passesTheRest }
      ))
    return ensure(answers, key, () => answer)
  }
  return { loses, deniesNewNames }
}

/** Gives the statements that each host of a view applies, as text to compare. */
const customStatementsIn = (view: View): ((workload: Workload) => string) => {
  const policy = policyOf(view)
  if (policy.rules.every(({ action }) => action !== "custom")) return () => ""
  const textOf = derived((identity: Identity) =>
    policy
      .inOrder(customRulesOf(identity))
      .flatMap(({ origin }) =>
        origin.kind === "ip_tables_rule" ? JSON.stringify([origin.rule.ipVersion, origin.rule.statements]) : []
      )
      .join()
  )
  return (workload) =>
    workload.agent !== null && can(workload.agent, "ip_tables_rules") && (modeInForce(workload) ?? "idle") !== "idle"
      ? textOf(policy.identityOf(view, workload))
      : ""
}

/** Without `mayChangeEntries`, the two views differ in modes alone, and no host's entries are worked out. */
export function* tightenedHosts(
  views: Views,
  server: ServerFacts,
  mayChangeEntries: boolean
): Paced<Array<TightenedHost>> {
  const [before, after] = views
  const tests = mayChangeEntries ? yield* lossTest(views, server) : undefined
  const [customBefore, customAfter] = [customStatementsIn(before), customStatementsIn(after)]
  const tightened: Array<TightenedHost> = []
  for (const is of after.table(workloadKind).allLive()) {
    const was = before.table(workloadKind).live(is.id)
    if (was === undefined || !isManaged(is)) continue
    const changesCustomRules = (modeInForce(is) ?? "idle") !== "idle" && customBefore(was) !== customAfter(is)
    if (strictnessOf(is) === 0 && !changesCustomRules) continue
    yield
    const compare = function* (passedTheRest: boolean): Paced<boolean> {
      return tests !== undefined && isManaged(was) && (yield* tests.loses(was, is, passedTheRest))
    }
    const isFiltering = is.agent.isForwarding && is.agent.forwardedTraffic === "enforce"
    const stopsRouting = isFiltering && isRouter(before, was) && !isRouter(after, is)
    const isStricter = strictnessOf(is) > strictnessOf(was) || stopsRouting || startsFilteringForwarded(was, is)
    if (!isStricter && !changesCustomRules && !(yield* compare(passes("nothing", was.enforcementMode)))) continue
    tightened.push({
      workload: was,
      losesAllowed: was.visibilityLevel === "flow_drops" && (yield* compare(false)),
      deniesNewNames: tests?.deniesNewNames(was, is) ?? false,
      stopsRouting,
      changesCustomRules
    })
  }
  return tightened
}
