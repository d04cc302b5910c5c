import type { HttpServerRequest } from "@effect/platform"
import { Effect, Either, Stream } from "effect"
import { joined } from "../wire/JsonBytes.js"
import { type ApiError, apiError, invalidInput } from "./ApiError.js"

export const maxBodyBytes = 32 * 1024 * 1024
/** For a sender who has not been identified yet, and who could be anybody. It holds the pairing of a large host. */
export const maxStrangerBytes = 1024 * 1024
const maxNesting = 32

const tooLarge = (maxBytes: number): ApiError =>
  apiError(413, "request_too_large", `The body is over the limit of ${maxBytes / 2 ** 20} MiB`)
const unreadable = (): ApiError => invalidInput("The body could not be read to its end")

/**
 * Reads a body of bounded size. The platform's own limit resets the connection, so the client would never see the 413.
 * A body of unstated length is read on a little past the limit, unkept, for the same reason.
 */
export const readBytes = (
  request: HttpServerRequest.HttpServerRequest,
  maxBytes: number
): Effect.Effect<Uint8Array, ApiError> => {
  const stated = request.headers["content-length"]
  if (Number(stated) > maxBytes) return Effect.fail(tooLarge(maxBytes))
  // Node reads no further than the stated length, but a host that inflates a body may leave the header as it was.
  if (stated !== undefined && !(request.source instanceof Request)) {
    return Effect.mapBoth(request.arrayBuffer, { onFailure: unreadable, onSuccess: (buffer) => new Uint8Array(buffer) })
  }
  if (request.source instanceof Request && request.source.body === null) return Effect.succeed(new Uint8Array())
  return Effect.gen(function* () {
    const chunks: Array<Uint8Array> = []
    const keep = (total: number, chunk: Uint8Array): number => {
      if (total + chunk.length <= maxBytes) chunks.push(chunk)
      return total + chunk.length
    }
    const total = yield* Stream.runFoldWhile(request.stream, 0, (sum) => sum <= 4 * maxBytes, keep).pipe(
      Effect.mapError(unreadable)
    )
    if (total > maxBytes) return yield* tooLarge(maxBytes)
    return joined(chunks)
  })
}

const [quote, backslash, openList, closeList, openObject, closeObject] = [0x22, 0x5c, 0x5b, 0x5d, 0x7b, 0x7d]

const nestsTooDeeply = (bytes: Uint8Array): boolean => {
  let depth = 0
  let inString = false
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index]
    if (inString) {
      if (byte === backslash) index++
      else inString = byte !== quote
    } else if (byte === quote) inString = true
    else if (byte === closeList || byte === closeObject) depth--
    else if ((byte === openList || byte === openObject) && ++depth > maxNesting) return true
  }
  return false
}

const utf8 = new TextDecoder("utf-8", { fatal: true })

/** Undefined stands for an empty body. The parser's own message quotes the text, which may hold a secret. */
export const parseJson = (bytes: Uint8Array): Either.Either<unknown, ApiError> => {
  if (nestsTooDeeply(bytes)) return Either.left(invalidInput(`The body nests more than ${maxNesting} levels deep`))
  return Either.try({ try: () => utf8.decode(bytes), catch: () => invalidInput("The body is not valid UTF-8") }).pipe(
    Either.flatMap((text) =>
      Either.try({
        try: (): unknown => (text.trim() === "" ? undefined : JSON.parse(text)),
        catch: (error) => invalidInput(`The body is not valid JSON${/ at position \d+/.exec(String(error))?.[0] ?? ""}`)
      })
    )
  )
}
