import { Console, Effect, Either, Option, Record, type Scope } from "effect"
import { parseArgs } from "node:util"
import { Failure } from "./Failure.js"
import { type Flags, optionOf, type Values, variableOf } from "./Flag.js"

/** A variable that is set to nothing counts as unset. */
export type Environment = Readonly<Record<string, string | undefined>>

/** A command may fail with any error that has a message. */
export type Outcome<R = never> = Effect.Effect<void, { readonly message: string }, R>

interface Definition<F extends Flags> {
  /** The words after `firebreak`. */
  readonly name: string
  /** What stands for the command's arguments in the help, a word for each. The last may be `[FILE]` or `FILE...`. */
  readonly operand?: string
  readonly summary: string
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

export interface Command {
  readonly name: string
  readonly synopsis: string
  readonly summary: string
  readonly run: (args: ReadonlyArray<string>, environment: Environment) => Outcome
}

export const columns = (rows: ReadonlyArray<readonly [string, string]>): string => {
  const width = Math.max(...rows.map(([left]) => left.length))
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n")
}

const helpOf = (synopsis: string, { summary, details, flags }: Omit<Definition<Flags>, "run">): string =>
  [
    `Usage: firebreak ${synopsis} [flags]`,
    summary,
    columns(
      Object.entries(flags).map(([key, flag]) => [
        `${flag.short ? `-${flag.short}, ` : ""}--${optionOf(key)} ${flag.placeholder ?? ""}`,
        flag.help
      ])
    ),
    "Each flag is also a variable: --data-dir is FIREBREAK_DATA_DIR. The flag wins.",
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

export const defineCommand = <F extends Flags>(definition: Definition<F>): Command => {
  const { name, operand, summary, flags } = definition
  const synopsis = operand === undefined ? name : `${name} ${operand}`
  const words = operand?.split(" ") ?? []
  const fewest = words.filter((word) => !word.startsWith("[")).length
  const most = operand?.includes("...") ? Infinity : words.length
  const misuse = (problem: string): Failure => new Failure({ message: `${problem}. See: firebreak ${name} --help` })
  const options = Object.fromEntries(
    Object.entries(flags).map(([key, { placeholder, isRepeated = false, short }]) => [
      optionOf(key),
      { type: placeholder === null ? "boolean" : "string", multiple: isRepeated, ...(short && { short }) } as const
    ])
  )

  const run: Command["run"] = (args, environment) =>
    Effect.gen(function* () {
      if (args.includes("--help") || args.includes("-h")) return yield* Console.log(helpOf(synopsis, definition))
      const { values, positionals } = yield* Effect.try({
        try: () => parseArgs({ args: [...args], options, allowPositionals: true }),
        catch: (error) => misuse((error instanceof Error ? error.message : String(error)).replace(/\.\s[^]*/, ""))
      })
      if (positionals.length < fewest || positionals.length > most) {
        return yield* misuse(`The command takes ${operand ?? "only flags"}`)
      }
      const work = definition.run(yield* valuesOf(flags, values, environment), {
        operand: positionals[0] ?? "",
        operands: positionals,
        environment
      })
      const stop = Effect.flatMap(stopSignal, (signal) =>
        definition.runsUntilStopped ? Effect.void : new Failure({ message: `Stopped by ${signal}` })
      )
      yield* Effect.raceFirst(stop, Effect.scoped(work))
    })

  return { name, synopsis, summary, run }
}
