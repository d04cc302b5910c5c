import { IpListId, WorkloadId } from "@firebreak/core"
import { LinkRequest, MapRequest, NodeKind, OptionalText, Verdict } from "@firebreak/core/internal"
import { Schema } from "effect"
import { RuleName } from "../analysis/records.js"
import { body } from "../operations/body.js"
import { json, operation, org } from "../operations/Operation.js"
import { LabelSummary } from "../wire/common.js"

const path = `${org}/analysis/map` as const

export const HostRecord = Schema.Struct({
  workload: Schema.NullOr(WorkloadId),
  name: OptionalText,
  address: OptionalText
})

const Verdicts = Schema.Struct({
  decision: Verdict,
  allowed: Schema.Int,
  potentiallyBlocked: Schema.Int,
  blocked: Schema.Int
})

const use = {
  flows: Schema.Int,
  attempts: Schema.Int,
  connections: Schema.Int,
  lastSeen: Schema.String,
  active: Verdicts,
  draft: Verdicts
}

const service = { service: Schema.String, name: OptionalText }

const MapNode = Schema.Struct({
  key: Schema.String,
  kind: NodeKind,
  name: Schema.String,
  labels: Schema.Array(LabelSummary),
  workload: Schema.NullOr(WorkloadId),
  ipList: Schema.NullOr(IpListId),
  parent: OptionalText,
  numTalking: Schema.Int,
  numHosts: Schema.NullOr(Schema.Int)
})

const Drawing = Schema.Struct({
  nodes: Schema.Array(MapNode),
  opened: Schema.NullOr(MapNode),
  numLinks: Schema.Int,
  links: Schema.Array(
    Schema.Struct({
      source: Schema.String,
      destination: Schema.String,
      ...use,
      numServices: Schema.Int,
      services: Schema.Array(Schema.Struct({ ...service, isShared: Schema.Boolean, ...use }))
    })
  ),
  sharedServices: Schema.Array(
    Schema.Struct({
      node: Schema.String,
      nodeName: Schema.String,
      side: Schema.Literal("destination", "source"),
      ...service,
      numHosts: Schema.Int,
      ...use
    })
  ),
  numFoldedLinks: Schema.Int,
  unansweredRegions: Schema.Array(Schema.String)
})

const Ruling = Schema.Struct({ decision: Verdict, rules: Schema.Array(RuleName) })

const LinkFlows = Schema.Struct({
  unansweredRegions: Schema.Array(Schema.String),
  numFlows: Schema.Int,
  flows: Schema.Array(
    Schema.Struct({
      source: HostRecord,
      destination: HostRecord,
      service: Schema.String,
      outcome: Schema.Literal("made", "unanswered", "blocked"),
      connections: Schema.Int,
      days: Schema.Int,
      lastSeen: Schema.String,
      active: Ruling,
      draft: Ruling
    })
  )
})

export const mapApi = {
  draw: operation({
    method: "POST",
    path,
    summary:
      "Sum up recorded traffic as links between groups, with their verdicts under the active policy and the draft",
    auditable: false,
    body: {
      ...body(Schema.Struct({ ...MapRequest.omit("limit").fields, maxResults: MapRequest.fields.limit })),
      whenEmpty: {}
    },
    spellings: { limit: "max_results" },
    reply: json(Drawing)
  }),
  flowsOfLink: operation({
    method: "POST",
    path: `${path}/flows`,
    summary: "List the flows of one link of a map, with the rules that settle each",
    auditable: false,
    body: body(Schema.Struct({ ...LinkRequest.omit("limit").fields, maxResults: LinkRequest.fields.limit })),
    spellings: { limit: "max_results" },
    reply: json(LinkFlows)
  })
}
