/**
 * Turns a host with a pairing key, a certificate or a ticket into a managed workload.
 *
 * 1. The key is checked. Its profile gives the labels and settings, and the host may ask for others where they are unlocked.
 *    A certificate or a ticket (`credentials/proof.ts`) is like a key for the workload that names it.
 * 2. The host gets a workload. It is the one that the key was made for, or else the one of the host's earlier credentials,
 *    or else an unmanaged one that it takes over (`takeover.ts`), or else a new one.
 * 3. That workload gets a new agent, and the host gets the agent's credentials.
 * 4. A host that was quarantined as another workload is quarantined as this one too (`quarantine.ts`).
 */
import { Either, Record, Schema } from "effect"
import { formatAddress, parseAddress } from "../../base/addresses/address.js"
import {
  type Refusal,
  type OrRefusal,
  type Unauthenticated,
  type Unavailable,
  UnknownReference
} from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { limits } from "../../base/limits.js"
import { defaulted, many, Name, text } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid } from "../../base/schema/parse.js"
import { type Agent, AgentId, AgentReport } from "../../records/agents.js"
import { claimKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type Label, LabelId, labelKind, labelsOf } from "../../records/labels.js"
import { withAddresses } from "../../records/workload-addresses.js"
import { EnforcementMode, VisibilityLevel, withTrialEnded, type Workload, WorkloadId } from "../../records/workloads.js"
import type { Caller } from "../../store/access/Caller.js"
import { requireWritable } from "../../store/catalog/listen-only.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { vouchForAddresses } from "../../store/handovers/handovers.js"
import { forwardedTrafficAfter } from "../agents/declaration.js"
import { auditAddresses, hostFacts } from "../agents/facts.js"
import {
  type AgentCredentials,
  agentCaller,
  issueCredentials,
  previousPairing,
  workloadOfCredentials
} from "../agents/identity.js"
import { abandon, activateAgent, newAgent } from "../agents/transitions.js"
import { checkOnePerKey } from "../labels/rules.js"
import { startQuarantine } from "../workloads/quarantine.js"
import { workloads } from "../workloads/resource.js"
import { admitByName, type Proven } from "./credentials/admission.js"
import { PairingProof } from "./credentials/model.js"
import { checkActivationCode } from "./keys.js"
import { locksLabel, type PairingTerms } from "./model.js"
import { quarantineBroughtBy } from "./quarantine.js"
import { takenOverBy } from "./takeover.js"

export const PairingRequest = Schema.Struct({
  activationCode: Schema.optional(text(0, 1024)),
  /** In the place of a code. */
  proof: Schema.optional(PairingProof),
  ...hostFacts,
  osDetail: defaulted(hostFacts.osDetail, null),
  publicIp: defaulted(hostFacts.publicIp, null),
  agentVersion: AgentReport.fields.version,
  capabilities: Schema.optional(hostFacts.capabilities),
  isForwarding: defaulted(hostFacts.isForwarding, false),
  openServicePorts: defaulted(hostFacts.openServicePorts, []),
  /** A host cannot look a label's id up, so it may give the key and the value. */
  labels: many(Schema.Union(LabelId, Schema.Struct({ key: Name, value: Name })), limits.labelDimensions),
  enforcementMode: Schema.optional(EnforcementMode),
  visibilityLevel: Schema.optional(VisibilityLevel),
  logTraffic: Schema.optional(Schema.Boolean),
  venType: Schema.optional(Schema.Literal("server", "endpoint"))
})
type Request = typeof PairingRequest.Type

export interface Pairing extends AgentCredentials {
  readonly orgId: OrgId
  readonly workload: WorkloadId
}

const locked = (what: string): OrRefusal<never> =>
  illegal("pairing_profile_locked", `The pairing profile locks ${what}`)

const outOfScope = (whose: string): OrRefusal<never> =>
  illegal("pairing_key_out_of_scope", `${whose} labels lie outside the scope of whoever made the key. Make a new key`)

const settingNames = {
  enforcementMode: "the mode",
  visibilityLevel: "the visibility level",
  logTraffic: "traffic logging"
}
type Settings = Pick<Workload, keyof typeof settingNames>

/** Refuses a host that asks for another value than one that the profile locks. */
const checkLocks = (profile: PairingTerms, request: Request): OrRefusal<void> => {
  for (const [name, what] of Record.toEntries(settingNames)) {
    if (profile[`${name}Lock`] && (request[name] ?? profile[name]) !== profile[name]) return locked(what)
  }
  const { venType } = profile
  return venType === "specified_during_activation" || (request.venType ?? venType) === venType
    ? Either.void
    : locked("the agent's type")
}

/** What the host asks for where the profile leaves it the choice, and otherwise the values of `base`. */
const settingsFor = (base: Settings, profile: PairingTerms, request: Request): Settings => {
  const chosen = <K extends keyof Settings>(name: K) =>
    profile[`${name}Lock`] ? base[name] : (request[name] ?? base[name])
  return {
    enforcementMode: chosen("enforcementMode"),
    visibilityLevel: chosen("visibilityLevel"),
    logTraffic: chosen("logTraffic")
  }
}

const findLabel = (view: View, asked: Request["labels"][number], index: number): OrRefusal<Label> => {
  const table = view.table(labelKind)
  if (typeof asked === "number") {
    return Either.fromNullable(table.live(asked), () => new UnknownReference({ kind: labelKind.name, id: asked }))
  }
  const label = table.first(claimKey(["key_and_value", JSON.stringify([asked.key, asked.value])]))
  return label === undefined ? invalid(["labels", index], "must be a label that the org has") : Either.right(label)
}

/** The profile's labels by key, with those that the host asks for in their place. */
const labelsFor = (view: View, profile: PairingTerms, request: Request): OrRefusal<ReadonlyMap<string, LabelId>> =>
  Either.gen(function* () {
    const asked = yield* Either.all(request.labels.map((label, index) => findLabel(view, label, index)))
    const ids = asked.map(({ id }) => id)
    yield* checkOnePerKey(view, ids)
    const byKey = new Map(labelsOf(view, profile.labels).map(({ key, id }) => [key, id]))
    for (const { key, id } of asked) {
      if (locksLabel(profile, key) && byKey.get(key) !== id) return yield* locked(`the label key "${key}"`)
      byKey.set(key, id)
    }
    return byKey
  })

/** A workload keeps its labels, and gains the pairing's for the keys that it lacks. */
const labelsKeptBy = (
  view: View,
  known: Workload,
  labels: ReadonlyMap<string, LabelId>,
  request: Request
): OrRefusal<Array<LabelId>> =>
  Either.gen(function* () {
    const own = new Map(labelsOf(view, known.labels).map(({ key, id }) => [key, id]))
    for (const [index, asked] of request.labels.entries()) {
      const { key, id } = yield* findLabel(view, asked, index)
      if ((own.get(key) ?? id) !== id) {
        return yield* invalid(["labels", index], `cannot replace the workload's own label of the key "${key}"`)
      }
    }
    return [...known.labels, ...[...labels].flatMap(([key, id]) => (own.has(key) ? [] : id))]
  })

const successorOf = ({ name, description, containerCluster, managedSince }: Agent, agent: Agent): Agent => ({
  ...agent,
  name,
  description,
  containerCluster,
  managedSince
})

/** A host behind NAT does not know its public address, which is the one that its request came from. */
const seenFrom = ({ request }: Caller): string | null => {
  const address = parseAddress(request?.sourceIp ?? "")
  return address === undefined ? null : formatAddress(address)
}

/** Pairs a host. The key is checked and used up under the write lock, so no two hosts share its last use. */
export const pair = (
  anonymous: Transaction,
  request: Request,
  pceFqdn: string,
  previous?: AgentCredentials,
  credential?: Proven
): Either.Either<Pairing, Refusal | Unauthenticated | Unavailable> =>
  Either.gen(function* () {
    const { orgId, view, circumstances } = anonymous
    const proof = previousPairing(view, previous)
    const admission = credential
      ? yield* admitByName(view, credential, proof?.workload)
      : yield* checkActivationCode(view, request.activationCode ?? "", circumstances.nowMillis)
    yield* requireWritable(view)
    const { profile, reach, activationType } = admission
    const labels = yield* labelsFor(view, profile, request)
    // The profile may have been moved since the key was made.
    if (!reach.coversLabels([...labels.values()])) return yield* outOfScope("The pairing profile's")
    yield* checkLocks(profile, request)

    const id = AgentId.make(anonymous.serial({ name: "agent" }))
    const { hostname, osId, osDetail, interfaces, agentVersion: version, openServicePorts } = request
    const publicIp = request.publicIp ?? seenFrom(circumstances.caller)
    const tx = anonymous.within(orgId, { ...circumstances.caller, ...agentCaller(orgId, id, hostname) })
    const proven = admission.workload ?? proof?.workload
    const givenType = profile.venType === "specified_during_activation" ? request.venType : profile.venType
    const venType = givenType ?? proven?.agent?.venType ?? "server"
    const { capabilities = null, isForwarding } = request
    const declared = { version, venType, openServicePorts, capabilities, isForwarding }
    const agent = newAgent(tx, { id, paired: true, activationType, activePceFqdn: pceFqdn, ...declared })
    const settings = settingsFor(profile, profile, request)
    const facts = { hostname, osId, osDetail, publicIp, interfaces, ...settings, online: true, agent }
    const blank = yield* workloads.parse({ labels: [...labels.values()] })
    const fresh = { ...blank, ...facts, ...tx.created(WorkloadId.make(tx.uuid())) }
    const known = proven ?? takenOverBy(tx, withAddresses(fresh, undefined), { profile, labels, reach })
    if (known && !reach.coversLabels(known.labels)) return yield* outOfScope("The workload's")
    const isSameWorkload = proof !== undefined && proof.workload.id === known?.id
    if (proof !== undefined && !isSameWorkload) yield* abandon(tx, proof.workload)
    const next = known
      ? { ...known, ...facts, ...tx.updated(known), labels: yield* labelsKeptBy(view, known, labels, request) }
      : fresh
    // A host that pairs again keeps what operators have set, so that a key of a lax profile does not open it.
    const kept = known?.agent && {
      ...settingsFor(known, profile, request),
      agent: {
        ...successorOf(known.agent, agent),
        replaces: isSameWorkload ? proof.id : null,
        forwardedTraffic: forwardedTrafficAfter({ ...known, agent: known.agent }, agent)
      }
    }
    const workload = yield* activateAgent(
      tx,
      known,
      withTrialEnded({ ...next, ...kept }, known),
      kept ? "pairAgain" : "pair"
    )
    auditAddresses(tx, view, workload)
    if (reach.unlimited) vouchForAddresses(anonymous)
    const [former, sourceIp] = [workloadOfCredentials(view, previous), circumstances.caller.request?.sourceIp]
    const brought = quarantineBroughtBy(view, { host: workload, former, sourceIp })
    if (brought !== undefined) startQuarantine(tx, workload, brought)
    admission.record(tx)
    return { orgId, workload: workload.id, ...issueCredentials(tx, id, workload.id) }
  })
