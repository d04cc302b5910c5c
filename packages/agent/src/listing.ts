import { Option } from "effect"
import { createHash } from "node:crypto"
import { parseAddress } from "./addresses.js"
import type { Flow } from "./Backlog.js"
import { flowSets } from "./outcomes.js"
import { flowSetSize, table } from "./ruleset.js"
import { isIcmp } from "./services.js"

/** What `nft list table` shows. Its text is read and not its JSON, which omits that a table was made dormant. */
export interface Listing {
  /** A hash of everything but the noted flows. */
  readonly fingerprint: string
  readonly ruleCount: number
  readonly flows: ReadonlyArray<Flow>
  readonly hasFullSet: boolean
  /** Commands that remove just these flows from their sets, and so lose none that came since. */
  readonly forget: string
}

const flowSetPattern = /^\tset (seen_\w+) \{\n[^]*?^\t\}$/gm
const elementsPattern = /^\t\telements = \{[^}]*\}\n/m
const elementPattern = /([\da-f.:]+) \. ([\da-f.:]+) \. (\d+) \. (\d+) counter packets (\d+)/g
const chainPattern = /^\tchain [^]*?^\t\}$/gm
const rulePattern = /^\t\t(?!type )/gm

const flowOf = (set: string, [, from, to, protocol, number, count]: ReadonlyArray<string>): Option.Option<Flow> =>
  Option.map(
    Option.all([Option.fromNullable(flowSets.get(set)), parseAddress(from), parseAddress(to)]),
    ([{ direction, decision, boundary }, source, destination]) => {
      const [proto, port] = [Number(protocol), Number(number)]
      return {
        src: { ip: source },
        dst: { ip: destination },
        ...(isIcmp(proto)
          ? { service: { proto }, icmpType: port >> 8, icmpCode: port & 255 }
          : { service: { proto, port } }),
        flowDirection: direction,
        policyDecision: decision,
        boundaryDecision: boundary,
        state: "new",
        numConnections: Number(count)
      }
    }
  )

/** Reads the numeric listing of the table, which is empty when there is no table. */
export const readListing = (text: string): Listing => {
  const sets = Array.from(text.matchAll(flowSetPattern), ([block, name = ""]) => ({
    name,
    elements: [...block.matchAll(elementPattern)]
  })).filter(({ elements }) => elements.length > 0)
  // Newer releases of nft add a set's count of elements as a remark.
  const fixed = text.replace(flowSetPattern, (block) =>
    block.replace(elementsPattern, "").replace(/\s*# count \d+/, "")
  )
  return {
    fingerprint: createHash("sha256").update(fixed).digest("hex"),
    ruleCount: (fixed.match(chainPattern) ?? []).join("\n").match(rulePattern)?.length ?? 0,
    flows: sets.flatMap(({ name, elements }) => elements.flatMap((element) => Option.toArray(flowOf(name, element)))),
    hasFullSet: sets.some(({ elements }) => elements.length >= flowSetSize),
    forget: sets
      .map(({ name, elements }) => {
        const keys = elements.map((element) => element.slice(1, 5).join(" . "))
        return `delete element ${table} ${name} { ${keys.join(", ")} }\n`
      })
      .join("")
  }
}
