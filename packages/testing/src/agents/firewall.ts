// A host's firewall. It goes by the policy that the host was sent, and shares no code with the engine's evaluator.
import { derived } from "@firebreak/core/internal"
import type { ApiOperations } from "@firebreak/http"
import { among } from "./addresses.js"

export type HostPolicy = ApiOperations["agentProtocol"]["policy"]["reply"]
export type Direction = "inbound" | "outbound"

type Entry = HostPolicy[Direction][number]
type AddressSet = HostPolicy["address_sets"][number]

/** What a host sees of a new connection, beside the other end's address. */
export interface Packet {
  readonly proto: number
  readonly port?: number | null | undefined
  readonly icmpType?: number | null | undefined
  readonly icmpCode?: number | null | undefined
  /** The name under which the source looked the destination up. */
  readonly fqdn?: string | undefined
  /** These two tell what listens at the destination. */
  readonly processName?: string | undefined
  readonly windowsServiceName?: string | undefined
}

export interface Judgement {
  readonly verdict: "allowed" | "potentially_blocked" | "blocked" | "unknown"
  /** The action of the entry that settled it. */
  readonly action: Entry["action"] | null
}

const testOf = derived(({ addresses }: AddressSet) => among(addresses))

const fitsName = (pattern: string, name: string): boolean =>
  new RegExp(`^${pattern.replace(/\.$/, "").replaceAll(".", "\\.").replace(/\*+/g, "[^.]*")}\\.?$`, "i").test(name)

const fitsService = (service: Entry["services"][number], packet: Packet): boolean => {
  const isOpenOr = (wanted: number | null, given: number | null | undefined): boolean =>
    wanted === null || wanted === given
  // Where the listener is not known, an entry that has a port is taken at its port.
  const fitsProgram = (wanted: string | null, given: string | undefined): boolean =>
    wanted === null || (given === undefined ? service.port !== null : given.toLowerCase() === wanted)
  const port = packet.proto === 6 || packet.proto === 17 ? (packet.port ?? -1) : -1
  return (
    isOpenOr(service.proto, packet.proto) &&
    (service.port === null || (service.port <= port && port <= (service.to_port ?? service.port))) &&
    isOpenOr(service.icmp_type, packet.icmpType) &&
    isOpenOr(service.icmp_code, packet.icmpCode) &&
    fitsProgram(service.process_name, packet.processName) &&
    fitsProgram(service.windows_service_name, packet.windowsServiceName)
  )
}

/** What a host under this policy does with a new connection to or from `peer`. A suspended host gives no verdict. */
export const judge = (policy: HostPolicy, direction: Direction, peer: string, packet: Packet): Judgement | null => {
  const mode = policy.enforcement_mode
  if (policy.suspended) return null
  const { fqdn } = packet
  const servesDhcp =
    packet.proto === 17 && (direction === "inbound" ? [67, 547] : [68, 546]).includes(packet.port ?? -1)
  const match = policy[direction].find(
    ({ action, address_set, services, fqdns }) =>
      action !== "allow_open" &&
      !(action === "quarantine" && servesDhcp) &&
      services.some((service) => fitsService(service, packet)) &&
      (fqdns.length === 0 || (fqdn !== undefined && fqdns.some((pattern) => fitsName(pattern, fqdn)))) &&
      policy.address_sets.some((set) => set.id === address_set && testOf(set)(peer))
  )
  const action = match?.action ?? null
  if (action === "quarantine") return { verdict: "blocked", action }
  if (mode === "idle") return { verdict: "unknown", action: null }
  if (action === "essential" || action === "allow") return { verdict: "allowed", action }
  const isEnforced = mode === "full" || (mode === "selective" && action !== null)
  return { verdict: isEnforced ? "blocked" : "potentially_blocked", action }
}
