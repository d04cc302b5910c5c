const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 })

export const formatNumber = (value: number): string => numbers.format(value)

/** It rounds down, so that 100% means all. */
export const formatPercent = (percent: number): string => `${Math.floor(percent)}%`

/** "1 host", "1,200 hosts". */
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatNumber(count)} ${count === 1 ? one : many}`

const protocolNames: Readonly<Record<number, string>> = { 1: "icmp", 6: "tcp", 17: "udp", 58: "icmpv6" }

export interface Ports {
  readonly proto?: number | null
  readonly port?: number | null
  readonly to_port?: number | null
}

/** "tcp/443", "udp/5000-5010", "icmp". */
export const formatPorts = ({ proto = null, port = null, to_port = null }: Ports): string => {
  if (proto === null || proto === -1) return "all protocols"
  const name = protocolNames[proto] ?? `protocol ${proto}`
  return port === null || (proto !== 6 && proto !== 17)
    ? name
    : `${name}/${port}${to_port === null ? "" : `-${to_port}`}`
}

const relative = new Intl.RelativeTimeFormat("en", { numeric: "always" })
const units = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60]
] as const

/** "3 hours ago", "in 10 minutes". */
export const formatAge = (time: string): string => {
  const seconds = (Date.parse(time) - Date.now()) / 1000
  const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size) ?? []
  return unit === undefined ? "just now" : relative.format(Math.trunc(seconds / size), unit)
}

const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" })

export const formatMoment = (time: string): string => moments.format(new Date(time))
