import { Effect, Option, Schema } from "effect"
import type { StorageError } from "../../base/errors.js"
import { decodeStored } from "../../base/schema/guard.js"
import type { OrgId } from "../../base/schema/ids.js"
import { Presence } from "../../base/storage/Presence.js"
import type { Agent, AgentId } from "../../records/agents.js"
import type { Workload } from "../../records/workloads.js"
import type { Heartbeat } from "./heartbeat.js"

/** What an agent's heartbeats leave behind. It is kept in `Presence`, so that they make no revision. */
export interface LastHeartbeat {
  readonly atMillis: number
  readonly uptimeSeconds: number | null
  readonly firewallRuleCount: number | null
  readonly applied: { readonly digest: string; readonly atMillis: number } | null
}

/** By the id of their agent. */
export type LastHeartbeats = ReadonlyMap<number, LastHeartbeat>

export const heartbeatSpaces = "agents/"

const spaceOf = (orgId: OrgId): string => `${heartbeatSpaces}${orgId}`

const Stored = Schema.Tuple(
  Schema.Number,
  Schema.NullOr(Schema.Number),
  Schema.NullOr(Schema.Number),
  Schema.NullOr(Schema.Tuple(Schema.String, Schema.Number))
)
const decodeTuple = decodeStored(Stored)

const decode = Option.liftThrowable((text: string): LastHeartbeat => {
  const [atMillis, uptimeSeconds, firewallRuleCount, applied] = decodeTuple(JSON.parse(text))
  return {
    atMillis,
    uptimeSeconds,
    firewallRuleCount,
    applied: applied && { digest: applied[0], atMillis: applied[1] }
  }
})

const encode = ({ atMillis, uptimeSeconds, firewallRuleCount, applied }: LastHeartbeat): string =>
  JSON.stringify([
    atMillis,
    uptimeSeconds,
    firewallRuleCount,
    applied && [applied.digest, applied.atMillis]
  ] satisfies typeof Stored.Type)

/** What a heartbeat leaves out stays as it was. */
const after = (
  former: LastHeartbeat | undefined,
  { uptimeSeconds, firewallRuleCount, appliedDigest: digest }: Heartbeat,
  atMillis: number
): LastHeartbeat => {
  const kept = former?.applied ?? null
  const isSame = digest === undefined || digest === kept?.digest
  return {
    atMillis,
    uptimeSeconds: uptimeSeconds ?? former?.uptimeSeconds ?? null,
    firewallRuleCount: firewallRuleCount ?? former?.firewallRuleCount ?? null,
    applied: isSame ? kept : digest === null ? null : { digest, atMillis }
  }
}

export class HeartbeatStore {
  static readonly make = Effect.map(Presence, (presence) => new HeartbeatStore(presence))

  constructor(private readonly presence: Presence["Type"]) {}

  /** Those of the hosts that are given, or else of all the org's. Only a paired agent has one. */
  read(orgId: OrgId, hosts?: ReadonlyArray<Pick<Workload, "agent">>): Effect.Effect<LastHeartbeats, StorageError> {
    const ids = hosts?.flatMap(({ agent }) => (agent?.paired ? String(agent.id) : []))
    if (ids?.length === 0) return Effect.succeed(new Map())
    return Effect.map(this.presence.read(spaceOf(orgId), ids), (texts) => {
      const found = new Map<number, LastHeartbeat>()
      for (const [id, text] of texts) {
        const last = decode(text)
        if (Option.isSome(last)) found.set(Number(id), last.value)
      }
      return found
    })
  }

  record(orgId: OrgId, id: AgentId, heartbeat: Heartbeat, atMillis: number): Effect.Effect<unknown, StorageError> {
    return this.presence.update(spaceOf(orgId), String(id), (text) =>
      encode(after(text === null ? undefined : Option.getOrUndefined(decode(text)), heartbeat, atMillis))
    )
  }

  forget(orgId: OrgId, ids: ReadonlyArray<number>): Effect.Effect<void, StorageError> {
    return this.presence.write(spaceOf(orgId), new Map(ids.map((id) => [String(id), null])))
  }
}

/** The agent's record has the time of its last heartbeat only if that one changed the catalog. */
export const lastHeardMillis = (agent: Agent, heartbeats: LastHeartbeats | undefined): number =>
  Math.max(Date.parse(agent.lastHeartbeatAt), heartbeats?.get(agent.id)?.atMillis ?? 0)
