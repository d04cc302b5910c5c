import { Effect, Either, Schema } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import { limits } from "../../base/limits.js"
import { list } from "../../base/schema/fields.js"
import { anyIpList, type IpList, IpListId, IpListInput, ipListKind, IpRange } from "../../records/ip-lists.js"
import { addressesOf, checkRanges } from "../../records/ip-ranges.js"
import { Store } from "../../store/catalog/Store.js"
import type { QueryOf, ShownBy } from "../../store/resources/crud.js"
import { contains, describedFilters, externalDataFilters, type Filter } from "../../store/resources/filters.js"
import { noDetails } from "../../store/resources/Resource.js"
import { Ahead } from "../../store/versions/ahead.js"
import { draftCrud, type DraftCrud, policyResource, type Prepare } from "../../store/versions/drafts.js"
import type { AtVersion } from "../../store/versions/history.js"

const rangeText = contains((list: IpList) => list.ipRanges.flatMap(({ fromIp, toIp }) => [fromIp, toIp]))

/** A whole address finds the lists that hold it. Anything else is looked for in the text of the ranges. */
const ipAddress: Filter<IpList, string> = {
  schema: rangeText.schema,
  matcher: (value, view) => {
    const address = parseAddress(value)
    return address === undefined ? rangeText.matcher(value, view) : (list) => addressesOf(list).has(address)
  }
}

const checkedRanges = new Ahead(checkRanges)

const prepare: Prepare<IpList> = function* ({ ipRanges }, previous) {
  if (Array.isArray(ipRanges)) yield* checkedRanges.prepare(ipRanges, previous?.ipRanges)
}

export const ipLists = policyResource({
  kind: ipListKind,
  capability: "objects",
  input: Schema.Struct({
    ...IpListInput.fields,
    ipRanges: Schema.optional(list(IpRange, { max: limits.ipListRanges }))
  }),
  carriedOver: ["ipRanges"],
  id: (tx) => IpListId.make(tx.serial(ipListKind)),
  isBuiltIn: ({ id }) => id === anyIpList,
  build: (fields, { stored, previous }) =>
    Either.map(
      fields.ipRanges === undefined
        ? Either.right(previous?.ipRanges ?? [])
        : checkedRanges.take(fields.ipRanges, previous?.ipRanges),
      (ipRanges) => ({ ...fields, ipRanges, ...stored })
    ),
  filters: {
    ...describedFilters,
    ...externalDataFilters,
    fqdn: contains((list: IpList) => list.fqdns.map(({ fqdn }) => fqdn)),
    ipAddress
  },
  details: noDetails
})

export interface ShownIpList extends ShownBy<typeof ipLists> {}
export interface IpListQuery extends QueryOf<typeof ipLists>, AtVersion {}

type Operations = DraftCrud<IpListId, ShownIpList, IpListQuery, IpListInput>

/** Named sets of addresses and domain names. */
export class IpLists extends Effect.Service<IpLists>()("firebreak/IpLists", {
  effect: Effect.map(Store, (store): Operations => draftCrud(store, ipLists, prepare))
}) {}
