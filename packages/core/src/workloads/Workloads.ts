import { Effect, Either, Schema } from "effect"
import { Store, type Write } from "../catalog/Store.js"
import { type Busy, type InvalidInput, NotFound, type Refusal } from "../errors.js"
import { bulk, type BulkCall, bulkCreate, type BulkResult } from "../resources/bulk.js"
import { crud } from "../resources/crud.js"
import { exclusively } from "../runtime/exclusive.js"
import type { OrgId } from "../schema/ids.js"
import { parse } from "../schema/parse.js"
import { Leases } from "../storage/Leases.js"
import { relabel, type Relabelling, resolveKey, updateWorkload, WorkloadKey, type WorkloadPatch } from "./edits.js"
import { type WorkloadId, type WorkloadInput, WorkloadInterface } from "./model.js"
import { workloads } from "./resource.js"

type Bulk = Write<ReadonlyArray<BulkResult<WorkloadId>>, InvalidInput | Busy>

const permission = ["workloads", "write"] as const
const parseKey = parse(WorkloadKey)
const parseInterface = parse(WorkloadInterface)
const parseUpdate = parse(
  Schema.Struct({
    workload: WorkloadKey,
    patch: Schema.declare((patch): patch is WorkloadPatch => Object(patch) === patch)
  })
)

/** The hosts that policy is about. */
export class Workloads extends Effect.Service<Workloads>()("firebreak/Workloads", {
  dependencies: [Store.Default],
  effect: Effect.gen(function* () {
    const store = yield* Store
    const leases = yield* Leases

    // The permission is checked first, so that a caller who lacks it cannot hold up one who has it.
    const runBulk = <Item>(
      orgId: OrgId,
      items: ReadonlyArray<unknown>,
      call: Omit<BulkCall<Item, WorkloadId>, "permission">
    ): Bulk =>
      store
        .read(orgId, permission)
        .pipe(
          Effect.zipRight(
            exclusively(
              { lease: `bulk/${orgId}`, work: "bulk workload operation" },
              bulk(store, orgId, items, { ...call, permission })
            )
          ),
          Effect.provideService(Leases, leases)
        )

    const edit = (orgId: OrgId, event: string, id: WorkloadId, patch: WorkloadPatch) =>
      store.write(orgId, { permission, event }, (tx) =>
        Either.map(updateWorkload(tx, id, patch), (workload) => workloads.show(tx, workload))
      )

    return {
      ...crud(store, workloads),

      /** On a managed workload, `hostname`, `osId`, `osDetail` and `online` stay as its agent reported them. */
      update: (orgId: OrgId, id: WorkloadId, patch: WorkloadPatch) => edit(orgId, "workload.update", id, patch),

      /** An org runs one bulk call at a time, across all servers. A second fails with `Busy`. */
      bulkCreate: (orgId: OrgId, inputs: ReadonlyArray<WorkloadInput>): Bulk =>
        runBulk(orgId, inputs, bulkCreate(workloads, "workloads.bulk_create")),

      bulkUpdate: (
        orgId: OrgId,
        updates: ReadonlyArray<{ readonly workload: WorkloadKey; readonly patch: WorkloadPatch }>
      ): Bulk =>
        runBulk(orgId, updates, {
          event: "workloads.bulk_update",
          parse: parseUpdate,
          apply: (tx, { workload, patch }) =>
            Either.flatMap(resolveKey(tx, workload), (id) => Either.map(updateWorkload(tx, id, patch), () => id))
        }),

      bulkDelete: (orgId: OrgId, keys: ReadonlyArray<WorkloadKey>): Bulk =>
        runBulk(orgId, keys, {
          event: "workloads.bulk_delete",
          parse: parseKey,
          apply: (tx, key) =>
            Either.flatMap(resolveKey(tx, key), (id) => Either.map(workloads.delete(tx, id), () => id))
        }),

      relabel: (orgId: OrgId, input: Relabelling): Write<void, Refusal> => {
        const event = input.labels === undefined ? "workloads.remove_labels" : "workloads.set_labels"
        return store.write(orgId, { permission, event }, (tx) => relabel(tx, input))
      },

      /** The new interface is the last of the workload that is returned. */
      addInterface: (orgId: OrgId, id: WorkloadId, input: typeof WorkloadInterface.Encoded) =>
        Effect.flatMap(parseInterface(input), (added) =>
          edit(orgId, "workload_interface.create", id, ({ interfaces }) => ({ interfaces: [...interfaces, added] }))
        ),

      /** Removes every interface of that name. */
      removeInterface: (orgId: OrgId, id: WorkloadId, name: string): Write<void, Refusal> =>
        store.write(orgId, { permission, event: "workload_interface.delete" }, (tx) =>
          Either.gen(function* () {
            const { interfaces } = yield* workloads.findWritable(tx, id)
            const kept = interfaces.filter((entry) => entry.name !== name)
            if (kept.length === interfaces.length) yield* Either.left(new NotFound({ kind: "interface", id: name }))
            yield* workloads.update(tx, id, { interfaces: kept })
          })
        )
    }
  })
}) {}
