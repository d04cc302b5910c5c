import { Clock, Effect } from "effect"
import { isIP } from "node:net"
import type { Client } from "../client/Client.js"
import { findHost, findLabels, isLabels, itemsOf } from "../client/names.js"
import { Failure } from "../command/Failure.js"
import { optional, wholeNumber } from "../command/Flag.js"

export const daysFlag = optional(
  wholeNumber("N", 1, 36_500),
  "Go by the last so many days (default: all recorded flows)"
)

export const hostsHelp = "HOSTS is names, an address, labels such as app=shop,env=prod, or all, which is the default."

const dayMillis = 86_400_000

const hostsOf = (client: Client, hosts: string): Effect.Effect<object, Failure> => {
  if (hosts === "all") return Effect.succeed({})
  if (isIP(hosts)) return Effect.succeed({ address: hosts })
  if (isLabels(hosts)) return Effect.map(findLabels(client, hosts), (labels) => ({ labels }))
  if (itemsOf(hosts).includes("")) return new Failure({ message: "A workload's name cannot be empty" })
  return Effect.forEach(itemsOf(hosts), (name) => findHost(client, name)).pipe(
    Effect.map((found) => ({ workloads: found.map(({ href }) => href) }))
  )
}

/** The fields of a request that say which traffic it is about. */
export const trafficOf = (
  client: Client,
  [hosts = "all"]: ReadonlyArray<string>,
  days: number | null
): Effect.Effect<object, Failure> =>
  Effect.zipWith(hostsOf(client, hosts), Clock.currentTimeMillis, (chosen, now) => ({
    ...chosen,
    start_date: days === null ? undefined : new Date(now - days * dayMillis).toISOString()
  }))
