import { Effect, Either, type Schema } from "effect"
import type { OrRefusal, Refusal, RegionError } from "../../base/errors.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { patchOf } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { HeartbeatStore } from "../../inventory/agents/last-heartbeats.js"
import { byIds, chooseHosts } from "../../inventory/workloads/choose.js"
import { workloads } from "../../inventory/workloads/resource.js"
import type { View } from "../../records/catalog/View.js"
import {
  QuarantineSettingsFields,
  quarantineSettingsId,
  quarantineSettingsKind
} from "../../records/quarantine-settings.js"
import { quarantinedIndex, type Workload, workloadKind } from "../../records/workloads.js"
import type { EventType } from "../../store/audit/types.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { CurrentRegion } from "../../store/regions/OwnRegion.js"
import type { Conditions } from "../../store/resources/revise.js"
import { settingsRecord } from "../../store/resources/settings.js"
import { chooseToRelease } from "./choose.js"
import {
  hostOf,
  nameOf,
  type QuarantineChange,
  QuarantineQuery,
  QuarantineRequest,
  type QuarantineStatus,
  ReleaseRequest
} from "./model.js"
import { checkNotOwnHost, makeOwnHosts, withRegions } from "./own-hosts.js"
import { statusOf } from "./status.js"
import { endQuarantines, startQuarantines } from "./writes.js"

export interface QuarantineSettings extends Schema.Schema.Type<typeof QuarantineSettingsFields> {}

export const QuarantineSettingsPatch = patchOf(QuarantineSettingsFields)
export interface QuarantineSettingsPatch extends Schema.Schema.Type<typeof QuarantineSettingsPatch> {}

const [toRead, toWrite] = [["quarantine", "read"] as const, ["quarantine", "write"] as const]

const parseQuarantine = parse(QuarantineRequest)
const parseRelease = parse(ReleaseRequest)
const parseQuery = parse(QuarantineQuery)
const parseSettings = parse(QuarantineSettingsPatch)

const settingsIn = (view: View): QuarantineSettings => ({
  responders: view.table(quarantineSettingsKind).get(quarantineSettingsId)?.responders ?? []
})

const settings = settingsRecord(quarantineSettingsKind, quarantineSettingsId, settingsIn)

const changeTo = ({ view }: Transaction, chosen: ReadonlyArray<Workload>): QuarantineChange => ({
  hosts: chosen.map((before) => {
    const next = view.table(workloadKind).get(before.id) ?? before
    return { ...hostOf(view, next), isChanged: next !== before }
  })
})

/** Cuts hosts off from the network, and lets them back. It needs no provision, and no version of the policy holds it. */
export class Quarantines extends Effect.Service<Quarantines>()("firebreak/Quarantines", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    const heartbeats = yield* HeartbeatStore.make
    const ownHosts = yield* makeOwnHosts
    const region = yield* CurrentRegion

    /** A dry run makes the same change, and takes it back before the commit. Only the leader changes other regions' hosts. */
    const change = (
      orgId: OrgId,
      { event, dryRun }: { readonly event: EventType; readonly dryRun: boolean },
      choose: (tx: Transaction) => OrRefusal<ReadonlyArray<Workload>>,
      make: (tx: Transaction, chosen: ReadonlyArray<Workload>) => OrRefusal<void>
    ): Write<QuarantineChange, Refusal> =>
      Effect.flatMap(region?.leads ?? Effect.succeed(true), (leads) => {
        const run = (tx: Transaction): Either.Either<QuarantineChange, Refusal | RegionError> =>
          Either.gen(function* () {
            const chosen = yield* choose(tx)
            const foreign = leads ? undefined : chosen.find((host) => !region?.isOwn(tx.view, host))
            if (region !== null && foreign !== undefined) {
              return yield* Either.left(region.notLeader(tx.view, `changes ${nameOf(foreign)}, of another region`))
            }
            yield* make(tx, chosen)
            return changeTo(tx, chosen)
          })
        return store.write(orgId, { permission: toWrite, event, isHoldable: true }, (tx) =>
          dryRun ? Either.merge(tx.attempt(() => Either.left(run(tx)))) : run(tx)
        )
      })

    return {
      /** Quarantines all of the chosen workloads or none. One that is quarantined already stays as it is. */
      quarantine: (orgId: OrgId, input: QuarantineRequest): Write<QuarantineChange, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, toWrite)
          const { reason, dryRun, ...hosts } = yield* parseQuarantine(input)
          const own = withRegions(reading.view, yield* ownHosts)
          const terms = { reason, spared: [...own.keys()].sort() }
          const start = (tx: Transaction, chosen: ReadonlyArray<Workload>): OrRefusal<void> => {
            const fresh = chosen.filter(({ quarantine }) => quarantine === undefined)
            return Either.flatMap(Either.all(fresh.map((host) => checkNotOwnHost(tx.view, own, host))), () =>
              tx.perform(startQuarantines, { ids: fresh.map(({ id }) => id), terms })
            )
          }
          return yield* change(orgId, { event: "workload.quarantine", dryRun }, (tx) => chooseHosts(tx, hosts), start)
        }),

      /** Ends the quarantine of the chosen workloads. */
      release: (orgId: OrgId, input: ReleaseRequest): Write<QuarantineChange, Refusal> =>
        Effect.gen(function* () {
          yield* store.read(orgId, toWrite)
          const { dryRun, ...hosts } = yield* parseRelease(input)
          const end = (tx: Transaction, chosen: ReadonlyArray<Workload>): OrRefusal<void> =>
            tx.perform(
              endQuarantines,
              chosen.flatMap(({ id, quarantine }) => (quarantine ? { id, since: quarantine.since } : []))
            )
          return yield* change(orgId, { event: "workload.release", dryRun }, (tx) => chooseToRelease(tx, hosts), end)
        }),

      /** What is quarantined, and which of those hosts and of their peers have applied it. */
      status: (orgId: OrgId, input: QuarantineQuery = {}): Read<QuarantineStatus, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, toRead)
          const { workloads: ids, limit } = yield* parseQuery(input)
          const hosts = ids
            ? yield* byIds(reading, ids)
            : [...reading.view.table(workloadKind).find(quarantinedIndex)].filter((workload) =>
                workloads.may(reading, "read", workload)
              )
          return yield* statusOf({ heartbeats, server }, reading, hosts, limit)
        }),

      /** Gives the org's settings for quarantine, which say what can still reach a quarantined host. */
      settings: (orgId: OrgId): Read<QuarantineSettings> =>
        Effect.map(store.read(orgId, toRead), ({ view }) => settingsIn(view)),

      /** What an update's `ifRevision` is held against. */
      settingsRevision: (orgId: OrgId): Read<number> =>
        Effect.map(store.read(orgId, toRead), ({ view }) => settings.revision(view)),

      /** Changes the org's settings for quarantine. */
      updateSettings: (orgId: OrgId, input: QuarantineSettingsPatch, conditions?: Conditions): Write<void, Refusal> =>
        store.write(orgId, { permission: toWrite, event: "quarantine_settings.update" }, (tx) =>
          Either.flatMap(parseSettings(input), ({ responders }) =>
            settings.change(tx, responders ? { responders } : settingsIn(tx.view), conditions)
          )
        )
    }
  })
}) {}
