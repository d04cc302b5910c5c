import { Option } from "effect"
import { execFile } from "node:child_process"
import { readFile } from "node:fs/promises"
import { promisify } from "node:util"
import { parseAddress } from "./addresses.js"
import type { End } from "./sockets.js"

/** A TCP or UDP connection that the kernel tracks, with each end as it was before and after the host's NAT. */
export interface Tracked {
  readonly proto: number
  readonly client: End
  readonly server: End
  readonly translatedClient: End
  readonly translatedServer: End
}

const tuplePattern = /src=(\S+) dst=(\S+) sport=(\d+) dport=(\d+)/g

const endOf = (address = "", port = ""): Option.Option<End> =>
  Option.map(parseAddress(address), (ip) => ({ ip, port: Number(port) }))

/** Reads /proc/net/nf_conntrack, or what `conntrack -L` prints. A single exchange over UDP is not a connection. */
export const parseTracked = (table: string): Array<Tracked> =>
  table.split("\n").flatMap((line) => {
    const [, proto] =
      /\b(?:tcp +(?=6 +\d+ ESTABLISHED)|udp +)(6|17) .*\[(?:ASSURED|OFFLOAD|HW_OFFLOAD)\]/.exec(line) ?? []
    if (proto === undefined) return []
    const [sent = [], reply = []] = Array.from(line.matchAll(tuplePattern), (match) => match.slice(1))
    const ends = Option.all({
      client: endOf(sent[0], sent[2]),
      server: endOf(sent[1], sent[3]),
      translatedClient: endOf(reply[1], reply[3]),
      translatedServer: endOf(reply[0], reply[2])
    })
    return Option.toArray(ends).map((each) => ({ proto: Number(proto), ...each }))
  })

const listWithTool = async (): Promise<string> => {
  const lists = ["ipv4", "ipv6"].map((family) =>
    promisify(execFile)("conntrack", ["--dump", "--family", family], { maxBuffer: 2 ** 28, timeout: 30_000 })
  )
  return (await Promise.all(lists)).map(({ stdout }) => stdout).join("\n")
}

/** Null where the kernel was built without the file, as Ubuntu's is, and the tool is not installed. */
export const readTracked = (): Promise<Array<Tracked> | null> =>
  readFile("/proc/net/nf_conntrack", "utf8")
    .catch(listWithTool)
    .then(parseTracked, () => null)
