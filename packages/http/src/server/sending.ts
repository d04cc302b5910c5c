import { HttpServerResponse } from "@effect/platform"
import { CurrentCaller } from "@firebreak/core"
import { holdMemory, type WhenFull, yieldInTurn } from "@firebreak/core/internal"
import { Effect, Exit, Predicate, Scope, Stream } from "effect"
import type { Call, Handled } from "../operations/Group.js"
import { countHeaders, type Listing, type Operation, type Rendered } from "../operations/Operation.js"
import { JsonPieces } from "../wire/pieces.js"
import { piecesOf } from "./collections.js"
import { respond } from "./respond.js"
import { jsonArray, respondWithStream, stallSeconds } from "./streams.js"

type Response = HttpServerResponse.HttpServerResponse
type AnyOperation = Operation<unknown, unknown, unknown, unknown>

/** A shorter answer is not counted in the memory budget. The socket's own buffer soon takes it. */
const countedFromBytes = 256 * 1024

/** The answer to a write is never refused, since the write has been made. Nor is one for which room was set aside. */
const whenFull = ({ method, auditable, reply, reservesBytes }: AnyOperation, otherwise: WhenFull): WhenFull => {
  const isRead = method === "GET" || (auditable === false && reply.status !== 202)
  return isRead && reservesBytes === undefined ? otherwise : "exceed"
}

const contentOf = ({ body }: Response): Stream.Stream<string | Uint8Array> => {
  if (body._tag === "Stream") return Stream.orDie(body.stream)
  return Stream.succeed(body._tag === "Uint8Array" ? body.body : String(body._tag === "Raw" ? body.body : ""))
}

/** What we use of Node's `ServerResponse`. It closes once the system has taken the whole body, or the client has gone. */
interface Outgoing {
  readonly closed: boolean
  once(event: "close", listener: () => void): unknown
  setTimeout(idleMillis: number, listener: () => void): unknown
  destroy(): unknown
}

const isOutgoing = (value: unknown): value is Outgoing =>
  ["closed", "once", "setTimeout", "destroy"].every((name) => Predicate.hasProperty(value, name))

const outgoingOf = (request: Call["request"]): Outgoing | undefined =>
  Predicate.hasProperty(request, "resolvedResponse") && isOutgoing(request.resolvedResponse)
    ? request.resolvedResponse
    : undefined

/** Node tells when a response has gone, so it need not be fed through a stream, which would double a list's cost. */
const holdUntilSent = (outgoing: Outgoing, bytes: number, ifFull: WhenFull): Handled<void> =>
  Effect.uninterruptible(
    Effect.gen(function* () {
      if (outgoing.closed) return
      const scope = yield* Scope.make()
      outgoing.once("close", () => Effect.runSync(Scope.close(scope, Exit.void)))
      outgoing.setTimeout(stallSeconds * 1000, () => outgoing.destroy())
      yield* Scope.extend(holdMemory(bytes, ifFull), scope)
    })
  )

/** A long answer is counted in the memory budget until the client has taken it, or has been dropped for taking nothing. */
export const send = (operation: AnyOperation, { request }: Call, rendered: Rendered): Handled<Response> => {
  const { status } = operation.reply
  if (rendered.json instanceof JsonPieces) {
    const pieces = Stream.unwrap(
      Effect.as(yieldInTurn, Stream.fromIteratorSucceed(rendered.json[Symbol.iterator](), 1))
    )
    const options = { status, headers: rendered.headers, whenFull: whenFull(operation, "wait") }
    return respondWithStream(request, pieces, options)
  }
  const response = respond(status, rendered)
  const length = response.body.contentLength ?? 0
  if (length < countedFromBytes) return Effect.succeed(response)
  const [outgoing, ifFull] = [outgoingOf(request), whenFull(operation, "refuse")]
  return Effect.flatMap(CurrentCaller, ({ type }): Handled<Response> => {
    // Hosts share the bytes of their address sets, and turning an agent away would hold up its policy.
    if (type === "agent") return Effect.succeed(response)
    if (outgoing !== undefined) return Effect.as(holdUntilSent(outgoing, length, ifFull), response)
    return respondWithStream(request, contentOf(response), {
      status,
      headers: rendered.headers,
      length,
      whenFull: ifFull
    })
  })
}

/** A collection that goes on in batches. Room is set aside for reading each, as it was for the first. */
export const sendInBatches = (operation: AnyOperation, call: Call, listing: Listing<unknown>): Handled<Response> =>
  Effect.flatMap(CurrentCaller, (caller) => {
    const { more = Stream.empty } = listing
    const reserve = Effect.provideService(holdMemory(operation.reservesBytes ?? 0, "wait_long"), CurrentCaller, caller)
    const reserved = Stream.unwrapScoped(
      Effect.map(Stream.toPull(more), (pull) =>
        Stream.repeatEffectChunkOption(Effect.scoped(Effect.zipRight(Effect.asSomeError(reserve), pull)))
      )
    )
    const text = jsonArray(piecesOf(operation.reply, { ...listing, more: reserved }, call))
    const options = { headers: countHeaders(listing), whenFull: whenFull(operation, "wait") }
    return respondWithStream(call.request, text, options)
  })
