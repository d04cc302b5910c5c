import { LoginFault, type RadiusRequest } from "@firebreak/core/ports"
import { Effect, Either } from "effect"
import { createSocket } from "node:dgram"
import { faultOf } from "../login/fault.js"
import { resolve } from "../login/resolve.js"
import { accessRequest, readReply } from "./packets.js"

/** The sends are spread evenly over the timeout. They are the same bytes, so that the server knows them for one request. */
const sends = 3

const unreachable = faultOf("connection_failed", "Cannot reach the server")

type Groups = ReadonlyArray<string> | null

/** Waits for the first authentic reply. The socket is connected, so it takes datagrams from that server alone. */
const exchange = (request: RadiusRequest, onDrop: (reason: string) => void): Effect.Effect<Groups, LoginFault> =>
  Effect.gen(function* () {
    const addresses = yield* resolve(request)
    // UDP cannot tell which of a host's addresses is served, and nearly every RADIUS server has an IPv4 one.
    const { address, family } = addresses.find((candidate) => candidate.family === 4) ?? addresses[0]
    const packet = yield* Effect.try({
      try: () => accessRequest(request),
      catch: faultOf("md5_unavailable", "RADIUS needs MD5")
    })
    const socket = yield* Effect.acquireRelease(
      Effect.sync(() => createSocket(family === 6 ? "udp6" : "udp4").on("error", () => {})),
      (opened) => Effect.sync(() => opened.close())
    )
    yield* Effect.async<void, LoginFault>((resume) => {
      socket.once("error", (error) => resume(unreachable(error))).once("connect", () => resume(Effect.void))
      socket.connect(request.port, address)
    })

    const reply = Effect.async<Groups, LoginFault>((resume) => {
      socket.once("error", (error) => resume(unreachable(error)))
      socket.on("message", (datagram) =>
        Either.match(readReply(datagram, packet, request.secret), {
          onLeft: onDrop,
          onRight: (groups) => resume(Effect.succeed(groups))
        })
      )
    })
    const send = Effect.async<void, LoginFault>((resume) =>
      socket.send(packet, (error) => resume(error ? unreachable(error) : Effect.void))
    )
    const sending = Effect.repeatN(Effect.zipRight(send, Effect.sleep(request.timeoutMillis / sends)), sends - 1)
    return yield* Effect.raceFirst(reply, Effect.zipRight(sending, Effect.never))
  }).pipe(Effect.scoped)

export const authenticate = (request: RadiusRequest): Effect.Effect<Groups, LoginFault> =>
  Effect.suspend(() => {
    const seconds = request.timeoutMillis / 1000
    let fault = new LoginFault({
      code: "timeout",
      message: `The server did not answer within ${seconds} s. It also ignores an unknown client or a wrong shared secret`
    })
    const onDrop = (reason: string): void => {
      fault = new LoginFault({ code: "reply_dropped", message: `The server's reply ${reason}` })
    }
    return Effect.timeoutFail(exchange(request, onDrop), { duration: request.timeoutMillis, onTimeout: () => fault })
  })
