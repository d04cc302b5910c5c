import { Either, Predicate } from "effect"
import { Forbidden, IllegalState, Unauthenticated } from "../../base/errors.js"
import { hashSecret, sameHash } from "../../base/hashing.js"
import { randomHex } from "../../base/runtime/Entropy.js"
import { hourMillis } from "../../base/runtime/time.js"
import { OrgId } from "../../base/schema/ids.js"
import { agentCredentialKind, type AgentId } from "../../records/agents.js"
import type { Snapshot } from "../../records/catalog/Snapshot.js"
import { View } from "../../records/catalog/View.js"
import { type Managed, type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import type { Caller } from "../../store/access/Caller.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { uninstallHoursOf } from "./timeouts.js"

export interface AgentCredentials {
  readonly authUsername: string
  readonly secret: string
}

/** An agent holds no grant, so it can do only what the agent protocol does for its own workload. */
export const agentCaller = (orgId: OrgId, id: AgentId, hostname: string | null): Caller => ({
  type: "agent",
  id,
  name: hostname ?? `agent ${id}`,
  homeOrg: orgId,
  grants: []
})

export const issueCredentials = (tx: Transaction, id: AgentId, workload: WorkloadId): AgentCredentials => {
  const secret = randomHex(tx.circumstances.entropy, 64)
  tx.put(agentCredentialKind, { ...tx.created(id), workload, secretHash: hashSecret(secret) })
  return { authUsername: `agent_${tx.orgId}_${id}`, secret }
}

const hasLapsed = (view: View, workload: Workload, nowMillis: number): boolean =>
  workload.formerAgent !== undefined &&
  nowMillis - Date.parse(workload.formerAgent.unpairedAt) >= uninstallHoursOf(view, workload) * hourMillis

interface Proven {
  readonly view: View
  readonly id: AgentId
  readonly workload: Workload
}

const verify = (snapshot: Snapshot, credentials: AgentCredentials | undefined): Proven | undefined => {
  if (!Predicate.isString(credentials?.authUsername) || !Predicate.isString(credentials.secret)) return undefined
  const { authUsername, secret } = credentials
  const [, org = "1", id = ""] = /^agent_([1-9]\d{0,14})_(\d{1,15})$/.exec(authUsername) ?? []
  const view = new View(snapshot, OrgId.make(Number(org)))
  const credential = view.table(agentCredentialKind).get(id)
  const workload = credential && view.table(workloadKind).get(credential.workload)
  const isGood = sameHash(hashSecret(secret), credential?.secretHash ?? "")
  return isGood && credential && workload ? { view, id: credential.id, workload } : undefined
}

/**
 * The caller behind an agent's credentials. Those of an unpaired agent still pass, until its workload pairs again or the
 * uninstall timeout runs out.
 */
export const authenticateAgent = (
  snapshot: Snapshot,
  credentials: AgentCredentials,
  nowMillis: number
): Either.Either<Caller, Unauthenticated> => {
  const proven = verify(snapshot, credentials)
  if (proven === undefined) return Either.left(new Unauthenticated())
  const { view, id, workload } = proven
  return id === workload.agent?.replaces || hasLapsed(view, workload, nowMillis)
    ? Either.left(new Unauthenticated())
    : Either.right(agentCaller(view.orgId, id, workload.hostname))
}

/**
 * The agent and the managed workload that a pairing host proves to have been. Credentials stay good for this until
 * their successor is first heard, since the answer that held the new ones may have been lost. Unpairing voids them.
 */
export const previousPairing = (
  { snapshot, orgId }: View,
  credentials: AgentCredentials | undefined
): Omit<Proven, "view"> | undefined => {
  const proven = verify(snapshot, credentials)
  return proven?.view.orgId === orgId && proven.workload.agent !== null ? proven : undefined
}

/** The workload to which some credentials were issued, whether or not it is still paired. */
export const workloadOfCredentials = (view: View, credentials: AgentCredentials | undefined): Workload | undefined => {
  const proven = verify(view.snapshot, credentials)
  return proven?.view.orgId === view.orgId ? proven.workload : undefined
}

/** The workload to which the calling agent was paired, whether or not it still is. */
export const workloadOfAgent = (view: View, { type, id, homeOrg }: Caller): Either.Either<Workload, Forbidden> => {
  const isAgent = type === "agent" && id !== null && homeOrg === view.orgId
  const credential = isAgent ? view.table(agentCredentialKind).get(id) : undefined
  return Either.fromNullable(
    credential && view.table(workloadKind).get(credential.workload),
    () => new Forbidden({ permission: "agent" })
  )
}

/** The paired workload behind an agent caller. Any other caller is refused, and so is an agent that was unpaired. */
export const callingWorkload = (view: View, caller: Caller): Either.Either<Managed, Forbidden | IllegalState> =>
  Either.filterOrLeft(
    workloadOfAgent(view, caller),
    (workload): workload is Managed => workload.agent?.id === caller.id,
    () => new IllegalState({ code: "agent_unpaired", message: "The agent was unpaired. A heartbeat says what to do" })
  )
