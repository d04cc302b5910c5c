import { Array as Arr, Clock, Effect, Either, Schema } from "effect"
import { type IllegalState, type Refusal, Unauthenticated } from "../../base/errors.js"
import { ensure } from "../../base/runtime/ensure.js"
import { yieldToEventLoop } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { type WaitingLine, waitingLine } from "../../base/runtime/waitingLine.js"
import { defaulted, integer, list, many, text } from "../../base/schema/fields.js"
import { OrgId } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { Presence } from "../../base/storage/Presence.js"
import { changeTo } from "../../evaluator/host-policy/address-sets.js"
import type { AddressSetChange, HostPolicy } from "../../evaluator/host-policy/model.js"
import { agentLimits } from "../../records/agents.js"
import { View } from "../../records/catalog/View.js"
import type { Managed } from "../../records/workloads.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { atLeader } from "../../store/regions/atLeader.js"
import type { Holdable } from "../../store/regions/Holdable.js"
import { CurrentRegion } from "../../store/regions/OwnRegion.js"
import { takeTrustReport } from "../authority/agents.js"
import { hostPolicyOf, policyDigestOf } from "../host-policy/assemble.js"
import { makePairByProof } from "../pairing/credentials/proof.js"
import { checkActivationCode, orgOfActivationCode } from "../pairing/keys.js"
import { pair, PairingRequest } from "../pairing/pair.js"
import { makeIssueHostCertificate } from "../secure-connect/authority.js"
import { type AgentOrders, hasNews, Heartbeat, isPolicyFailure, lastOrdersFor, ordersFor } from "./heartbeat.js"
import { type AgentCredentials, authenticateAgent, callingWorkload, workloadOfAgent } from "./identity.js"
import { HeartbeatStore } from "./last-heartbeats.js"
import { contactOf } from "./lifecycle.js"
import { storeHeartbeat, storeReturn, storeStatus } from "./reports.js"
import { makeRulesQueue } from "./rules-queue.js"
import { makeWaitingRoom } from "./waiting.js"

export const StatusReport = Schema.Struct({ status: Schema.Literal("suspended", "active", "goodbye") })

export const WaitSeconds = integer(0, agentLimits.waitSeconds)

export const HeldSets = list(text(1, 128), { max: agentLimits.heldSets })

const PolicyRequest = Schema.Struct({
  /** The digests of the policies that the agent has already. */
  known: many(text(0, 128), 16),
  /** The ids of address sets that the agent has, and against which it can take changes. */
  heldSets: defaulted(HeldSets, []),
  waitSeconds: defaulted(WaitSeconds, 0)
})

/** `policy` is null when the agent has it already. */
export interface PolicyAnswer {
  readonly digest: string
  readonly policy: HostPolicy | null
  /** The sets that the policy's entries name and that its `addressSets` leave out. Only `heldSets` brings any. */
  readonly changes: ReadonlyArray<AddressSetChange>
}

export const RegionOffer = Schema.Struct({
  policyDigest: Schema.String,
  /** False on a member of a supercluster that is cut off from its leader, or behind it. */
  isCurrent: Schema.Boolean
})
export type RegionOffer = typeof RegionOffer.Type

interface PairingCall {
  readonly input: typeof PairingRequest.Encoded
  readonly previous: AgentCredentials | undefined
}

const answerWith = (policy: HostPolicy, held: ReadonlyArray<string>): PolicyAnswer => {
  const [addressSets, changes] = Arr.partitionMap(policy.addressSets, (set) =>
    Either.fromNullable(changeTo(set, held), () => set)
  )
  return { digest: policy.digest, policy: { ...policy, addressSets }, changes }
}

/** How many of one org's policies are put together in one turn of the event loop. */
const answersPerTurn = 3

const parsePairing = parse(PairingRequest)
const parseHeartbeat = parse(Heartbeat)
const parseStatus = parse(StatusReport)
const parsePolicyRequest = parse(PolicyRequest)

export interface PolicyRequestInput extends Schema.Schema.Encoded<typeof PolicyRequest> {}
export interface PairingInput extends Schema.Schema.Encoded<typeof PairingRequest> {}
export interface HeartbeatInput extends Schema.Schema.Encoded<typeof Heartbeat> {}
export interface StatusInput extends Schema.Schema.Encoded<typeof StatusReport> {}

/** What an agent can ask. After pairing, each operation acts on the calling agent's own workload. */
export class AgentProtocol extends Effect.Service<AgentProtocol>()("firebreak/AgentProtocol", {
  scoped: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    const heartbeats = yield* HeartbeatStore.make
    const pairByProof = yield* makePairByProof
    const { prepared, readInTurn } = makeRulesQueue(store)
    const waitingRoom = yield* makeWaitingRoom(store, prepared)

    // A whole fleet asks at once after a restart or a provision, and each answer takes milliseconds to write.
    const turns = new Map<OrgId, WaitingLine>()
    const inTurn = <A, E, R>(orgId: OrgId, answer: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
      ensure(turns, orgId, () => waitingLine(answersPerTurn))(Effect.zipRight(yieldToEventLoop, answer))

    const viewOf = (orgId: OrgId) => Effect.map(store.unchecked.snapshot, (snapshot) => new View(snapshot, orgId))

    const change = <I, A, E>(write: Holdable<I, A, E>, input: I) =>
      Effect.flatMap(CurrentCaller, ({ homeOrg }) => store.unchecked.write(homeOrg, (tx) => tx.perform(write, input)))

    const orders: Read<AgentOrders> = Effect.gen(function* () {
      const caller = yield* CurrentCaller
      const clock = yield* Clock.clockWith(Effect.succeed)
      return yield* yield* readInTurn(caller.homeOrg, (view) =>
        Either.orElse(
          Either.map(callingWorkload(view, caller), (host) =>
            ordersFor(view, host, server, clock.unsafeCurrentTimeMillis())
          ),
          () => Either.map(workloadOfAgent(view, caller), lastOrdersFor)
        )
      )
    })

    /** Stores the heartbeat of a paired agent, and gives the org as it is afterwards. */
    const recordHeartbeat = (report: Heartbeat): Read<View, IllegalState> =>
      Effect.gen(function* () {
        const caller = yield* CurrentCaller
        const orgId = caller.homeOrg
        const { agent } = yield* callingWorkload(yield* viewOf(orgId), caller)
        yield* heartbeats.record(orgId, agent.id, report, yield* Clock.currentTimeMillis)
        // The offline timer writes the catalog and then reads the heartbeat. Here the order is the reverse, so if the two
        // cross, at least one of them sees the other and brings the host back.
        return new View(yield* store.unchecked.latest, orgId)
      })

    /** What a failure means depends on whether an earlier policy is in force, which an earlier heartbeat may have said. */
    const withAppliedDigest = (orgId: OrgId, host: Managed, report: Heartbeat): Read<Heartbeat> =>
      report.appliedDigest !== undefined || !(report.faults ?? host.agent.faults).some(isPolicyFailure)
        ? Effect.succeed(report)
        : Effect.map(heartbeats.read(orgId, [host]), (heard) => ({
            ...report,
            appliedDigest: heard.get(host.agent.id)?.applied?.digest ?? null
          }))

    const heartbeat = (input: HeartbeatInput = {}): Write<AgentOrders, Refusal> =>
      Effect.gen(function* () {
        const given = yield* parseHeartbeat(input)
        const caller = yield* CurrentCaller
        const view = yield* recordHeartbeat(given)
        const host = yield* callingWorkload(view, caller)
        const report = yield* withAppliedDigest(caller.homeOrg, host, given)
        const write = contactOf(host) === "online" ? storeHeartbeat : storeReturn
        if (hasNews(view, host, report, server.fqdn)) yield* change(write, { report, pceFqdn: server.fqdn })
      }).pipe(
        // The agent is unpaired, and its orders say so.
        Effect.catchTag("IllegalState", () => Effect.void),
        Effect.zipRight(orders)
      )

    const reportStatus = (input: StatusInput): Write<AgentOrders, Refusal> =>
      Effect.gen(function* () {
        const { status } = yield* parseStatus(input)
        yield* recordHeartbeat({})
        yield* change(storeStatus, { status, pceFqdn: server.fqdn })
        return yield* orders
      })

    const policy = (input: PolicyRequestInput = {}): Read<PolicyAnswer, Refusal> =>
      Effect.gen(function* () {
        const { known, heldSets, waitSeconds } = yield* parsePolicyRequest(input)
        const caller = yield* CurrentCaller
        const watch = {
          orgId: caller.homeOrg,
          isOver: (view: View): boolean =>
            Either.match(callingWorkload(view, caller), {
              onLeft: () => true,
              onRight: (workload) => !known.includes(policyDigestOf(view, workload, server))
            })
        }
        yield* callingWorkload(yield* viewOf(caller.homeOrg), caller)
        if (waitSeconds > 0) {
          // A wait holds no revision, which would keep a whole former policy in memory.
          const waiting = Effect.flatMap(Effect.zipRight(store.unpin, prepared(caller.homeOrg)), (view) =>
            watch.isOver(view) ? Effect.void : waitingRoom.until(view.snapshot.head.token, watch)
          )
          yield* Effect.timeoutOption(Effect.interruptible(waiting), waitSeconds * 1000)
          yield* store.unchecked.latest
        }
        const current = Effect.flatMap(prepared(caller.homeOrg), (view) =>
          Either.map(callingWorkload(view, caller), (workload) => [view, workload] as const)
        )
        const digest = yield* yield* readInTurn(caller.homeOrg, (view) =>
          Either.map(callingWorkload(view, caller), (workload) => policyDigestOf(view, workload, server))
        )
        if (known.includes(digest)) return { digest, policy: null, changes: [] }
        const whole = Effect.flatMap(current, ([view, workload]) => hostPolicyOf(store, view, workload, server))
        const found = yield* inTurn(caller.homeOrg, whole)
        return known.includes(found.digest)
          ? { digest: found.digest, policy: null, changes: [] }
          : answerWith(found, heldSets)
      })

    const pairHost = yield* atLeader("pair", ({ input, previous }: PairingCall, fqdn) =>
      Effect.gen(function* () {
        const request = yield* parsePairing(input)
        const { activationCode, proof } = request
        if (proof !== undefined) {
          if (activationCode !== undefined) return yield* invalid("proof", "does not go with an `activationCode`")
          if (request.labels.length > 0) return yield* invalid("labels", "do not go with a `proof`")
          return yield* pairByProof(proof, fqdn, (tx, proven) => pair(tx, request, fqdn, previous, proven))
        }
        if (activationCode === undefined) return yield* invalid("activationCode", "is required")
        const orgId = orgOfActivationCode(activationCode)
        if (orgId === undefined) return yield* new Unauthenticated()
        // A bad code is turned away before the write lock, so that strangers cannot queue for it.
        yield* checkActivationCode(yield* viewOf(orgId), activationCode, yield* Clock.currentTimeMillis)
        return yield* store.unchecked.write(orgId, (tx) => pair(tx, request, fqdn, previous))
      })
    )

    const region = yield* CurrentRegion

    const offer = (): Read<RegionOffer, IllegalState> =>
      Effect.gen(function* () {
        const caller = yield* CurrentCaller
        const policyDigest = yield* yield* readInTurn(caller.homeOrg, (view) =>
          Either.map(callingWorkload(view, caller), (workload) => policyDigestOf(view, workload, server))
        )
        return { policyDigest, isCurrent: region === null || (yield* region.isCurrent) }
      })

    return {
      /**
       * Pairs a host, and gives its agent's credentials. The activation code or the proof is all the authority that this
       * needs. A host that is paired already gives the credentials that it has, and keeps its workload. Any that are not
       * those of a managed workload of the org prove nothing.
       */
      pair: (input: PairingInput, previous?: AgentCredentials) => pairHost({ input, previous }),

      /** The caller behind the credentials that pairing returned. */
      authenticate: (credentials: AgentCredentials) =>
        Effect.flatMap(Effect.zip(store.unchecked.snapshot, Clock.currentTimeMillis), ([snapshot, nowMillis]) =>
          authenticateAgent(snapshot, credentials, nowMillis)
        ),

      /**
       * Takes the calling agent's heartbeat, and gives it its orders. One that reports nothing new makes no revision. It
       * is the only call that an unpaired agent may still make.
       */
      heartbeat,

      /**
       * Takes the calling agent's word that it is suspended, active again or shutting down. Suspending and resuming
       * count as a heartbeat too. A goodbye starts the shorter offline timer.
       */
      reportStatus,

      /**
       * Gives the calling agent its host's policy. With `waitSeconds`, it answers as soon as the policy is none of those
       * known, or else when the time is up.
       */
      policy,

      /** What the agent would get from this server. Asking does not move it here, as a heartbeat does. */
      offer,

      /** Notes which certificates the agent trusts, and gives it those of the servers' own authority, if they have one. */
      reportTrust: takeTrustReport(store, yield* Presence),

      /** Signs the public key with which the host proves itself in IPsec. */
      issueCertificate: yield* makeIssueHostCertificate(store),

      /** Answers all who wait for policy, so that a server which is stopping does not have to sit their time out. */
      stopWaiting: waitingRoom.close
    }
  })
}) {}
