// A host's firewall, written from docs/agents.md alone. It shares no code with the engine.
import { BlockList, isIPv6 } from "node:net"

const familyOf = (address) => (isIPv6(address) ? "ipv6" : "ipv4")

const holds = (items, address) => {
  const family = familyOf(address)
  const list = new BlockList()
  for (const item of items) {
    const [first, rest] = item.split(/[/-]/)
    if (familyOf(first) !== family) continue
    if (item.includes("/")) list.addSubnet(first, Number(rest), family)
    else list.addRange(first, rest ?? first, family)
  }
  return list.check(address, family)
}

const fitsName = (pattern, name) =>
  new RegExp(`^${pattern.replace(/\.$/, "").replaceAll(".", "\\.").replaceAll("*", "[^.]*")}\\.?$`, "i").test(name)

const fitsService = (service, flow) => {
  const isOpenOr = (field) => service[field] === null || service[field] === flow[field]
  const fitsProgram = (field) =>
    service[field] === null ||
    (flow[field] === undefined ? service.port !== null : flow[field].toLowerCase() === service[field])
  const fitsPort =
    service.port === null || ([6, 17].includes(flow.proto) && service.port <= flow.port && flow.port <= service.toPort)
  return (
    fitsPort &&
    ["proto", "icmpType", "icmpCode"].every(isOpenOr) &&
    ["processName", "windowsServiceName"].every(fitsProgram)
  )
}

/** The verdict that a host under this policy gives a new connection with the address `peer`. */
export const verdictUnder = (policy, direction: "inbound" | "outbound", peer: string, flow) => {
  const mode = policy.enforcementMode
  if (policy.suspended) return null
  if (mode === "idle") return "unknown"
  const action = policy[direction].find(
    ({ addressSet, services, fqdns }) =>
      services.some((service) => fitsService(service, flow)) &&
      (fqdns.length === 0 || (flow.fqdn !== undefined && fqdns.some((pattern) => fitsName(pattern, flow.fqdn)))) &&
      holds(policy.addressSets.find(({ id }) => id === addressSet).addresses, peer)
  )?.action
  if (action === "essential" || action === "allow") return "allowed"
  return mode === "full" || (mode === "selective" && action !== undefined) ? "blocked" : "potentially_blocked"
}
