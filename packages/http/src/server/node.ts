/**
 * Serves a web-standard handler from `node:http`, and so from Express and its like. It names only the shape of Node's
 * request and response, so that this package still runs where Node does not.
 */

/** What is used of Node's `IncomingMessage`. */
export interface NodeRequest extends AsyncIterable<Uint8Array> {
  readonly method?: string | undefined
  readonly url?: string | undefined
  readonly headers: Readonly<Record<string, string | Array<string> | undefined>>
  readonly socket: { readonly remoteAddress?: string | undefined }
  readonly complete: boolean
  readonly readableEnded: boolean
  /** Where a parser such as `express.json()` leaves what it has read. */
  readonly body?: unknown
}

/** What is used of Node's `ServerResponse`. */
export interface NodeResponse {
  readonly writableFinished: boolean
  statusCode: number
  shouldKeepAlive: boolean
  setHeader(name: string, value: string): unknown
  appendHeader(name: string, value: string): unknown
  write(chunk: Uint8Array, written: () => void): boolean
  end(): unknown
  destroy(): unknown
  once(event: "close", listener: () => void): unknown
}

/** It reads only when it is read. It is never cancelled, which would reset the connection before a refusal is sent. */
const streamOf = (incoming: NodeRequest): ReadableStream<Uint8Array> => {
  const chunks = incoming[Symbol.asyncIterator]()
  const pull = async (stream: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    const { done, value } = await chunks.next()
    if (done) stream.close()
    else stream.enqueue(value)
  }
  return new ReadableStream({ pull }, { highWaterMark: 0 })
}

/** The body that the host's parser has taken, in the form in which it came. */
const parsedBody = ({ body }: NodeRequest, headers: Headers): BodyInit | null => {
  const isEmpty = body === undefined || headers.get("content-length") === "0"
  for (const name of ["content-length", "content-encoding"]) headers.delete(name)
  if (isEmpty) return null
  if (typeof body === "string") return body
  if (body instanceof Uint8Array) return new Uint8Array(body)
  const isForm = headers.get("content-type")?.startsWith("application/x-www-form-urlencoded")
  return isForm ? new URLSearchParams(Object(body)) : JSON.stringify(body)
}

const requestOf = (incoming: NodeRequest, signal: AbortSignal): Request => {
  const { method = "GET", url = "/" } = incoming
  const headers = new Headers()
  for (const [name, value = []] of Object.entries(incoming.headers)) {
    // HTTP/2 gives its method and path as headers too.
    if (!name.startsWith(":")) for (const each of [value].flat()) headers.append(name, each)
  }
  const hasBody = method !== "GET" && method !== "HEAD"
  const body = !hasBody ? null : incoming.readableEnded ? parsedBody(incoming, headers) : streamOf(incoming)
  const init = { method, headers, body, signal, duplex: "half" }
  return new Request(`http://localhost/${url.replace(/^(?:https?:\/\/[^/?]*)?\/*/, "")}`, init)
}

/** Sends no faster than the client takes it, and stops making the body when the client has gone. */
const sinkOf = (outgoing: NodeResponse, hangUp: AbortSignal): WritableStream<Uint8Array> => {
  let resume = (): void => {}
  hangUp.addEventListener("abort", () => resume())
  return new WritableStream({
    write: (chunk) =>
      new Promise<void>((resolve) => {
        resume = resolve
        if (outgoing.write(chunk, () => resolve())) resolve()
      })
  })
}

/** Answers one request of Node's. Where the handler rejects, the connection is broken. */
export const relay = async (
  handle: (request: Request) => Promise<Response>,
  incoming: NodeRequest,
  outgoing: NodeResponse
): Promise<void> => {
  const hangUp = new AbortController()
  outgoing.once("close", () => outgoing.writableFinished || hangUp.abort())
  try {
    const request = requestOf(incoming, hangUp.signal)
    const { status, headers, body } = await handle(request)
    // The rest of a body that nobody reads would be taken for the next request.
    if (request.body !== null && !incoming.complete) outgoing.shouldKeepAlive = false
    outgoing.statusCode = status
    // The host may have set cookies of its own.
    for (const [name, value] of headers) outgoing[name === "set-cookie" ? "appendHeader" : "setHeader"](name, value)
    await body?.pipeTo(sinkOf(outgoing, hangUp.signal), { signal: hangUp.signal })
    outgoing.end()
  } catch {
    outgoing.destroy()
  }
}
