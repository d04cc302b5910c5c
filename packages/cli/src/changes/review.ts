/** What `provision`, `rollback` and `policy apply` share: their flags, and how they end. */
import { Console, Effect } from "effect"
import { printJson } from "../analysis/text.js"
import { type Answer, clientFlags } from "../client/Client.js"
import { Failure } from "../command/Failure.js"
import { optional, text, toggle, type Values } from "../command/Flag.js"
import { changesReport, leftPendingText, obstaclesText, type Review } from "./report.js"

export const reviewFlags = {
  ...clientFlags,
  message: { ...optional(text("TEXT"), "Why, for the history of versions"), short: "m" },
  dryRun: toggle("Show the changes and their preview, and change nothing"),
  expect: optional(text("DIGEST"), "Go ahead only if the changes are the ones that were shown with this digest"),
  force: toggle("Go ahead although recorded flows would be blocked, or a region's are missing"),
  overrideAssertions: toggle("Go ahead although an assertion would be broken. Only an owner may")
}

type ReviewFlags = Values<typeof reviewFlags>

export const reviewOptions = (flags: ReviewFlags): object => ({
  message: flags.message,
  dry_run: flags.dryRun,
  digest: flags.expect ?? undefined,
  force: flags.force,
  override_assertions: flags.overrideAssertions
})

const ending = (
  { outcome, active_version: version, digest, preview }: Review,
  whenUnchanged: string
): Array<string> => {
  if (outcome === "unchanged") return [whenUnchanged]
  if (outcome === "planned")
    return [`Nothing was changed. To do exactly this, run it without --dry-run and with --expect ${digest}`]
  if (outcome !== "applied") return []
  return [preview === null ? `Applied. Version ${version} stays active.` : `Version ${version} is active.`]
}

export const conclude = (
  { json, value }: Answer<Review>,
  flags: ReviewFlags,
  { whenUnchanged, notes = [] }: { readonly whenUnchanged: string; readonly notes?: ReadonlyArray<string> }
): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const last = [...ending(value, whenUnchanged), ...leftPendingText(value)].join("\n")
    const paragraphs = [...notes, ...changesReport(value), last].filter((paragraph) => paragraph !== "")
    yield* flags.json ? printJson(json) : Console.log(paragraphs.join("\n\n"))
    if (value.outcome === "refused")
      return yield* new Failure({ message: `Nothing was changed. ${obstaclesText(value)}` })
  })
