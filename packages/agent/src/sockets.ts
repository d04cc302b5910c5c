import type { Heartbeat } from "@firebreak/core/internal"
import ipaddr from "ipaddr.js"
import { readdir, readFile, readlink } from "node:fs/promises"
import { endianness } from "node:os"
import { protocols } from "./services.js"

export interface End {
  readonly ip: string
  readonly port: number
}

export interface Socket {
  readonly proto: number
  readonly local: End
  readonly remote: End
  readonly state: "listening" | "connected"
  readonly uid: string
  readonly inode: string
}

/** A file of /proc is missing when its process has ended, or when the kernel lacks IPv6. */
export const readIfThere = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "")

/** The kernel prints an address as 32-bit words in the machine's byte order. */
const endOf = (text: string): End => {
  const [address = "", port = ""] = text.split(":")
  const bytes = Buffer.from(address, "hex")
  if (endianness() === "LE") bytes.swap32()
  return { ip: ipaddr.process(ipaddr.fromByteArray([...bytes]).toString()).toString(), port: parseInt(port, 16) }
}

const states: Record<"tcp" | "udp", Record<string, Socket["state"]>> = {
  tcp: { "01": "connected", "0A": "listening" },
  udp: { "01": "connected", "07": "listening" }
}

/** Reads a table such as /proc/net/tcp6. */
export const parseSockets = (protocol: "tcp" | "udp", table: string): Array<Socket> =>
  table.split("\n").flatMap((line) => {
    const [, local = "", remote = "", code = "", , , , uid = "", , inode = ""] = line.trim().split(/\s+/)
    const state = states[protocol][code]
    return state ? [{ proto: protocols[protocol], local: endOf(local), remote: endOf(remote), state, uid, inode }] : []
  })

export const readSockets = async (): Promise<Array<Socket>> => {
  const tables = (["tcp", "udp"] as const).flatMap((protocol) =>
    ["", "6"].map(async (suffix) => parseSockets(protocol, await readIfThere(`/proc/net/${protocol}${suffix}`)))
  )
  return (await Promise.all(tables)).flat()
}

/** The name of a process that holds each socket. Finding one means reading every process's descriptors. */
const findOwners = async (inodes: ReadonlyArray<string>): Promise<Map<string, string | null>> => {
  const owners = new Map<string, string | null>(inodes.map((inode) => [inode, null]))
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => [])
    for (const target of await Promise.all(
      descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => ""))
    )) {
      const inode = /^socket:\[(\d+)\]$/.exec(target)?.[1] ?? ""
      if (owners.get(inode) !== null) continue
      // A process chooses its own name, and must not be able to make the server refuse a heartbeat with it.
      owners.set(inode, (await readIfThere(`/proc/${pid}/comm`)).replace(/\p{C}/gu, "").trim() || null)
    }
  }
  return owners
}

export type OpenPorts = NonNullable<Heartbeat["openServicePorts"]>

const maxOpenPorts = 2000

/** Makes a reader of the listening ports, lowest first. It looks for their processes only when there is a new one. */
export const openPortsReader = (): ((sockets: ReadonlyArray<Socket>) => Promise<OpenPorts>) => {
  let owners = new Map<string, string | null>()
  return async (sockets) => {
    const listening = sockets.filter(({ state }) => state === "listening")
    const distinct = new Map(
      listening.map((socket) => [`${socket.proto} ${socket.local.ip} ${socket.local.port}`, socket])
    )
    const shown = [...distinct.values()].sort((a, b) => a.local.port - b.local.port).slice(0, maxOpenPorts)
    if (shown.some(({ inode }) => !owners.has(inode))) owners = await findOwners(shown.map(({ inode }) => inode))
    const accounts = (await readIfThere("/etc/passwd")).split("\n").map((line) => line.split(":"))
    const users = new Map(accounts.map(([name, , uid]) => [uid, name]))
    return shown.map(({ proto, local, uid, inode }) => ({
      protocol: proto,
      address: local.ip,
      port: local.port,
      processName: owners.get(inode) ?? null,
      user: users.get(uid) ?? uid,
      package: null,
      winServiceName: null
    }))
  }
}
