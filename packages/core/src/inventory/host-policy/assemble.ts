import { Effect, Schema } from "effect"
import { digestOf, digestOfSum, summableDigestOf, sumOfDigest } from "../../base/digests.js"
import { StorageError } from "../../base/errors.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import { Recent } from "../../base/runtime/Recent.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { distinctSets, writeSet } from "../../evaluator/host-policy/address-sets.js"
import { hostEntryOf } from "../../evaluator/host-policy/entries.js"
import { type HostPolicy, HostRules } from "../../evaluator/host-policy/model.js"
import { currentRulesOf } from "../../evaluator/host-policy/resolve.js"
import { EssentialTraffic } from "../../evaluator/meaning/essential.js"
import type { View } from "../../records/catalog/View.js"
import { flawIn } from "../../records/ip-tables-statements.js"
import type { Managed } from "../../records/workloads.js"
import type { Store } from "../../store/catalog/Store.js"
import { linksOf } from "../secure-connect/links.js"
import { entriesFor } from "./entries.js"
import { keyOf, type Recipient, recipientOf } from "./recipient.js"
import { keptDigestOf, rulesArchive } from "./staging.js"

// A host's policy is its own settings, the server's essential entries, the org's quarantines, and the rules that its
// identity shares.

const exemptionsDigestOf = derived(({ exemptions }: EssentialTraffic) =>
  digestOf(Object.values(exemptions).flatMap((all) => all.map((each) => hostEntryOf("essential", each).entry)))
)

const noRules: HostRules = {
  digest: "0",
  blockedConnectionAction: "drop",
  inbound: [],
  outbound: [],
  addressSets: [],
  ipTablesRules: [],
  withheldRules: [],
  restrictions: []
}

/** An org's hosts have a few dozen different settings at most. */
const recentRecipients = new Recent<string, bigint>(1000)

const digestWith = (recipient: Recipient, rules: bigint): string => {
  const { essential, quarantine } = recipient
  // A quarantined host is not told of the others, and a peer not of the responders.
  const addresses = quarantine && (quarantine.role === "quarantined" ? quarantine.responders : quarantine.blocked)
  const key = `${exemptionsDigestOf(essential)} ${addresses && writeSet(addresses).id} ${keyOf(recipient)}`
  return digestOfSum(rules + ensure(recentRecipients, key, () => summableDigestOf(key)))
}

const digestWithoutLinks = (view: View, workload: Managed, server: ServerFacts): string => {
  const recipient = recipientOf(view, workload, server)
  if (recipient.mode === "idle") return digestWith(recipient, 0n)
  const kept = keptDigestOf(view, workload)
  return digestWith(recipient, kept === undefined ? currentRulesOf(view, workload).sum : sumOfDigest(kept))
}

/** The digest of what a host should enforce now. It reads no archive, and hosts with the same rules share one hashing. */
export const policyDigestOf = (view: View, workload: Managed, server: ServerFacts): string => {
  const [digest, linked] = [digestWithoutLinks(view, workload, server), linksOf(view, workload)]
  return linked === null ? digest : digestOfSum(sumOfDigest(digest) + linked.sum)
}

/** The policy of a host under the given rules. An idle host is given no entries, but for those of a quarantine. */
export const assemble = (recipient: Recipient, given: HostRules): HostPolicy => {
  const rules = recipient.mode === "idle" ? noRules : given
  const { restrictions, ...shared } = rules
  const policy = {
    ...shared,
    ...recipient.settings,
    ipTablesRules: rules.ipTablesRules.map((rule) => (flawIn(rule.statements) ? { ...rule, statements: [] } : rule)),
    allowTraceroute: !restrictions.includes("traceroute"),
    digest: digestWith(recipient, sumOfDigest(rules.digest))
  }
  const blocksNothing = recipient.quarantine === null || recipient.quarantine.role === "responder"
  if (recipient.mode === "idle" && blocksNothing) return policy
  const [inbound, outbound] = [entriesFor(recipient, "inbound", rules), entriesFor(recipient, "outbound", rules)]
  const named = new Set([...inbound.entries, ...outbound.entries].map(({ addressSet }) => addressSet))
  const sets = distinctSets([...inbound.sets, ...outbound.sets, ...rules.addressSets])
  return {
    ...policy,
    inbound: inbound.entries,
    outbound: outbound.entries,
    addressSets: sets.filter(({ id }) => named.has(id))
  }
}

const decodeRules = Schema.decodeUnknown(Schema.parseJson(HostRules))

const policyWithoutLinks = (
  { unchecked }: Store,
  view: View,
  workload: Managed,
  server: ServerFacts
): Effect.Effect<HostPolicy, StorageError> => {
  const recipient = recipientOf(view, workload, server)
  if (recipient.mode === "idle") return Effect.succeed(assemble(recipient, noRules))
  const current = currentRulesOf(view, workload)
  const kept = keptDigestOf(view, workload) ?? current.digest
  if (kept === current.digest) return Effect.succeed(assemble(recipient, current.list()))
  // The archive has no revisions, so the copy is gone if the staged policy was applied since this view.
  const missing = (cause: unknown): StorageError =>
    new StorageError({ message: "The policy that this static host keeps could not be read. Try again", cause })
  return unchecked.readArchive(rulesArchive, view.orgId, [kept]).pipe(
    Effect.flatMap((bodies) => Effect.mapError(decodeRules(bodies.get(kept)), missing)),
    Effect.map((rules) => assemble(recipient, rules))
  )
}

/** What a host should enforce now. Only a static host with staged policy needs the archive. */
export const hostPolicyOf: typeof policyWithoutLinks = (store, view, workload, server) => {
  const linked = linksOf(view, workload)
  return Effect.map(policyWithoutLinks(store, view, workload, server), (policy) =>
    linked === null
      ? policy
      : { ...policy, secureConnect: linked.links, digest: digestOfSum(sumOfDigest(policy.digest) + linked.sum) }
  )
}
