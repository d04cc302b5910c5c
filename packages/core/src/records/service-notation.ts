import { protocolNumber, protocols } from "./services.js"

/** What a text such as `tcp/443` says. Null is what it leaves open. No number has been checked against its range. */
export interface WrittenPorts {
  readonly proto: number
  readonly port: number | null
  readonly toPort: number | null
  readonly icmpType: number | null
  readonly icmpCode: number | null
}

const notation = /^(?:(tcp|udp)(?:\/(\d+)(?:-(\d+))?)?|(icmp|icmpv6)(?:\/(\d+)(?:\/(\d+))?)?|(any|\d+))$/

const numberOf = (digits: string | undefined): number | null => (digits === undefined ? null : Number(digits))

/** Reads `tcp/443`, `udp/137-138`, `icmp/8`, `icmp/3/4`, or a whole protocol: `tcp`, `47` or `any`. */
export const parsePorts = (text: string): WrittenPorts | undefined => {
  const [, transport, port, toPort, icmp, type, code, other] = notation.exec(text) ?? []
  const protocol = transport ?? icmp ?? other
  if (protocol === undefined) return undefined
  return {
    proto: protocolNumber(protocol) ?? Number(protocol),
    port: numberOf(port),
    toPort: numberOf(toPort),
    icmpType: numberOf(type),
    icmpCode: numberOf(code)
  }
}

/** Also reads them as people type them: in any case, with the port first as in `443/TCP`, or as `proto/47`. */
export const parseTypedPorts = (text: string): WrittenPorts | undefined =>
  parsePorts(
    text
      .toLowerCase()
      .replace(/^([\d-]+)\/(tcp|udp)$/, "$2/$1")
      .replace(/^proto\/(?=\d+$)/, "")
  )

const protocolNames = new Map<number, string>(Object.entries(protocols).map(([name, number]) => [number, name]))

/** The text that `parsePorts` reads back. */
export const formatPorts = ({
  proto,
  port = null,
  toPort = null,
  icmpType = null,
  icmpCode = null
}: { readonly proto: number } & {
  readonly [K in Exclude<keyof WrittenPorts, "proto">]?: number | null | undefined
}): string => {
  const range = port === null || toPort === null || toPort === port ? port : `${port}-${toPort}`
  return [protocolNames.get(proto) ?? proto, range, icmpType, icmpCode].filter((part) => part !== null).join("/")
}
