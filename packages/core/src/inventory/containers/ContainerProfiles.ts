import { Effect, Either, Predicate, Schema } from "effect"
import { Immutable, type Refusal, type OrRefusal, UnknownReference } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid } from "../../base/schema/parse.js"
import { ContainerClusterId } from "../../records/agents.js"
import { notFound } from "../../records/catalog/View.js"
import {
  type ClusterId,
  containerClusterKind,
  type ContainerProfile,
  ContainerProfileId,
  ContainerProfileInput,
  containerProfileKind,
  inCluster
} from "../../records/containers.js"
import { type Label, labelsOf } from "../../records/labels.js"
import { EnforcementMode, VisibilityLevel } from "../../records/workloads.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import { checkBulkSize } from "../../store/resources/bulk.js"
import { describedFilters, equals, labelled, named } from "../../store/resources/filters.js"
import type { Page } from "../../store/resources/listing.js"
import { type Patch, Resource, type Shown } from "../../store/resources/Resource.js"
import type { Conditions } from "../../store/resources/revise.js"
import { followProfile } from "./pods.js"
import { ownedBy } from "./records.js"
import { assignedLabels, checkTerms, liveTerms } from "./terms.js"

export type ShownContainerProfile = Shown<
  ContainerProfile,
  Pick<ContainerProfile, "labels"> & { readonly labelRecords: ReadonlyArray<Label> }
>

const checkDeletable = ({ id, isDefault, linked }: ContainerProfile): OrRefusal<void> => {
  if (isDefault) return Either.left(new Immutable({ kind: containerProfileKind.name, id }))
  // The next report would make the profile anew from the default, and so change the pods' policy unasked.
  const message = "The profile cannot be deleted while its cluster has the namespace"
  return linked ? illegal("container_workload_profile_linked", message) : Either.void
}

export const containerProfiles = new Resource({
  kind: containerProfileKind,
  capability: "containers",
  input: Schema.Struct({ cluster: ContainerClusterId, ...ContainerProfileInput.fields }),
  id: (tx) => ContainerProfileId.make(tx.uuid()),
  fixed: ["cluster"],
  parent: ({ cluster }) => ({ kind: containerClusterKind.name, id: cluster }),
  carriedOver: ["labels"],
  build: (fields, { tx: { view }, stored, previous }) =>
    Either.map(checkTerms(view, fields.labels ?? liveTerms(view, previous?.labels ?? [])), (labels) => ({
      isDefault: previous?.isDefault ?? ownedBy(view, containerProfileKind, fields.cluster).length === 0,
      namespace: previous?.namespace ?? null,
      linked: previous?.linked ?? false,
      ...fields,
      ...stored,
      labels
    })),
  filters: {
    ...describedFilters,
    namespace: named((profile: ContainerProfile) => profile.namespace),
    assignLabels: labelled((profile: ContainerProfile) => [assignedLabels(profile)]),
    linked: equals(Schema.Boolean, (profile: ContainerProfile) => profile.linked),
    managed: equals(Schema.Boolean, (profile: ContainerProfile) => profile.managed),
    logTraffic: equals(Schema.Boolean, (profile: ContainerProfile) => profile.logTraffic),
    enforcementMode: equals(EnforcementMode, (profile: ContainerProfile) => profile.enforcementMode),
    visibilityLevel: equals(VisibilityLevel, (profile: ContainerProfile) => profile.visibilityLevel),
    mode: equals(Schema.Literal("unmanaged", ...EnforcementMode.literals), (profile: ContainerProfile) =>
      profile.managed ? profile.enforcementMode : "unmanaged"
    )
  },
  details: (profile, { view }) => {
    const labels = liveTerms(view, profile.labels)
    const ids = labels.flatMap(({ assignment, restriction = [] }) => assignment ?? restriction)
    return { labels, labelRecords: labelsOf(view, ids) }
  },
  onDelete: checkDeletable
})

const readPermission = ["containers", "read"] as const

/** A function is given the profile as it stands under the write lock. */
export type ContainerProfilePatch =
  Patch<ContainerProfileInput> | ((current: ShownContainerProfile) => Patch<ContainerProfileInput>)

const find = ({ view }: Reading, cluster: ClusterId, id: ContainerProfileId): OrRefusal<ContainerProfile> =>
  Either.filterOrLeft(
    view.require(containerProfileKind, id),
    (profile) => profile.cluster === cluster,
    () => notFound(containerProfileKind.name, id)
  )

const change = (
  tx: Transaction,
  current: ContainerProfile,
  patch: ContainerProfilePatch,
  conditions?: Conditions
): OrRefusal<ShownContainerProfile> => {
  const fields = typeof patch === "function" ? patch(containerProfiles.show(tx, current)) : patch
  return Either.map(containerProfiles.update(tx, current.id, fields, conditions), (profile) => {
    followProfile(tx, profile)
    return containerProfiles.show(tx, profile)
  })
}

export interface ContainerProfileQuery extends Schema.Schema.Type<typeof containerProfiles.query> {}

/** The labels and the mode that the pods of each namespace get. A change reaches them at once, with no provision. */
export class ContainerProfiles extends Effect.Service<ContainerProfiles>()("firebreak/ContainerProfiles", {
  effect: Effect.map(Store, (store) => {
    const write = <A>(orgId: OrgId, cluster: ClusterId, verb: string, edit: (tx: Transaction) => OrRefusal<A>) =>
      store.write(orgId, containerProfiles.operation(verb), (tx) =>
        Either.flatMap(tx.view.require(containerClusterKind, cluster), () => edit(tx))
      )

    return {
      /** Lists those of a cluster's profiles that pass the query's filters. */
      list: (
        orgId: OrgId,
        cluster: ClusterId,
        input: ContainerProfileQuery = {}
      ): Read<Page<ShownContainerProfile>, Refusal> =>
        Effect.flatMap(store.read(orgId, readPermission), (reading) =>
          Effect.zipRight(
            reading.view.require(containerClusterKind, cluster),
            containerProfiles.list(reading, input, inCluster(cluster))
          )
        ),

      /** Gives one of a cluster's profiles. */
      get: (orgId: OrgId, cluster: ClusterId, id: ContainerProfileId): Read<ShownContainerProfile, Refusal> =>
        Effect.flatMap(store.read(orgId, readPermission), (reading) =>
          Either.map(find(reading, cluster, id), (profile) => containerProfiles.show(reading, profile))
        ),

      /**
       * Creates a profile in a cluster. A profile that bears the name of a namespace yet to be reported becomes that
       * namespace's.
       */
      create: (orgId: OrgId, cluster: ClusterId, input: ContainerProfileInput): Write<ShownContainerProfile, Refusal> =>
        write(orgId, cluster, "create", (tx) =>
          Predicate.isRecord(input)
            ? Either.map(containerProfiles.create(tx, { ...input, cluster }), (made) =>
                containerProfiles.show(tx, made)
              )
            : invalid([], "must be an object")
        ),

      /** Changes the fields of a profile that the patch gives. */
      update: (
        orgId: OrgId,
        cluster: ClusterId,
        id: ContainerProfileId,
        patch: ContainerProfilePatch,
        conditions?: Conditions
      ): Write<ShownContainerProfile, Refusal> =>
        write(orgId, cluster, "update", (tx) =>
          Either.flatMap(find(tx, cluster, id), (current) => change(tx, current, patch, conditions))
        ),

      /** Changes all of the profiles or none. */
      updateMany: (
        orgId: OrgId,
        cluster: ClusterId,
        ids: ReadonlyArray<ContainerProfileId>,
        patch: ContainerProfilePatch
      ): Write<void, Refusal> =>
        write(orgId, cluster, "update", (tx) =>
          Either.gen(function* () {
            yield* checkBulkSize(ids)
            for (const id of new Set(ids)) {
              const unknown = (): UnknownReference => new UnknownReference({ kind: containerProfileKind.name, id })
              yield* change(tx, yield* Either.mapLeft(find(tx, cluster, id), unknown), patch)
            }
          })
        ),

      /** Deletes one of a cluster's profiles. */
      delete: (
        orgId: OrgId,
        cluster: ClusterId,
        id: ContainerProfileId,
        conditions?: Conditions
      ): Write<void, Refusal> =>
        write(orgId, cluster, "delete", (tx) =>
          Either.flatMap(find(tx, cluster, id), () => containerProfiles.delete(tx, id, conditions))
        )
    }
  })
}) {}
