import { IpListId, LabelId, NetworkId, VirtualServerId, VirtualServiceId, WorkloadId } from "@firebreak/core"
import { EnforcementMode, explained, OptionalText, Verdict } from "@firebreak/core/internal"
import { Schema } from "effect"
import { Caps } from "../wire/common.js"
import { href, RefShape } from "../wire/forms.js"

const optional = Schema.optional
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
  policyDecision: explained(
    Verdict,
    "The verdict of the end that reported the flow, at that time, so the two rows of one connection may disagree."
  ),
  flowDirection: Schema.Literal("inbound", "outbound"),
  timestampRange: Schema.Struct({ firstDetected: Schema.String, lastDetected: Schema.String }),
  state: explained(
    optional(Schema.String),
    "The last that was seen of `new`, `incomplete`, `snapshot`, `active`, `timed out` and `closed`."
  ),
  transmission: optional(Schema.Literal("broadcast", "multicast")),
  dstBi: explained(Schema.Int, "The bytes into the destination."),
  dstBo: explained(Schema.Int, "The bytes out of the destination."),
  icmpType: optional(Schema.Int),
  icmpCode: optional(Schema.Int),
  network: optional(named(NetworkId)),
  seqId: Schema.Int,
  caps: Caps,
  clientType: Schema.Literal("server", "endpoint"),
  boundaryDecision: optional(Schema.String),
  answered: explained(optional(Schema.Boolean), "Whether the destination ever replied, where the reporter can tell."),
  draftPolicyDecision: explained(
    optional(Schema.String),
    "After `update_rules`, the draft's verdict for both ends: `allowed`, `allowed_across_boundary` (over a deny), `blocked` or `potentially_blocked` (with `_by_boundary` or `_by_override_deny` if such a rule stops it), or `unknown` if neither end is a workload or one is gone."
  ),
  rules: explained(
    optional(Schema.Array(RefShape)),
    "After `update_rules`, the draft's allow rules that match the flow."
  )
})
