import { mostReportRows } from "@firebreak/core/internal"
import { Console, Effect } from "effect"
import { printJson } from "../analysis/text.js"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { oneOf, optional, wholeNumber, withDefault } from "../command/Flag.js"
import { evidenceFlags, evidenceOf } from "../rollout/flags.js"
import { asCsv } from "./csv.js"
import { asHtml } from "./html.js"
import { Report } from "./model.js"
import { asText } from "./text.js"

const formats = {
  text: { write: asText, limit: 20 },
  html: { write: asHtml, limit: 50 },
  csv: { write: asCsv, limit: mostReportRows }
}

export const reportCommand: Command = defineCommand({
  details: `The HTML is one page with charts, which needs nothing else: firebreak report --format html > report.html\n${credentialsHelp}`,
  flags: {
    format: optional(oneOf("FORMAT", ["text", "csv", "html"]), "text, csv or html (default: text)"),
    mode: withDefault(oneOf("MODE", ["selective", "full"]), "full", "The mode that hosts are to be ready for"),
    ...evidenceFlags,
    limit: optional(
      wholeNumber("N", 0, mostReportRows),
      `The most rows in a list (default: 20 in text, 50 in HTML, and otherwise ${mostReportRows})`
    ),
    ...clientFlags
  },
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      if (flags.json && flags.format !== null)
        return yield* new Failure({ message: "--json and --format cannot both be given" })
      const client = yield* connect(flags, environment)
      const { write, limit } = formats[flags.format ?? "text"]
      const search = {
        mode: flags.mode,
        ...(yield* evidenceOf(flags)),
        max_results: flags.limit ?? (flags.json ? mostReportRows : limit)
      }
      const { json, value } = yield* client.get("/analysis/rollout", search, Report)
      if (flags.json) return yield* printJson(json)
      yield* flags.format === "csv"
        ? Effect.sync(() => process.stdout.write(write(value)))
        : Console.log(write(value).trimEnd())
    })
})
