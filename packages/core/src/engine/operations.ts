/** The Promise API, whose type and whose object are both made by walking `publicServices`. */
import { Cause, Effect, Either, Exit, Record, Runtime, Stream } from "effect"
import { InvalidInput } from "../base/errors.js"
import type { OrgId } from "../base/schema/ids.js"
import { Events, type Following } from "../operations/events/Events.js"
import type { ShownEvent } from "../operations/events/shown.js"
import { type Caller, CurrentCaller, onBehalfOf } from "../store/access/Caller.js"
import { checkedCaller } from "../store/access/host.js"
import { engineClosed } from "./closed.js"
import { rejectionOf } from "./rejections.js"
import { type EngineServices, publicServices } from "./services.js"

/** A service whose methods return promises. A refusal rejects with the tagged error itself. */
type Promised<Service> = {
  readonly [K in keyof Service]: Service[K] extends (
    ...args: infer Args
  ) => Effect.Effect<infer A, unknown, CurrentCaller>
    ? (...args: Args) => Promise<A>
    : never
}

type Listed = typeof publicServices

export interface FollowOptions extends Following {
  /** Ends the loop, without an error, even while it waits. */
  readonly signal?: AbortSignal | undefined
}

export interface EventFollower {
  /** Gives each event to a `for await` loop, oldest first, and waits for more until `signal` aborts or the engine closes. */
  readonly follow: (orgId: OrgId, options?: FollowOptions) => AsyncGenerator<ShownEvent, void>
}

/** Every service, as one caller uses it. */
export type Operations = {
  readonly [K in keyof Listed]: Promised<
    Pick<InstanceType<Listed[K]["tag"]>, Listed[K]["operations"][number] & keyof InstanceType<Listed[K]["tag"]>>
  > &
    (K extends "events" ? EventFollower : unknown)
}

type Method = (...args: Array<unknown>) => Effect.Effect<unknown, unknown, CurrentCaller>

const aborted = (signal: AbortSignal): Effect.Effect<void> =>
  Effect.async((resume) => {
    const end = (): void => resume(Effect.void)
    if (signal.aborted) return end()
    signal.addEventListener("abort", end, { once: true })
    return Effect.sync(() => signal.removeEventListener("abort", end))
  })

/** The operations of an engine with one caller's permissions. */
export const operationsOf = (
  runtime: Runtime.Runtime<EngineServices>,
  isClosed: () => boolean,
  caller: Caller
): Operations => {
  const asCaller = onBehalfOf(checkedCaller(caller))
  const runToExit = Runtime.runPromiseExit(runtime)

  const promised =
    (method: Method) =>
    async (...args: Array<unknown>): Promise<unknown> => {
      const callSite = new Error()
      const exit = isClosed()
        ? Exit.fail(engineClosed())
        : await runToExit(asCaller(Effect.suspend(() => method(...args))))
      if (Exit.isSuccess(exit)) return exit.value
      throw rejectionOf(exit.cause, callSite)
    }

  async function* follow(orgId: OrgId, { signal, ...following }: FollowOptions = {}): AsyncGenerator<ShownEvent, void> {
    const callSite = new Error()
    const refuse = (error: unknown): unknown => rejectionOf(Cause.fail(error), callSite)
    if (isClosed()) throw refuse(engineClosed())
    if (signal !== undefined && !(signal instanceof AbortSignal)) {
      throw refuse(new InvalidInput({ path: ["signal"], reason: "must be an AbortSignal" }))
    }
    const batches = Stream.unwrap(Effect.map(Events, (events) => events.follow(orgId, following))).pipe(
      Stream.provideService(CurrentCaller, caller),
      Stream.interruptWhen(signal === undefined ? Effect.never : aborted(signal)),
      Stream.chunks,
      Stream.either
    )
    for await (const batch of Stream.toAsyncIterableRuntime(batches, runtime)) {
      for (const event of Either.getOrThrowWith(batch, refuse)) {
        if (signal?.aborted || isClosed()) return
        yield event
      }
    }
  }

  const all = Record.map(publicServices, ({ tag, operations }) => {
    const service = runtime.context.unsafeMap.get(tag.key)
    return Object.fromEntries(operations.map((name) => [name, promised(service[name])]))
  })
  const whole: object = { ...all, events: { ...all.events, follow } }
  return whole as Operations
}
