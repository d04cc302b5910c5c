import { Console, Effect, Predicate, Schema } from "effect"
import { counted, printJson } from "../analysis/text.js"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { itemsOf } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { optional, text, toggle, type Values, wholeNumber, withDefault } from "../command/Flag.js"
import { daysFlag, hostsHelp, trafficOf } from "../map/traffic.js"
import { Report, type Suggestion, suggestionReport } from "./report.js"

const mostSuggestions = 100_000

const suggestFlags = {
  days: daysFlag,
  by: withDefault(
    text("KEYS"),
    "app,env",
    "The label keys that no rule generalises across. Each label of the first gets a ruleset"
  ),
  ransomware: toggle("Suggest boundaries for the risky ports, with rules for their real use"),
  apply: toggle("Write the recommended suggestions to the draft"),
  include: optional(text("IDS"), "With --apply, write these too, or with `review` every new rule that is for review"),
  only: optional(text("IDS"), "With --apply, write only these"),
  dryRun: toggle("With --apply, check everything and change nothing"),
  limit: withDefault(wholeNumber("N", 0, mostSuggestions), 200, "List at most this many of each kind"),
  ...clientFlags
}

type SuggestFlags = Values<typeof suggestFlags>

const checkFlags = ({ apply, include, only, dryRun }: SuggestFlags): Effect.Effect<void, Failure> => {
  if (include !== null && only !== null) return new Failure({ message: "--include and --only cannot both be given" })
  const isChoosing = include !== null || only !== null || dryRun
  return isChoosing && !apply
    ? new Failure({ message: "--include, --only and --dry-run go with --apply" })
    : Effect.void
}

/** An id that is given goes to the server as it is, which refuses one that it does not suggest. */
const idsToApply = (suggestions: ReadonlyArray<Suggestion>, { include, only }: SuggestFlags): Array<string> => {
  if (only !== null) return [...new Set(itemsOf(only))]
  const isTaken = ({ is_recommended: isRecommended, may_apply: mayApply, replaces }: Suggestion): boolean =>
    mayApply && (isRecommended || (include === "review" && replaces === null))
  const named = include === null || include === "review" ? [] : itemsOf(include)
  return [...new Set([...suggestions.filter(isTaken).map(({ id }) => id), ...named])]
}

const outcomeText = (report: Report, ids: ReadonlyArray<string>, { apply, dryRun }: SuggestFlags): string => {
  const { num_recommended: recommended, num_for_review: forReview } = report
  if (recommended + forReview === 0) return "There is nothing to suggest."
  if (!apply) {
    const how =
      recommended > 0 ? "--apply writes the recommended to the draft, and --include ID,ID" : "--apply --include ID,ID"
    return `Nothing is changed. ${forReview > 0 ? `${how} adds those that you have reviewed.` : "--apply writes them to the draft."}`
  }
  const left = recommended + forReview - ids.length
  const rest =
    left > 0
      ? ` ${left.toLocaleString("en")} more ${left === 1 ? "is" : "are"} not applied. Add one with --include ID.`
      : ""
  if (ids.length === 0) return `Nothing is applied.${rest.replace(" more", "")}`
  const what = counted(ids.length, "suggestion")
  return dryRun
    ? `Would write ${what} to the draft.${rest}`
    : `Wrote ${what} to the draft.${rest} Next: firebreak provision`
}

export const suggestCommand: Command = defineCommand({
  details: `${hostsHelp}\nScans, failed attempts and forbidden traffic get no rule. Nothing takes effect until it is provisioned.\n${credentialsHelp}`,
  flags: suggestFlags,
  run: (flags, { operands, environment }) =>
    Effect.gen(function* () {
      yield* checkFlags(flags)
      const client = yield* connect(flags, environment)
      const question = {
        ...(yield* trafficOf(client, operands, flags.days)),
        by: itemsOf(flags.by),
        ransomware: flags.ransomware
      }
      // The text has a limit for each of its lists, and the server one for all suggestions.
      const most = flags.json && !flags.apply ? flags.limit : mostSuggestions
      const { json, value: report } = yield* client.post(
        "/analysis/suggestions",
        { ...question, max_results: most },
        Report
      )
      const ids = flags.apply ? idsToApply(report.suggestions, flags) : []
      if (ids.length > 0) {
        yield* client.post(
          "/analysis/suggestions/apply",
          { ...question, ids, dry_run: flags.dryRun },
          Schema.Struct({})
        )
      }
      if (flags.json)
        return yield* printJson({ ...(Predicate.isRecord(json) && json), ...(flags.apply && { applied: ids }) })
      yield* Console.log(`${suggestionReport(report, flags.limit)}\n\n${outcomeText(report, ids, flags)}`)
    })
})
