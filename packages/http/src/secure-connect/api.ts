import { SecureConnectGatewayId } from "@firebreak/core"
import {
  CertificateRequest,
  HostCertificate,
  OptionalText,
  queries,
  SecureConnectGatewayInput
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { authenticateAgent } from "../agent-protocol/credentials.js"
import { body } from "../operations/body.js"
import { json, operation, org, policy } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi } from "../operations/resource.js"
import { Caps, policyStamps } from "../wire/common.js"
import { href } from "../wire/forms.js"

export const gatewaysApi = resourceApi({
  path: `${policy}/secure_connect_gateways`,
  nouns: ["a secure connect gateway", "secure connect gateways"],
  id: SecureConnectGatewayId,
  query: query(queries.secureConnectGateways),
  input: SecureConnectGatewayInput,
  record: Schema.Struct({
    href: href(SecureConnectGatewayId),
    ...SecureConnectGatewayInput.fields,
    caps: Caps,
    ...policyStamps
  })
})

export const secureConnectApi = {
  authority: operation({
    method: "GET",
    path: `${org}/secure_connect_authority`,
    summary: "Get the certificate that signs the hosts' own for IPsec. It is null until the first host needs one",
    reply: json(Schema.Struct({ certificate: OptionalText }))
  }),
  issueCertificate: operation({
    method: "POST",
    path: "/agent/v1/certificate",
    atRoot: true,
    authenticate: authenticateAgent,
    summary: "Get a certificate for the key with which the host proves itself in IPsec",
    body: body(CertificateRequest),
    reply: json(HostCertificate)
  })
}
