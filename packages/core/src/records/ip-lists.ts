import { Schema } from "effect"
import { IpAddress, IpBlock } from "../base/addresses/address.js"
import { FqdnPattern } from "../base/addresses/fqdn.js"
import { limits } from "../base/limits.js"
import { described, externalData, flag, LongText, many, nullable } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial } from "../base/schema/ids.js"
import { definePolicyKind, nameAndExternalClaims, stamps } from "./catalog/Kind.js"

export const IpListId: IdSchema<IpListId> = idOf("ip_list", Serial)
export type IpListId = Branded<number, "ip_list">

/** The built-in list that holds every address of both families. */
export const anyIpList: IpListId = IpListId.make(1)

/** One address, a CIDR block, or the addresses from `fromIp` to `toIp`. An exclusion cuts a hole in the others. */
export const IpRange = Schema.Struct({
  fromIp: IpBlock,
  toIp: nullable(IpAddress),
  exclusion: flag(false),
  description: nullable(LongText)
})
export type IpRange = typeof IpRange.Type

export const IpListInput = Schema.Struct({
  ...described,
  ipRanges: many(IpRange, limits.ipListRanges),
  fqdns: many(Schema.Struct({ fqdn: FqdnPattern, description: nullable(LongText) })),
  ...externalData
})
export interface IpListInput extends Schema.Schema.Encoded<typeof IpListInput> {}

export const IpList = Schema.Struct({ id: IpListId, ...IpListInput.fields, ...stamps })
export type IpList = typeof IpList.Type

export const ipListKind = definePolicyKind({ name: "ip_list", schema: IpList, unique: nameAndExternalClaims })
