// A program that looks a name up and connects at once, as applications do. It prints what became of that.
import { decode, encode, streamDecode, streamEncode } from "dns-packet"
import { createSocket } from "node:dgram"
import { lookup } from "node:dns/promises"
import { once } from "node:events"
import { connect, isIPv6 } from "node:net"

const { name, address, port = 443, family = 4, server, overTcp, localPort } = JSON.parse(process.argv[2])

const ask = async () => {
  const query = { type: "query", id: 7, flags: 256, questions: [{ name, type: family === 4 ? "A" : "AAAA" }] }
  const socket = overTcp ? connect(53, server) : createSocket(isIPv6(server) ? "udp6" : "udp4")
  if (!overTcp) await once(socket.bind(localPort), "listening").then(() => socket.connect(53, server))
  await once(socket, "connect")
  if (overTcp) socket.write(streamEncode(query))
  else socket.send(encode(query), (error) => error && socket.emit("error", error))
  const [message] = await once(socket, overTcp ? "data" : "message")
  return (overTcp ? streamDecode : decode)(message).answers.findLast(({ type }) => type !== "CNAME").data
}

const visit = async () => {
  const finding = address ?? (server ? ask() : lookup(name, { family }).then((found) => found.address))
  const host = await Promise.resolve(finding).catch(() => null)
  if (host === null) return "unresolved"
  return once(connect(port, host), "connect").then(
    () => "connected",
    () => "refused"
  )
}

setTimeout(() => process.exit(console.log("silence")), 20_000)
console.log(await visit())
process.exit()
