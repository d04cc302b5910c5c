import type { Capability, Heartbeat, linuxAgentCapabilities } from "@firebreak/core/internal"
import { createRequire } from "node:module"
import { hostname, machine, networkInterfaces, release } from "node:os"
import { isRoutable } from "./addresses.js"
import { built } from "./built.js"
import { isContainerSide } from "./container-sides.js"
import { isInOwnGroup } from "./own-group.js"
import { readIfThere } from "./sockets.js"

export const version = (): string => {
  const manifest: { readonly version: string } = built ?? createRequire(import.meta.url)("../package.json")
  return manifest.version
}

const maxInterfaces = 256

type Interfaces = ReadonlyArray<NonNullable<Heartbeat["interfaces"]>[number] & { readonly address: string }>

/** The addresses of the interfaces that are up. One with only a link-local address comes with every container. */
const addressesOn = (isChosen: (name: string) => boolean, isWanted = isRoutable): Interfaces =>
  Object.entries(networkInterfaces())
    .filter(([name, addresses = []]) => addresses.some(({ address }) => isRoutable(address)) && isChosen(name))
    .flatMap(([name, addresses = []]) =>
      addresses
        .filter(({ address }) => isWanted(address))
        .map(({ address, cidr }) => ({
          name,
          address,
          cidrBlock: cidr === null ? null : Number(cidr.split("/")[1]),
          linkState: "up" as const,
          defaultGatewayAddress: null,
          friendlyName: null
        }))
    )

/** The workload's addresses. */
export const readInterfaces = (): Interfaces => addressesOn((name) => !isContainerSide(name)).slice(0, maxInterfaces)

/** Link-local addresses mean nothing to rules, but peers must block them too if the host is quarantined. */
export const readReportedInterfaces = (): Interfaces => {
  const linkLocal = addressesOn(
    (name) => !isContainerSide(name),
    (address) => address.startsWith("fe80:")
  )
  return [...readInterfaces(), ...linkLocal].slice(0, maxInterfaces)
}

/** The addresses that the host has only towards its containers and guests, and that many other hosts have too. */
export const readContainerSides = (): Interfaces => addressesOn(isContainerSide)

export interface Facts {
  readonly hostname: string
  readonly osId: string
  readonly osDetail: string
  readonly agentVersion: string
  readonly interfaces: Interfaces
  readonly capabilities: ReadonlyArray<Capability>
  readonly isForwarding: boolean
}

/** The agent takes only types from core, and this one keeps the two lists the same. */
const capabilities: typeof linuxAgentCapabilities = [
  "essential_traffic",
  "forwarded_traffic",
  "open_connections",
  "quarantine",
  "fqdns",
  "stateless",
  "traceroute"
]

/** Those that depend on no other program. */
export const ownCapabilities = (): ReadonlyArray<Capability> =>
  capabilities.filter((capability) => capability !== "fqdns" || isInOwnGroup())

export const readFacts = async (): Promise<Facts> => {
  const osRelease = await readIfThere("/etc/os-release")
  const field = (name: string): string | undefined => new RegExp(`^${name}="?([^"\n]+)`, "m").exec(osRelease)?.[1]
  return {
    hostname: hostname(),
    osId: [field("ID") ?? "linux", machine(), field("VERSION_CODENAME") ?? field("VERSION_ID") ?? []].flat().join("-"),
    osDetail: `${release()} (${field("PRETTY_NAME") ?? "Linux"})`,
    agentVersion: version(),
    interfaces: readReportedInterfaces(),
    capabilities: ownCapabilities(),
    isForwarding: await readIsForwarding()
  }
}

export const readIsForwarding = async (): Promise<boolean> => {
  const switches = ["ipv4/ip_forward", "ipv6/conf/all/forwarding"].map((name) => readIfThere(`/proc/sys/net/${name}`))
  return (await Promise.all(switches)).some((value) => Number(value) !== 0)
}
