import { Console, Effect, Schema } from "effect"
import { counted, LabelList, labelText, printable, printJson } from "../analysis/text.js"
import { type Client, clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { findHost, findLabels, OptionalText } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { optional, text, toggle, type Values } from "../command/Flag.js"
import { minuteText } from "./enforceReport.js"

const Key = Schema.Struct({
  command: Schema.String,
  install_command: OptionalText,
  ca_fingerprint: OptionalText,
  expires_at: Schema.String,
  labels: LabelList,
  workload: Schema.NullOr(Schema.Struct({ name: Schema.String })),
  warning: OptionalText
})

const keyFlags = {
  labels: optional(text("LABELS"), "The labels that the host gets, such as app=shop,env=prod"),
  for: optional(text("HOST"), "The workload that the host becomes, whatever it reports"),
  install: toggle("For a host without the agent: the line also fetches it from the server, installs it and starts it"),
  revoke: toggle("Void all such keys that are not used yet, and make none"),
  dryRun: toggle("Check the request, and make or void no key"),
  ...clientFlags
}

type Flags = Values<typeof keyFlags>

const introductionOf = (
  { workload, labels, expires_at: expiresAt, ...key }: typeof Key.Type,
  { dryRun, install }: Flags
): Array<string> => {
  const host = `${workload?.name ?? "the host"}${labels.length > 0 ? ` (${labelText(labels)})` : ""}`
  return [
    dryRun
      ? `No key was made. The line for ${host} would be:`
      : `Paste this into a root shell on ${host}${install ? "" : ", and then start the agent"}. It works once, until ${minuteText(expiresAt)} UTC.`,
    ...(install || key.install_command === null ? [] : ["For a host that has no agent yet, add --install."]),
    ...(key.warning === null ? [] : [`${key.warning}.`]),
    ...(key.ca_fingerprint === null
      ? ["The server has no authority of its own. Add --ca FILE unless its certificate is from a public one."]
      : [])
  ]
}

const create = (client: Client, flags: Flags): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const labels = flags.labels === null ? [] : yield* findLabels(client, flags.labels)
    const workload = flags.for === null ? null : (yield* findHost(client, flags.for)).href
    const ask = (dryRun: boolean) => client.post("/pairing_keys", { labels, workload, dry_run: dryRun }, Key)
    // The dry run comes first, so that no key is made in vain.
    if (flags.install && (yield* ask(true)).value.install_command === null) {
      return yield* new Failure({
        message: "This server hands out no agent. Install it on the host, and leave out --install"
      })
    }
    const { json, value } = yield* ask(flags.dryRun)
    if (flags.json) return yield* printJson(json)
    // Only the line goes to stdout, so that a script can hand it to the host as it is.
    yield* Console.error(introductionOf(value, flags).map(printable).join("\n"))
    yield* Console.log(printable((flags.install && value.install_command) || value.command))
  })

const revoke = (client: Client, flags: Flags): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    if ((flags.labels ?? flags.for) !== null || flags.install)
      return yield* new Failure({ message: "--revoke does not go with --labels, --for or --install" })
    const { json, value } = yield* client.post(
      "/pairing_keys/revoke",
      { dry_run: flags.dryRun },
      Schema.Struct({ count: Schema.Number })
    )
    yield* flags.json
      ? printJson(json)
      : Console.log(`${flags.dryRun ? "Would void" : "Voided"} ${counted(value.count, "key")}.`)
  })

export const pairingKeyCommand: Command = defineCommand({
  details: `The line holds the fingerprint of the server's authority, so no file has to be copied.\n${credentialsHelp}`,
  flags: keyFlags,
  run: (flags, { environment }) =>
    Effect.flatMap(connect(flags, environment), (client) => (flags.revoke ? revoke : create)(client, flags))
})
