// Ports as people write them, in the notation of policy files. What `writePorts` gives, `readPorts` reads back whole.
import { Mistake } from "../api/problems.js"

export interface PortEntry {
  readonly proto: number
  readonly port?: number | null
  readonly to_port?: number | null
  readonly icmp_type?: number | null
  readonly icmp_code?: number | null
}

const protocols = new Map([
  ["any", -1],
  ["icmp", 1],
  ["tcp", 6],
  ["udp", 17],
  ["icmpv6", 58]
])

/** "tcp/443", "udp/137-138", "icmp/3/4", "proto/47", "any". */
export const writePorts = ({ proto, port, to_port, icmp_type, icmp_code }: PortEntry): string =>
  [
    [...protocols].find(([, number]) => number === proto)?.[0] ?? `proto/${proto}`,
    typeof to_port === "number" ? `${port}-${to_port}` : port,
    icmp_type,
    icmp_code
  ]
    .filter((part) => part !== null && part !== undefined)
    .join("/")

/** The same, but it says aloud when that is every port. */
export const describePorts = (entry: PortEntry): string => {
  const text = writePorts(entry)
  return text === "any" ? "all traffic" : text === "tcp" || text === "udp" ? `every ${text} port` : text
}

const notation = /^(?:(tcp|udp)(?:\/(\d+)(?:-(\d+))?)?|(icmp|icmpv6)(?:\/(\d+)(?:\/(\d+))?)?|(any)|proto\/(\d+))$/

const numberOf = (digits: string | undefined): number | undefined => (digits === undefined ? undefined : Number(digits))

/** It also takes "443/TCP" and "tcp 443". The server checks the numbers. */
export const readPorts = (text: string): PortEntry | undefined => {
  const tidy = text
    .trim()
    .toLowerCase()
    .replace(/\s*[-–]\s*/, "-")
    .replace(/\s*[/:]\s*|\s+/g, "/")
    .replace(/^([\d-]+)\/(tcp|udp)$/, "$2/$1")
  const [match, transport, port, toPort, icmp, type, code, any, other] = notation.exec(tidy) ?? []
  return match === undefined
    ? undefined
    : {
        proto: protocols.get(transport ?? icmp ?? any ?? "") ?? Number(other),
        port: numberOf(port),
        to_port: numberOf(toPort),
        icmp_type: numberOf(type),
        icmp_code: numberOf(code)
      }
}

/** What text in a search may stand for. A bare number is a port of TCP or of UDP. */
export const portsFor = (text: string): Array<PortEntry> =>
  (/^\d[\d\s-]*$/.test(text) ? [`tcp/${text}`, `udp/${text}`] : [text]).flatMap((each) => readPorts(each) ?? [])

export const portsHint = "With commas or on lines of their own: tcp/443, udp/5000-5010, icmp/8, proto/47, or any."

export const writePortList = (entries: ReadonlyArray<PortEntry>): string => entries.map(writePorts).join(", ")

export const readPortList = (field: string, text: string): Array<PortEntry> =>
  text
    .split(/[,;\n]/)
    .map((item) => item.trim())
    .filter(Boolean)
    .map((item) => {
      const entry = readPorts(item)
      if (entry === undefined) throw new Mistake(field, `“${item}” is not a protocol with its port, such as tcp/443.`)
      return entry
    })
