import { Console, Effect } from "effect"
import { printJson } from "../analysis/text.js"
import { changesReport, leftPendingText, obstaclesText } from "../changes/report.js"
import { conclude, reviewFlags, reviewOptions } from "../changes/review.js"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { announceWait } from "../client/wait.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { oneOf, toggle, withDefault } from "../command/Flag.js"
import { policyIn } from "./folder.js"
import { planMarkdown } from "./markdown.js"
import { noChange, notesReport, Plan, problemLines, unusable } from "./report.js"

const format = oneOf("FORMAT", ["text", "markdown"])

const takeOver = toggle("Let the files have objects that belong to another owner's files")

const planText = (plan: Plan): string => {
  const last = [
    ...(plan.obstacles.length === 0 ? [] : [`An apply would be refused. ${obstaclesText(plan)}.`]),
    ...leftPendingText(plan),
    plan.changes.length === 0 ? noChange : `To apply exactly this, run policy apply with --expect ${plan.digest}`
  ]
  return [...notesReport(plan), ...changesReport(plan), last.join("\n")].join("\n\n")
}

export const planCommand: Command = defineCommand({
  details: `It changes nothing. The exit status is 0 for no change, 2 for changes and 1 for an error.\n${credentialsHelp}`,
  flags: { ...clientFlags, format: withDefault(format, "text", "text, or markdown for a pull request"), takeOver },
  run: (flags, { operand: folder, environment }) =>
    Effect.gen(function* () {
      const isMarkdown = flags.format === "markdown"
      if (flags.json && isMarkdown) return yield* new Failure({ message: "--json and --format cannot both be given" })
      const files = yield* policyIn(folder)
      const client = yield* connect(flags, environment)
      yield* announceWait
      const { json, value: plan } = yield* client.post("/policy_files/plan", { files, take_over: flags.takeOver }, Plan)
      const isInvalid = plan.outcome === "invalid"
      if (flags.json) yield* printJson(json)
      else if (isMarkdown) yield* Console.log(planMarkdown(plan))
      else yield* isInvalid ? Console.error(problemLines(plan.problems).join("\n")) : Console.log(planText(plan))
      if (isInvalid) return yield* unusable
      if (plan.outcome !== "unchanged") return yield* new Failure({ message: "", exitStatus: 2 })
    })
})

export const applyCommand: Command = defineCommand({
  details: `It leaves alone other people's drafts, and objects that the files have never held.\nIt is refused if it would block a recorded flow or break an assertion.\n${credentialsHelp}`,
  flags: {
    ...reviewFlags,
    takeOver,
    deleteMany: toggle("Go ahead although most of the files' objects of some kind would be deleted")
  },
  run: (flags, { operand: folder, environment }) =>
    Effect.gen(function* () {
      const files = yield* policyIn(folder)
      const client = yield* connect(flags, environment)
      yield* announceWait
      const request = { files, ...reviewOptions(flags), take_over: flags.takeOver, delete_many: flags.deleteMany }
      const answer = yield* client.post("/policy_files/apply", request, Plan)
      const { json, value: plan } = answer
      if (plan.outcome !== "invalid") {
        return yield* conclude(answer, flags, { whenUnchanged: noChange, notes: notesReport(plan) })
      }
      yield* flags.json ? printJson(json) : Console.error(problemLines(plan.problems).join("\n"))
      return yield* unusable
    })
})
