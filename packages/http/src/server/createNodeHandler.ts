import type { Engine } from "@firebreak/core"
import { checkOptions } from "@firebreak/core/internal"
import type { Identified } from "./admission.js"
import { createHandler, type HttpOptions, isServed, knownOptions } from "./app.js"
import { type NodeRequest, type NodeResponse, relay } from "./node.js"

/** The options of `createHandler`. Its two functions get the host's own request, with what middleware has put on it. */
export interface NodeHandlerOptions<Incoming> extends Omit<HttpOptions, "authenticate" | "remoteAddress"> {
  /**
   * Recognises the host product's own users, for whom `hostCaller` makes a caller. With null or undefined, the request's
   * API key or session is tried. If it throws, the request is answered 401.
   */
  readonly authenticate?: (request: Incoming) => Identified
  /** The peer's address. The default is that of the socket. */
  readonly remoteAddress?: (request: Incoming) => string | null | undefined
}

export type NodeHandler<Incoming = NodeRequest> = (request: Incoming, response: NodeResponse, next?: () => void) => void

/**
 * The REST API of an engine, for `createServer` of `node:http` or for `app.use` of Express. A path that is not the
 * API's goes to `next`, if there is one.
 */
export const createNodeHandler = <Incoming extends NodeRequest = NodeRequest>(
  engine: Engine,
  options: NodeHandlerOptions<Incoming> = {}
): NodeHandler<Incoming> => {
  checkOptions(options, knownOptions)
  const { authenticate, remoteAddress = ({ socket }) => socket.remoteAddress } = options
  const origins = new WeakMap<Request, Incoming>()
  const withOrigin =
    <A>(hook: (request: Incoming) => A) =>
    (request: Request): A | undefined => {
      const origin = origins.get(request)
      return origin && hook(origin)
    }
  const handle = createHandler(engine, {
    ...options,
    authenticate: authenticate && withOrigin(authenticate),
    remoteAddress: withOrigin(remoteAddress)
  })

  return (incoming, outgoing, next) => {
    const { method = "GET", url = "/" } = incoming
    if (next !== undefined && !isServed({ method, url }, options)) return next()
    const answer = (request: Request): Promise<Response> => {
      origins.set(request, incoming)
      return handle(request)
    }
    void relay(answer, incoming, outgoing)
  }
}
