import { EnforcementMode } from "@firebreak/core/internal"
import { Console, Effect, Either, Predicate } from "effect"
import { counted, printJson } from "../analysis/text.js"
import { type Client, clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { askWhile, choiceOf } from "../client/hosts.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { oneOf, optional, optionOf, toggle, type Values, wholeNumber, withDefault } from "../command/Flag.js"
import { Applied, appliedReport, Confirmed, confirmReport, Enforced, enforceReport } from "./enforceReport.js"
import { evidenceFlags, evidenceOf, trialLength } from "./flags.js"

const enforceFlags = {
  mode: optional(oneOf("MODE", EnforcementMode.literals), `The mode: ${EnforcementMode.literals.join(", ")}`),
  revertAfter: optional(
    trialLength,
    "Return to the former mode after so long, such as 10m, unless --confirm comes first"
  ),
  confirm: toggle("Keep the modes that you put on trial, or with HOSTS those of these hosts"),
  force: toggle("Go ahead whatever the guard objects. The events keep the objections"),
  ...evidenceFlags,
  dryRun: toggle("Say what it would do, and change nothing"),
  wait: optional(wholeNumber("SECONDS", 0, 3600), "Wait at most this long for the hosts to apply it (default: 10)"),
  limit: withDefault(wholeNumber("N", 0, 10_000), 20, "List at most this many hosts of each kind"),
  ...clientFlags
}

type Flags = Values<typeof enforceFlags>

const enforce = (client: Client, hosts: string | undefined, flags: Flags): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const { mode, dryRun } = flags
    if (hosts === undefined || mode === null)
      return yield* new Failure({ message: "Give HOSTS and a --mode, or --confirm" })
    const terms = { mode, revert_after_seconds: flags.revertAfter, force: flags.force, dry_run: dryRun }
    const request = { ...(yield* choiceOf(client, hosts)), ...(yield* evidenceOf(flags)), ...terms }
    const { json, value } = yield* client.post("/enforcement", request, Enforced)
    if (!flags.json) yield* Console.log(enforceReport(value, mode, flags))

    const inMode = value.hosts.filter(({ outcome }) => outcome === "changed" || outcome === "unchanged")
    const query = { workloads: inMode.map(({ workload }) => workload.href), max_results: flags.limit }
    const ask = client.post("/enforcement/status", query, Applied)
    const isAwaited = ({ total, num_applied }: typeof Applied.Type): boolean => num_applied < total
    // The change is stored by now, so a failure to follow it up must not end as if nothing had been done.
    const followed =
      dryRun || inMode.length === 0
        ? Either.right(null)
        : yield* Effect.either(askWhile(isAwaited, ask, flags.wait ?? 10))
    const status = Either.getOrNull(followed)
    if (flags.json) yield* printJson({ ...(Predicate.isRecord(json) && json), status: status?.json ?? null })
    else if (status !== null) {
      const advice = inMode.some(({ revert }) => revert !== null) ? " To keep it, run: firebreak enforce --confirm" : ""
      yield* Console.log(`\n${appliedReport(status.value)}${advice}`)
    }

    const refused = value.hosts.filter(({ outcome }) => outcome === "refused").length
    if (refused > 0)
      return yield* new Failure({ message: `The guard refuses ${counted(refused, "host")}`, exitStatus: 2 })
    if (Either.isLeft(followed)) {
      const message = `It is stored, but whether the hosts have applied it is not known. ${followed.left.message}`
      return yield* new Failure({ message, exitStatus: 3 })
    }
    if (status !== null && isAwaited(status.value)) {
      return yield* new Failure({ message: "It is stored, but not every host has applied it", exitStatus: 3 })
    }
  })

const confirm = (client: Client, hosts: string | undefined, flags: Flags): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const stray = (["mode", "revertAfter", "days", "minHours", "wait"] as const).find((name) => flags[name] !== null)
    if (stray !== undefined) return yield* new Failure({ message: `--confirm does not go with --${optionOf(stray)}` })
    const chosen = hosts === undefined ? {} : yield* choiceOf(client, hosts)
    const request = { ...chosen, force: flags.force, dry_run: flags.dryRun }
    const { json, value } = yield* client.post("/enforcement/confirm", request, Confirmed)
    if (flags.json) yield* printJson(json)
    if (value.hosts.length === 0) {
      const none = hosts === undefined ? "You have no mode on trial" : "None of these hosts has a mode on trial"
      return yield* new Failure({ message: `${none}. One whose time ran out has been reverted` })
    }
    if (!flags.json) yield* Console.log(confirmReport(value, flags))
    if (value.hosts.some((host) => !host.is_confirmed)) {
      return yield* new Failure({
        message: "A mode that is not in force has not been tried. Wait, or add --force",
        exitStatus: 3
      })
    }
  })

export const enforceCommand: Command = defineCommand({
  details: `HOSTS is names, an address, labels such as app=shop,env=prod, or all. The exit status is
  0  if the hosts have the mode in force
  1  if nothing was changed or confirmed, because of an error
  2  if the guard refused some host. Those that were ready have been changed
  3  if some host is not known to have applied its mode yet
${credentialsHelp}`,
  flags: enforceFlags,
  run: (flags, { operands: [hosts], environment }) =>
    Effect.flatMap(connect(flags, environment), (client) => (flags.confirm ? confirm : enforce)(client, hosts, flags))
})
