import { type HttpServerRequest, HttpServerResponse } from "@effect/platform"
import { Unavailable } from "@firebreak/core"
import { Cause, Effect, Fiber, Mailbox, Predicate, Stream } from "effect"

/** A client that stops reading would otherwise hold a database cursor for as long as it liked. */
const stallSeconds = 60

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

const stalled = (): Unavailable =>
  new Unavailable({ code: "client_stalled", message: `The client read nothing for ${stallSeconds} seconds` })

/**
 * A 200 whose body is made only as fast as the client takes it. A failure before the first piece is an ordinary error,
 * and a later one breaks the connection, so that a part is never taken for the whole.
 */
export const respondWithStream = <E>(
  request: HttpServerRequest.HttpServerRequest,
  text: Stream.Stream<string, E>,
  { contentType = "application/json", headers = {} }: { contentType?: string; headers?: Record<string, string> } = {}
): Effect.Effect<HttpServerResponse.HttpServerResponse, E | Unavailable> =>
  Effect.uninterruptibleMask((restore) =>
    Effect.gen(function* () {
      const mailbox = yield* Mailbox.make<Uint8Array, E | Unavailable>(1)
      const offer = (piece: string) =>
        Effect.timeoutFail(mailbox.offer(utf8.encode(piece)), { duration: stallSeconds * 1000, onTimeout: stalled })
      // It outlives the handler, and ends with the body or else by the limit above.
      const producer = yield* Stream.runForEach(text, offer).pipe(
        Effect.interruptible,
        Mailbox.into(mailbox),
        Effect.forkDaemon
      )
      const stop = Fiber.interruptFork(producer)
      const [first] = yield* Effect.onInterrupt(restore(mailbox.takeAll), () => stop)
      const body = Stream.concat(Stream.fromChunk(first), Mailbox.toStream(mailbox)).pipe(
        Stream.tapErrorCause((cause) =>
          Effect.zipRight(
            Effect.sync(() => breakConnection(request)),
            Cause.isInterruptedOnly(cause) ? Effect.void : Effect.logWarning("A response was cut short", cause)
          )
        ),
        Stream.ensuring(stop)
      )
      return HttpServerResponse.stream(body, { contentType, headers })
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
