#!/usr/bin/env node
import { Cause, Console, Effect, Exit, Logger, type Scope } from "effect"
import { resolve } from "node:path"
import { parseArgs } from "node:util"
import type { Refused } from "./client.js"
import { apply, changeSuspension, renderCurrent, renderFile, run, status } from "./commands.js"
import { credentialFlags } from "./credentials/choice.js"
import { Failure, reasonOf } from "./Failure.js"
import { help } from "./help.js"
import { version } from "./host.js"
import { joinOwnGroup } from "./own-group.js"
import { pair, type PairOptions } from "./pair.js"
import { install, installUnder, uninstall, uninstallUnder } from "./setup/install.js"
import { defaultFolder } from "./state.js"

const options = {
  "state-dir": { type: "string" },
  root: { type: "string" },
  server: { type: "string" },
  "activation-code": { type: "string" },
  certificate: { type: "string" },
  "private-key": { type: "string" },
  kerberos: { type: "boolean" },
  principal: { type: "string" },
  keytab: { type: "string" },
  org: { type: "string" },
  ca: { type: "string" },
  "ca-fingerprint": { type: "string" },
  label: { type: "string", multiple: true },
  force: { type: "boolean" },
  "new-workload": { type: "boolean" },
  "check-seconds": { type: "string" },
  "report-seconds": { type: "string" },
  "allow-iptables": { type: "boolean" },
  policy: { type: "string" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" }
} as const

const parse = () => parseArgs({ options, allowPositionals: true })
type Flags = ReturnType<typeof parse>["values"]

interface Command {
  readonly flags?: ReadonlyArray<keyof Flags>
  /** It works on the units, which know only the default state folder. */
  readonly isSetup?: true
  readonly run: (folder: string, flags: Flags) => Effect.Effect<string, Failure | Refused, Scope.Scope>
}

const seconds = (
  flags: Flags,
  name: `${"check" | "report"}-seconds`,
  fallback: number
): Effect.Effect<number, Failure> => {
  const value = Number(flags[name] ?? fallback)
  return value >= 0.1 && value <= 3600
    ? Effect.succeed(value)
    : new Failure({ message: `--${name} must be a number from 0.1 to 3600` })
}

const pairFlags = ["server", ...credentialFlags, "ca", "ca-fingerprint", "label", "force", "new-workload"] as const

const pairOptionsOf = (flags: Flags): PairOptions => ({
  server: flags.server,
  credential: flags,
  caFile: flags.ca,
  caFingerprint: flags["ca-fingerprint"],
  labels: flags.label ?? [],
  force: flags.force ?? false,
  newWorkload: flags["new-workload"] ?? false
})

const under = (
  work: (root: string) => Effect.Effect<string, Failure>,
  { root, ...others }: Flags
): Effect.Effect<string, Failure> => {
  const [other] = Object.keys(others)
  if (other !== undefined) return new Failure({ message: `--root does not go with --${other}` })
  // An unset variable in a script must not stand for the present folder, nor for the host itself.
  return root && resolve(root) !== "/"
    ? work(resolve(root))
    : new Failure({ message: "--root must name a folder other than /" })
}

const commands = new Map<string, Command>(
  Object.entries<Command>({
    install: {
      flags: ["root", ...pairFlags],
      isSetup: true,
      run: (_, flags) =>
        flags.root === undefined
          ? install(pairFlags.some((flag) => flag in flags) ? pairOptionsOf(flags) : null)
          : under(installUnder, flags)
    },
    uninstall: {
      flags: ["root", "force"],
      isSetup: true,
      run: (_, flags) => (flags.root === undefined ? uninstall(flags.force ?? false) : under(uninstallUnder, flags))
    },
    pair: { flags: pairFlags, run: (folder, flags) => pair(folder, pairOptionsOf(flags)) },
    run: {
      flags: ["check-seconds", "report-seconds", "allow-iptables"],
      run: (folder, flags) =>
        Effect.all({
          checkSeconds: seconds(flags, "check-seconds", 10),
          reportSeconds: seconds(flags, "report-seconds", 60)
        }).pipe(Effect.flatMap((pace) => run(folder, pace, flags["allow-iptables"] ?? false)))
    },
    status: { run: status },
    suspend: { run: (folder) => changeSuspension(folder, "suspend") },
    unsuspend: { run: (folder) => changeSuspension(folder, "unsuspend") },
    render: {
      flags: ["policy"],
      run: (folder, { policy }) => (policy === undefined ? renderCurrent(folder) : renderFile(policy))
    },
    apply: { run: apply }
  })
)

const main = Effect.gen(function* () {
  const { values: flags, positionals } = yield* Effect.try({
    try: parse,
    catch: (cause) => new Failure({ message: reasonOf(cause).replace(/\. To specify a positional.*/, "") })
  })
  const [name = "help", ...extra] = positionals
  if (flags.version) return version()
  if (flags.help || name === "help") return help
  const command = commands.get(name)
  if (command === undefined) {
    return yield* new Failure({ message: `The command must be one of: ${[...commands.keys()].join(", ")}` })
  }
  const taken = new Set<string>([...(command.isSetup ? [] : ["state-dir"]), ...(command.flags ?? [])])
  const [stray] = [...extra, ...Object.keys(flags).flatMap((flag) => (taken.has(flag) ? [] : `--${flag}`))]
  if (stray !== undefined) return yield* new Failure({ message: `${name} does not take ${stray}` })
  if ((flags.policy ?? flags.root) === undefined && (process.platform !== "linux" || process.geteuid?.() !== 0)) {
    return yield* new Failure({ message: `${name} must run as root, on Linux` })
  }
  if (!command.isSetup) joinOwnGroup()
  return yield* command.run(resolve(flags["state-dir"] ?? defaultFolder), flags)
})

// A log reader that goes away must not end the repairs.
process.stderr.on("error", () => {})

const ended = Effect.runPromiseExit(
  Effect.scoped(main).pipe(
    Effect.tapError(({ message }) => Console.error(`firebreak-agent: ${message.replace(/\s+/g, " ")}`)),
    Effect.tapDefect((cause) => Console.error(Cause.pretty(cause))),
    Effect.provide(Logger.replace(Logger.defaultLogger, Logger.withConsoleError(Logger.logfmtLogger)))
  )
)

// A name lookup that hangs would keep the process alive, so it is ended once its output is out.
process.stdout.on("error", () => {})
void ended.then((exit) =>
  process.stdout.write(Exit.isSuccess(exit) ? `${exit.value.trimEnd()}\n` : "", () =>
    process.exit(Exit.isSuccess(exit) ? 0 : 1)
  )
)
