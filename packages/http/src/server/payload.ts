import type { HttpServerRequest } from "@effect/platform"
import type { Busy, CurrentCaller } from "@firebreak/core"
import { type Hold, holdMemory, type JsonLimits, outlineOf, type Paced, paced, valueOf } from "@firebreak/core/internal"
import { Effect, Either, Scope, Stream } from "effect"
import { joined } from "../wire/JsonBytes.js"
import { type ApiError, apiError, invalidInput } from "./ApiError.js"
import { mebibyte } from "./body-limits.js"
import { stallSeconds } from "./streams.js"

type Holding<A> = Effect.Effect<A, ApiError | Busy, CurrentCaller | Scope.Scope>

/**
 * No list of any route is half as long, so one that is somewhat over its own limit is still refused by its name. And
 * 32 MiB of the smallest objects that mean something are fewer than this.
 */
const jsonLimits: JsonLimits = { depth: 32, members: 200_000, containers: 3_000_000 }

const excesses: Readonly<Record<keyof JsonLimits, string>> = {
  depth: `The body nests more than ${jsonLimits.depth} levels deep`,
  members: `The body has a list or an object of more than ${jsonLimits.members} items`,
  containers: `The body has more than ${jsonLimits.containers} lists and objects`
}

/** A shorter body is not counted in the memory budget, so a full budget holds up no ordinary request. */
const countedFromBytes = 65_536

const tooLarge = (maxBytes: number, advice: string | undefined): ApiError =>
  apiError(
    413,
    "request_too_large",
    `The body is over the limit of ${maxBytes / mebibyte} MiB${advice ? `. ${advice}` : ""}`
  )
const unreadable = (): ApiError => invalidInput("The body could not be read to its end")

/**
 * Reads a body of bounded size. The platform's own limit resets the connection, so the client would never see the 413.
 * A body of unstated length is read on a little past the limit, unkept, for the same reason.
 */
export const readBytes = (
  request: HttpServerRequest.HttpServerRequest,
  maxBytes: number,
  advice?: string
): Holding<Uint8Array> => {
  const stated = Number(request.headers["content-length"])
  if (stated > maxBytes) return Effect.fail(tooLarge(maxBytes, advice))
  // Node reads no further than the stated length, but a host that inflates a body may leave the header as it was.
  const isExact = stated >= 0 && !(request.source instanceof Request)
  if (isExact && stated < countedFromBytes) {
    return Effect.mapBoth(request.arrayBuffer, { onFailure: unreadable, onSuccess: (buffer) => new Uint8Array(buffer) })
  }
  if (request.source instanceof Request && request.source.body === null) return Effect.succeed(new Uint8Array())
  return Effect.gen(function* () {
    const chunks: Array<Uint8Array> = []
    let [total, hold]: [number, Hold | undefined] = [0, isExact ? yield* holdMemory(stated) : undefined]
    const scope = yield* Effect.scope
    const keep = (chunk: Uint8Array): Effect.Effect<boolean, Busy, CurrentCaller> =>
      Effect.gen(function* () {
        total += chunk.length
        if (total > maxBytes) return total <= 4 * maxBytes
        chunks.push(chunk)
        if (total >= countedFromBytes) hold ??= yield* Scope.extend(holdMemory(maxBytes), scope)
        return true
      })
    const arriving = Stream.mapError(request.stream, unreadable)
    yield* Stream.runForEachWhile(
      hold === undefined ? arriving : Stream.timeoutFail(arriving, unreadable, stallSeconds * 1000),
      keep
    )
    if (total > maxBytes) return yield* tooLarge(maxBytes, advice)
    hold?.resize(total)
    return joined(chunks)
  })
}

const utf8 = new TextDecoder("utf-8", { fatal: true })

function* decode(bytes: Uint8Array): Paced<string> {
  if (bytes.length <= mebibyte) return utf8.decode(bytes)
  const decoder = new TextDecoder("utf-8", { fatal: true })
  let text = ""
  for (let at = 0; at < bytes.length; at += mebibyte) {
    text += decoder.decode(bytes.subarray(at, at + mebibyte), { stream: at + mebibyte < bytes.length })
    yield
  }
  return text
}

function* orRefusal<A>(work: Paced<A>, reason: (error: unknown) => string): Paced<Either.Either<A, ApiError>> {
  try {
    return Either.right(yield* work)
  } catch (error) {
    return Either.left(invalidInput(reason(error)))
  }
}

/** About what a list or an object costs, with the copies that are made of it on its way to core. */
const containerBytes = 128
const countedFromContainers = 10_000

/** A body with more lists and objects than this could take much of the heap, so the process has one at a time. */
const aloneFromContainers = 250_000
const alone = Effect.unsafeMakeSemaphore(1)

const makeRoomFor = (containers: number): Holding<unknown> =>
  Effect.gen(function* () {
    if (containers >= aloneFromContainers) {
      const release = Effect.addFinalizer(() => alone.release(1))
      yield* Effect.uninterruptibleMask((restore) => Effect.zipRight(restore(alone.take(1)), release))
    } else if (containers >= countedFromContainers) yield* holdMemory(containers * containerBytes, "exceed")
  })

/** The parser's own message quotes the text, which may hold a secret. */
const notJson = (error: unknown): string =>
  `The body is not valid JSON${/ at position \d+/.exec(String(error))?.[0] ?? ""}`

/** Undefined stands for an empty body. The memory that the value takes is counted until the scope ends. */
export const parseJson = (bytes: Uint8Array): Holding<unknown> =>
  Effect.gen(function* () {
    const text = yield* yield* paced(() => orRefusal(decode(bytes), () => "The body is not valid UTF-8"))
    if (text.trim() === "") return undefined
    const outline = yield* paced(() => outlineOf(text, jsonLimits))
    if (Either.isLeft(outline)) return yield* invalidInput(excesses[outline.left])
    yield* makeRoomFor(outline.right.containers)
    return yield* yield* paced(() => orRefusal(valueOf(outline.right), notJson))
  })
