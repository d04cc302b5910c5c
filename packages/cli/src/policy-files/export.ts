import { holdsOnlyTests, type PolicyFile, wasExported } from "@firebreak/core/internal"
import { Console, Effect, Schema } from "effect"
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { counted, printable, printJson } from "../analysis/text.js"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { type Command, defineCommand } from "../command/Command.js"
import { attempt, Failure } from "../command/Failure.js"
import { optional, text, toggle } from "../command/Flag.js"
import { yamlIn } from "./folder.js"

const Export = Schema.Struct({
  owner: Schema.String,
  files: Schema.Array(Schema.Struct({ path: Schema.String, content: Schema.String })),
  num_objects: Schema.Number,
  num_owned_elsewhere: Schema.Number
})

/** A path that stays inside the folder, whatever the server is. */
const isSafe = (path: string): boolean => /^(?:[\w-]+\/)?[\w-]+(?:\.\w+)+$/.test(path)

const someOf = (files: ReadonlyArray<PolicyFile>): string =>
  printable(`${files[0]?.path}${files.length > 1 ? ` and ${counted(files.length - 1, "other file")}` : ""}`)

/** Git may have given the file Windows' line ends. */
const isSame = (found: string, wanted: string | undefined): boolean => found.replaceAll("\r\n", "\n") === wanted

/** The files of an earlier export that are out of date. It refuses a folder whose other files would be in the way. */
const outdatedIn = (folder: string, wanted: ReadonlyMap<string, string>): Effect.Effect<Array<PolicyFile>, Failure> =>
  Effect.gen(function* () {
    const present = existsSync(folder) ? yield* yamlIn(folder) : []
    const differing = present.filter(({ path, content }) =>
      wanted.has(path) ? !isSame(content, wanted.get(path)) : !holdsOnlyTests(content)
    )
    const foreign = differing.filter(({ path, content }) => !wasExported({ path: relative(folder, path), content }))
    if (foreign.length > 0) {
      return yield* new Failure({
        message: `Nothing was written, because an export did not write ${someOf(foreign)}. Export to a new folder`
      })
    }
    const tested = differing.filter(({ content }) => /^["']?tests["']?\s*:/m.test(content))
    if (tested.length === 0) return differing
    return yield* new Failure({
      message: `Nothing was written, because the tests in ${someOf(tested)} would be lost. Move them to a file of their own`
    })
  })

export const exportCommand: Command = defineCommand({
  details: `It also writes policy.schema.json, by which an editor checks the files as you type.\n${credentialsHelp}`,
  flags: {
    ...clientFlags,
    from: optional(text("VERSION"), "What to export: active, draft or a version's number (default: active)"),
    owner: optional(text("NAME"), "Whose files these are, where several folders share an org (default: main)"),
    overwrite: toggle("Replace the files of an earlier export, and with them any edits that are not applied"),
    dryRun: toggle("List the files that would be written and removed")
  },
  run: (flags, { operand: folder, environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const search = { version: flags.from ?? undefined, owner: flags.owner ?? undefined }
      const { value } = yield* client.get("/policy_files/export", search, Export)
      if (!value.files.every(({ path }) => isSafe(path))) {
        return yield* new Failure({ message: "The server named a file outside the folder" })
      }
      const wanted = new Map(value.files.map(({ path, content }) => [join(folder, path), content]))
      const outdated = yield* outdatedIn(folder, wanted)
      if (outdated.length > 0 && !flags.overwrite && !flags.dryRun) {
        return yield* new Failure({
          message: `Nothing was written, because it would replace ${someOf(outdated)}. To see what differs, run policy plan. To replace them, add --overwrite`
        })
      }
      const removed = outdated.map(({ path }) => path).filter((path) => !wanted.has(path))
      const written = yield* attempt(`read ${folder}`, () =>
        [...wanted].filter(([path, content]) => !existsSync(path) || !isSame(readFileSync(path, "utf8"), content))
      )
      if (!flags.dryRun) {
        // Removing comes first, since a file system may take two spellings of a name for one file.
        for (const path of removed) yield* attempt(`remove ${path}`, () => rmSync(path))
        for (const [path, content] of written) {
          yield* attempt(`write ${path}`, () => {
            mkdirSync(dirname(path), { recursive: true })
            writeFileSync(path, content)
          })
        }
      }

      const { files: _, ...facts } = value
      const paths = written.map(([path]) => path)
      if (flags.json) return yield* printJson({ ...facts, written: paths, removed })
      const [wrote, remove] = flags.dryRun ? ["Would write", "Would remove"] : ["Wrote", "Removed"]
      const elsewhere = value.num_owned_elsewhere
      const lines = [
        ...paths.map((path) => `${wrote} ${path}`),
        ...removed.map((path) => `${remove} ${path}`),
        ...(flags.dryRun
          ? ["Nothing was written."]
          : [
              `${folder} holds ${counted(value.num_objects, "object")}, which belong to the owner "${value.owner}" once you apply it.`
            ]),
        ...(elsewhere === 0 ? [] : [`Left out ${counted(elsewhere, "object")} of other owners.`])
      ]
      yield* Console.log(lines.map(printable).join("\n"))
    })
})
