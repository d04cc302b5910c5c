import { createEngine, firstOrg } from "@firebreak/core"
import type { TestReport } from "@firebreak/core/internal"
import { Console, Effect } from "effect"
import { counted, printable, printJson } from "../analysis/text.js"
import { type Command, defineCommand } from "../command/Command.js"
import { attempt, Failure } from "../command/Failure.js"
import { toggle } from "../command/Flag.js"
import { policyIn } from "./folder.js"
import { placed, problemLines, unusable } from "./report.js"

const marks = { passed: "ok      ", failed: "FAILED  ", untested: "untested" }

const testReport = ({ results }: TestReport): string => {
  const lines = results.flatMap((result) => [
    `${marks[result.status]}  ${placed(result, result.name)}`,
    ...(result.reason === null ? [] : [`          ${printable(result.reason)}`])
  ])
  const counts = Object.keys(marks).flatMap((status) => {
    const { length } = results.filter((result) => result.status === status)
    return length === 0 ? [] : `${length.toLocaleString("en")} ${status}`
  })
  return `${lines.join("\n")}\n\n${counts.join(", ")}.`
}

export const testCommand: Command = defineCommand({
  details: `Put the hosts to try, and what you expect of them, in any of the files:

  tests:
    hosts:
      web: { labels: { app: shop, role: web } }
      db: { labels: { app: shop, role: db } }
    expect:
      - web reaches db on tcp/5432
      - db never reaches web on tcp/22

The exit status is 1 if an expectation or an assertion fails, or the files have a mistake.`,
  flags: { json: toggle("Print JSON rather than a list") },
  run: (flags, { operand: folder }) =>
    Effect.gen(function* () {
      const files = yield* policyIn(folder)
      const engine = yield* Effect.acquireRelease(
        attempt("start the engine", () => createEngine()),
        ({ close }) => Effect.promise(close)
      )
      const report = yield* attempt(`test ${folder}`, () => engine.policyFiles.test(firstOrg, { files }))
      if (flags.json) yield* printJson(report)
      else if (report.outcome === "invalid") yield* Console.error(problemLines(report.problems).join("\n"))
      else yield* Console.log(testReport(report))
      if (report.outcome === "invalid") return yield* unusable
      const { length } = report.results.filter(({ status }) => status === "failed")
      if (length > 0) return yield* new Failure({ message: `${counted(length, "test")} failed` })
    })
})
