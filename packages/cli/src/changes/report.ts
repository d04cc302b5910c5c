import { Obstacle, UpdateType } from "@firebreak/core/internal"
import { Schema } from "effect"
import { Preview, previewReport } from "../analysis/previewReport.js"
import { counted, missingRegions, printable } from "../analysis/text.js"
import { OptionalText } from "../client/names.js"

export const Edit = Schema.NullOr(Schema.Struct({ at: Schema.String, name: OptionalText }))

const ObjectDiff = Schema.Struct({
  kind: Schema.String,
  name: Schema.String,
  action: UpdateType,
  edited: Edit,
  differences: Schema.Array(Schema.Struct({ field: Schema.String, before: OptionalText, after: OptionalText }))
})
type ObjectDiff = typeof ObjectDiff.Type

export const Diff = Schema.Struct({
  active_version: Schema.Number,
  changes: Schema.Array(ObjectDiff),
  digest: OptionalText,
  preview: Schema.NullOr(Preview)
})

export const Review = Schema.Struct({
  ...Diff.fields,
  outcome: Schema.String,
  obstacles: Schema.Array(Obstacle),
  num_left_pending: Schema.Number
})
export type Review = typeof Review.Type

const nouns = new Map([
  ["rule_set", "ruleset"],
  ["ip_list", "IP list"],
  ["enforcement_boundary", "boundary"],
  ["label_dimension", "label key"]
])

export const objectText = ({ kind, name }: { readonly kind: string; readonly name: string }): string =>
  kind === "firewall_settings"
    ? "firewall settings"
    : printable(`${nouns.get(kind) ?? kind.replaceAll("_", " ")} ${JSON.stringify(name)}`)

export const editText = (edit: typeof Edit.Type): string => {
  if (edit === null) return ""
  const by = edit.name === null ? "" : ` by ${edit.name}`
  return printable(`  (edited${by} at ${edit.at.slice(0, 16).replace("T", " ")} UTC)`)
}

const signs = { create: "+", update: "~", delete: "-" }

const itemNouns = new Map([
  ["rules", "allow"],
  ["denyRules", "deny"],
  ["ipTablesRules", "iptables"],
  ["addresses", "address"]
])

const objectLines = (object: ObjectDiff): Array<string> => [
  `${signs[object.action]} ${objectText(object)}${editText(object.edited)}`,
  ...(object.action === "update" && object.differences.length === 0
    ? ["      It was edited, and says the same as before."]
    : []),
  ...object.differences.flatMap(({ field, before, after }) => {
    const line = (sign: string, text: string | null): Array<string> =>
      text === null ? [] : [printable(`${sign}     ${itemNouns.get(field) ?? `${field}:`} ${text}`)]
    return [...line("-", before), ...line("+", after)]
  })
]

/** Each line starts with its sign, as in a patch, so that tools which colour a diff can colour this. */
export const diffLines = (changes: ReadonlyArray<ObjectDiff>): Array<string> => changes.flatMap(objectLines)

export const tally = (changes: ReadonlyArray<ObjectDiff>): string =>
  Object.entries({ create: "new", update: "changed", delete: "deleted" })
    .map(
      ([action, word]) => `${changes.filter((change) => change.action === action).length.toLocaleString("en")} ${word}`
    )
    .join(", ")

export const verdictOf = ({
  outcome,
  evidence: { num_with_none: blind },
  unanswered_regions: regions
}: Preview): string => {
  if (outcome !== "inconclusive") return outcome === "pass" ? "Nothing recorded would break." : "This is a break."
  if (regions.length > 0) return `The preview is inconclusive: ${missingRegions(regions)}.`
  return blind > 0
    ? `The preview is inconclusive: nothing recorded shows what ${counted(blind, "host")} would lose.`
    : "The preview is inconclusive: no recorded flow could be judged."
}

/** The changes and their preview, as paragraphs. */
export const changesReport = ({ changes, preview }: typeof Diff.Type): Array<string> => [
  ...(changes.length === 0 ? [] : [diffLines(changes).join("\n"), `Objects: ${tally(changes)}.`]),
  ...(preview === null ? [] : [`${previewReport(preview)}\n${verdictOf(preview)}`])
]

export const leftPendingText = ({ num_left_pending: count }: Review): Array<string> =>
  count === 0 ? [] : [`${counted(count, "other pending change")} ${count === 1 ? "stays" : "stay"} in the draft.`]

const overrides = {
  blocks_flows: "--force",
  region_unanswered: "--force",
  breaks_assertions: "--override-assertions",
  deletes_many: "--delete-many"
}

export const obstaclesText = ({ obstacles }: Review, showFlag = (flag: string): string => flag): string => {
  const flags = [...new Set(obstacles.map(({ cause }) => showFlag(overrides[cause])))].join(" and ")
  return `${obstacles.map(({ reason }) => printable(reason)).join(". ")}. To go ahead all the same, add ${flags}`
}
