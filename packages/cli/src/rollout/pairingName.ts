import { readName } from "@firebreak/core/internal"
import { Console, Effect, Option, Schema } from "effect"
import { printJson, table } from "../analysis/text.js"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { findHost, OptionalText } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { optional, type Syntax, toggle } from "../command/Flag.js"

const Names = Schema.Struct({ distinguished_name: OptionalText, service_principal_name: OptionalText })

const nameOrNone = (placeholder: string, example: string, isName: (text: string) => boolean): Syntax<string> => ({
  placeholder,
  expected: `a name such as ${example}, or none`,
  parse: Option.liftPredicate((text: string) => text === "none" || isName(text))
})

const subject = nameOrNone("DN", "CN=web-1,O=Acme", (text) => readName(text) !== undefined)
const principal = nameOrNone("NAME", "host/web-1.example.com@EXAMPLE.COM", (text) => /.@./.test(text))

const fieldOf = (field: keyof typeof Names.Type, given: string | null): Partial<typeof Names.Type> =>
  given === null ? {} : { [field]: given === "none" ? null : given }

export const pairingNameCommand: Command = defineCommand({
  details: `HOST is the workload's name. Give none to take a name away.\n${credentialsHelp}`,
  flags: {
    subject: optional(subject, "The subject of the host's certificate"),
    principal: optional(principal, "The host's Kerberos principal, with its realm"),
    dryRun: toggle("Say what the names would be, and change nothing"),
    ...clientFlags
  },
  run: (flags, { operand, environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const { href } = yield* findHost(client, operand)
      const path = href.slice(href.indexOf("/workloads"))
      const patch = {
        ...fieldOf("distinguished_name", flags.subject),
        ...fieldOf("service_principal_name", flags.principal)
      }
      if (!flags.dryRun && Object.keys(patch).length > 0) yield* client.put(path, patch)
      const names = { ...(yield* client.get(path, {}, Names)).value, ...patch }
      const rows = [
        ["Subject", names.distinguished_name || "none"],
        ["Principal", names.service_principal_name || "none"]
      ]
      yield* flags.json ? printJson(names) : Console.log(`${flags.dryRun ? "The names would be:\n" : ""}${table(rows)}`)
    })
})
