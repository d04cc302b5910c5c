import { Effect, Either, Schema } from "effect"
import { Conflict, type Refusal, type OrRefusal, type StorageError } from "../../base/errors.js"
import { inOneStep, paced } from "../../base/runtime/pacing.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { workloads } from "../../inventory/workloads/resource.js"
import type { View } from "../../records/catalog/View.js"
import { policyKinds } from "../../records/policy-kinds.js"
import {
  ChangeSubset,
  type ObjectChange,
  Override,
  type PolicyVersion,
  policyVersionKind,
  Provision,
  Revert,
  Selection
} from "../../records/policy-versions.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import { type Limit, type Page, pageOf, querySchema } from "../../store/resources/listing.js"
import type { Permitted } from "../../store/resources/Resource.js"
import { latestVersion, readArchives, viewAtVersion } from "../../store/versions/history.js"
import {
  authorizeChanges,
  type Change,
  describeChange,
  digestOfChanges,
  mayChange,
  mayRead,
  pendingChanges,
  selectChanges,
  visible
} from "./changes.js"
import { restoreDraft, revert } from "./commit.js"
import { dependenciesOf } from "./dependencies.js"
import { discloseChange, discloseVersions, withoutScopedMessage } from "./disclosure.js"
import { impactOf } from "./impact.js"
import { versionMaker } from "./plan.js"

const DependencyQuery = Schema.Struct({ operation: Schema.Literal("commit", "revert"), subset: ChangeSubset })

export interface PendingChange extends ObjectChange {
  readonly permitted: Permitted
}

export interface ImpactSummary {
  readonly managedWorkloads: number
  readonly unmanagedWorkloads: number
  readonly containerWorkloads: number
  /** The distinct sets of labels among those workloads. */
  readonly labelSets: number
  readonly virtualServers: number
  readonly everyWorkload: boolean
}

const parseProvision = parse(Provision)
const parseRevert = parse(Revert)
const parseOverride = parse(Override)
const parseSelection = parse(Selection)
const parseDependencyQuery = parse(DependencyQuery)
const parseVersionQuery = parse(querySchema({}, {}))

const selected = (view: View, input: Selection): OrRefusal<Array<Change>> =>
  Either.flatMap(parseSelection(input), ({ subset }) => selectChanges(view, subset))

const differing = (message: string): Either.Either<never, Conflict> =>
  Either.left(new Conflict({ code: "pending_changes_differ", message }))

const findVersion = (view: View, version: "active" | number): OrRefusal<PolicyVersion> =>
  view.require(policyVersionKind, version === "active" ? (latestVersion(view)?.id ?? 0) : version)

export interface DependencyRequest extends Schema.Schema.Encoded<typeof DependencyQuery> {}

export interface Dependency {
  readonly needed: ObjectChange
  readonly by: ReadonlyArray<ObjectChange>
}

/** Moves changes from the draft into the active policy, and keeps the history of its versions. */
export class Provisioning extends Effect.Service<Provisioning>()("firebreak/Provisioning", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const makeVersion = yield* versionMaker(store)
    const read = <A>(
      orgId: OrgId,
      answer: (reading: Reading) => Effect.Effect<A, Refusal | StorageError>
    ): Read<A, Refusal> => Effect.flatMap(store.read(orgId, ["policy", "read"]), answer)

    return {
      /** Makes one new version of the pending changes, or of a subset. With nothing to do, it returns the present one. */
      provision: (orgId: OrgId, input: Provision = {}): Write<PolicyVersion, Refusal> =>
        Effect.gen(function* () {
          const permission = ["policy", "provision"] as const
          yield* store.read(orgId, permission)
          const { subset, message, overrideAssertions: override, changesDigest } = yield* parseProvision(input)
          const choose = (tx: Transaction): OrRefusal<Array<Change>> =>
            Either.gen(function* () {
              const changes = yield* selectChanges(tx.view, subset)
              yield* authorizeChanges(tx, ["provision"], changes)
              if (changesDigest === undefined || changesDigest === digestOfChanges(changes)) return changes
              return yield* differing("The pending changes are not the ones that were previewed. Preview them again")
            })
          const whenUnchanged = (tx: Transaction): OrRefusal<PolicyVersion> =>
            Either.map(findVersion(tx.view, "active"), (version) => withoutScopedMessage(tx, version))
          return yield* makeVersion(orgId, { permission, message, override, choose: inOneStep(choose), whenUnchanged })
        }),

      /** Drops the pending changes, or a subset of them. It makes no version. */
      revert: (orgId: OrgId, input: Revert = {}): Write<void, Refusal> =>
        store.write(orgId, { permission: ["policy", "write"], event: "sec_policy_pending.delete" }, (tx) =>
          Either.gen(function* () {
            const { subset, diffDigest } = yield* parseRevert(input)
            if (diffDigest !== undefined && diffDigest !== digestOfChanges(visible(tx, pendingChanges(tx.view))))
              yield* differing("The pending changes are not the ones that were shown. Look at them again")
            const changes = yield* selectChanges(tx.view, subset)
            yield* authorizeChanges(tx, ["write", "provision"], changes)
            yield* revert(tx, changes)
          })
        ),

      /** Brings back an older version as a new one. It is refused while changes are pending. */
      restore: (orgId: OrgId, version: "active" | number, input: Override = {}): Write<PolicyVersion, Refusal> =>
        Effect.gen(function* () {
          const permission = ["policy_restore", "write"] as const
          const { view } = yield* store.read(orgId, permission)
          const { overrideAssertions } = yield* parseOverride(input)
          const { id } = yield* findVersion(view, version)
          // An old version never changes, so it can be put together before the write lock is taken.
          const older = yield* viewAtVersion(store, view, id)
          return yield* makeVersion(orgId, {
            permission,
            message: `Restored version ${id}`,
            override: overrideAssertions,
            choose: inOneStep((tx: Transaction) => restoreDraft(tx, older, id))
          })
        }),

      /** Lists the changes in the draft that have not been provisioned. */
      pending: (orgId: OrgId): Read<ReadonlyArray<PendingChange>, Refusal> =>
        read(orgId, (reading) =>
          Either.right(
            visible(reading, pendingChanges(reading.view)).map((change) => ({
              ...describeChange(change),
              permitted: (["write", "provision"] as const).filter((action) => mayChange(reading, action, change))
            }))
          )
        ),

      /** What a subset lacks before it can be provisioned or reverted. */
      dependencies: (orgId: OrgId, input: DependencyRequest): Read<ReadonlyArray<Dependency>, Refusal> =>
        read(orgId, (reading) =>
          Either.gen(function* () {
            const { operation, subset } = yield* parseDependencyQuery(input)
            const changes = visible(reading, yield* selectChanges(reading.view, subset))
            return dependenciesOf(reading.view, operation, changes).map(({ needed, by }) => ({
              needed: discloseChange(reading, needed),
              by: by.map((change) => discloseChange(reading, change))
            }))
          })
        ),

      /** How many of the workloads that the caller may see a provision would reach. */
      impact: (orgId: OrgId, input: Selection = {}): Read<ImpactSummary, Refusal> =>
        read(orgId, (reading) =>
          Effect.gen(function* () {
            const changes = yield* selected(reading.view, input)
            const found = yield* paced(() => impactOf(reading.view, visible(reading, changes)))
            const reached = found.workloads.filter((workload) => workloads.may(reading, "read", workload))
            const reach = reading.access.reach(["workloads", "read"])
            const pods = found.containerWorkloads.filter(({ labels }) => reach?.coversLabels(labels))
            const managedWorkloads = reached.filter(({ agent }) => agent !== null).length
            return {
              managedWorkloads,
              unmanagedWorkloads: reached.length - managedWorkloads,
              containerWorkloads: pods.length,
              labelSets: new Set([...reached, ...pods].map(({ labels }) => labels.toSorted().join())).size,
              virtualServers: found.virtualServerCount,
              everyWorkload: found.everyWorkload
            }
          })
        ),

      /** The kept versions, newest first. */
      versions: (orgId: OrgId, input: Limit = {}): Read<Page<PolicyVersion>, Refusal> =>
        read(orgId, (reading) =>
          Effect.gen(function* () {
            const { view } = reading
            const query = yield* parseVersionQuery(input)
            const page = pageOf(view.table(policyVersionKind).allLive().toReversed(), {}, query, view)
            return { ...page, items: yield* discloseVersions(store, reading, page.items) }
          })
        ),

      /** Gives one version of the policy by its number, or the active one. */
      version: (orgId: OrgId, which: "active" | number): Read<PolicyVersion, Refusal> =>
        read(orgId, (reading) =>
          Effect.gen(function* () {
            const found = yield* findVersion(reading.view, which)
            return (yield* discloseVersions(store, reading, [found]))[0] ?? withoutScopedMessage(reading, found)
          })
        ),

      /** What a version changed from the one before it. */
      modifiedObjects: (orgId: OrgId, which: "active" | number): Read<ReadonlyArray<ObjectChange>, Refusal> =>
        read(orgId, (reading) =>
          Effect.gen(function* () {
            const { id } = yield* findVersion(reading.view, which)
            const archive = (yield* readArchives(store, orgId, [id, id])).flat()
            const then = yield* viewAtVersion(store, reading.view, id)
            return archive.flatMap(({ before, ...change }) => {
              const kind = policyKinds[change.collection]
              const record = then.table(kind).get(change.id) ?? kind.decode(before?.record)
              return mayRead(reading, change.collection, record) ? [change] : []
            })
          })
        )
    }
  })
}) {}
