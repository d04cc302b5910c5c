import { Console, Effect, Schema } from "effect"
import { writeFile } from "node:fs/promises"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { type Command, defineCommand } from "../command/Command.js"
import { attempt, Failure } from "../command/Failure.js"

const { url, org, ca, dataDir } = clientFlags

export const exportWorkloadsCommand: Command = defineCommand({
  details: `FILE ends in .csv or .xlsx. Without it, CSV is printed. "import workloads" reads either back unchanged.\n${credentialsHelp}`,
  flags: { url, org, ca, dataDir },
  run: (flags, { operands: [path], environment }) =>
    Effect.gen(function* () {
      const format = path === undefined ? "csv" : /\.(csv|xlsx)$/.exec(path.toLowerCase())?.[1]
      if (format === undefined) return yield* new Failure({ message: "The file's name must end in .csv or .xlsx" })
      const client = yield* connect({ ...flags, json: false }, environment)
      const { value } = yield* client.get("/workloads/export", { format }, Schema.Struct({ base64: Schema.String }))
      const bytes = Buffer.from(value.base64, "base64")
      // Decoding drops the byte order mark, which a spreadsheet needs and the next program in a pipe does not.
      if (path === undefined)
        return yield* Effect.sync(() => void process.stdout.write(new TextDecoder().decode(bytes)))
      yield* attempt(`write ${path}`, () => writeFile(path, bytes))
      yield* Console.log(`Wrote ${path}`)
    })
})
