// Writes traffic as the log that each vantage would have made of it.
import { Array as Arr, Hash } from "effect"
import type { Chance } from "./Chance.js"
import type { Sighting } from "./model.js"
import type { Vantage } from "./shapes.js"

const isReplied = ({ fate }: Sighting): boolean => fate === "answered"
const actionOf = ({ fate }: Sighting): string => (fate === "rejected" ? "deny" : "allow")

/** A pool keeps its connection to a database open for weeks, and syslog its socket. */
const clientPortOf = ({ source, destination, port, fate }: Sighting, dice: Chance): number =>
  fate === "one way" || port === 5432 || port === 1433
    ? 32_768 + (Math.abs(Hash.string(`${source} ${destination} ${port}`)) % 28_000)
    : dice.between(32_768, 60_999)

interface Format {
  readonly header: string
  readonly lines: (sighting: Sighting, seconds: number, dice: Chance) => Array<ReadonlyArray<string | number | boolean>>
}

const formats: Record<Vantage, Format> = {
  cloud: {
    header: "srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status",
    // Two connections of a day stand for all, to keep the log short.
    lines: (each, seconds, dice) =>
      Arr.makeBy(Math.min(2, each.count), () => clientPortOf(each, dice)).flatMap((from) => {
        const { source, destination, port, proto, fate } = each
        const size = fate === "unanswered" || fate === "rejected" ? [1, 60] : [12, 3000]
        const rest = [proto, ...size, seconds, seconds + 59, fate === "rejected" ? "REJECT" : "ACCEPT", "OK"]
        const request = [source, destination, from, port, ...rest]
        return isReplied(each) ? [request, [destination, source, port, from, ...rest]] : [request]
      })
  },
  sensor: {
    header: "time client server port proto count action answered",
    lines: (each, seconds) => [
      [seconds, each.source, each.destination, each.port, each.proto, each.count, actionOf(each), isReplied(each)]
    ]
  },
  firewall: {
    header: "time src_ip dst_ip port proto count action",
    lines: (each, seconds) => [
      [seconds, each.source, each.destination, each.port, each.proto, each.count, actionOf(each)]
    ]
  },
  router: {
    header: "time src_ip dst_ip port proto count action",
    lines: (each, seconds, dice) => [
      ...formats.firewall.lines(each, seconds, dice),
      ...(isReplied(each)
        ? [[seconds, each.destination, each.source, clientPortOf(each, dice), each.proto, 1, "allow"]]
        : [])
    ]
  }
}

export const logOf = (
  sightings: ReadonlyArray<Sighting>,
  { vantage, startSeconds }: { readonly vantage: Vantage; readonly startSeconds: number },
  dice: Chance
): string => {
  const { header, lines } = formats[vantage]
  const rows = sightings
    .toSorted((a, b) => a.day - b.day)
    .flatMap((each) => lines(each, startSeconds + each.day * 86_400 + 36_000, dice))
  return [header, ...rows.map((row) => row.join(" "))].join("\n")
}
