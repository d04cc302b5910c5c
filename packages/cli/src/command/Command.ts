import { Cause, Console, Effect, Either, Logger, Option, Record, type Scope } from "effect"
import { parseArgs } from "node:util"
import { stderrLogger } from "../serve/log.js"
import { columns } from "./columns.js"
import { Failure } from "./Failure.js"
import { type Flags, optionOf, spellingOf, type Values, variableOf } from "./Flag.js"
import type { Usage } from "./Listed.js"

/** A variable that is set to nothing counts as unset. */
export type Environment = Readonly<Record<string, string | undefined>>

/** A command may fail with any error that has a message. */
export type Outcome<R = never> = Effect.Effect<void, { readonly message: string }, R>

interface Definition<F extends Flags> {
  /** Closes the help. */
  readonly details: string
  readonly flags: F
  /** Whether a signal is the command's normal end. For any other command it is a failure. */
  readonly runsUntilStopped?: boolean
  readonly run: (
    flags: Values<F>,
    rest: { readonly operand: string; readonly operands: ReadonlyArray<string>; readonly environment: Environment }
  ) => Outcome<Scope.Scope>
}

export interface Command extends Pick<Definition<Flags>, "details" | "flags"> {
  /** Gives the exit status. It is no Effect, so that choosing a command needs none of Effect loaded. */
  readonly run: (usage: Usage, args: ReadonlyArray<string>, environment: Environment) => Promise<number>
}

export const variablesHelp = "Each flag is also a variable: --data-dir is FIREBREAK_DATA_DIR. The flag wins."

const helpOf = ({ synopsis, summary }: Usage, { details, flags }: Omit<Command, "run">): string =>
  [
    `Usage: firebreak ${synopsis} [flags]`,
    summary,
    ...(Record.isEmptyRecord(flags)
      ? []
      : [columns(Object.entries(flags).map(([key, flag]) => [spellingOf(key, flag), flag.help])), variablesHelp]),
    details
  ].join("\n\n")

/** A refusal never repeats the value, which may hold a password. */
const valuesOf = <F extends Flags>(
  flags: F,
  given: Readonly<Record<string, unknown>>,
  environment: Environment
): Either.Either<Values<F>, Failure> => {
  const values = Record.map<string, Flags[string], Either.Either<unknown, Failure>>(flags, (flag, key) => {
    const option = given[optionOf(key)]
    const [source, value] =
      option === undefined
        ? [variableOf(key), environment[variableOf(key)] || undefined]
        : [`--${optionOf(key)}`, option]
    if (value === undefined) return Either.right(flag.fallback)
    const parsed = Option.all([value].flat().map((text) => flag.parse(String(text))))
    return Either.fromOption(
      Option.map(parsed, (all) => (flag.isRepeated ? all.flat() : all[0])),
      () => new Failure({ message: `${source} must be ${flag.expected}` })
    )
  })
  // Each value came from its own flag's parser, which the mapping above cannot say in its type.
  return Either.all(values) as Either.Either<Values<F>, Failure>
}

/** The listeners stay, because Ctrl-C under npm delivers the signal twice and the second would cut the stop short. */
const stopSignal: Effect.Effect<NodeJS.Signals> = Effect.async((resume) => {
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => resume(Effect.succeed(signal)))
})

export const readArguments = <F extends Flags>(
  { name, operands }: Usage,
  flags: F,
  args: ReadonlyArray<string>,
  environment: Environment
): Either.Either<{ readonly values: Values<F>; readonly operands: ReadonlyArray<string> }, Failure> =>
  Either.gen(function* () {
    const fewest = operands.filter((word) => !word.startsWith("[")).length
    const most = operands.at(-1)?.includes("...") ? Infinity : operands.length
    const misuse = (problem: string): Failure => new Failure({ message: `${problem}. See: firebreak ${name} --help` })
    const options = Object.fromEntries(
      Object.entries(flags).map(([key, { placeholder, isRepeated = false, short }]) => [
        optionOf(key),
        { type: placeholder === null ? "boolean" : "string", multiple: isRepeated, ...(short && { short }) } as const
      ])
    )
    const { values, positionals } = yield* Either.try({
      try: () => parseArgs({ args: [...args], options, allowPositionals: true }),
      catch: (error) => misuse((error instanceof Error ? error.message : String(error)).replace(/\.\s[^]*/, ""))
    })
    if (positionals.length < fewest || positionals.length > most) {
      return yield* Either.left(misuse(`The command takes ${operands.join(" ") || "only flags"}`))
    }
    return { values: yield* valuesOf(flags, values, environment), operands: positionals }
  })

const exitStatusOf = (outcome: Outcome): Promise<number> =>
  outcome.pipe(
    Effect.tapError(({ message }) =>
      message === "" ? Effect.void : Console.error(`firebreak: ${message.replace(/\s+/g, " ")}`)
    ),
    Effect.tapDefect((cause) => Console.error(Cause.pretty(cause))),
    // Logs go to stderr, apart from the credentials that stdout shows.
    Effect.provide(Logger.replaceScoped(Logger.defaultLogger, stderrLogger)),
    Effect.match({ onSuccess: () => 0, onFailure: (error) => (error instanceof Failure && error.exitStatus) || 1 }),
    Effect.catchAllCause(() => Effect.succeed(1)),
    Effect.runPromise
  )

/** Its name, its operands and its summary are in the list of commands. */
export const defineCommand = <F extends Flags>(definition: Definition<F>): Command => ({
  details: definition.details,
  flags: definition.flags,
  run: (usage, args, environment) =>
    Effect.gen(function* () {
      if (args.includes("--help") || args.includes("-h")) return yield* Console.log(helpOf(usage, definition))
      const { values, operands } = yield* readArguments(usage, definition.flags, args, environment)
      const work = definition.run(values, { operand: operands[0] ?? "", operands, environment })
      const stop = Effect.flatMap(stopSignal, (signal) =>
        definition.runsUntilStopped ? Effect.void : new Failure({ message: `Stopped by ${signal}` })
      )
      yield* Effect.raceFirst(stop, Effect.scoped(work))
    }).pipe(exitStatusOf)
})
