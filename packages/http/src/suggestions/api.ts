import { RuleSetId, type Suggestion } from "@firebreak/core"
import {
  ApartCause,
  ApplyRequest,
  OptionalText,
  ReviewCause,
  SuggestionKind,
  SuggestRequest
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { WorkloadName } from "../analysis/records.js"
import { HostRecord } from "../map/api.js"
import { body } from "../operations/body.js"
import { json, operation, org } from "../operations/Operation.js"
import { LabelSummary } from "../wire/common.js"
import { href, NestedHref } from "../wire/forms.js"
import { writtenAs } from "../wire/write.js"

const path = `${org}/analysis/suggestions` as const

const Texts = Schema.Array(Schema.String)

// The addresses of an IPv6 network are past the largest safe integer.
const breadth = { sources: Schema.Number, destinations: Schema.Number, pairs: Schema.Number, ports: Schema.Int }

const sightings = {
  ...breadth,
  connections: Schema.Int,
  days: Schema.Int,
  lastSeen: OptionalText,
  example: Schema.NullOr(Schema.Struct({ source: HostRecord, destination: HostRecord, service: Schema.String }))
}

const RuleSetName = writtenAs(
  Schema.Struct({ href: Schema.NullOr(href(RuleSetId)), name: Schema.String, scopes: Texts }),
  ({ id, name, scopes }: NonNullable<Suggestion["ruleSet"]>) => ({ href: id, name, scopes })
)

const Replaced = writtenAs(
  Schema.Struct({ href: NestedHref, line: Schema.String }),
  ({ rule: { kind, id, ruleSet }, line }: NonNullable<Suggestion["replaces"]>) => ({
    href: { kind, id, parent: ruleSet },
    line
  })
)

const NewObjects = Schema.Array(Schema.Struct({ name: Schema.String, entries: Texts }))

const Suggestions = Schema.Array(
  Schema.Struct({
    id: Schema.String,
    kind: SuggestionKind,
    isRecommended: Schema.Boolean,
    reasons: Schema.Array(Schema.Struct({ cause: ReviewCause, reason: Schema.String })),
    ruleSet: Schema.NullOr(RuleSetName),
    boundaryName: OptionalText,
    line: OptionalText,
    terms: Schema.Struct({ from: Texts, to: Texts, services: Texts, extraScope: Schema.Boolean }),
    replaces: Schema.NullOr(Replaced),
    newIpLists: NewObjects,
    newServices: NewObjects,
    requires: Texts,
    evidence: Schema.NullOr(Schema.Struct(sightings)),
    opens: Schema.NullOr(Schema.Struct(breadth)),
    mayApply: Schema.Boolean
  })
)

const Report = Schema.Struct({
  numDays: Schema.Int,
  flows: Schema.Struct({ allowed: Schema.Int, recommended: Schema.Int, forReview: Schema.Int, apart: Schema.Int }),
  numRecommended: Schema.Int,
  numForReview: Schema.Int,
  suggestions: Suggestions,
  numApart: Schema.Int,
  apart: Schema.Array(
    Schema.Struct({
      cause: ApartCause,
      reason: Schema.String,
      source: Schema.String,
      destination: Schema.String,
      services: Texts,
      ...sightings
    })
  ),
  numUnlabelled: Schema.Int,
  unlabelled: Schema.Array(
    Schema.Struct({
      workload: WorkloadName,
      missingKeys: Texts,
      proposed: Schema.Array(LabelSummary),
      likeness: Schema.NullOr(Schema.Number)
    })
  ),
  coverage: Schema.NullOr(Schema.Struct({ before: Schema.Number, after: Schema.Number, onceSelective: Schema.Number }))
})

export const suggestionsApi = {
  suggest: operation({
    method: "POST",
    path,
    summary: "Suggest rules for the recorded traffic that no rule allows, and the narrowing of rules that nothing used",
    auditable: false,
    body: {
      ...body(Schema.Struct({ ...SuggestRequest.omit("limit").fields, maxResults: SuggestRequest.fields.limit })),
      whenEmpty: {}
    },
    spellings: { limit: "max_results" },
    reply: json(Report)
  }),
  apply: operation({
    method: "POST",
    path: `${path}/apply`,
    summary: "Write chosen suggestions to the draft, all or none",
    body: body(ApplyRequest),
    reply: json(Schema.Struct({ applied: Suggestions }))
  })
}
