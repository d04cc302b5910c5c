import { Console, Effect, Predicate } from "effect"
import { printJson } from "../analysis/text.js"
import { type Client, clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { askWhile, choiceOf } from "../client/hosts.js"
import { findHost, type Named } from "../client/names.js"
import { type Command, defineCommand, type Environment } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { optional, text, toggle, type Values, wholeNumber, withDefault } from "../command/Flag.js"
import { Change, changeReport, listReport, progressReport, Status } from "./report.js"

const limit = withDefault(wholeNumber("N", 0, 10_000), 20, "List at most this many hosts, and as many peers")

const changeFlags = {
  ...clientFlags,
  dryRun: toggle("Say which hosts it would change, and change nothing"),
  wait: withDefault(wholeNumber("SECONDS", 0, 3600), 10, "Wait at most this long for hosts to apply it"),
  limit
}

const details = `HOSTS is names, an address, labels such as app=shop,env=prod, or all. The exit status is
  0  if the hosts and all their peers have applied it
  1  if it was refused or could not be checked. It is safe to run again
  2  if the hosts have applied it, and some peer has not
  3  if one of the hosts has not applied it
${credentialsHelp}`

interface Verb {
  readonly path: string
  readonly changed: string
  readonly wouldChange: string
  readonly unchanged: string
  readonly find: (client: Client, name: string) => Effect.Effect<Named, Failure>
}

const quarantine: Verb = {
  path: "/quarantine",
  changed: "Quarantined",
  wouldChange: "Would quarantine",
  unchanged: "Quarantined already",
  find: findHost
}

const release: Verb = {
  path: "/quarantine/release",
  changed: "Released",
  wouldChange: "Would release",
  unchanged: "Not in quarantine",
  // A namesake that is not quarantined must not make the name ambiguous.
  find: (client, name) => Effect.orElse(findHost(client, name, { quarantined: true }), () => findHost(client, name))
}

/** An agent that has failed tries again, and its fault may be that of an earlier policy. */
const isAwaited = ({ hosts, peers }: Status): boolean =>
  [hosts, peers].some(({ counts }) => counts.pending + counts.failed > 0)

const outcomeOf = ({ hosts, peers }: Status): Effect.Effect<void, Failure> => {
  if (!hosts.is_done) return new Failure({ message: "It is stored, but not every host has applied it", exitStatus: 3 })
  if (peers.is_done) return Effect.void
  return new Failure({ message: "It is stored, but is not in force at every peer", exitStatus: 2 })
}

const carryOut = (
  verb: Verb,
  flags: Values<typeof changeFlags>,
  { operand, environment }: { readonly operand: string; readonly environment: Environment },
  fields: object = {}
) =>
  Effect.gen(function* () {
    const client = yield* connect(flags, environment)
    const request = { ...(yield* choiceOf(client, operand, verb.find)), ...fields, dry_run: flags.dryRun }
    const change = yield* client.post(verb.path, request, Change)
    const words = { changed: flags.dryRun ? verb.wouldChange : verb.changed, unchanged: verb.unchanged }
    if (!flags.json) yield* Console.log(changeReport(change.value, words, flags.limit))

    const workloads = change.value.hosts.map(({ href }) => href)
    const ask = client.post("/quarantine/status", { workloads, max_results: flags.limit }, Status)
    const status = flags.dryRun || workloads.length === 0 ? null : yield* askWhile(isAwaited, ask, flags.wait)
    if (flags.json) {
      yield* printJson({ ...(Predicate.isRecord(change.json) && change.json), status: status?.json ?? null })
    } else if (status !== null) yield* Console.log(progressReport(status.value))
    if (status !== null) yield* outcomeOf(status.value)
  })

export const quarantineCommand: Command = defineCommand({
  details,
  flags: { reason: optional(text("TEXT"), "Why, for the audit trail (required)"), ...changeFlags },
  run: ({ reason, ...flags }, rest) =>
    reason === null ? new Failure({ message: "Say why with --reason" }) : carryOut(quarantine, flags, rest, { reason })
})

export const releaseCommand: Command = defineCommand({
  details,
  flags: changeFlags,
  run: (flags, rest) => carryOut(release, flags, rest)
})

export const quarantinedCommand: Command = defineCommand({
  details: credentialsHelp,
  flags: { ...clientFlags, limit },
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const { json, value } = yield* client.get("/quarantine", { max_results: flags.limit }, Status)
      yield* flags.json ? printJson(json) : Console.log(listReport(value))
    })
})
