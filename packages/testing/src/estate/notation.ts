import type { Actor, IpListInput, LabelId, Scope, ServiceId } from "@firebreak/core"
import { parsePorts, type WrittenPorts } from "@firebreak/core/internal"
import { Array as Arr } from "effect"
import type { Selector, Side } from "./model.js"
import { mistake, type Names } from "./Names.js"

// These functions throw `InvalidInput`. The builder catches it, and adds the place in the estate.

export const entryOf = (text: string): WrittenPorts => {
  const entry = parsePorts(text)
  if (entry === undefined) throw mistake(`has "${text}" where ports such as "tcp/443" or "icmp/8" belong`)
  return entry
}

/** The protocol of one connection, with its port or its ICMP type and code. */
export const packetOf = (text: string): { proto: number; port?: number; icmpType?: number; icmpCode?: number } => {
  const { proto, port, toPort, icmpType, icmpCode } = entryOf(text)
  const lacksPort = (proto === 6 || proto === 17) && (port === null || port > 65_535)
  if (proto < 0 || proto > 255 || toPort !== null || lacksPort) {
    throw mistake(`has "${text}" where one port such as "tcp/443", or a protocol without ports, belongs`)
  }
  return { proto, port: port ?? undefined, icmpType: icmpType ?? undefined, icmpCode: icmpCode ?? undefined }
}

export const portRangeOf = (text: string): Pick<WrittenPorts, "port" | "toPort"> & { readonly proto: 6 | 17 } => {
  const { proto, port, toPort } = entryOf(text)
  if (proto !== 6 && proto !== 17) throw mistake(`has "${text}", which is not TCP or UDP and so needs a named service`)
  return { proto, port, toPort }
}

/** A service's name comes first, so a service may be called `icmp`. */
export const serviceOf = (names: Names, text: string): ServiceId | ReturnType<typeof portRangeOf> =>
  names.service.has(text) || parsePorts(text) === undefined ? names.service.find(text) : portRangeOf(text)

export const labelsOf = (names: Names, labels: Readonly<Record<string, string>> = {}): Array<LabelId> =>
  Object.entries(labels).map(([key, value]) => names.label.find(`${key}=${value}`))

const termOf = (names: Names, key: string, term: string, exclusion = false): Scope[number] => {
  const isLabel = names.label.has(`${key}=${term}`)
  if (!isLabel && !exclusion && term.startsWith("!")) return termOf(names, key, term.slice(1), true)
  if (!isLabel && term.startsWith("@")) return { labelGroup: names.labelGroup.find(term.slice(1)), exclusion }
  return { label: names.label.find(`${key}=${term}`), exclusion }
}

export const selectorOf = (names: Names, selector: Selector): Scope =>
  Object.entries(selector).flatMap(([key, terms]) => Arr.ensure(terms).map((term) => termOf(names, key, term)))

const actorOf = (names: Names, text: string): Partial<Actor> => {
  if (text === "all") return { actors: "ams" }
  const [, kind, name = ""] = /^(\w+):(.*)$/s.exec(text) ?? []
  if (kind === "workload" || kind === "ipList" || kind === "virtualService" || kind === "virtualServer") {
    return { [kind]: names[kind].find(name) }
  }
  throw mistake(`has "${text}" where labels, "all" or a name such as "workload:web-1" or "ipList:office" belong`)
}

export const sideOf = (names: Names, side: Side): Array<Partial<Actor>> =>
  Arr.ensure(side).flatMap<Partial<Actor>>((actor) =>
    typeof actor === "string" ? actorOf(names, actor) : selectorOf(names, actor)
  )

const isAddresses = (item: string): boolean => item.includes(":") || /^!?[\d./-]+$/.test(item)

export const ipListOf = (items: ReadonlyArray<string>): Omit<IpListInput, "name"> => ({
  ipRanges: items.filter(isAddresses).map((item) => {
    const [fromIp = "", ...last] = item.replace(/^!/, "").split("-")
    return { fromIp, toIp: last.length > 0 ? last.join("-") : null, exclusion: item.startsWith("!") }
  }),
  fqdns: items.filter((item) => !isAddresses(item)).map((fqdn) => ({ fqdn }))
})
