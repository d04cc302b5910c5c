// Reading what nft lists. Its text is read and not its JSON, which omits that a table was made dormant.
import { Option } from "effect"
import { createHash } from "node:crypto"
import { parseAddress } from "./addresses.js"
import type { Flow } from "./Backlog.js"
import { notedKinds } from "./outcomes.js"
import { boundsOf } from "./rules/peers.js"
import { flowSetSize } from "./rules/verdicts.js"
import { isIcmp } from "./services.js"
import { elementsIn, table, type TableSet } from "./table.js"

/** The agent's table without the elements of its sets. */
export interface Listing {
  readonly exists: boolean
  readonly fingerprint: string
  readonly ruleCount: number
  readonly chains: ReadonlyArray<string>
  readonly sets: ReadonlyArray<string>
  /** The table has flags, or things of a kind that the agent never makes. */
  readonly isStrange: boolean
}

const tablePattern = new RegExp(`^table ${table} \\{.*\\n([^]*?)^\\}$`, "m")
const chainPattern = /^\tchain [^]*?^\t\}$/gm
const rulePattern = /^\t\t(?!type )/gm

/** Reads a terse listing of tables. */
export const readListing = (text: string): Listing => {
  // Newer releases of nft add a set's count of elements as a remark.
  const body = tablePattern.exec(text)?.[1]?.replace(/\s*# count \d+/g, "")
  const namesOf = (kind: string): Array<string> =>
    Array.from(body?.matchAll(new RegExp(`^\\t${kind} (\\w+) \\{$`, "gm")) ?? [], ([, name = ""]) => name)
  return {
    exists: body !== undefined,
    fingerprint: createHash("sha256").update(String(body)).digest("hex"),
    ruleCount: (body?.match(chainPattern) ?? []).join("\n").match(rulePattern)?.length ?? 0,
    chains: namesOf("chain"),
    sets: namesOf("set"),
    isStrange: /^\t(?!\t|\}$|(chain|set) \w+ \{$)/m.test(body ?? "")
  }
}

const setPattern = /^\tset (\w+) \{\n[^]*?^\t\}$/gm
const flowPattern = /([\da-f.:]+) \. ([\da-f.:]+) \. (\d+) \. (\d+) \. (0x[\da-f]+) counter packets (\d+)/g

const flowOf = ([, from, to, protocol, number, kind, count]: ReadonlyArray<string>): Option.Option<Flow> =>
  Option.map(
    Option.all([Option.fromNullable(notedKinds[Number(kind)]), parseAddress(from), parseAddress(to)]),
    ([{ direction, outcome }, source, destination]) => {
      const [proto, port] = [Number(protocol), Number(number)]
      return {
        src: { ip: source },
        dst: { ip: destination },
        ...(isIcmp(proto)
          ? { service: { proto }, icmpType: port >> 8, icmpCode: port & 255 }
          : { service: { proto, port } }),
        flowDirection: direction,
        ...(outcome.decision === null ? {} : { policyDecision: outcome.decision, boundaryDecision: outcome.boundary }),
        state: "new",
        numConnections: Number(count)
      }
    }
  )

export interface Noted {
  readonly flows: ReadonlyArray<Flow>
  readonly usedSets: ReadonlyArray<string>
  readonly hasFullSet: boolean
}

/** Reads the numeric listings of some sets of flows. */
export const readNoted = (text: string): Noted => {
  const sets = Array.from(text.matchAll(setPattern), ([block, name = ""]) => ({
    name,
    elements: [...block.matchAll(flowPattern)]
  })).filter(({ elements }) => elements.length > 0)
  return {
    flows: sets.flatMap(({ elements }) => elements.flatMap((element) => Option.toArray(flowOf(element)))),
    usedSets: sets.map(({ name }) => name),
    hasFullSet: sets.some(({ elements }) => elements.length >= flowSetSize)
  }
}

/** nft has its own way of writing a range or an IPv6 address. What is no address is a port. */
const spelledOneWay = (element: string): string => (/[.:]/.test(element) ? boundsOf(element).join() : element)

/** Whether a whole listing of the table shows just the elements that the agent keeps in the sets. */
export const hasElementsOf = (text: string, sets: ReadonlyArray<TableSet>): boolean => {
  const blocks = new Map(Array.from(text.matchAll(setPattern), ([block, name]) => [name, block]))
  return sets.every((set) => {
    if (set.content === undefined) return true
    const listed = /elements = \{([^}]*)\}/.exec(blocks.get(set.name) ?? "")?.[1]?.match(/[^\s,]+/g) ?? []
    if (listed.some((element) => /[^\da-f.:/-]/.test(element))) return false
    const wanted = new Set(elementsIn(set).map(spelledOneWay))
    return listed.length === wanted.size && listed.every((element) => wanted.has(spelledOneWay(element)))
  })
}
