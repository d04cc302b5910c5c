// Runs inside a network namespace, and listens, connects and relays there as the test tells it over IPC.
import { createSocket } from "node:dgram"
import { once } from "node:events"
import { connect, createServer, isIPv6 } from "node:net"
import { pipeline } from "node:stream"
import { setImmediate } from "node:timers/promises"

// The name that Node gives its own process differs between releases.
process.title = "peer"

const ignore = () => {}
const udpFor = (address) => createSocket(isIPv6(address) ? "udp6" : "udp4").on("error", ignore)

let attempts = new Map()
let heard = []
let held

// Connection tracking remembers a UDP exchange that passed, so no source port is used twice.
let nextPort = 10_000

/** `answered` is true once the id has come back, and false on a refusal. A dropped packet leaves it waiting. */
const attempt = ({ id, from, to, proto, port }) => {
  const localPort = nextPort++
  const socket = proto === 6 ? connect({ host: to, port, localAddress: from, localPort }) : udpFor(to)
  if (proto === 6) socket.write(id)
  else socket.bind(localPort, from, () => socket.connect(port, to, () => socket.send(id)))
  const state = { outcome: "silence", close: () => (proto === 6 ? socket.destroy() : socket.close()) }
  state.ended = new Promise((resolve) => {
    const end = (outcome) => resolve((state.outcome = outcome))
    socket.on(proto === 6 ? "data" : "message", (data) => end(String(data) === id ? "answered" : "garbled"))
    socket.on("error", () => end("refused"))
  })
  return state
}

const echo = (data, reply) => {
  heard.push(String(data))
  reply(data)
}

const orders = {
  listen: ({ addresses, ports }) =>
    Promise.all(
      addresses.flatMap((address) =>
        ports.flatMap((port) => {
          const tcp = createServer((socket) =>
            socket.on("error", ignore).on("data", (data) => echo(data, (back) => socket.write(back)))
          )
          const udp = udpFor(address)
          udp.on("message", (data, from) => echo(data, (back) => udp.send(back, from.port, from.address)))
          return [once(tcp.listen(port, address), "listening"), once(udp.bind(port, address), "listening")]
        })
      )
    ).then(ignore),

  start: async (probes) => {
    for (const probe of probes) attempts.set(probe.id, attempt(probe))
    // Binding and connecting each take a turn of the loop, and the packets are out after them.
    for (let turn = 0; turn < 3; turn++) await setImmediate()
  },

  wait: ({ ids, millis }) =>
    new Promise((resolve) => {
      setTimeout(resolve, millis)
      Promise.all(ids.map((id) => attempts.get(id).ended)).then(() => resolve())
    }),

  finish: () => {
    const result = { outcomes: [...attempts].map(([id, { outcome }]) => [id, outcome]), heard }
    for (const { close } of attempts.values()) close()
    attempts = new Map()
    heard = []
    return result
  },

  /** Opens a connection that stays, and from then on proves that it still carries data. */
  converse: async ({ to, port }) => {
    held ??= connect({ host: to, port })
    held.write("still there")
    return String(await once(held, "data"))
  },

  relay: ({ address, port, path }) =>
    once(createServer((socket) => pipeline(socket, connect(path), socket, ignore)).listen(port, address), "listening")
}

process.on("message", async ({ id, order, argument }) => process.send({ id, result: await orders[order](argument) }))
process.on("disconnect", () => process.exit())
