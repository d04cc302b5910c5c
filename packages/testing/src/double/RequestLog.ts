import { Either } from "effect"
import { validated } from "../input.js"
import type { Fault } from "./faults.js"
import { checkRoute, fitsFilter, RequestFilter } from "./filters.js"

export interface LoggedRequest {
  /** When it arrived, by the double's clock. */
  readonly at: string
  readonly method: string
  readonly path: string
  /** The query string, without its `?`. */
  readonly query: string
  /** By their names in lower case. */
  readonly headers: Readonly<Record<string, string>>
  /** Parsed if it is JSON, and otherwise its text. It is null if there is none, or if it is over 1 MiB. */
  readonly body: unknown
  /** Null until it is answered, and so for good if the connection broke or the client gave up. */
  readonly status: number | null
  /** The faults of the network that struck it. */
  readonly faults: ReadonlyArray<Fault["type"]>
}

export interface Requests {
  /** Oldest first. A filter that no request to a route could fit throws `InvalidInput`. */
  readonly list: (filter?: RequestFilter) => ReadonlyArray<LoggedRequest>
  readonly clear: () => void
}

type Entry = { -readonly [Field in keyof LoggedRequest]: LoggedRequest[Field] }

const maxBodyBytes = 2 ** 20

const contentOf = async (body: ReadableStream<Uint8Array>): Promise<unknown> => {
  const [reader, decoder] = [body.getReader(), new TextDecoder()]
  let [text, bytes] = ["", 0]
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    bytes += next.value.length
    if (bytes > maxBodyBytes) {
      // One branch's cancellation ends only when the other branch does.
      reader.cancel().catch(() => {})
      return null
    }
    text += decoder.decode(next.value, { stream: true })
  }
  return bytes === 0
    ? null
    : Either.getOrElse(
        Either.try((): unknown => JSON.parse(text)),
        () => text
      )
}

export class RequestLog implements Requests {
  private entries: Array<Entry> = []

  constructor(private readonly nowMillis: () => number) {}

  readonly list: Requests["list"] = (filter = {}) => {
    checkRoute(validated(RequestFilter, filter))
    return structuredClone(this.entries.filter((entry) => fitsFilter(entry, filter)))
  }

  readonly clear = (): void => {
    this.entries = []
  }

  /** Notes a request, and has `serve` answer it. That tells of each fault that strikes. */
  async record(
    request: Request,
    serve: (request: Request, onStrike: (type: Fault["type"]) => void) => Promise<Response>
  ): Promise<Response> {
    request.signal.throwIfAborted()
    const { pathname, search } = new URL(request.url)
    const entry: Entry = {
      at: new Date(this.nowMillis()).toISOString(),
      method: request.method,
      path: pathname,
      query: search.slice(1),
      headers: Object.fromEntries(request.headers),
      body: null,
      status: null,
      faults: []
    }
    this.entries.push(entry)

    // Node cancels a request's body when its `clone` is collected, so the stream is split here.
    const [logged, body] = request.body?.tee() ?? []
    const init = { body, duplex: "half" }
    // A body that breaks off is the server's to refuse.
    if (logged) entry.body = await contentOf(logged).catch(() => null)
    const response = await serve(body ? new Request(request, init) : request, (type) => {
      entry.faults = [...entry.faults, type]
    })
    // A copy follows the signal of its original only while that is alive, which this use sees to.
    request.signal.throwIfAborted()
    entry.status = response.status
    return response
  }
}
