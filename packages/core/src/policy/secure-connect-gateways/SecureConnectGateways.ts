import { Effect, Either } from "effect"
import { familyOf, parseBlock } from "../../base/addresses/address.js"
import { InvalidInput, type Refusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { authorityOf } from "../../inventory/secure-connect/authority.js"
import {
  SecureConnectGatewayId,
  SecureConnectGatewayInput,
  secureConnectGatewayKind
} from "../../records/secure-connect.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import { extending, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { describedFilters } from "../../store/resources/filters.js"
import { noDetails } from "../../store/resources/Resource.js"
import { draftCrud, type DraftCrud, policyResource } from "../../store/versions/drafts.js"
import type { AtVersion } from "../../store/versions/history.js"

const familyIn = (block: string): 4 | 6 => familyOf(parseBlock(block)?.first ?? 0n)

export const secureConnectGateways = policyResource({
  kind: secureConnectGatewayKind,
  capability: "firewall",
  input: SecureConnectGatewayInput,
  id: (tx) => SecureConnectGatewayId.make(tx.serial(secureConnectGatewayKind)),
  build: (fields, { stored }) => {
    const family = familyIn(fields.address)
    const stray = fields.networks.findIndex((network) => familyIn(network) !== family)
    return stray === -1
      ? Either.right({ ...fields, ...stored })
      : Either.left(new InvalidInput({ path: ["networks", stray], reason: `must be IPv${family}, as \`address\` is` }))
  },
  filters: describedFilters,
  details: noDetails
})

export interface ShownSecureConnectGateway extends ShownBy<typeof secureConnectGateways> {}
export interface SecureConnectGatewayQuery extends QueryOf<typeof secureConnectGateways>, AtVersion {}

type Operations = DraftCrud<
  SecureConnectGatewayId,
  ShownSecureConnectGateway,
  SecureConnectGatewayQuery,
  SecureConnectGatewayInput
>

export interface SecureConnectAuthority {
  readonly certificate: string | null
}

/** The IPsec gateways through which `secConnect` rules reach addresses that have no agent. */
export class SecureConnectGateways extends Effect.Service<SecureConnectGateways>()("firebreak/SecureConnectGateways", {
  effect: Effect.map(Store, (store) =>
    extending<Operations>(draftCrud(store, secureConnectGateways))({
      /** The certificate that a gateway must trust. It is null until the first host has asked for one of its own. */
      authority: (orgId: OrgId): Read<SecureConnectAuthority, Refusal> =>
        Effect.map(store.read(orgId, ["firewall", "read"]), ({ view }) => ({ certificate: authorityOf(view) }))
    })
  )
}) {}
