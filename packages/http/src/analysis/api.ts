import { AcceptanceId, AssertionId } from "@firebreak/core"
import {
  AcceptanceInput,
  AssertionInput,
  AssertionStatus,
  BlastQuery,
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
    reply: json(Schema.Struct({ status: AssertionStatus, counterExample: Schema.NullOr(CounterExampleRecord) }))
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
      strength: Schema.Literal("none", "weak", "good"),
      flows: Schema.Int,
      hoursObserved: Schema.Number,
      numGaps: Schema.Int,
      gaps: Schema.Array(Schema.Struct({ since: Schema.String, until: Schema.String, reason: Schema.String })),
      caveats: Schema.Array(Schema.Struct({ cause: Schema.String, reason: Schema.String }))
    })
  )
})

const WithheldRule = Schema.Struct({
  rule: RuleName,
  needs: Schema.Array(Schema.String),
  numHosts: Schema.Int,
  hosts: Schema.Array(WorkloadName)
})

const Ruling = Schema.Struct({ decision: Verdict, rules: Schema.Array(RuleName) })
const Labels = Schema.NullOr(Schema.Array(LabelSummary))

const Changes = Schema.Struct({
  flows: Schema.Int,
  numGroups: Schema.Int,
  groups: Schema.Array(
    Schema.Struct({
      sourceLabels: Labels,
      destinationLabels: Labels,
      proto: Schema.Int,
      port: Schema.NullOr(Schema.Int),
      flows: Schema.Int,
      connections: Schema.Int,
      lastSeen: Schema.String,
      before: Ruling,
      after: Ruling,
      example: Schema.Struct({ source: EndRecord, destination: EndRecord }),
      acceptance: Schema.optional(AcceptanceName)
    })
  )
})

export const PreviewRecord = Schema.Struct({
  outcome: Schema.Literal("pass", "break", "inconclusive"),
  changesDigest: Schema.String,
  judgedFlows: Schema.Int,
  unjudgedFlows: Schema.Int,
  alreadyBlockedFlows: Schema.Int,
  displacedFlows: Schema.Int,
  evidence: Evidence,
  unansweredRegions: Schema.Array(Schema.String),
  newlyBlocked: Changes,
  accepted: Changes,
  newlyPotentiallyBlocked: Changes,
  newlyAllowed: Changes,
  brokenAssertions: Schema.Array(
    Schema.Struct({ href: href(AssertionId), name: Schema.String, counterExample: CounterExampleRecord })
  ),
  ransomwareCoverage: Schema.NullOr(Schema.Struct({ before: Schema.Number, after: Schema.Number })),
  withheldRules: Schema.Array(WithheldRule),
  idleRules: Schema.Array(Schema.Struct({ rule: RuleName, cause: Schema.String, reason: Schema.String }))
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
