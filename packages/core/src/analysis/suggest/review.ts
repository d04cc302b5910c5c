// Why a rule is offered for review, and not recommended.
import { overlaps } from "../../evaluator/meaning/traffic.js"
import type { RiskyService } from "./risky.js"
import type { ReviewReason } from "./model.js"
import { isVast } from "./Outside.js"
import { type Candidate, type Doubt, entriesOfPorts, type Side } from "./parties.js"

const reasons: Record<Doubt | "unlabelled" | "named_hosts" | "many_addresses", string> = {
  rare: "It was seen too seldom to tell a job from an accident or an intruder",
  few_hosts: "Few of the hosts that have the source's labels did this, and the rule opens it to all of them",
  sweep_like:
    "Its source reached many groups on only some days, or many well-known ports of one host. It may be a periodic job, or a repeated scan",
  one_way:
    "It is steady UDP that was never answered. It may be a feed that needs no reply, or a client of a service that is gone",
  broadcast: "It is broadcast or multicast, which hosts receive whether or not they need it",
  unlabelled: "It names workloads that lack labels. Label them, and ask again",
  named_hosts: "It names workloads, since their labels would take in others that a deny or an assertion keeps apart",
  many_addresses: "It opens a very large range of addresses"
}

const causesOf = ({ labels, parties }: Side): Array<keyof typeof reasons> =>
  labels !== null
    ? []
    : parties.flatMap((party) => {
        if (party.kind === "addresses") return isVast(party.addresses) ? ["many_addresses" as const] : []
        return party.kind === "named" ? "named_hosts" : "unlabelled"
      })

export const riskyAmong = (
  risky: ReadonlyArray<RiskyService>,
  { ports }: Pick<Candidate, "ports">
): Array<RiskyService> => {
  const wanted = entriesOfPorts(ports)
  return risky.filter(({ entries }) => entries.some((entry) => wanted.some((own) => overlaps(entry, own))))
}

/** The reasons but for risky ports. */
export const doubtsAbout = ({ doubts, consumers, providers }: Candidate): Array<ReviewReason> =>
  [...new Set([...doubts, ...causesOf(consumers), ...causesOf(providers)])]
    .sort()
    .map((cause) => ({ cause, reason: reasons[cause] }))

export const riskOf = (risky: ReadonlyArray<RiskyService>): Array<ReviewReason> => {
  const names = risky.map(({ name, severity }) => `${name} (${severity})`).join(", ")
  return risky.length === 0 ? [] : [{ cause: "risky_port", reason: `Ransomware spreads through ${names}` }]
}
