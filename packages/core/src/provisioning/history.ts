import { Effect, Either, Predicate, Schema, Struct } from "effect"
import type { Permission } from "../access/roles.js"
import type { Stored } from "../catalog/Kind.js"
import type { Read, Store } from "../catalog/Store.js"
import type { Edit } from "../catalog/Table.js"
import type { Reading } from "../catalog/Transaction.js"
import type { View } from "../catalog/View.js"
import { type InvalidInput, NotFound, type StorageError } from "../errors.js"
import { type Id, type OrgId, Serial } from "../schema/ids.js"
import { invalid, parse, under } from "../schema/parse.js"
import { type PolicyVersion, policyVersionKind, type VersionArchive, versionArchiveKind } from "./model.js"
import { policyKinds } from "./policy-kinds.js"

export const Version = Schema.Union(Schema.Literal("draft", "active"), Serial)

/** The policy that is being edited, the one in force, or an older one by its number. */
export type Version = typeof Version.Type

export interface AtVersion {
  readonly version?: Version | undefined
}

export const withoutVersion = (options: AtVersion = {}): object => Struct.omit(options, "version")

/** The version in force. Every org is created with one. */
export const latestVersion = (view: View): PolicyVersion | undefined => view.table(policyVersionKind).last()

/** The archives of the versions from `first` to `last`, in that order. */
export const readArchives = (
  store: Store,
  orgId: OrgId,
  [first, last]: readonly [number, number]
): Effect.Effect<ReadonlyArray<VersionArchive>, NotFound | StorageError> => {
  const ids = Array.from({ length: last - first + 1 }, (_, index) => String(first + index))
  return Effect.flatMap(store.readArchive(versionArchiveKind, orgId, ids), (bodies) =>
    Either.all(
      ids.map((id) =>
        Either.fromNullable(bodies.get(id), () => new NotFound({ kind: policyVersionKind.name, id: Number(id) })).pipe(
          Either.map((body): VersionArchive => JSON.parse(body))
        )
      )
    )
  )
}

/** The org under an older version of its policy, with today's labels and workloads. */
export const viewAtVersion = (store: Store, view: View, number: number): Effect.Effect<View, NotFound | StorageError> =>
  Effect.gen(function* () {
    yield* view.require(policyVersionKind, number)
    const later = (yield* readArchives(store, view.orgId, [number + 1, latestVersion(view)?.id ?? number])).flat()
    let older = view.provisioned
    for (const kind of Object.values(policyKinds)) {
      // The earliest of the later changes to an object holds the form that it had in this version.
      const edits = new Map<Id, Edit<Stored>>()
      for (const { id, before } of later.filter((change) => change.kind === kind.name).toReversed()) {
        edits.set(id, [id, before && { ordinal: before.ordinal, record: kind.decode(before.record) }])
      }
      if (edits.size === 0) continue
      const table = view.table(kind.active).with([...edits.values()])
      older = older.supposing(kind, table).supposing(kind.active, table)
    }
    return older
  })

const parseVersion = parse(Version)

/** Like `Store.read`, under the chosen version of the policy. That is the draft when none is chosen. */
export const readAt = (
  store: Store,
  orgId: OrgId,
  permission: Permission,
  at: AtVersion | undefined
): Read<Reading, InvalidInput> =>
  Effect.gen(function* () {
    const { view, access } = yield* store.read(orgId, permission)
    // A bare "active" in the place of the options must not quietly read the draft.
    if (at !== undefined && !Predicate.isRecord(at)) return yield* invalid([], "must be an object")
    const version = yield* Either.mapLeft(parseVersion(at?.version ?? "draft"), under("version"))
    if (Predicate.isNumber(version)) return { access, view: yield* viewAtVersion(store, view, version) }
    return { access, view: version === "draft" ? view : view.provisioned }
  })
