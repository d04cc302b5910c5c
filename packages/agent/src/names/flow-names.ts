// Several names may share an address, and a packet does not say which of them its program asked for. A flow is given
// the name that accounts for its verdict, so that the server, judging by that name, comes to the same one.
import { Array as Arrays, Order } from "effect"
import type { Flow } from "../Backlog.js"
import type { Entry, Policy, Service } from "../protocol.js"
import type { Learned } from "./LearnedNames.js"
import { matcherOf } from "./patterns.js"

export interface NamedEntry extends Pick<Entry, "action" | "services" | "fqdns"> {
  readonly matches: (name: string) => boolean
}

export const namedEntriesOf = (policy: Policy | null): Array<NamedEntry> =>
  (policy?.outbound ?? [])
    .filter(({ fqdns }) => fqdns.length > 0)
    .map(({ action, services, fqdns }) => ({ action, services, fqdns, matches: matcherOf(fqdns) }))

const covers = ({ proto, port, toPort, icmpType, icmpCode }: Service, flow: Flow): boolean => {
  const used = flow.service.port ?? -1
  return (
    (proto === null || proto === flow.service.proto) &&
    (port === null || (used >= port && used <= (toPort ?? port))) &&
    (icmpType === null || icmpType === flow.icmpType) &&
    (icmpCode === null || icmpCode === flow.icmpCode)
  )
}

/** The action of the entry that the packet met, or null for a flow without a verdict. */
const actionBehind = ({ policyDecision, boundaryDecision }: Flow): Entry["action"] | "nothing" | null => {
  if (!policyDecision || policyDecision === "unknown") return null
  if (policyDecision === "allowed") return "allow"
  if (boundaryDecision === "blocked_by_override_deny") return "override_deny"
  return boundaryDecision ? "deny" : "nothing"
}

/** Chooses among the names of a flow's destination, which come with the one that was heard last at the end. */
export const nameOnFlow = (
  flow: Flow,
  names: ReadonlyArray<Learned>,
  entries: ReadonlyArray<NamedEntry>,
  nowMillis: number
): string | undefined => {
  const serving = entries.filter(({ services }) => services.some((service) => covers(service, flow)))
  const action = actionBehind(flow)
  const candidates = names.toReversed().map(({ name, untilMillis }) => ({
    name,
    hasEnded: untilMillis <= nowMillis,
    place: serving.findIndex(({ matches }) => matches(name))
  }))
  const deciding = candidates.filter(
    ({ place }) => place >= 0 && (action === null || serving[place]?.action === action)
  )
  // An entry on addresses may have come before the one on a name. The default never does.
  const harmless = candidates.filter(({ place, hasEnded }) => place < 0 || (!hasEnded && action !== "nothing"))
  const order = Order.tuple(Order.boolean, Order.number)
  const [best] = [
    ...Arrays.sortWith(deciding, ({ hasEnded, place }) => [hasEnded, place] as const, order),
    ...Arrays.sortWith(harmless, ({ hasEnded }) => hasEnded, Order.boolean)
  ]
  return best?.name
}
