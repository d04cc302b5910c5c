import { Effect, Either, Predicate, Record } from "effect"
import { principals } from "../../accounts/permissions/Principals.js"
import type { OrRefusal, Refusal } from "../../base/errors.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Id, OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { labels } from "../../inventory/labels/Labels.js"
import { securityPrincipals } from "../../inventory/security-principals/SecurityPrincipals.js"
import { workloads } from "../../inventory/workloads/resource.js"
import type { Kind, Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { holdersKeeping } from "../../store/resources/integrity.js"
import { readAtVersion } from "../../store/versions/at-version.js"
import { type AtVersion, onlyVersion, withoutVersion } from "../../store/versions/history.js"
import { boundaries } from "../boundaries/Boundaries.js"
import { ipLists } from "../ip-lists/IpLists.js"
import { labelGroups } from "../label-groups/LabelGroups.js"
import { ruleSets } from "../rule-sets/RuleSets.js"
import { services } from "../services/Services.js"
import { virtualServers } from "../virtual-servers/VirtualServers.js"
import { virtualServices } from "../virtual-services/VirtualServices.js"
import { type NamedRecord, NameRequest, UsedObject, type Uses } from "./model.js"

interface Guarded {
  readonly kind: Kind
  may(reading: Reading, action: "read", record: Stored): boolean
}

const nameable: Readonly<Record<keyof NameRequest, Guarded>> = {
  labels,
  labelGroups,
  services,
  ipLists,
  workloads,
  virtualServices,
  virtualServers,
  securityPrincipals,
  ruleSets,
  enforcementBoundaries: boundaries,
  authSecurityPrincipals: principals
}

const usable: Readonly<Record<keyof UsedObject, Guarded>> = {
  label: labels,
  labelGroup: labelGroups,
  service: services,
  ipList: ipLists
}

const listedUses = 10
const [parseRequest, parseObject] = [parse(NameRequest), parse(UsedObject)]

const textOf = (record: Stored, field: string): string | null =>
  Predicate.hasProperty(record, field) && Predicate.isString(record[field]) ? record[field] : null

const nameOf = (record: Stored): string | null =>
  textOf(record, "name") || textOf(record, "hostname") || textOf(record, "value")

const namesIn = (reading: Reading, request: typeof NameRequest.Type): Array<NamedRecord> =>
  Record.toEntries(nameable).flatMap(([collection, resource]) =>
    [...new Set<Id>(request[collection])].flatMap((id) => {
      const record = reading.view.table(resource.kind).get(id)
      if (record === undefined) return []
      const name = resource.may(reading, "read", record) ? (nameOf(record) ?? String(id)) : null
      return { kind: resource.kind.name, id, name, key: textOf(record, "key") }
    })
  )

const usesOf = (view: View, kind: Kind, id: Id): Array<Uses> => {
  const byKind = new Map<string, Array<Stored>>()
  for (const holder of holdersKeeping(view, kind, id)) ensure(byKind, holder.kind.name, () => []).push(holder.record)
  const inOrder = [...byKind].toSorted(([a], [b]) => (a < b ? -1 : 1))
  return inOrder.flatMap(([name, records]) => {
    const kind = name.replace(/^active_/, "")
    const inDraft = new Set(kind === name ? [] : byKind.get(kind)?.map((record) => record.id))
    const own = records.filter((record) => !inDraft.has(record.id))
    const listed = own.slice(0, listedUses).map((record) => ({ kind, id: record.id, name: nameOf(record) }))
    return own.length === 0 ? [] : { kind, activeOnly: kind !== name, total: own.length, listed }
  })
}

const usesIn = (view: View, object: UsedObject): OrRefusal<Array<Uses>> => {
  const found = Record.toEntries(usable).flatMap(([field, { kind }]) => {
    const id = object[field]
    return id === undefined ? [] : [Either.map(view.require(kind, id), () => usesOf(view, kind, id))]
  })
  return Either.map(Either.all(found), (uses) => uses.flat())
}

/** Follows the references between records, in both directions. */
export class References extends Effect.Service<References>()("firebreak/References", {
  effect: Effect.map(Store, (store) => ({
    /** What records are called, in the draft unless a version is given. One that the version lacks is left out. */
    names: (orgId: OrgId, input: NameRequest & AtVersion = {}): Read<ReadonlyArray<NamedRecord>, Refusal> =>
      Effect.flatMap(readAtVersion(store, orgId, ["objects", "read"], onlyVersion(input)), (reading) =>
        Either.map(parseRequest(withoutVersion(input)), (request) => namesIn(reading, request))
      ),

    /** What keeps an object from being deleted. That may lie in any scope, so it is for those who may delete objects. */
    uses: (orgId: OrgId, input: UsedObject): Read<ReadonlyArray<Uses>, Refusal> =>
      Effect.flatMap(store.read(orgId, ["objects", "write"]), ({ view }) =>
        Either.flatMap(parseObject(input), (object) => usesIn(view, object))
      )
  }))
}) {}
