// What the rules need to know of the host: its links, its sockets, and whether it translates addresses.
import { Effect, Option } from "effect"
import ipaddr from "ipaddr.js"
import { createReadStream } from "node:fs"
import { type Address, familyOf, isPeer, isRoutable, parseAddress } from "./addresses.js"
import type { Flow } from "./Backlog.js"
import { attempt, type Failure } from "./Failure.js"
import { readContainerSides, readInterfaces, readIsForwarding } from "./host.js"
import { hasNatChain } from "./nft.js"
import { firstClientPort } from "./rules/words.js"
import { parseSockets, readIfThere, type Socket } from "./sockets.js"
import { transmissionOn } from "./transmission.js"

export interface Surroundings {
  /** The workload's addresses. */
  readonly addresses: ReadonlyArray<{ readonly address: Address; readonly prefix: number | null }>
  /** The links that hold those addresses, or have held some. */
  readonly uplinks: ReadonlyArray<string>
  /** The links with addresses that are not the workload's, such as `docker0`. */
  readonly containerLinks: ReadonlyArray<string>
  /** Whether an address is one of broadcast or multicast, on any of the host's links. */
  readonly isGroup: (address: string) => boolean
  readonly isTranslating: boolean
  /** Every port that has been seen listening, since a connection can outlive its listener. */
  readonly tcpListeners: ReadonlyArray<number>
  readonly udpServers: ReadonlyArray<number>
  readonly udpClients: ReadonlyArray<{ readonly local: number; readonly remote: number }>
}

export const unknownSurroundings: Surroundings = {
  addresses: [],
  uplinks: [],
  containerLinks: [],
  isGroup: () => false,
  isTranslating: true,
  tcpListeners: [],
  udpServers: [],
  udpClients: []
}

/** The kernel lists its listeners first, so the connections of a busy host need not be read. */
const readTcpListeners = async (path: string): Promise<Array<Socket>> => {
  let text = ""
  for await (const chunk of createReadStream(path, "utf8")) {
    text += chunk
    if (/^ *\d+: \S+ \S+ 0[^A] /m.test(chunk)) break
  }
  return parseSockets("tcp", text.slice(0, text.lastIndexOf("\n")))
}

const readSockets = async (): Promise<Record<"tcp" | "udp", Array<Socket>>> => {
  const each = async (read: (suffix: string) => Promise<Array<Socket>>): Promise<Array<Socket>> =>
    (await Promise.all(["", "6"].map(read))).flat().filter(({ local }) => ipaddr.parse(local.ip).range() !== "loopback")
  const [tcp, udp] = await Promise.all([
    each((suffix) => readTcpListeners(`/proc/net/tcp${suffix}`).catch(() => [])),
    each(async (suffix) => parseSockets("udp", await readIfThere(`/proc/net/udp${suffix}`)))
  ])
  return { tcp, udp }
}

const listening = (sockets: ReadonlyArray<Socket>): Array<number> =>
  sockets.flatMap(({ state, local }) => (state === "listening" ? local.port : []))

const distinct = <A extends string | number>(items: ReadonlyArray<A>): Array<A> => [...new Set(items)].sort()

/** An address with a label, such as `eth0:1`, is on the link before the colon. */
const linkOf = ({ name }: { readonly name: string }): string => name.replace(/:.*/, "")

const isPlain = (link: string): boolean => /^[\w.@+-]+$/.test(link)

const readIsTranslating: Effect.Effect<boolean, Failure> = Effect.gen(function* () {
  const legacy = ["ip", "ip6"].map((family) => readIfThere(`/proc/net/${family}_tables_names`))
  const [isForwarding, ...tables] = yield* Effect.promise(() => Promise.all([readIsForwarding(), ...legacy]))
  return isForwarding || tables.some((names) => /^nat$/m.test(names)) || (yield* hasNatChain)
})

/** Only stateless entries depend on whether the host translates, and finding that out is the costly part. */
export const readSurroundings = (before: Surroundings, hasStateless: boolean): Effect.Effect<Surroundings, Failure> =>
  Effect.gen(function* () {
    const isTranslating = !hasStateless || (yield* readIsTranslating)
    return yield* attempt("read the host's links and sockets", async () => {
      const [own, sides, { tcp, udp }] = [readInterfaces(), readContainerSides(), await readSockets()]
      const [ownLinks, containerLinks] = [own.map(linkOf), sides.map(linkOf)]
      const transmissionTo = transmissionOn([...own, ...sides])
      const uplinks = distinct([...ownLinks, ...before.uplinks.filter((link) => !containerLinks.includes(link))])
      return {
        addresses: own.flatMap(({ address, cidrBlock }) =>
          Option.toArray(
            Option.map(parseAddress(address), (parsed) => ({ address: parsed, prefix: cidrBlock ?? null }))
          )
        ),
        // An uplink that a rule cannot name would pass for a container's side, so then no link is taken for one.
        uplinks: uplinks.every(isPlain) ? uplinks : [],
        containerLinks: distinct(containerLinks.filter(isPlain)),
        isGroup: (address: string) => transmissionTo(address) !== undefined,
        isTranslating,
        tcpListeners: distinct([...before.tcpListeners, ...listening(tcp)]),
        udpServers: distinct(listening(udp).filter((port) => port < firstClientPort)),
        udpClients: udp.flatMap(({ state, local, remote }) =>
          state === "connected" ? { local: local.port, remote: remote.port } : []
        )
      }
    })
  })

const isOnLink = (ip: string, { address, prefix }: Surroundings["addresses"][number]): boolean =>
  prefix !== null && ipaddr.parse(ip).match(ipaddr.parse(address), prefix)

/**
 * The server knows a host by the workload's addresses. So where a flow has a container's address at the host's end, it
 * gets the host's address on the peer's network, or else the host's first. So does a flow on a link-local address, for
 * which one of the other family will do, since a verdict goes by the peer's.
 */
export const asHostsOwn = (flow: Flow, { addresses, isGroup }: Surroundings): Flow => {
  const [own, peer] = flow.flowDirection === "inbound" ? (["dst", "src"] as const) : (["src", "dst"] as const)
  const { ip } = flow[own]
  const candidates = addresses.filter(({ address }) => familyOf(address) === familyOf(ip))
  const isDiscovery = flow.service.proto === 58 && (flow.icmpType ?? 0) >= 130
  if (candidates.some(({ address }) => address === ip) || !isPeer(ip) || isGroup(ip) || isDiscovery) return flow
  const chosen =
    candidates.find((each) => isOnLink(flow[peer].ip, each)) ??
    candidates[0] ??
    (isRoutable(ip) ? undefined : addresses[0])
  return chosen === undefined ? flow : { ...flow, [own]: { ip: chosen.address } }
}
