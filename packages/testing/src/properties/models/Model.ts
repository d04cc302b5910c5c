import { FastCheck as fc } from "effect"
import { inspect, isDeepStrictEqual } from "node:util"

/** A state machine as its documentation describes it. No model imports anything that the engine runs on. */
export interface Model<State, Command, Shown> {
  readonly initial: State
  readonly command: fc.Arbitrary<Command>
  /** The next state, or null when the command must be refused and change nothing. */
  readonly step: (state: State, command: Command) => State | null
  /** What a caller can see of a state. */
  readonly show: (state: State) => Shown
}

/** The commands of a model, as in `CommandOf<typeof models.draft>`. */
export type CommandOf<M> = M extends { readonly command: fc.Arbitrary<infer Command> } ? Command : never

/** The real thing, in the model's initial state. */
export interface Subject<Command> {
  /** Gives false when the command was refused. It throws on any other failure. */
  readonly perform: (command: Command) => Promise<boolean>
  readonly observe: () => Promise<unknown>
  readonly close?: () => Promise<void>
}

/** Sequences of a model's commands. Those that it refuses are among them, since a refusal is behaviour too. */
export const sequences = <Command>(
  model: { readonly command: fc.Arbitrary<Command> },
  maxLength = 20
): fc.Arbitrary<ReadonlyArray<Command>> => fc.array(model.command, { minLength: 1, maxLength, size: "max" })

export const spelled = (value: unknown): string => inspect(value, { depth: null, breakLength: Infinity, compact: true })

/** The property that a subject accepts and refuses what its model does, and shows the same after each command. */
export const follows = <State, Command, Shown>(
  model: Model<State, Command, Shown>,
  start: () => Subject<NoInfer<Command>> | Promise<Subject<NoInfer<Command>>>,
  commands: fc.Arbitrary<ReadonlyArray<NoInfer<Command>>> = sequences(model)
): fc.IAsyncPropertyWithHooks<[ReadonlyArray<Command>]> =>
  fc.asyncProperty(commands, async (sequence) => {
    const subject = await start()
    try {
      let state = model.initial
      for (const command of sequence) {
        const next = model.step(state, command)
        const expected = { accepted: next !== null, shown: model.show(next ?? state) }
        const actual = { accepted: await subject.perform(command), shown: await subject.observe() }
        if (!isDeepStrictEqual(actual, expected)) {
          const where = `${spelled(command)} in the state ${spelled(state)}`
          throw new Error(`${where} should give ${spelled(expected)}, but gave ${spelled(actual)}`)
        }
        state = next ?? state
      }
    } finally {
      await subject.close?.()
    }
  })
