// Node's modules are not imported but fetched where they are used, so that the double also bundles for a browser.
import { relay } from "@firebreak/http"
import type { RequestListener } from "node:http"
import type { Handler } from "./faultyHandler.js"

/** Serves a handler from a Node server. Where the handler rejects, the connection is broken. */
export const nodeListener =
  (handle: Handler): RequestListener =>
  (incoming, outgoing) =>
    void relay(handle, incoming, outgoing)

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
