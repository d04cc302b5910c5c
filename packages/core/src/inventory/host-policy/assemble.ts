import { Effect, Schema } from "effect"
import { digestOf } from "../../base/digests.js"
import { StorageError } from "../../base/errors.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { distinctSets } from "../../evaluator/host-policy/address-sets.js"
import { hostLinesOf } from "../../evaluator/host-policy/entries.js"
import { type HostPolicy, HostRules } from "../../evaluator/host-policy/model.js"
import { currentRulesOf } from "../../evaluator/host-policy/resolve.js"
import { EssentialTraffic } from "../../evaluator/meaning/essential.js"
import { hasLiftedRules } from "../../evaluator/meaning/host-state.js"
import type { View } from "../../records/catalog/View.js"
import type { Managed } from "../../records/workloads.js"
import type { Store } from "../../store/catalog/Store.js"
import { keptDigestOf, rulesArchive } from "./staging.js"

// A host's policy is its own settings, the server's essential entries, and the rules that its identity shares.

type HostSettings = Omit<HostPolicy, keyof HostRules>

const settingsOf = ({ agent, enforcementMode, visibilityLevel, logTraffic }: Managed): HostSettings => {
  const suspended = hasLiftedRules(agent)
  return {
    suspended,
    enforcementMode: suspended ? "idle" : enforcementMode,
    visibilityLevel,
    logTraffic,
    quarantined: false,
    allowTraceroute: true,
    ipForwarding: false,
    forwardedTraffic: agent.forwardedTraffic
  }
}

const isIdle = (workload: Managed): boolean => settingsOf(workload).enforcementMode === "idle"

/** What every host's policy has from the server. */
const commonPartOf = derived((server: ServerFacts) => {
  const { inbound, outbound } = EssentialTraffic.of(server).openings
  const essentials = { inbound: hostLinesOf(null, inbound), outbound: hostLinesOf(null, outbound) }
  // For each set of rules, the digests of whole policies by `settingsKey`, of which there are a few dozen at most.
  const digestsUnder = derived<HostRules, Map<string, string>>(() => new Map())
  return { essentials, digest: digestOf(essentials), digestsUnder }
})

const noRules: HostRules = {
  digest: "",
  blockedConnectionAction: "drop",
  inbound: [],
  outbound: [],
  addressSets: [],
  ipTablesRules: [],
  withheldRules: []
}

const settingsKey = ({ agent, enforcementMode, visibilityLevel, logTraffic }: Managed): string =>
  `${hasLiftedRules(agent) ? "suspended" : enforcementMode} ${visibilityLevel} ${logTraffic}`

const combinedDigest = (server: ServerFacts, workload: Managed, rulesDigest: string): string =>
  digestOf([commonPartOf(server).digest, settingsKey(workload), rulesDigest])

const digestWith = (server: ServerFacts, workload: Managed, rules: HostRules): string =>
  ensure(commonPartOf(server).digestsUnder(rules), settingsKey(workload), () =>
    combinedDigest(server, workload, rules.digest)
  )

/** The digest of what a host should enforce now. It reads no archive, and hosts with the same rules share one hashing. */
export const policyDigestOf = (view: View, workload: Managed, server: ServerFacts): string => {
  if (isIdle(workload)) return digestWith(server, workload, noRules)
  const kept = keptDigestOf(view, workload)
  return kept === undefined
    ? digestWith(server, workload, currentRulesOf(view, workload))
    : combinedDigest(server, workload, kept)
}

/** The policy of a host under the given rules. An idle host enforces nothing, so it is given no entries. */
export const assemble = (workload: Managed, rules: HostRules, server: ServerFacts): HostPolicy => {
  const settings = settingsOf(workload)
  if (isIdle(workload)) return { ...noRules, ...settings, digest: digestWith(server, workload, noRules) }
  const { inbound, outbound } = commonPartOf(server).essentials
  return {
    ...rules,
    ...settings,
    digest: digestWith(server, workload, rules),
    inbound: [...inbound.map(({ entry }) => entry), ...rules.inbound],
    outbound: [...outbound.map(({ entry }) => entry), ...rules.outbound],
    addressSets: distinctSets([...[...inbound, ...outbound].map(({ set }) => set), ...rules.addressSets])
  }
}

const decodeRules = Schema.decodeUnknown(Schema.parseJson(HostRules))

/** What a host should enforce now. Only a static host with staged policy needs the archive. */
export const hostPolicyOf = (
  { unchecked }: Store,
  view: View,
  workload: Managed,
  server: ServerFacts
): Effect.Effect<HostPolicy, StorageError> => {
  if (isIdle(workload)) return Effect.succeed(assemble(workload, noRules, server))
  const current = currentRulesOf(view, workload)
  const kept = keptDigestOf(view, workload) ?? current.digest
  if (kept === current.digest) return Effect.succeed(assemble(workload, current, server))
  // The archive has no revisions, so the copy is gone if the staged policy was applied since this view.
  const missing = (cause: unknown): StorageError =>
    new StorageError({ message: "The policy that this static host keeps could not be read. Try again", cause })
  return unchecked.readArchive(rulesArchive, view.orgId, [kept]).pipe(
    Effect.flatMap((bodies) => Effect.mapError(decodeRules(bodies.get(kept)), missing)),
    Effect.map((rules) => assemble(workload, rules, server))
  )
}
