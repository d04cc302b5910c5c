// A client for VICI, the protocol of charon's control socket. `swanctl` will not do: it loads connections only as a whole
// configuration, and unloads all others, the operator's among them.
import { Effect, Predicate, Schema, type Scope } from "effect"
import { once } from "node:events"
import { connect, type Socket } from "node:net"
import { attempt, Failure } from "../Failure.js"

export interface Message {
  [name: string]: string | ReadonlyArray<string> | Message
}

const packets = { request: 0, response: 1, register: 3, unregister: 4, confirm: 5, event: 7 } as const
const elements = { sectionStart: 1, sectionEnd: 2, keyValue: 3, listStart: 4, listItem: 5, listEnd: 6 } as const

const sized = (lengthBytes: number, content: string | Buffer): Buffer => {
  const length = Buffer.alloc(lengthBytes)
  length.writeUIntBE(Buffer.byteLength(content), 0, lengthBytes)
  return Buffer.concat([length, Buffer.from(content)])
}

const named = (type: number, name: string): Array<Buffer> => [Buffer.of(type), sized(1, name)]

const isList = (value: Message[string]): value is ReadonlyArray<string> => Array.isArray(value)

const encode = (message: Message): Array<Buffer> =>
  Object.entries(message).flatMap(([name, value]) => {
    if (Predicate.isString(value)) return [...named(elements.keyValue, name), sized(2, value)]
    if (!isList(value)) return [...named(elements.sectionStart, name), ...encode(value), Buffer.of(elements.sectionEnd)]
    const items = value.flatMap((item) => [Buffer.of(elements.listItem), sized(2, item)])
    return [...named(elements.listStart, name), ...items, Buffer.of(elements.listEnd)]
  })

const decode = (bytes: Buffer): Message => {
  let at = 0
  const text = (lengthBytes: number): string => {
    const start = at + lengthBytes
    at = start + bytes.readUIntBE(at, lengthBytes)
    return bytes.toString("utf8", start, at)
  }
  const list = (): Array<string> => {
    const items: Array<string> = []
    while (bytes[at++] === elements.listItem) items.push(text(2))
    return items
  }
  const section = (): Message => {
    const message: Message = {}
    for (let type; (type = bytes[at++]) !== undefined && type !== elements.sectionEnd;) {
      message[text(1)] = type === elements.keyValue ? text(2) : type === elements.listStart ? list() : section()
    }
    return message
  }
  return section()
}

async function* packetsFrom(socket: Socket): AsyncGenerator<Buffer, never> {
  let held = Buffer.alloc(0)
  for await (const chunk of socket) {
    held = Buffer.concat([held, chunk])
    for (let end; held.length >= 4 && held.length >= (end = 4 + held.readUInt32BE()); held = held.subarray(end))
      yield held.subarray(4, end)
  }
  throw new Error("it closed the connection")
}

const patienceSeconds = 10

const charonSocket = (): string => process.env.FIREBREAK_CHARON_SOCKET || "/var/run/charon.vici"

/** One connection to charon. Calls must not overlap. */
export class Charon {
  private readonly incoming: AsyncGenerator<Buffer, never>

  private constructor(private readonly socket: Socket) {
    this.incoming = packetsFrom(socket)
  }

  static readonly open: Effect.Effect<Charon, Failure, Scope.Scope> = Effect.acquireRelease(
    attempt("reach strongSwan", async () => {
      const socket = connect(charonSocket()).on("error", () => {})
      await once(socket, "connect")
      return new Charon(socket)
    }),
    ({ socket }) => Effect.sync(() => socket.destroy())
  )

  /** Gives charon's reason if it refuses, and otherwise null. */
  order(command: string, message: Message): Effect.Effect<string | null, Failure> {
    return Effect.map(this.exchange(packets.request, command, message), ({ answer: { success, errmsg } }) =>
      success === "yes" ? null : String(errmsg)
    )
  }

  ask<A, I>(command: string, message: Message, schema: Schema.Schema<A, I>): Effect.Effect<A, Failure> {
    return Effect.flatMap(this.exchange(packets.request, command, message), ({ answer }) =>
      Effect.mapError(
        Schema.decodeUnknown(schema)(answer),
        () => new Failure({ message: `strongSwan refused ${command}: ${answer["errmsg"] ?? "its answer is unknown"}` })
      )
    )
  }

  /** The events that a command sends before its answer. */
  list(command: string, event: string, message: Message): Effect.Effect<Array<Message>, Failure> {
    return this.exchange(packets.register, event).pipe(
      Effect.zipRight(this.exchange(packets.request, command, message)),
      Effect.zipLeft(this.exchange(packets.unregister, event)),
      Effect.map(({ events }) => events)
    )
  }

  private exchange(type: number, name: string, message: Message = {}) {
    return attempt("reach strongSwan", async () => {
      this.socket.write(sized(4, Buffer.concat([...named(type, name), ...encode(message)])))
      const events: Array<Message> = []
      while (true) {
        const { value: packet } = await this.incoming.next()
        if (packet[0] === packets.event) events.push(decode(packet.subarray(2 + packet.readUInt8(1))))
        else if (packet[0] !== packets.response && packet[0] !== packets.confirm) throw new Error(`it lacks ${name}`)
        else return { answer: decode(packet.subarray(1)), events }
      }
    }).pipe(
      Effect.timeoutFail({
        duration: `${patienceSeconds} seconds`,
        onTimeout: () => new Failure({ message: "Cannot reach strongSwan: it did not answer in time" })
      })
    )
  }
}
