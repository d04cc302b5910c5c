// Node's modules are not imported but fetched where they are used, so that the double also bundles for a browser.
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http"
import type { Handler } from "./faultyHandler.js"

const requestOf = (incoming: IncomingMessage, signal: AbortSignal): Request => {
  const { method = "GET", url = "/", headersDistinct } = incoming
  const headers = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value])
  )
  const { Readable } = process.getBuiltinModule("node:stream")
  // Node and the DOM each declare the one class of web streams.
  const body = method === "GET" || method === "HEAD" ? null : (Readable.toWeb(incoming) as ReadableStream)
  const init = { method, headers, body, signal, duplex: "half" }
  return new Request(`http://localhost/${url.replace(/^\/+/, "")}`, init)
}

const relay = async (handle: Handler, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> => {
  const hangUp = new AbortController()
  outgoing.once("close", () => outgoing.writableFinished || hangUp.abort())
  const request = requestOf(incoming, hangUp.signal)
  const { status, headers, body } = await handle(request)
  // The rest of a body that nobody reads would be taken for the next request.
  if (request.body !== null && !incoming.complete) outgoing.shouldKeepAlive = false
  outgoing.writeHead(status, [...headers].flat())
  if (body === null) outgoing.end()
  else await process.getBuiltinModule("node:stream/promises").pipeline(body, outgoing)
}

/** Serves a handler from a Node server. Where the handler rejects, the connection is broken. */
export const nodeListener =
  (handle: Handler): RequestListener =>
  (incoming, outgoing) =>
    void relay(handle, incoming, outgoing).catch(() => outgoing.destroy())

export interface Listening {
  readonly url: string
  readonly close: () => Promise<void>
}

export const listenOnLoopback = async (handle: Handler, port: number): Promise<Listening> => {
  if (typeof process === "undefined") throw new Error("Only in Node can a double listen. Use its `fetch` here")
  const { once } = process.getBuiltinModule("node:events")
  const server = process.getBuiltinModule("node:http").createServer(nodeListener(handle))
  await once(server.listen(port, "127.0.0.1"), "listening")
  const address = server.address()
  return {
    url: `http://127.0.0.1:${typeof address === "object" ? address?.port : port}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections())
  }
}
