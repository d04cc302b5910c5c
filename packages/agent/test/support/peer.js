// Runs inside a network namespace, and listens, connects and relays there as the test tells it over IPC.
import { createSocket } from "node:dgram"
import { Resolver } from "node:dns/promises"
import { once } from "node:events"
import { connect, createServer, isIPv6 } from "node:net"
import { pipeline } from "node:stream"
import { setImmediate, setTimeout as sleep } from "node:timers/promises"

// The name that Node gives its own process differs between releases.
process.title = "peer"

const ignore = () => {}
const udpFor = (address) => createSocket(isIPv6(address) ? "udp6" : "udp4").on("error", ignore)

let attempts = new Map()
let heard = []
let held

/** Connections that stay open, by name, at both of their ends. */
const lines = new Map()
const callers = new Map()

// Connection tracking remembers an exchange that passed, so a source port is not soon used again.
let probesMade = 0

/** `answered` is true once the id has come back, and false on a refusal. A dropped packet leaves it waiting. */
const attempt = ({ id, from, to, proto, port }) => {
  const localPort = 10_000 + (probesMade++ % 22_000)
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
  if (String(data).startsWith("line ")) callers.set(String(data).slice(5), reply)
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

  /** Opens a line, and ends when the other end has answered on it. */
  dial: async ({ name, to, proto, port }) => {
    const socket = proto === 6 ? connect({ host: to, port, noDelay: true }).on("error", ignore) : udpFor(to)
    if (proto === 17) await new Promise((resolve) => socket.connect(port, to, resolve))
    const event = proto === 6 ? "data" : "message"
    socket.on(event, (data) => heard.push(String(data)))
    lines.set(name, (text) => (proto === 6 ? socket.write(text) : socket.send(text, ignore)))
    lines.get(name)(`line ${name}`)
    await once(socket, event)
  },

  /** Says something on a line, from the end that this peer has. The end that was dialled echoes it. */
  say: ({ name, text }) => void (lines.get(name) ?? callers.get(name))(text),

  hasHeard: (text) => heard.some((each) => each.includes(text)),

  /** Makes one connection after another, until `stopCalling`, which gives their number. */
  keepCalling: ({ to, port }) => {
    const calling = async () => {
      let count = 0
      for (; orders.stopCalling; count++) {
        const socket = connect({ host: to, port })
        await once(socket, "connect")
        socket.resetAndDestroy()
        await sleep(2)
      }
      return count
    }
    orders.stopCalling = () => (delete orders.stopCalling, calls)
    const calls = calling()
  },

  /** Connects five times a second, until `stopWatching`, which gives how many connections were made and how many failed. */
  watchPort: ({ to, port }) => {
    const watching = async () => {
      const counts = { made: 0, failed: 0 }
      while (orders.stopWatching) {
        // A dropped SYN is sent again after a second, and would then pass for a slow answer.
        const socket = connect({ host: to, port, signal: AbortSignal.timeout(900) })
        await once(socket, "connect").then(
          () => counts.made++,
          () => counts.failed++
        )
        socket.on("error", () => {}).resetAndDestroy()
        await sleep(200)
      }
      return counts
    }
    orders.stopWatching = () => (delete orders.stopWatching, counts)
    const counts = watching()
  },

  /** Sends a datagram to each port, and gives the code of the error that came back for the last, if one did. */
  sendUdp: async ({ from, fromPort = 0, to, ports, text = "datagram", ttl = 64, waitMillis = 0 }) => {
    const socket = udpFor(to)
    await once(socket.bind(fromPort, from), "listening")
    socket.setBroadcast(true)
    socket.setTTL(ttl)
    for (const port of ports.slice(0, -1)) await new Promise((sent) => socket.send(text, port, to, sent))
    await new Promise((resolve) => socket.connect(ports.at(-1), to, resolve))
    const refused = once(socket, "error").then(([{ code }]) => code)
    await new Promise((sent) => socket.send(text, sent))
    const code = await Promise.race([refused, sleep(waitMillis, null, { ref: false })])
    socket.close()
    return code
  },

  /** Whether a connection from the given port is taken within the time. */
  connectFrom: async ({ fromPort, to, port, waitMillis }) => {
    const socket = connect({ host: to, port, localPort: fromPort }).on("error", ignore)
    const isTaken = await Promise.race([once(socket, "connect").then(() => true, ignore), sleep(waitMillis, false)])
    socket.destroy()
    return isTaken === true
  },

  /** Whether every name has an address in both families. */
  lookUp: ({ resolver, names }) => {
    const asker = new Resolver({ timeout: 1000, tries: 1 })
    asker.setServers([resolver])
    return Promise.all(names.flatMap((name) => [asker.resolve4(name), asker.resolve6(name)])).then(
      () => true,
      () => false
    )
  },

  relay: ({ address, port, path }) =>
    once(createServer((socket) => pipeline(socket, connect(path), socket, ignore)).listen(port, address), "listening")
}

process.on("message", async ({ id, order, argument }) => process.send({ id, result: await orders[order](argument) }))
process.on("disconnect", () => process.exit())
