// The questions that regions ask each other. A question and each part of its answer is one line of JSON. Regions prove
// that they have the secret key, and run releases of one stored format, so what they send is read as stored data is.
import { type Duration, Effect, Option, Schema, Stream } from "effect"
import { EngineError, RegionError } from "../../base/errors.js"
import { inRealTime } from "../../base/runtime/realTime.js"
import type { Region } from "../../records/regions.js"

/** Carries a question to the servers at a URL, and gives the lines of their answer. */
export type RegionLink = (url: string, question: string, body: string) => Stream.Stream<string, { message: string }>

export interface Question<I, A> {
  readonly name: string
  /** How long the asker waits for each part of the answer. */
  readonly patience: Duration.DurationInput
  /** Only for the compiler. */
  readonly types?: (input: I) => A
}

export type Peer = Pick<Region, "id" | "url">

type Line<A> =
  | { readonly part: A }
  | { readonly error: typeof EngineError.Encoded }
  | { readonly refusal: Pick<RegionError, "code" | "message"> }
  | { readonly end: true }

const failureLine = (error: EngineError): Line<never> =>
  error instanceof RegionError
    ? { refusal: { code: error.code, message: error.message } }
    : { error: Schema.encodeSync(EngineError)(error) }

export const unanswered = (region: string, cause?: string): RegionError =>
  new RegionError("region_unanswered", `The region ${region} did not respond`, cause)

interface Call {
  readonly from: string
  readonly to: string
  /** Of the type that the question takes. */
  readonly input: never
}

export class Exchange {
  private readonly answers = new Map<string, (input: never, from: string) => Stream.Stream<unknown, EngineError>>()

  constructor(
    private readonly own: string,
    private readonly link: RegionLink
  ) {}

  /** Has this server answer a question. `from` is the region that asks. */
  offer<I, A>(question: Question<I, A>, answer: (input: I, from: string) => Stream.Stream<A, EngineError>): void {
    this.answers.set(question.name, answer)
  }

  /** The lines with which to answer another region. */
  answer(name: string, body: string): Stream.Stream<string> {
    return Stream.suspend(() => {
      const { from, to, input }: Call = JSON.parse(body)
      // A lost region's name may have been pointed here for its agents. This region has neither its vote nor its flows.
      if (to !== this.own) return Stream.fail(unanswered(to))
      const outdated = () => new RegionError("region_outdated", `The region ${to} runs an older release. Upgrade it`)
      return this.answers.get(name)?.(input, from) ?? Stream.failSync(outdated)
    }).pipe(
      Stream.map((part): Line<unknown> => ({ part })),
      Stream.concat(Stream.succeed({ end: true } as const)),
      Stream.catchAll((error) => Stream.succeed(failureLine(error))),
      Stream.map((line) => JSON.stringify(line))
    )
  }

  /** The parts of an answer. One that breaks off fails, so it cannot pass for a shorter one. */
  askInParts<I, A>({ id, url }: Peer, { name, patience }: Question<I, A>, input: I): Stream.Stream<A, EngineError> {
    const lines = this.link(url, name, JSON.stringify({ from: this.own, to: id, input })).pipe(
      Stream.mapError(({ message }) => unanswered(id, message)),
      Stream.concat(Stream.fail(unanswered(id, "Its answer broke off")))
    )
    const inTime = Effect.map(Stream.toPull(lines), (pull) =>
      inRealTime(
        Effect.timeoutFail(Effect.interruptible(pull), {
          duration: patience,
          onTimeout: () => Option.some(unanswered(id, "It took too long"))
        })
      )
    )
    return Stream.fromPull(inTime).pipe(
      Stream.mapEffect((text) =>
        Effect.try({ try: (): Line<A> => JSON.parse(text), catch: () => unanswered(id, "Its answer cannot be read") })
      ),
      Stream.takeWhile((line): line is Exclude<Line<A>, { readonly end: true }> => !("end" in line)),
      Stream.mapEffect((line): Effect.Effect<A, EngineError> => {
        if ("refusal" in line) return Effect.fail(new RegionError(line.refusal.code, line.refusal.message))
        return "error" in line ? Effect.fail(Schema.decodeSync(EngineError)(line.error)) : Effect.succeed(line.part)
      })
    )
  }

  ask<I, A>(peer: Peer, question: Question<I, A>, input: I): Effect.Effect<A, EngineError> {
    return Effect.flatMap(Stream.runLast(this.askInParts(peer, question, input)), (answer) =>
      Effect.mapError(answer, () => unanswered(peer.id, "Its answer was empty"))
    )
  }

  /** The answers of those that give one, by their names. */
  askAll<I, A>(peers: ReadonlyArray<Peer>, question: Question<I, A>, input: I): Effect.Effect<ReadonlyMap<string, A>> {
    const each = peers.map((peer) =>
      Effect.map(this.ask(peer, question, input), (answer) => [peer.id, answer] as const)
    )
    return Effect.map(Effect.allSuccesses(each, { concurrency: "unbounded" }), (answers) => new Map(answers))
  }
}
