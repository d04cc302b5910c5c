import { sheetLimits } from "@firebreak/core"
import { Console, Effect, Option } from "effect"
import { createReadStream } from "node:fs"
import { buffer } from "node:stream/consumers"
import { counted, printJson } from "../analysis/text.js"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { announceWait } from "../client/wait.js"
import { type Command, defineCommand } from "../command/Command.js"
import { attempt, Failure } from "../command/Failure.js"
import { repeated, type Syntax, text, toggle } from "../command/Flag.js"
import { importReport, SheetImport } from "./report.js"

const mapping: Syntax<{ readonly column: string; readonly field: string }> = {
  placeholder: "COLUMN=FIELD",
  expected: 'a heading and what to read it as, such as "Asset=hostname"',
  parse: (value) => {
    const [, column, field] = /^(.*\S)\s*=\s*([^=\s][^=]*)$/s.exec(value.trim()) ?? []
    return column && field ? Option.some({ column, field }) : Option.none()
  }
}

const importFlags = {
  ...clientFlags,
  map: repeated(mapping, "Read a column as hostname, name, address, description, a label's key, or ignore"),
  sheet: repeated(text("NAME"), "Read only this sheet of a workbook"),
  dryRun: toggle("Show what would change, and what that would do to recorded traffic"),
  skipProblems: toggle("Import the rows that have no problem"),
  force: toggle("Import although that would block recorded traffic or break an assertion")
}

interface File {
  readonly name: string
  readonly base64: string
}

/** Reads no further than the limit, so that a huge file is refused quickly. */
const readFiles = (paths: ReadonlyArray<string>): Effect.Effect<Array<File>, Failure> =>
  Effect.gen(function* () {
    const files: Array<File> = []
    let left: number = sheetLimits.fileBytes
    for (const path of new Set(paths)) {
      const bytes = yield* attempt(`read ${path}`, () => buffer(createReadStream(path, { end: left })))
      if ((left -= bytes.length) < 0) {
        const limit = `${sheetLimits.fileBytes / 2 ** 20} MiB`
        return yield* new Failure({ message: `The files are over ${limit} in all. Split them, or save them as xlsx` })
      }
      files.push({ name: [...path].slice(-255).join(""), base64: bytes.toString("base64") })
    }
    return files
  })

const harmOf = ({ preview }: SheetImport): string => {
  if (preview?.outcome !== "break") return "may block flows of regions that did not respond"
  const { flows } = preview.newly_blocked
  return `would ${flows > 0 ? `block ${counted(flows, "flow")}` : `break ${counted(preview.broken_assertions.length, "assertion")}`}`
}

const failureOf = (result: SheetImport, { dryRun }: { readonly dryRun: boolean }): string | undefined => {
  const { outcome, stopped_because, problems, needs_force } = result
  if (outcome === "stopped") return `The import stopped part way. ${stopped_because}. Run it again for the rest`
  if (needs_force && !dryRun)
    return `Nothing was changed, since this import ${harmOf(result)}. Add --force to import anyway`
  if (outcome === "refused") {
    return `Nothing was changed, because of ${counted(problems.length, "problem")}. Correct the sheet, or add --skip-problems to import the other rows`
  }
  return needs_force ? `This import ${harmOf(result)}` : undefined
}

export const importWorkloadsCommand: Command = defineCommand({
  details: `Labels act at once, so an import that would block recorded traffic is refused. The exit status is 1 if it is refused or stops, or if a dry run finds that it would be.\n${credentialsHelp}`,
  flags: importFlags,
  run: (flags, { operands, environment }) =>
    Effect.gen(function* () {
      const files = yield* readFiles(operands)
      const client = yield* connect(flags, environment)
      const { map, sheet: sheets, dryRun, skipProblems, force } = flags
      yield* announceWait
      const request = { files, map, sheets, dry_run: dryRun, skip_problems: skipProblems, force }
      const { json, value: result } = yield* client.post("/workloads/import", request, SheetImport)
      yield* flags.json ? printJson(json) : Console.log(importReport(result, dryRun))
      const message = failureOf(result, flags)
      if (message !== undefined) return yield* new Failure({ message })
    })
})
