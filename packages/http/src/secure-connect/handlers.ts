import { AgentProtocol, SecureConnectGateways } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { gatewaysApi, secureConnectApi } from "./api.js"

export const secureConnectGateways = implement(
  "secure_connect_gateways",
  gatewaysApi,
  resourceHandlers(SecureConnectGateways, presented)
)

export const secureConnect = implement("secure_connect", secureConnectApi, {
  authority: ({ orgId }) => Effect.flatMap(SecureConnectGateways, ({ authority }) => authority(orgId)),
  issueCertificate: ({ body }) => Effect.flatMap(AgentProtocol, ({ issueCertificate }) => issueCertificate(body))
})
