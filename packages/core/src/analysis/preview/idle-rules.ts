import { parseAddress } from "../../base/addresses/address.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { CompiledRule, Origin, Remote } from "../../evaluator/decisions/compile.js"
import type { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import type { Identity, RemoteOffer } from "../../evaluator/decisions/Identity.js"
import { shareCopy } from "../../evaluator/meaning/scopes.js"
import { actsAtSource } from "../../evaluator/meaning/traffic.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { isWindows, type Workload, workloadKind } from "../../records/workloads.js"

const reasons = {
  needs_identity: "It asks for a user or a program at the source, and its consumers are only addresses",
  no_workload: "It has no workload on either side, so no host would enforce it",
  no_provider: "No workload matches its providers within its scopes",
  no_consumer: "No workload matches its consumers",
  no_service: "None of its services applies to any of its providers",
  no_shared_scope: "Its consumers and its providers are never in the same scope"
}

/** An enabled rule or boundary that no connection can match. */
export interface IdleRule {
  readonly origin: Origin
  readonly cause: keyof typeof reasons
  readonly reason: string
}

const isSomewhere = ({ addresses, fqdns }: Remote): boolean => addresses.ranges.length + fqdns.length > 0

/** An entry for Windows needs a Windows workload at the address, or behind the name. */
const leadsSomewhere = ({ rule, remote, entry }: RemoteOffer, windowsHosts: ReadonlyArray<Workload>): boolean =>
  entry.windows === null
    ? isSomewhere(remote)
    : actsAtSource(entry, rule) &&
      windowsHosts.some(
        ({ addresses }) =>
          remote.fqdns.length > 0 || addresses.some(({ address }) => remote.addresses.has(parseAddress(address) ?? -1n))
      )

/** How far each rule gets with today's workloads. */
interface Progress {
  readonly provided: Set<CompiledRule>
  readonly consumed: Set<CompiledRule>
  readonly offered: Set<CompiledRule>
  readonly matched: Set<CompiledRule>
}

/** A rule that hosts cannot carry out is listed as withheld, which says more than that it matches nothing. */
const asIfCapable = { asIfCapable: true }

function* traceRules({ view, policy }: Evaluator): Paced<Progress> {
  const live = view.table(workloadKind).allLive()
  const identities = new Set<Identity>()
  for (const [index, workload] of live.entries()) {
    identities.add(policy.identityOf(view, workload, asIfCapable))
    if (index % 256 === 0) yield
  }
  for (const container of view.table(containerWorkloadKind).values()) {
    identities.add(policy.identityOf(view, container, asIfCapable))
    yield
  }
  const windowsHosts = live.filter(isWindows)
  const progress: Progress = { provided: new Set(), consumed: new Set(), offered: new Set(), matched: new Set() }
  const copies = new Set<number>()
  for (const identity of identities) {
    for (const { rule } of identity.partsOn("consumers")) progress.consumed.add(rule)
    for (const copy of identity.copiesConsumed) copies.add(copy)
    for (const route of identity.routes.all) {
      if (!progress.matched.has(route.rule) && leadsSomewhere(route, windowsHosts)) progress.matched.add(route.rule)
    }
    yield
  }
  for (const identity of identities) {
    for (const { rule } of identity.partsOn("providers")) progress.provided.add(rule)
    for (const { rule, copy, labels } of identity.offers.all) {
      progress.offered.add(rule)
      const isCalling = (remote: Remote): boolean =>
        remote.addresses.ranges.length > 0 && shareCopy(rule, remote.labels, labels)
      if (copies.has(copy) || rule.consumers.remotes.some(isCalling)) progress.matched.add(rule)
    }
    yield
  }
  return progress
}

const causeOf = (rule: CompiledRule, { provided, consumed, offered }: Progress): IdleRule["cause"] => {
  const [toAddress, fromAddress] = [rule.providers, rule.consumers].map(({ remotes }) => remotes.some(isSomewhere))
  if (!provided.has(rule) && !toAddress) return "no_provider"
  if (!consumed.has(rule) && !fromAddress) return rule.demands?.unqualified.length ? "needs_identity" : "no_consumer"
  if (!provided.has(rule) && !consumed.has(rule)) return "no_workload"
  return offered.has(rule) || (!provided.has(rule) && rule.entries.every(({ windows }) => windows === null))
    ? "no_shared_scope"
    : "no_service"
}

/** The rules and boundaries of a policy that can match nothing, given its workloads. */
export function* idleRules(evaluator: Evaluator): Paced<Array<IdleRule>> {
  const progress = yield* traceRules(evaluator)
  return evaluator.policy.rules
    .filter((rule) => rule.action !== "custom" && !progress.matched.has(rule))
    .map((rule) => {
      const cause = causeOf(rule, progress)
      return { origin: rule.origin, cause, reason: reasons[cause] }
    })
}
