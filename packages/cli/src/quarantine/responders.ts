import { Console, Effect, Option, Schema } from "effect"
import { printJson, table } from "../analysis/text.js"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { type Command, defineCommand } from "../command/Command.js"
import { networks, optional, type Syntax, toggle } from "../command/Flag.js"

const Settings = Schema.Struct({ responders: Schema.Array(Schema.String) })

const networksOrNone: Syntax<ReadonlyArray<string>> = {
  ...networks,
  expected: `none, or ${networks.expected}`,
  parse: (value) => (value === "none" ? Option.some([]) : networks.parse(value))
}

const report = (responders: ReadonlyArray<string>, verb: string): string =>
  responders.length === 0
    ? `No responder ${verb} reach a quarantined host.`
    : `These ${verb} reach a quarantined host:\n${table(responders.map((responder) => [responder]))}`

export const respondersCommand: Command = defineCommand({
  details: `A change acts at once, and needs no provision.\n${credentialsHelp}`,
  flags: {
    set: optional(networksOrNone, "Replace the list with these addresses and blocks, or empty it with none"),
    dryRun: toggle("Say what the list would be, and change nothing"),
    ...clientFlags
  },
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      if (flags.set !== null && !flags.dryRun) yield* client.put("/quarantine/settings", { responders: flags.set })
      const { value } = yield* client.get("/quarantine/settings", {}, Settings)
      const supposed = flags.dryRun ? flags.set : null
      const responders = supposed ?? value.responders
      yield* flags.json ? printJson({ responders }) : Console.log(report(responders, supposed ? "would" : "may"))
    })
})
