import { PairingAuthorities, PairingAuthorityId } from "@firebreak/core"
import { Issuer, OptionalText, PairingAuthorityInput, queries, ServiceKey } from "@firebreak/core/internal"
import { Schema } from "effect"
import { implement } from "../operations/Group.js"
import { org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi, resourceHandlers } from "../operations/resource.js"
import { Caps, presented, stamps } from "../wire/common.js"
import { href } from "../wire/forms.js"

const api = resourceApi({
  path: `${org}/pairing_authorities`,
  nouns: ["a pairing authority", "the authorities whose certificates and tickets let hosts pair"],
  experimental: true,
  id: PairingAuthorityId,
  query: query(queries.pairingAuthorities),
  input: PairingAuthorityInput,
  record: Schema.Struct({
    href: href(PairingAuthorityId),
    name: Schema.String,
    description: OptionalText,
    type: Schema.Literal("certificate", "kerberos"),
    certificates: OptionalText,
    issuers: Schema.Array(Issuer.omit("signer", "serial")),
    serviceKeys: Schema.Array(ServiceKey),
    isKeytabSet: Schema.Boolean,
    caps: Caps,
    ...stamps
  })
})

export const pairingAuthorities = implement("pairing_authorities", api, resourceHandlers(PairingAuthorities, presented))
