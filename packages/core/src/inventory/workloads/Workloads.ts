import { Effect, Either, Schema } from "effect"
import { type Busy, type InvalidInput, type Refusal } from "../../base/errors.js"
import { exclusively } from "../../base/runtime/exclusive.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { Leases } from "../../base/storage/Leases.js"
import { prepareRules } from "../../evaluator/host-policy/resolve.js"
import { notFound, type View } from "../../records/catalog/View.js"
import { type Workload, type WorkloadId, type WorkloadInput, WorkloadInterface } from "../../records/workloads.js"
import type { EventType } from "../../store/audit/types.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { bulk, type BulkCall, bulkCreate, type BulkResult } from "../../store/resources/bulk.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { criteriaOf, mapPage } from "../../store/resources/listing.js"
import { Conditions } from "../../store/resources/revise.js"
import { HeartbeatStore } from "../agents/last-heartbeats.js"
import { LiveView, needsHeartbeats, heartbeatPresenter, withLastHeartbeat } from "../agents/live.js"
import { correctMarks } from "../agents/marks.js"
import {
  relabel,
  type Relabelling,
  resolveKey,
  settleEdits,
  updateWorkload,
  WorkloadKey,
  type WorkloadPatch
} from "./edits.js"
import { RiskFilters } from "./filters.js"
import { workloads, workloadsWith } from "./resource.js"

type Bulk = Write<ReadonlyArray<BulkResult<WorkloadId>>, InvalidInput | Busy>

const permission = ["workloads", "write"] as const
const parseKey = parse(WorkloadKey)
const parseInterface = parse(WorkloadInterface)
const parseUpdate = parse(
  Schema.Struct({
    workload: WorkloadKey,
    patch: Schema.declare((patch): patch is WorkloadPatch => Object(patch) === patch),
    ...Conditions.fields
  })
)

export const bulkLease = (orgId: OrgId): { readonly lease: string; readonly work: string } => ({
  lease: `bulk/${orgId}`,
  work: "bulk workload operation"
})

export interface ShownWorkload extends ShownBy<ReturnType<typeof workloadsWith>> {}
export interface WorkloadQuery extends QueryOf<ReturnType<typeof workloadsWith>> {}

type Operations = Crud<WorkloadId, ShownWorkload, WorkloadQuery, WorkloadInput>

export interface WorkloadUpdate extends Conditions {
  readonly workload: WorkloadKey
  readonly patch: WorkloadPatch
}

export interface InterfaceInput extends Schema.Schema.Encoded<typeof WorkloadInterface> {}

/** The hosts that policy is about. */
export class Workloads extends Effect.Service<Workloads>()("firebreak/Workloads", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const leases = yield* Leases
    const server = yield* ServerIdentity
    const heartbeats = yield* HeartbeatStore.make
    const listed = workloadsWith(yield* RiskFilters)
    const plain: Operations = crud(store, listed)
    const present = heartbeatPresenter<ShownWorkload>()

    // The permission is checked first, so that a caller who lacks it cannot hold up one who has it.
    const runBulk = <Item>(
      orgId: OrgId,
      items: ReadonlyArray<unknown>,
      call: Omit<BulkCall<Item, WorkloadId>, "permission">
    ): Bulk =>
      Effect.flatMap(store.read(orgId, permission), () =>
        exclusively(bulkLease(orgId), bulk(store, orgId, items, { ...call, permission }))
      ).pipe(Effect.provideService(Leases, leases))

    /** The view in which workloads show what their heartbeats said: those given, or else all. */
    const liveView = (view: View, shown?: ReadonlyArray<Workload>): Read<LiveView> =>
      Effect.gen(function* () {
        const heard = yield* heartbeats.read(view.orgId, shown)
        if (heard.size > 0) yield* prepareRules(view)
        return new LiveView(view, heard, server)
      })

    const list: Operations["list"] = (orgId, query) =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, ["workloads", "read"])
        for (const [filter] of criteriaOf<Workload>(listed.definition.filters, query ?? {}))
          yield* filter.prepare?.(reading.view) ?? Effect.void
        const whole = needsHeartbeats(query) ? yield* liveView(reading.view) : undefined
        const page = yield* listed.list(whole ? { view: whole, access: reading.access } : reading, query)
        const view = whole ?? (yield* liveView(reading.view, page.items))
        return mapPage(page, (workload) => present(view, workload))
      })

    const get: Operations["get"] = (orgId, id, options) =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, ["workloads", "read"])
        const workload = yield* workloads.get(reading, id, options)
        return workload.agent === null
          ? workload
          : withLastHeartbeat(yield* liveView(reading.view, [workload]), workload)
      })

    const edit = (
      orgId: OrgId,
      event: EventType,
      id: WorkloadId,
      patch: WorkloadPatch,
      conditions?: Conditions
    ): Write<ShownWorkload, Refusal> =>
      store.write(orgId, { permission, event }, (tx) =>
        Either.map(updateWorkload(tx, id, patch, conditions), (workload) => {
          settleEdits(tx, [id])
          return workloads.show(tx, workload)
        })
      )

    return {
      /** Creates an unmanaged workload. Pairing or `agents.attach` makes a managed one. */
      create: plain.create,
      /** Deletes an unmanaged workload. A managed one must be unpaired first. */
      delete: plain.delete,
      /**
       * Lists the workloads that pass the query's filters and that the caller may read. Without a `limit`, it gives them
       * all.
       */
      list,
      /** Gives one workload, with what its agent last reported. */
      get,

      /**
       * Changes the fields of a workload that the patch gives. A list in the patch replaces the stored one. On a managed
       * workload, `hostname`, `osId`, `osDetail` and `online` stay as its agent reported them.
       */
      update: (orgId: OrgId, id: WorkloadId, patch: WorkloadPatch, conditions?: Conditions) =>
        Effect.tap(edit(orgId, "workload.update", id, patch, conditions), () =>
          correctMarks(store, heartbeats, orgId, [id])
        ),

      /**
       * Creates many workloads, with a result for each. An org runs one bulk call at a time, across all servers. A
       * second fails with `Busy`.
       */
      bulkCreate: (orgId: OrgId, inputs: ReadonlyArray<WorkloadInput>): Bulk =>
        runBulk(orgId, inputs, bulkCreate(workloads, "workloads.bulk_create")),

      /** Changes many workloads, with a result for each. One that is refused does not stop the others. */
      bulkUpdate: (orgId: OrgId, updates: ReadonlyArray<WorkloadUpdate>): Bulk =>
        runBulk(orgId, updates, {
          event: "workloads.bulk_update",
          parse: parseUpdate,
          apply: (tx, { workload, patch, ...conditions }) =>
            Either.flatMap(resolveKey(tx, workload), (id) =>
              Either.map(updateWorkload(tx, id, patch, conditions), () => id)
            ),
          conclude: settleEdits
        }).pipe(
          Effect.tap((results) => {
            const ids = results.flatMap(({ id }) => id ?? [])
            return correctMarks(store, heartbeats, orgId, ids)
          })
        ),

      /** Deletes many workloads, with a result for each. One that is refused does not stop the others. */
      bulkDelete: (orgId: OrgId, keys: ReadonlyArray<WorkloadKey>): Bulk =>
        runBulk(orgId, keys, {
          event: "workloads.bulk_delete",
          parse: parseKey,
          apply: (tx, key) =>
            Either.flatMap(resolveKey(tx, key), (id) => Either.map(workloads.delete(tx, id), () => id))
        }),

      /** Sets or removes labels on many workloads in one write. */
      relabel: (orgId: OrgId, input: Relabelling): Write<void, Refusal> => {
        const event = input?.labels === undefined ? "workloads.remove_labels" : "workloads.set_labels"
        return store.writeInSlices(orgId, { permission, event }, (tx) => relabel(tx, input))
      },

      /** Adds a network interface. The new interface is the last of the workload that is returned. */
      addInterface: (orgId: OrgId, id: WorkloadId, input: InterfaceInput) =>
        Effect.flatMap(parseInterface(input), (added) =>
          edit(orgId, "workload_interface.create", id, ({ interfaces }) => ({ interfaces: [...interfaces, added] }))
        ),

      /** Removes every interface of that name. */
      removeInterface: (orgId: OrgId, id: WorkloadId, name: string): Write<void, Refusal> =>
        store.write(orgId, { permission, event: "workload_interface.delete" }, (tx) =>
          Either.gen(function* () {
            const { interfaces } = yield* workloads.findWritable(tx, id)
            const kept = interfaces.filter((entry) => entry.name !== name)
            if (kept.length === interfaces.length) yield* Either.left(notFound("interface", name))
            yield* workloads.update(tx, id, { interfaces: kept })
          })
        )
    }
  })
}) {}
