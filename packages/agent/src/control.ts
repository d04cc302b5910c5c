// One process at a time may change the table and the state. It holds a socket in the state folder, where only root can
// reach it, and other commands ask it to act for them.
import { Effect, Either, FiberSet, Predicate, Schema, type Scope } from "effect"
import { once } from "node:events"
import { rm } from "node:fs/promises"
import { connect, createServer, type Socket } from "node:net"
import { join } from "node:path"
import { attempt, Failure } from "./Failure.js"
import { read, write } from "./protocol.js"

const Request = Schema.Literal("status", "suspend", "unsuspend")
export type Request = typeof Request.Type

const Reply = Schema.Struct({ succeeded: Schema.Boolean, text: Schema.String })

export type Handler = (request: Request) => Effect.Effect<string, Failure>

/** Linux cuts a longer socket path short, which would put the socket outside the folder. */
const maxPathBytes = 107

const socketIn = (folder: string): string => {
  const path = join(folder, "agent.sock")
  if (Buffer.byteLength(path) > maxPathBytes) throw new Error("the path of the state folder is too long")
  return path
}

/** Reads to the end, and leaves the socket open for the answer. */
const received = async (socket: Socket): Promise<string> => {
  let text = ""
  await once(
    socket.setEncoding("utf8").on("data", (data) => (text += data)),
    "end"
  )
  return text
}

/** The holder's answer, or null when there is no holder. */
export const ask = (folder: string, request: Request): Effect.Effect<string | null, Failure> =>
  Effect.gen(function* () {
    const json = yield* attempt("ask the running agent", () =>
      received(connect(socketIn(folder)).end(write(request))).catch((error: unknown) => {
        const code = Predicate.hasProperty(error, "code") ? error.code : null
        return code === "ENOENT" || code === "ECONNREFUSED" ? null : Promise.reject(error)
      })
    )
    if (json === null) return null
    const { succeeded, text } = yield* read(Reply, "the running agent's answer", json)
    return succeeded ? text : yield* new Failure({ message: text })
  })

const answer = (socket: Socket, handle: Handler): Effect.Effect<void> =>
  attempt("read a request", () => received(socket)).pipe(
    Effect.flatMap((json) => read(Request, "a request", json)),
    Effect.flatMap(handle),
    Effect.either,
    Effect.map((result) => ({
      succeeded: Either.isRight(result),
      text: Either.getOrElse(result, ({ message }) => message)
    })),
    Effect.map((reply) => void socket.end(write(reply)))
  )

/** Holds the folder until the scope ends, and gives the function by which to start serving other commands. */
export const hold = (folder: string): Effect.Effect<(handler: Handler) => void, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    if ((yield* ask(folder, "status")) !== null) {
      return yield* new Failure({ message: `An agent is already running on ${folder}` })
    }
    let handle: Handler = () => new Failure({ message: "Another firebreak-agent command is at work. Try again" })
    const fork = yield* FiberSet.makeRuntime()
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      // An asker that has gone needs no answer.
      socket.on("error", () => {})
      fork(answer(socket, handle))
    })
    yield* Effect.acquireRelease(
      attempt(`listen in ${folder}`, async () => {
        await rm(socketIn(folder), { force: true })
        await once(server.listen(socketIn(folder)), "listening")
      }),
      () => Effect.sync(() => server.close())
    )
    return (handler) => void (handle = handler)
  })
