import { AcceptanceId, AssertionId } from "@firebreak/core"
import {
  AcceptanceInput,
  AssertionInput,
  AssertionStatus,
  BlastQuery,
  explained,
  OptionalText,
  PreviewRequest,
  queries,
  Verdict,
  Version
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { body } from "../operations/body.js"
import { json, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { paged, resourceApi } from "../operations/resource.js"
import { selection } from "../provisioning/api.js"
import { Caps, LabelSummary, stamps } from "../wire/common.js"
import { href } from "../wire/forms.js"
import { writtenAs } from "../wire/write.js"
import { CounterExampleRecord, EndRecord, RuleName, WorkloadName } from "./records.js"

const path = `${org}/analysis` as const

export const assertionsApi = {
  ...resourceApi({
    path: `${path}/assertions`,
    nouns: ["an assertion", "assertions"],
    id: AssertionId,
    query: query(queries.assertions),
    input: AssertionInput,
    record: Schema.Struct({ href: href(AssertionId), ...AssertionInput.fields, caps: Caps, ...stamps })
  }),
  check: operation({
    method: "GET",
    path: `${path}/assertions/:id/check`,
    summary: "Check an assertion over all workloads and ports",
    params: { id: AssertionId },
    query: query(Schema.Struct({ pversion: Schema.optional(Version) })),
    versionIn: ({ pversion = "active" }) => pversion,
    reply: json(
      Schema.Struct({
        status: explained(
          AssertionStatus,
          "`broken` comes with a `counter_example`, and `empty` means that no pair of workloads carries the labels."
        ),
        counterExample: Schema.NullOr(CounterExampleRecord)
      })
    )
  })
}

const AcceptedEnd = Schema.Struct({
  workload: Schema.NullOr(WorkloadName),
  labels: Schema.Array(LabelSummary),
  address: OptionalText
})

export const acceptancesApi = resourceApi({
  path: `${path}/acceptances`,
  nouns: ["an acceptance of blocked flows", "acceptances of blocked flows"],
  id: AcceptanceId,
  query: paged,
  input: AcceptanceInput,
  record: Schema.Struct({
    href: href(AcceptanceId),
    ...AcceptanceInput.fields,
    source: AcceptedEnd,
    destination: AcceptedEnd,
    caps: Caps,
    ...stamps
  })
})

const AcceptanceName = writtenAs(
  Schema.Struct({ href: href(AcceptanceId), reason: OptionalText }),
  ({ id, reason }: { readonly id: AcceptanceId; readonly reason: string | null }) => ({ href: id, reason })
)

const Evidence = Schema.Struct({
  numHosts: Schema.Int,
  numWithNone: Schema.Int,
  numWeak: Schema.Int,
  hosts: Schema.Array(
    Schema.Struct({
      workload: WorkloadName,
      strength: explained(
        Schema.Literal("none", "weak", "good"),
        "It is `good` unless the host has `caveats`, and one host with `none` makes the preview `inconclusive`."
      ),
      flows: Schema.Int,
      hoursObserved: explained(
        Schema.Number,
        "The hours from its first flow to its last, or to the window's end while its agent reports, less the gaps."
      ),
      numGaps: Schema.Int,
      gaps: explained(
        Schema.Array(Schema.Struct({ since: Schema.String, until: Schema.String, reason: Schema.String })),
        "The latest ten times in which its agent missed flows."
      ),
      caveats: explained(
        Schema.Array(Schema.Struct({ cause: Schema.String, reason: Schema.String })),
        "What weakens the evidence, each with a `cause` such as `no_flows` or `peers_only` and a `reason` in words."
      )
    })
  )
})

const WithheldRule = Schema.Struct({
  rule: RuleName,
  needs: explained(Schema.Array(Schema.String), "The capabilities that the rule needs of a host's agent."),
  numHosts: Schema.Int,
  hosts: explained(Schema.Array(WorkloadName), "The first 20 of the hosts on which it does nothing.")
})

const Ruling = Schema.Struct({ decision: Verdict, rules: Schema.Array(RuleName) })
const Labels = Schema.NullOr(Schema.Array(LabelSummary))

const Changes = Schema.Struct({
  flows: Schema.Int,
  numGroups: explained(Schema.Int, "How many groups there are; past 100,000, older flows are counted but not grouped."),
  groups: explained(
    Schema.Array(
      Schema.Struct({
        sourceLabels: Labels,
        destinationLabels: Labels,
        proto: Schema.Int,
        port: Schema.NullOr(Schema.Int),
        flows: Schema.Int,
        connections: explained(Schema.Int, "A connection that both agents report is two flows and one connection."),
        lastSeen: Schema.String,
        before: Ruling,
        after: Ruling,
        example: Schema.Struct({ source: EndRecord, destination: EndRecord }),
        acceptance: Schema.optional(AcceptanceName)
      })
    ),
    "The flows, grouped by the labels of both ends, the port and the deciding rules."
  )
})

export const PreviewRecord = Schema.Struct({
  outcome: explained(
    Schema.Literal("pass", "break", "inconclusive"),
    "`break` if a flow is newly blocked or an assertion broken, else `inconclusive` if no flow was judged or a tightened host has no evidence, else `pass`."
  ),
  changesDigest: explained(
    Schema.String,
    "Give it to a provision, which is then refused if the pending changes are no longer those that were previewed."
  ),
  judgedFlows: Schema.Int,
  unjudgedFlows: explained(Schema.Int, "Flows on which neither end gives a verdict, before or after."),
  alreadyBlockedFlows: explained(
    Schema.Int,
    "Flows that are left out of `newly_blocked`, because they were blocked when they were recorded."
  ),
  displacedFlows: explained(
    Schema.Int,
    "Flows that are left out, because an end is gone and an unrelated workload has its address."
  ),
  evidence: explained(
    Evidence,
    "What was recorded of each host that would block something that it lets through today."
  ),
  unansweredRegions: Schema.Array(Schema.String),
  newlyBlocked: explained(Changes, "Flows that get through today and would not."),
  accepted: explained(
    Changes,
    "Newly blocked flows whose loss an operator has accepted, which do not fail the preview."
  ),
  newlyPotentiallyBlocked: explained(
    Changes,
    "Flows that would still get through, but no longer under full enforcement."
  ),
  newlyAllowed: explained(
    Changes,
    "Flows that are blocked today and would get through, or that are potentially blocked and would be allowed."
  ),
  brokenAssertions: explained(
    Schema.Array(Schema.Struct({ href: href(AssertionId), name: Schema.String, counterExample: CounterExampleRecord })),
    "The assertions for which a provision would be refused."
  ),
  ransomwareCoverage: explained(
    Schema.NullOr(Schema.Struct({ before: Schema.Number, after: Schema.Number })),
    "The org's coverage in percent before and after, or null for a caller with a scoped role."
  ),
  withheldRules: explained(
    Schema.Array(WithheldRule),
    "Allow rules and custom iptables rules, pending or active, that do nothing on some hosts."
  ),
  idleRules: explained(
    Schema.Array(Schema.Struct({ rule: RuleName, cause: Schema.String, reason: Schema.String })),
    "Enabled rules and boundaries that could match nothing."
  )
})

export const analysisApi = {
  preview: operation({
    method: "POST",
    path: `${path}/preview`,
    summary: "Replay recorded traffic against a change, and say what it would break",
    auditable: false,
    body: {
      ...body(
        Schema.Struct({
          ...selection,
          ...PreviewRequest.omit("subset", "limit").fields,
          maxResults: PreviewRequest.fields.limit
        })
      ),
      whenEmpty: {}
    },
    spellings: { subset: "change_subset", limit: "max_results" },
    reply: json(PreviewRecord)
  }),
  blastRadius: operation({
    method: "GET",
    path: `${path}/blast_radius`,
    summary: "List the workloads that can be reached from one, hop by hop, with a shortest path to each",
    query: query(Schema.encodedBoundSchema(BlastQuery), { version: "pversion" }),
    versionIn: ({ version = "active" }) => version,
    reply: json(
      Schema.Struct({
        origin: WorkloadName,
        total: Schema.Int,
        reached: Schema.Array(
          Schema.Struct({
            workload: WorkloadName,
            labels: Schema.Array(LabelSummary),
            hops: Schema.Int,
            path: Schema.Array(
              Schema.Struct({
                workload: Schema.NullOr(WorkloadName),
                proto: Schema.Int,
                port: Schema.NullOr(Schema.Int)
              })
            )
          })
        )
      })
    )
  })
}
