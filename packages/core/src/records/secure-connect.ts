import { Schema } from "effect"
import { IpAddress, IpBlock } from "../base/addresses/address.js"
import { described, list, nullable, text } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial } from "../base/schema/ids.js"
import { defineKind, definePolicyKind, stamps } from "./catalog/Kind.js"

export const secureConnectLimits = {
  /** The addresses of other hosts with which one host keeps a link. */
  peers: 1000,
  gatewayNetworks: 32
} as const

export const SecureConnectGatewayId: IdSchema<SecureConnectGatewayId> = idOf("secure_connect_gateway", Serial)
export type SecureConnectGatewayId = Branded<number, "secure_connect_gateway">

/** A certificate's DER form starts with its length, so one that lost a line in the pasting shows here. */
const isOneCertificate = (pem: string): boolean => {
  const [, base64 = ""] =
    /^\s*-----BEGIN CERTIFICATE-----([\sA-Za-z\d+/=]+)-----END CERTIFICATE-----\s*$/.exec(pem) ?? []
  try {
    const der = atob(base64)
    const form = der.charCodeAt(1) - 0x80
    const length = form === 1 ? der.charCodeAt(2) : der.charCodeAt(2) * 256 + der.charCodeAt(3)
    return der.startsWith("0") && der.length === 2 + form + length
  } catch {
    return false
  }
}

export const SecureConnectGatewayInput = Schema.Struct({
  ...described,
  /** Where the gateway answers IKE. */
  address: IpAddress,
  /** What lies behind it. */
  networks: list(IpBlock, { min: 1, max: secureConnectLimits.gatewayNetworks }),
  /** The gateway's own certificate. Hosts accept no other from it. */
  certificate: text(1, 16_384).pipe(
    Schema.filter((pem) => isOneCertificate(pem) || "must be one whole certificate in PEM, and no key", {
      jsonSchema: {}
    })
  ),
  /** The name that it gives in IKE. Null stands for the subject of its certificate. */
  ikeId: nullable(text(1, 255))
})
export interface SecureConnectGatewayInput extends Schema.Schema.Encoded<typeof SecureConnectGatewayInput> {}

export const SecureConnectGateway = Schema.Struct({
  id: SecureConnectGatewayId,
  ...SecureConnectGatewayInput.fields,
  ...stamps
})
export type SecureConnectGateway = typeof SecureConnectGateway.Type

export const secureConnectGatewayKind = definePolicyKind({
  name: "secure_connect_gateway",
  schema: SecureConnectGateway,
  unique: ({ name }) => [["name", name]]
})

export const secureConnectAuthorityId = "current"

/** The certificate of the org's authority for IPsec. Its key is a sealed secret. */
export const secureConnectAuthorityKind = defineKind({
  name: "secure_connect_authority",
  schema: Schema.Struct({ id: Schema.String, certificate: Schema.String, ...stamps })
})
