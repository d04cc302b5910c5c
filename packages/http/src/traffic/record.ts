import { IpListId, LabelId, NetworkId, VirtualServerId, VirtualServiceId, WorkloadId } from "@firebreak/core"
import { EnforcementMode, OptionalText, Verdict } from "@firebreak/core/internal"
import { Schema } from "effect"
import { Caps } from "../wire/common.js"
import { href, RefShape } from "../wire/forms.js"

const { optional } = Schema
const named = <I extends string | number>(id: Schema.Schema<I>) =>
  Schema.Struct({ href: href(id), name: Schema.String })

const End = Schema.Struct({
  ip: Schema.String,
  workload: optional(
    Schema.Struct({
      href: href(WorkloadId),
      name: OptionalText,
      hostname: OptionalText,
      osType: OptionalText,
      labels: Schema.Array(Schema.Struct({ href: href(LabelId), key: Schema.String, value: Schema.String })),
      managed: Schema.Boolean,
      enforcementMode: EnforcementMode,
      endpoint: Schema.Boolean,
      deleted: optional(Schema.Boolean)
    })
  ),
  ipLists: optional(Schema.Array(named(IpListId))),
  virtualService: optional(named(VirtualServiceId)),
  virtualServer: optional(named(VirtualServerId)),
  fqdn: optional(Schema.String)
})

/** The form of a flow on the wire. It documents what `flowsAsJson` writes, and says what an upload may send back. */
export const FlowRecord = Schema.Struct({
  src: End,
  dst: End,
  service: Schema.Struct({
    port: Schema.Int,
    proto: Schema.Int,
    processName: optional(Schema.String),
    userName: optional(Schema.String),
    windowsServiceName: optional(Schema.String)
  }),
  numConnections: Schema.Int,
  policyDecision: Verdict,
  flowDirection: Schema.Literal("inbound", "outbound"),
  timestampRange: Schema.Struct({ firstDetected: Schema.String, lastDetected: Schema.String }),
  state: optional(Schema.String),
  transmission: optional(Schema.Literal("broadcast", "multicast")),
  dstBi: Schema.Int,
  dstBo: Schema.Int,
  icmpType: optional(Schema.Int),
  icmpCode: optional(Schema.Int),
  network: optional(named(NetworkId)),
  seqId: Schema.Int,
  caps: Caps,
  clientType: Schema.Literal("server", "endpoint"),
  boundaryDecision: optional(Schema.String),
  answered: optional(Schema.Boolean),
  draftPolicyDecision: optional(Schema.String),
  rules: optional(Schema.Array(RefShape))
})
