// Puts a host's rules in order with the entries that come from no rule, and in the terms that its agent knows.
import { derived } from "../../base/runtime/derived.js"
import { hostEntryOf, type HostLine, isEmpty } from "../../evaluator/host-policy/entries.js"
import type { HostEntry, HostRules } from "../../evaluator/host-policy/model.js"
import { can, isFirstRelease } from "../../evaluator/meaning/capabilities.js"
import { basisInQuarantine, basisOfExemption, type Exemption } from "../../evaluator/meaning/essential.js"
import { type Basis, passes, precedence } from "../../evaluator/meaning/precedence.js"
import { allTraffic, quarantineLines } from "../../evaluator/meaning/quarantine.js"
import { allIpv6 } from "../../evaluator/meaning/restrictions.js"
import type { Direction } from "../../evaluator/meaning/traffic.js"
import type { Recipient } from "./recipient.js"

/** An entry that comes from no rule, with its address set and its rank. */
type Line = Omit<HostLine, "digest"> & { readonly basis: Basis }

const exempting = derived((exemption: Exemption) => hostEntryOf("essential", exemption))

const ipv6Block: Line = {
  ...hostEntryOf("override_deny", { addresses: allIpv6, entries: allTraffic }),
  basis: "ipv6_blocked"
}

const exemptionsFor = (recipient: Recipient, direction: Direction, { restrictions }: HostRules): Array<Line> => {
  const { agent, essential, settings } = recipient
  return essential.exemptions[direction].flatMap((exemption) => {
    const basis = settings.quarantined
      ? basisInQuarantine(exemption, agent)
      : basisOfExemption(exemption, restrictions, agent)
    return basis === "nothing" || isEmpty(exemption) ? [] : { ...exempting(exemption), basis }
  })
}

const quarantinesFor = ({ agent, essential, quarantine }: Recipient, direction: Direction): Array<Line> =>
  (quarantine === null ? [] : quarantineLines(quarantine, essential, quarantine.role, direction))
    .filter((line) => !isEmpty(line))
    .map((line) => {
      const blocking = can(agent, "quarantine") ? "quarantine" : "override_deny"
      return { ...hostEntryOf(line.basis === "quarantine" ? blocking : "essential", line), basis: line.basis }
    })

const basisOf = ({ action }: HostEntry): Basis => (action === "allow_open" ? "allow" : action)

/**
 * An entry with names has every address in its set, so it must not reach an agent that would ignore the names. The first
 * release's skips it, and says so.
 */
const isUnderstood = ({ agent }: Recipient, { action, fqdns }: HostEntry): boolean =>
  (action !== "allow_open" || can(agent, "open_connections")) &&
  (fqdns.length === 0 || can(agent, "fqdns") || isFirstRelease(agent))

/** Exemptions that nothing comes between are one entry. */
const joinEssentials = (entries: ReadonlyArray<HostEntry>): Array<HostEntry> => {
  const joined: Array<HostEntry> = []
  for (const entry of entries) {
    const last = joined.at(-1)
    if (entry.action === "essential" && last?.action === "essential" && last.addressSet === entry.addressSet) {
      joined[joined.length - 1] = { ...last, services: [...last.services, ...entry.services] }
    } else joined.push(entry)
  }
  return joined
}

/** A host's entries in one direction, and the address sets that those of no rule name. */
export const entriesFor = (recipient: Recipient, direction: Direction, rules: HostRules) => {
  const { mode, settings } = recipient
  const added = [
    ...exemptionsFor(recipient, direction, rules),
    ...quarantinesFor(recipient, direction),
    ...(rules.restrictions.includes("ipv6") ? [ipv6Block] : [])
  ]
  const ofRules = rules[direction].filter((entry) => isUnderstood(recipient, entry))
  // A host that is put in a stricter mode for a quarantine's sake must block nothing more than it did.
  const isHarmless = (basis: Basis): boolean => passes(basis, mode) === passes(basis, settings.enforcementMode)
  const entries = precedence
    .filter(isHarmless)
    .flatMap((basis) => [
      ...added.filter((line) => line.basis === basis).map(({ entry }) => entry),
      ...ofRules.filter((entry) => basisOf(entry) === basis)
    ])
  return { entries: joinEssentials(entries), sets: added.map(({ set }) => set) }
}
