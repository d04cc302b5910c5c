import { type PolicyVersion, Provisioning, type Version } from "@firebreak/core"
import { type ChangeSubset, mapPage, type ObjectChange } from "@firebreak/core/internal"
import { Array as Arr, Effect, Record } from "effect"
import { type Handled, implement } from "../operations/Group.js"
import { pageOf } from "../operations/resource.js"
import { using } from "../operations/using.js"
import { apiError, invalidInput } from "../server/ApiError.js"
import { provisioningApi } from "./api.js"

const use = using(Provisioning)

export const selectionOf = ({
  changeSubset
}: {
  readonly changeSubset?: typeof ChangeSubset.Encoded | undefined
}): { subset?: typeof ChangeSubset.Encoded } => (changeSubset === undefined ? {} : { subset: changeSubset })

const presentVersion = (version: PolicyVersion) => ({
  ...version,
  href: version.id,
  version: version.id,
  commitMessage: version.message,
  objectCounts: { secureConnectGateways: 0, ...version.objectCounts }
})

const withHref = <C extends ObjectChange>(change: C): C & { readonly href: C } => ({ ...change, href: change })

const byCollection = <C extends ObjectChange>(
  changes: ReadonlyArray<C>
): Record<string, ReadonlyArray<C & { readonly href: C }>> =>
  Arr.groupBy(changes.map(withHref), ({ collection }): string => collection)

const provisioned = (version: Version): Handled<"active" | number> =>
  version === "draft"
    ? apiError(404, "not_found_error", "Resource not found. The draft is not a provisioned version")
    : Effect.succeed(version)

export const provisioning = implement("provisioning", provisioningApi, {
  provision: ({ orgId, body }) =>
    use(({ provision }) =>
      provision(orgId, {
        ...selectionOf(body),
        message: body.updateDescription,
        overrideAssertions: body.overrideAssertions,
        changesDigest: body.changesDigest
      })
    ).pipe(Effect.map(presentVersion)),
  versions: ({ orgId, query }) =>
    use(({ versions }) => versions(orgId, query)).pipe(Effect.map((page) => mapPage(page, presentVersion))),
  version: ({ orgId, version }) =>
    Effect.flatMap(provisioned(version), (which) => use((service) => service.version(orgId, which))).pipe(
      Effect.map(presentVersion)
    ),
  pending: ({ orgId, query }) =>
    Effect.map(
      use(({ pending }) => pending(orgId)),
      (changes) =>
        Record.map(byCollection(changes.map((change) => ({ ...change, caps: change.permitted }))), (all) =>
          all.slice(0, query.limit)
        )
    ),
  revertAll: ({ orgId }) => use(({ revert }) => revert(orgId)),
  revert: ({ orgId, body }) =>
    use(({ revert }) => revert(orgId, { ...selectionOf(body), diffDigest: body.diffDigest })),
  dependencies: ({ orgId, version, body }) =>
    version === "draft"
      ? use(({ dependencies }) => dependencies(orgId, { operation: body.operation, subset: body.changeSubset })).pipe(
          Effect.map(
            Arr.map(({ needed, by }) => ({
              dependency: { [needed.collection]: withHref(needed) },
              requiredBy: byCollection(by)
            }))
          )
        )
      : invalidInput("Only the draft has pending changes, so pversion must be draft"),
  impact: ({ orgId, body }) =>
    Effect.map(
      use(({ impact }) => impact(orgId, selectionOf(body))),
      (impact) => ({
        numSets: impact.labelSets,
        numManagedWorkloads: impact.managedWorkloads,
        numContainerWorkloads: impact.containerWorkloads,
        numUnmanagedWorkloads: impact.unmanagedWorkloads,
        numVirtualServers: impact.virtualServers,
        allWorkloadsOptimization: impact.everyWorkload
      })
    ),
  modifiedObjects: ({ orgId, version, query }) =>
    use<ReadonlyArray<ObjectChange>>((service) =>
      version === "draft" ? service.pending(orgId) : service.modifiedObjects(orgId, version)
    ).pipe(
      Effect.map((changes) =>
        pageOf(
          changes.map((change) => ({ ...withHref(change), objectType: change.kind })),
          query
        )
      )
    ),
  restore: ({ orgId, version, body }) =>
    version === "draft"
      ? invalidInput("The draft cannot be restored, so pversion must be the number of a version")
      : use(({ restore }) => restore(orgId, version, body)).pipe(Effect.map(presentVersion))
})
