// A quarantine of a server's or a database's machine could never be released, since nobody could reach the server.
import { Effect, Either } from "effect"
import { formatAddress, parseAddress } from "../../base/addresses/address.js"
import type { OrRefusal, StorageError } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { View } from "../../records/catalog/View.js"
import { isPod, rivalAt } from "../../records/container-addresses.js"
import { regionsOf } from "../../records/regions.js"
import { countsInPolicy } from "../../records/workload-addresses.js"
import type { Workload } from "../../records/workloads.js"
import { DatabaseProbe } from "../health/DatabaseProbe.js"
import { Monitor } from "../health/Monitor.js"
import { nameOf } from "./model.js"

/** For each address in canonical text, what is there. */
export type OwnHosts = ReadonlyMap<string, string>

const databaseNames = { agent: "the database", traffic: "the traffic database" }

const canonical = (texts: ReadonlyArray<string>): Array<string> =>
  texts
    .flatMap((text) => parseAddress(text) ?? [])
    .filter(countsInPolicy)
    .map(formatAddress)

/** Makes the effect that finds where the servers and their databases are at present. */
export const makeOwnHosts: Effect.Effect<Effect.Effect<OwnHosts, StorageError>, never, Monitor> = Effect.gen(
  function* () {
    const [{ fqdn, endpoints }, databases, monitor] = yield* Effect.all([ServerIdentity, DatabaseProbe, Monitor])
    return Effect.gen(function* () {
      const found = new Map<string, string>()
      const add = (what: string, texts: ReadonlyArray<string>): void => {
        for (const address of canonical(texts)) found.set(address, what)
      }
      for (const { name, addresses } of databases) add(databaseNames[name], yield* addresses ?? Effect.succeed([]))
      for (const { hostname, ipAddress, addresses = [ipAddress] } of yield* monitor.machines) {
        add(`the server that runs on ${hostname}`, addresses)
      }
      const reachedAt = endpoints.map(({ address }) => address)
      add(`the server's public name, ${fqdn}`, reachedAt)
      return found
    })
  }
)

/** The same, with the machines of every region of a supercluster. */
export const withRegions = (view: View, own: OwnHosts): OwnHosts =>
  new Map([
    ...regionsOf(view).flatMap(({ id, machines, endpoints }) =>
      [...machines, ...canonical(endpoints.map(({ address }) => address))].map(
        (address) => [address, `a server or a database of the region ${id}`] as const
      )
    ),
    ...own
  ])

/** Another agent has reported the address for longer, so that one's host is taken to be the machine. */
const isAnothers = (view: View, workload: Workload, address: string): boolean => {
  const rival = rivalAt(view, workload, address)
  return rival !== undefined && !isPod(rival) && rival.agent !== null
}

export const checkNotOwnHost = (view: View, own: OwnHosts, workload: Workload): OrRefusal<void> => {
  const found = workload.addresses.find(({ address }) => own.has(address) && !isAnothers(view, workload, address))
  if (found === undefined) return Either.void
  const cause = `its address ${found.address} is that of ${own.get(found.address)}`
  return illegal("quarantine_of_own_host", `${nameOf(workload)} cannot be quarantined, because ${cause}`)
}
