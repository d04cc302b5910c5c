import { noteConnection } from "@firebreak/core/internal"
import { Effect, type Scope } from "effect"
import { once } from "node:events"
import * as http from "node:http"
import * as https from "node:https"
import type { Pair } from "../certificates/x509.js"
import { attempt, type Failure } from "../command/Failure.js"
import type { ServeFlags } from "./flags.js"
import type { Tls } from "./tls.js"

export interface Listener {
  readonly port: number
  /** New connections get this certificate. Those that are open stay. */
  readonly present: (pair: Pair) => void
  /** Answers with `handler` until the scope closes. Requests in flight are then given time to finish. */
  readonly serve: (handler: http.RequestListener) => Effect.Effect<void, never, Scope.Scope>
}

/** It is shorter than the ten seconds after which Docker kills a container that it has asked to stop. */
const graceMillis = 8000

/** A load balancer must close an idle connection first, or it may send on one as it closes. Google's waits 600 s. */
const keepAliveTimeout = 620_000

const starting: http.RequestListener = (_, response) =>
  response
    .writeHead(503, { "content-type": "application/json", "retry-after": "1" })
    .end(JSON.stringify([{ token: "server_starting", message: "The server is starting" }]))

/** Takes the port before anything else is ready, so that a busy one stops the start while nothing has changed. */
export const listen = ({ host, port }: ServeFlags, tls: Tls | null): Effect.Effect<Listener, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    let handle = starting
    const inFlight = new Set<http.ServerResponse>()
    const onRequest: http.RequestListener = (request, response) => {
      inFlight.add(response.once("close", () => inFlight.delete(response)))
      if (!server.listening) response.shouldKeepAlive = false
      handle(request, response)
    }
    const server =
      tls === null
        ? http.createServer({ keepAliveTimeout }, onRequest)
        : https.createServer({ keepAliveTimeout, cert: tls.pair?.cert, key: tls.pair?.key }, onRequest)
    server.on("connection", noteConnection)

    // Thousands of agents connect at once after a restart, and Node's default queue holds 511.
    const backlog = 4096
    yield* Effect.acquireRelease(
      attempt(`listen on ${host} port ${port}`, () => once(server.listen({ port, host, backlog }), "listening")),
      () => Effect.sync(() => server.close().closeAllConnections())
    )

    const drain = Effect.suspend(() => {
      server.close()
      for (const response of inFlight) response.shouldKeepAlive = false
      return Effect.sleep(10).pipe(
        Effect.repeat({ until: () => inFlight.size === 0 }),
        Effect.interruptible,
        Effect.timeoutOption(graceMillis)
      )
    })

    const address = server.address()
    return {
      port: typeof address === "object" && address !== null ? address.port : port,
      present: ({ cert, key }) => {
        if (server instanceof https.Server) server.setSecureContext({ cert, key })
      },
      serve: (handler) =>
        Effect.gen(function* () {
          handle = handler
          yield* Effect.addFinalizer(() => drain)
        })
    }
  })
