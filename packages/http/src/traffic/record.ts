import {
  type FlowRow,
  IpListId,
  LabelId,
  NetworkId,
  type ShownEnd,
  VirtualServerId,
  VirtualServiceId,
  WorkloadId
} from "@firebreak/core"
import { derived, EnforcementMode, formatSeconds, OptionalText, Verdict } from "@firebreak/core/internal"
import { Schema } from "effect"
import type { Call } from "../operations/Group.js"
import { Caps } from "../wire/common.js"
import { href, RefShape } from "../wire/forms.js"
import { hrefOf, type Place } from "../wire/hrefs.js"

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

/** The form of a flow on the wire. It documents what `flowWriter` writes, and says what an upload may send back. */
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
  draftPolicyDecision: optional(Schema.String),
  rules: optional(Schema.Array(RefShape))
})

/** The members of an object as JSON text, each after a comma, to be set into another object. */
const members = (value: object): string => {
  const text = JSON.stringify(value)
  return text === "{}" ? "" : `,${text.slice(1, -1)}`
}

const twoDigits = (value: number): string => (value < 10 ? `0${value}` : `${value}`)

/** Like `formatSeconds`, at a tenth of the cost, since the flows of a result fall on few days. */
export const timeWriter = (): ((seconds: number) => string) => {
  const days = new Map<number, string>()
  return (seconds) => {
    const clock = seconds % 86_400
    let day = days.get(seconds - clock)
    if (day === undefined) days.set(seconds - clock, (day = formatSeconds(seconds).slice(0, 11)))
    return `${day}${twoDigits(Math.floor(clock / 3600))}:${twoDigits(Math.floor(clock / 60) % 60)}:${twoDigits(clock % 60)}Z`
  }
}

/**
 * Writes the batches of one result as JSON objects between commas. Most of a row is its two ends, which many rows share,
 * so each is turned into text once.
 */
export const flowWriter = (call: Place & Pick<Call, "strictSpec">): ((rows: ReadonlyArray<FlowRow>) => string) => {
  const place: Place = { orgId: call.orgId, version: "draft" }
  const ref = (kind: string, record: { id: string | number; name: string } | null | undefined): object | undefined =>
    record ? { href: hrefOf(place, { kind, id: record.id }), name: record.name } : undefined

  const endText = derived(
    ({ ip, workload, ipLists, virtualService, virtualServer, network, isWritable }: ShownEnd) => ({
      own: JSON.stringify({
        ip,
        workload:
          workload === null
            ? undefined
            : {
                href: hrefOf(place, { kind: "workload", id: workload.id }),
                name: workload.name,
                hostname: workload.hostname,
                os_type: workload.osType,
                labels: workload.labels.map(({ id, key, value }) => ({
                  href: hrefOf(place, { kind: "label", id }),
                  key,
                  value
                })),
                managed: workload.managed,
                enforcement_mode: workload.enforcementMode,
                endpoint: workload.endpoint,
                deleted: workload.deleted
              },
        ip_lists: ipLists.map((list) => ref("ip_list", list)),
        virtual_service: ref("virtual_service", virtualService),
        virtual_server: ref("virtual_server", virtualServer)
      }).slice(0, -1),
      ofRow: members({ network: ref("network", network), caps: isWritable ? ["write"] : [] })
    })
  )

  const traitsText = derived((traits: FlowRow["traits"]) => ({
    ofDestination: members({ fqdn: traits.fqdn }),
    ofService: members({
      process_name: traits.processName,
      user_name: traits.userName,
      windows_service_name: traits.windowsServiceName
    }),
    ofRow: members({
      flow_direction: traits.direction,
      transmission: traits.transmission,
      icmp_type: traits.icmpType,
      icmp_code: traits.icmpCode,
      boundary_decision: traits.boundary,
      client_type: traits.fromEndpoint ? "endpoint" : "server"
    })
  }))

  const draftText = ({ decision, rules }: NonNullable<FlowRow["draft"]>): string =>
    members({
      draft_policy_decision: decision,
      rules: rules.map((rule) => ({ href: hrefOf(place, rule, rule.ruleSet) }))
    })

  const time = timeWriter()
  let sequence = 0
  const rowText = (row: FlowRow): string => {
    const [destination, traits] = [endText(row.destination), traitsText(row.traits)]
    // The Python SDK throws a whole download away at the specification's spelling.
    const state = !call.strictSpec && row.state === "timed-out" ? "timed out" : row.state
    return (
      `{"src":${endText(row.source).own}},"dst":${destination.own}${traits.ofDestination}},` +
      `"service":{"port":${row.port},"proto":${row.proto}${traits.ofService}},` +
      `"num_connections":${row.connections},"policy_decision":"${row.decision}",` +
      `"timestamp_range":{"first_detected":"${time(row.firstSeconds)}","last_detected":"${time(row.lastSeconds)}"},` +
      `"dst_bi":${row.bytesIn},"dst_bo":${row.bytesOut},"seq_id":${sequence++}${state ? `,"state":"${state}"` : ""}` +
      `${traits.ofRow}${destination.ofRow}${row.draft ? draftText(row.draft) : ""}}`
    )
  }
  return (rows) => rows.map(rowText).join(",")
}
