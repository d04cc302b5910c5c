import { createSocket } from "node:dgram"
import { once } from "node:events"
import { type AddressInfo, createServer } from "node:net"

/** A loopback port on which nothing listens. */
export const freePort = async (protocol: "tcp" | "udp" = "tcp"): Promise<number> => {
  const socket = protocol === "tcp" ? createServer().listen(0, "127.0.0.1") : createSocket("udp4").bind(0, "127.0.0.1")
  await once(socket, "listening")
  const { port } = socket.address() as AddressInfo
  await once(socket.close(), "close")
  return port
}
