import { Console, Effect } from "effect"
import { subsetOf } from "../analysis/preview.js"
import { printJson } from "../analysis/text.js"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { announceWait } from "../client/wait.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { optional, text, toggle } from "../command/Flag.js"
import { changesReport, Diff, Review } from "./report.js"
import { conclude, reviewFlags, reviewOptions } from "./review.js"

const isNumber = (word: string): boolean => /^[1-9]\d{0,14}$/.test(word)

const versionText = (word: string, active: number): string => {
  if (word === "draft") return "the draft"
  return word === "active" || Number(word) === active ? `version ${active} (active)` : `version ${word}`
}

export const diffCommand: Command = defineCommand({
  details: `FROM and TO are each active, draft or a version's number. The defaults are active and draft.\n${credentialsHelp}`,
  flags: { ...clientFlags, preview: toggle("Also replay recorded traffic against the pending changes") },
  run: (flags, { operands: [from = "active", to = "draft"], environment }) =>
    Effect.gen(function* () {
      if (![from, to].every((word) => word === "active" || word === "draft" || isNumber(word))) {
        return yield* new Failure({ message: "FROM and TO must each be active, draft or a version's number" })
      }
      const client = yield* connect(flags, environment)
      yield* announceWait
      const { json, value } = yield* client.get("/changes/diff", { from, to, preview: flags.preview }, Diff)
      if (flags.json) return yield* printJson(json)
      const span = `${versionText(from, value.active_version)} to ${versionText(to, value.active_version)}`
      if (value.changes.length === 0) return yield* Console.log(`Nothing differs from ${span}.`)
      const next =
        value.digest === null ? [] : [`To provision exactly this: firebreak provision --expect ${value.digest}`]
      yield* Console.log([`From ${span}:`, ...changesReport(value), ...next].join("\n\n"))
    })
})

const refusalHelp = "It is refused if it would block a recorded flow or break an assertion."

export const provisionCommand: Command = defineCommand({
  details: `${refusalHelp}\n${credentialsHelp}`,
  flags: {
    ...reviewFlags,
    only: optional(text("NAMES"), "Provision only these pending objects, such as rulesets (default: all that you may)")
  },
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      yield* announceWait
      const subset = yield* subsetOf(client, { only: flags.only, noDraft: false })
      const answer = yield* client.post(
        "/changes/provision",
        { ...reviewOptions(flags), change_subset: subset },
        Review
      )
      yield* conclude(answer, flags, { whenUnchanged: "There is nothing to provision." })
    })
})

export const rollbackCommand: Command = defineCommand({
  details: `It makes a new version. Pending changes to other objects stay in the draft.\n${refusalHelp}\n${credentialsHelp}`,
  flags: reviewFlags,
  run: (flags, { operand, environment }) =>
    Effect.gen(function* () {
      if (!isNumber(operand)) return yield* new Failure({ message: "VERSION must be a version's number" })
      const client = yield* connect(flags, environment)
      yield* announceWait
      const answer = yield* client.post(
        "/changes/rollback",
        { ...reviewOptions(flags), version: Number(operand) },
        Review
      )
      yield* conclude(answer, flags, { whenUnchanged: `The active policy is the same as version ${operand}.` })
    })
})
