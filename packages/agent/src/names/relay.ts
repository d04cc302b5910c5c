// Passes DNS messages between programs and one resolver, unchanged, and holds each answer back until it has been heard.
import { Effect, type Scope } from "effect"
import { randomBytes } from "node:crypto"
import { createSocket, type Socket as Datagrams } from "node:dgram"
import { once } from "node:events"
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net"
import { pipeline } from "node:stream/promises"
import { type Family, familyOf } from "../addresses.js"
import { attempt, type Failure } from "../Failure.js"
import type { Resolver } from "./resolvers.js"

/** Where the relay to a resolver listens. */
export interface Relay {
  readonly resolver: Resolver
  readonly ports: { readonly udp: number; readonly tcp: number }
}

export type Hear = (answer: Buffer) => Promise<void>

/** Beyond these, the oldest query is given up, and a new connection is refused. */
const limits = { queries: 1024, connections: 256 } as const

const headerBytes = 12
const patienceMillis = 10_000
const idleMillis = 30_000

const ignore = (): void => {}

/** It serves one family only, so that a client's address is seen as the client wrote it. */
export const datagramSocket = (family: Family): Datagrams =>
  createSocket({ type: `udp${family}`, ipv6Only: family === 6 }).on("error", ignore)

const withId = (message: Buffer, id: Buffer): Buffer => Buffer.concat([id.subarray(0, 2), message.subarray(2)])

/**
 * The resolver's answer, or null when none comes. Each query has a port and an id of its own, so that whoever wrote the
 * query cannot forge the answer.
 */
export const exchange = (resolver: Resolver, query: Buffer, signal: AbortSignal): Promise<Buffer | "refused" | null> =>
  new Promise((resolve) => {
    const [socket, id] = [datagramSocket(familyOf(resolver.address)), randomBytes(2)]
    const timer = setTimeout(() => end(null), patienceMillis)
    let isOpen = true
    const end = (outcome: Buffer | "refused" | null): void => {
      if (isOpen) socket.close()
      isOpen = false
      clearTimeout(timer)
      resolve(outcome)
    }
    signal.addEventListener("abort", () => end(null))
    socket.on("error", () => end("refused"))
    socket.on("connect", () => socket.send(withId(query, id)))
    socket.on("message", (answer) => {
      if (answer.length >= headerBytes && id.equals(answer.subarray(0, 2))) end(withId(answer, query))
    })
    socket.connect(53, resolver.host)
  })

/** The query, marked as an answer with the error SERVFAIL, so that the program turns to its next resolver at once. */
const failureFor = (query: Buffer): Buffer => {
  const answer = Buffer.from(query)
  answer.writeUInt16BE((query.readUInt16BE(2) & 0x7900) | 0x8082, 2)
  return answer
}

const relayDatagrams = (resolver: Resolver, hear: Hear): Datagrams => {
  const socket = datagramSocket(familyOf(resolver.address))
  const waiting = new Set<AbortController>()
  let isOpen = true
  socket.on("message", async (query, client) => {
    if (query.length < headerBytes || client.port === 0) return
    const [oldest] = waiting
    if (oldest !== undefined && waiting.size >= limits.queries && waiting.delete(oldest)) oldest.abort()
    const own = new AbortController()
    waiting.add(own)
    const answer = await exchange(resolver, query, own.signal)
    if (answer !== null && answer !== "refused") await hear(answer)
    waiting.delete(own)
    if (answer === null || !isOpen) return
    socket.send(answer === "refused" ? failureFor(query) : answer, client.port, client.address, ignore)
  })
  return socket.on("close", () => {
    isOpen = false
    for (const query of waiting) query.abort()
  })
}

/** Over TCP, each message follows its length in two bytes. */
const heardMessages = (hear: Hear) =>
  async function* (chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let rest = Buffer.alloc(0)
    for await (const chunk of chunks) {
      rest = Buffer.concat([rest, chunk])
      while (rest.length >= 2 && rest.length >= 2 + rest.readUInt16BE()) {
        const framed = rest.subarray(0, 2 + rest.readUInt16BE())
        rest = rest.subarray(framed.length)
        await hear(framed.subarray(2))
        yield framed
      }
    }
  }

const relayStreams = (resolver: Resolver, hear: Hear, clients: Set<Socket>): Server => {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const upstream = connect({ host: resolver.host, port: 53, allowHalfOpen: true, noDelay: true })
    clients.add(client)
    client.setTimeout(idleMillis, () => client.destroy())
    client.on("close", () => {
      clients.delete(client)
      upstream.destroy()
    })
    Promise.all([pipeline(client, upstream), pipeline(upstream, heardMessages(hear), client)]).catch(() =>
      client.destroy()
    )
  })
  server.maxConnections = limits.connections
  return server.on("error", ignore)
}

const portOf = (address: AddressInfo | string | null): number =>
  typeof address === "object" ? (address?.port ?? 0) : 0

/** Listens on every address, since an answer to a container cannot leave from loopback. The diversion guards the ports. */
export const openRelay = (resolver: Resolver, hear: Hear): Effect.Effect<Relay, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const clients = new Set<Socket>()
    const [udp, tcp] = [relayDatagrams(resolver, hear), relayStreams(resolver, hear, clients)]
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        udp.close()
        tcp.close()
        for (const client of clients) client.destroy()
      })
    )
    const everywhere = familyOf(resolver.address) === 4 ? { host: "0.0.0.0" } : { host: "::", ipv6Only: true }
    yield* attempt(`listen for queries to ${resolver.host}`, () =>
      Promise.all([once(udp.bind(0), "listening"), once(tcp.listen({ ...everywhere, port: 0 }), "listening")])
    )
    return { resolver, ports: { udp: udp.address().port, tcp: portOf(tcp.address()) } }
  })
