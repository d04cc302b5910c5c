import { type HttpServerRequest, HttpServerResponse } from "@effect/platform"
import { type Busy, type CurrentCaller, Unavailable } from "@firebreak/core"
import { holdMemory, type WhenFull, yieldInTurn } from "@firebreak/core/internal"
import { Cause, Effect, Fiber, Mailbox, Predicate, Stream } from "effect"

/** A client that stops reading or sending would otherwise hold memory or a database cursor for as long as it liked. */
export const stallSeconds = 60

/** The client is given this much at a time. A few such chunks are on their way to it at once. */
const chunkBytes = 256 * 1024
const streamBytes = 4 * chunkBytes

/** A piece that was made as bytes goes whole up to this size, since cutting it would cost a copy and several timers. */
const wholePieceBytes = 2 * streamBytes

/** While a piece of text is sent, it is held with its bytes and with the values that it was made from. */
const bytesPerCharacter = 4

const utf8 = new TextEncoder()

/** The text of one JSON array on one line. Each piece that is given holds some of its items, between commas. */
export const jsonArray = <E, R>(pieces: Stream.Stream<string, E, R>): Stream.Stream<string, E, R> =>
  Stream.suspend(() => {
    let isOpen = false
    const placed = (piece: string): string => {
      const text = (isOpen ? "," : "[") + piece
      isOpen = true
      return text
    }
    return pieces.pipe(
      Stream.filter((piece) => piece !== ""),
      Stream.map(placed),
      Stream.concat(Stream.sync(() => (isOpen ? "]" : "[]")))
    )
  })

/** On Node, the platform ends a failed body as if it were whole. A web-standard body fails by itself. */
const breakConnection = ({ source }: HttpServerRequest.HttpServerRequest): void => {
  const socket = Predicate.hasProperty(source, "socket") ? source.socket : null
  if (Predicate.hasProperty(socket, "destroy") && Predicate.isFunction(socket.destroy)) socket.destroy()
}

/** The chunks are copies, so that the last one does not keep all the others in memory. */
function* chunksOf(bytes: Uint8Array): Generator<Uint8Array> {
  if (bytes.length <= chunkBytes) yield bytes
  else for (let at = 0; at < bytes.length; at += chunkBytes) yield new Uint8Array(bytes.subarray(at, at + chunkBytes))
}

const stalled = (): Unavailable =>
  new Unavailable({ code: "client_stalled", message: `The client read nothing for ${stallSeconds} seconds` })

interface StreamOptions {
  readonly status?: number
  readonly contentType?: string
  readonly headers?: Readonly<Record<string, string>> | undefined
  /** The length of a body that has already been made, and so is in memory until it has been sent. */
  readonly length?: number
  readonly whenFull?: WhenFull
}

/**
 * A response whose body is made only as fast as the client takes it, within the memory budget. A failure before the first
 * piece is an ordinary error, and a later one breaks the connection, so that a part is never taken for the whole.
 */
export const respondWithStream = <E>(
  request: HttpServerRequest.HttpServerRequest,
  pieces: Stream.Stream<string | Uint8Array, E>,
  { status = 200, contentType = "application/json", headers = {}, length, whenFull }: StreamOptions = {}
): Effect.Effect<HttpServerResponse.HttpServerResponse, E | Busy | Unavailable, CurrentCaller> =>
  Effect.uninterruptibleMask((restore) =>
    Effect.gen(function* () {
      const mailbox = yield* Mailbox.make<Uint8Array, E | Busy | Unavailable>(1)
      // The reader of the mailbox is itself waiting for the client, so it would never learn of the failure.
      const drop = (): Unavailable => (breakConnection(request), stalled())
      const offer = (chunk: Uint8Array) =>
        Effect.timeoutFail(mailbox.offer(chunk), { duration: stallSeconds * 1000, onTimeout: drop })
      const produce = Effect.flatMap(holdMemory(length ?? streamBytes, whenFull), (hold) =>
        Stream.runForEach(pieces, (piece) =>
          Effect.gen(function* () {
            if (length === undefined) hold.resize(streamBytes + bytesPerCharacter * piece.length)
            if (Predicate.isString(piece)) for (const chunk of chunksOf(utf8.encode(piece))) yield* offer(chunk)
            else if (length === undefined && piece.length <= wholePieceBytes) yield* offer(piece)
            else for (const chunk of chunksOf(piece)) yield* offer(chunk)
            if (length !== undefined) return
            hold.resize(streamBytes)
            yield* yieldInTurn
          })
        )
      )
      // It outlives the handler, and ends with the body or else by the limit above.
      const producer = yield* produce.pipe(
        Effect.scoped,
        Effect.interruptible,
        Mailbox.into(mailbox),
        Effect.forkDaemon
      )
      const stop = Fiber.interruptFork(producer)
      const [first] = yield* Effect.onInterrupt(restore(mailbox.takeAll), () => stop)
      const options = { status, contentType, headers, contentLength: length }
      // Nobody would take the body, and the connection would be dropped for that in the middle of a later request.
      if (request.method === "HEAD") return yield* Effect.as(stop, HttpServerResponse.stream(Stream.empty, options))
      const body = Stream.concat(Stream.fromChunk(first), Mailbox.toStream(mailbox)).pipe(
        Stream.tapErrorCause((cause) =>
          Effect.zipRight(
            Effect.sync(() => breakConnection(request)),
            Cause.isInterruptedOnly(cause) ? Effect.void : Effect.logWarning("A response was cut short", cause)
          )
        ),
        Stream.ensuring(stop)
      )
      return HttpServerResponse.stream(body, options)
    })
  )

/** A `Content-Disposition` for a name that a user chose. Only plain characters stand in it unescaped. */
export const attachment = (filename: string): Record<string, string> => {
  const name = [...filename.replace(/[\p{Cc}\p{Cf}\p{Surrogate}/\\]/gu, "_")].slice(-200).join("")
  const plain = name.replace(/[^\w .-]/gu, "_")
  const escaped = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)
  return {
    "content-disposition": `attachment; filename="${plain}"${plain === name ? "" : `; filename*=UTF-8''${escaped}`}`
  }
}
