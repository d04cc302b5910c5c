/** The parts that rules are made of: ports, services, labels and sides. Each has a reader, which throws, and a writer. */
import { Array as Arr } from "effect"
import { groupBy } from "../../base/runtime/groupBy.js"
import { quoted } from "../../base/yaml/write.js"
import type { Actor, ScopeEntry } from "../actors.js"
import { anyIpList } from "../ip-lists.js"
import { builtInDimensions, type LabelId } from "../labels.js"
import { formatPorts, parsePorts, parseTypedPorts, type WrittenPorts } from "../service-notation.js"
import { hasPorts, type IngressService, type PortRange, protocols, type ServiceId } from "../services.js"
import { eachIn, inField, mistake } from "./mistakes.js"
import type { Selector, Side } from "./model.js"
import { anyName, type Namer, type Names } from "./Names.js"

/** One item stands for itself, and needs no list around it. */
export const oneOrList = <A>(items: ReadonlyArray<A>): A | ReadonlyArray<A> =>
  items.length === 1 ? Arr.unsafeGet(items, 0) : items

export const unlessEmpty = <A>(items: ReadonlyArray<A> = []): ReadonlyArray<A> | undefined =>
  items.length === 0 ? undefined : items

export const unless = <A>(value: A | undefined, usual: NoInfer<A>): A | undefined =>
  value === usual ? undefined : value

export const readPorts = (text: string): WrittenPorts => {
  const entry = parseTypedPorts(text)
  if (entry === undefined) throw mistake(`has ${quoted(text)} where ports such as "tcp/443" or "icmp/8" belong`)
  if (Math.max(entry.port ?? 0, entry.toPort ?? 0) > 65_535)
    throw mistake(`has ${quoted(text)}, but ports end at 65535`)
  if ((entry.toPort ?? Infinity) < (entry.port ?? 0)) throw mistake(`has ${quoted(text)}, which ends before it starts`)
  return entry
}

/** A protocol's number alone would look like a port. */
export const writePorts = (entry: Parameters<typeof formatPorts>[0]): string =>
  formatPorts(entry).replace(/^\d+$/, "proto/$&")

/** Read as a protocol's number, 22 would miss SSH, and 6 would open every port to somebody who meant one. */
export const refuseBareNumber = (text: string): void => {
  if (/^\d+$/.test(text)) throw mistake(`has ${quoted(text)} where a protocol and a port belong, as in tcp/${text}`)
}

export const readPortRange = (text: string): PortRange => {
  const { proto, port, toPort } = readPorts(text)
  if (proto === protocols.tcp || proto === protocols.udp) return { proto, port, toPort }
  throw mistake(`has ${quoted(text)}, which is not TCP or UDP and so needs a named service`)
}

/** The protocol of one connection, with its port or its ICMP type and code. */
export const readPacket = (text: string): { proto: number; port?: number; icmpType?: number; icmpCode?: number } => {
  const { proto, port, toPort, icmpType, icmpCode } = readPorts(text)
  if (Math.max(icmpType ?? 0, icmpCode ?? 0) > 255)
    throw mistake(`has ${quoted(text)}, but ICMP's types and codes end at 255`)
  if (proto < 0 || proto > 255 || toPort !== null || (hasPorts(proto) && port === null)) {
    throw mistake(`has ${quoted(text)} where one port such as "tcp/443", or a protocol without ports, belongs`)
  }
  return { proto, port: port ?? undefined, icmpType: icmpType ?? undefined, icmpCode: icmpCode ?? undefined }
}

const servicePrefix = "service:"

const isPorts = (text: string): boolean => /^[tu]/.test(text) && hasPorts(parsePorts(text)?.proto ?? null)

/**
 * TCP and UDP ports as the writer spells them are always ports, so that no new service can change what an export says.
 * Otherwise a name comes first, and so a service may be called `icmp` or `443/TCP`.
 */
export const readService = (names: Names, text: string): IngressService => {
  if (text.startsWith(servicePrefix)) return names.service.find(text.slice(servicePrefix.length))
  const isName = !isPorts(text) && (names.service.get(text) !== undefined || parseTypedPorts(text) === undefined)
  if (isName) return names.service.find(text)
  refuseBareNumber(text)
  return readPortRange(text)
}

export const writeService = (namer: Namer, service: typeof IngressService.Encoded): string => {
  if (typeof service !== "number") return formatPorts(service)
  const name = namer.name("service", service)
  return isPorts(name) || name.startsWith(servicePrefix) ? servicePrefix + name : name
}

export const readServiceName = (names: Names, text: string): ServiceId => {
  const service = readService(names, text)
  if (typeof service !== "number") throw mistake(`has ${quoted(text)} where a service's name belongs`)
  return service
}

export const readLabel = (names: Names, key: string, value: string): LabelId => {
  if (key.includes("=")) throw mistake(`has the key ${quoted(key)}. Write a label as "key: value"`)
  return names.label.find(`${key}=${value}`)
}

/** Reads labels that something carries, as in `{ role: "web", env: "prod" }`. */
export const readLabelSet = (names: Names, labels: Readonly<Record<string, string>> = {}): Array<LabelId> =>
  Object.entries(labels).map(([key, value]) => readLabel(names, key, value))

const usualKeys = Object.keys(builtInDimensions)
const rankOf = (key: string): string => String(usualKeys.includes(key) ? usualKeys.indexOf(key) : `9${key}`)
const inKeyOrder = <A>(entries: Iterable<readonly [string, A]>): Record<string, A> =>
  Object.fromEntries([...entries].sort(([a], [b]) => (rankOf(a) < rankOf(b) ? -1 : 1)))

export const writeLabelSet = (namer: Namer, ids: ReadonlyArray<LabelId> = []): Record<string, string> | undefined =>
  ids.length === 0 ? undefined : inKeyOrder(ids.map(namer.label).map(({ key, value }) => [key, value]))

const readTerm = (names: Names, key: string, term: string): ScopeEntry => {
  const [, not, mark, name = ""] = /^(!?)([@=]?)(.*)$/s.exec(term) ?? []
  const exclusion = not === "!"
  if (mark !== "@") return { label: readLabel(names, key, name), exclusion }
  const labelGroup = names.labelGroup.find(name)
  const ownKey = names.keyOfGroup(labelGroup) ?? key
  if (ownKey !== key) throw mistake(`names the label group ${quoted(name)}, whose key is ${quoted(ownKey)}`)
  return { labelGroup, exclusion }
}

export const readSelector = (names: Names, selector: Selector): Array<ScopeEntry> =>
  Object.entries(selector).flatMap(([key, terms]) => {
    const entries = eachIn(key, terms, (term: string) => readTerm(names, key, term))
    // A key that a selector lacks is left open, which is the opposite of what an empty list seems to say.
    if (entries.length === 0) throw mistake("must have at least one value", key)
    return entries
  })

/** Reads a selector where only labels may stand. */
export const readPlainLabels = (names: Names, field: string, selector: Selector): Array<LabelId> =>
  inField(field, () =>
    readSelector(names, selector).map(({ label, exclusion }) => {
      if (label === undefined || exclusion) throw mistake("may hold neither a label group nor an exclusion")
      return label
    })
  )

type Entry = typeof ScopeEntry.Encoded

const writeTerm = (namer: Namer, { label, labelGroup, exclusion }: Entry): Array<{ key: string; term: string }> => {
  const not = exclusion ? "!" : ""
  if (labelGroup !== undefined) {
    const { key, name } = namer.labelGroup(labelGroup)
    return [{ key, term: `${not}@${name}` }]
  }
  if (label === undefined) return []
  const { key, value } = namer.label(label)
  return [{ key, term: `${not}${/^[!@=]/.test(value) ? "=" : ""}${value}` }]
}

/** The order of labels means nothing, so they are sorted. */
export const writeSelector = (namer: Namer, entries: ReadonlyArray<Entry>): Selector => {
  const byKey = groupBy(
    entries.flatMap((entry) => writeTerm(namer, entry)),
    ({ key }) => key
  )
  return inKeyOrder(
    Array.from(byKey, ([key, terms]) => [key, oneOrList([...new Set(terms.map(({ term }) => term))].sort())])
  )
}

const actorKinds = ["workload", "ipList", "virtualService", "virtualServer"] as const

const readActor = (names: Names, text: string): Actor => {
  const exclusion = false
  if (text === "all") return { actors: "ams", exclusion }
  if (text === "containerHost") return { actors: "container_host", exclusion }
  if (text === `ipList:${anyName}` && names.ipList.get(anyName) === undefined) return { ipList: anyIpList, exclusion }
  const kind = actorKinds.find((name) => text.startsWith(`${name}:`))
  if (kind !== undefined) return { [kind]: names[kind].find(text.slice(kind.length + 1)), exclusion }
  throw mistake(`has ${quoted(text)} where labels, "all" or a name such as "workload:web-1" or "ipList:office" belong`)
}

export const readSide = (names: Names, field: string, side: Side): Array<Actor> =>
  eachIn(field, side, (actor: string | Selector) =>
    typeof actor === "string" ? [readActor(names, actor)] : readSelector(names, actor)
  ).flat()

/** The labels come first, as one selector, and the other actors follow in the order of their names. */
export const writeSide = (namer: Namer, actors: ReadonlyArray<typeof Actor.Encoded>): Side => {
  const labelled = actors.filter(({ label, labelGroup }) => (label ?? labelGroup) !== undefined)
  const named = actors.flatMap((actor) => {
    if (actor.actors !== undefined) return actor.actors === "ams" ? "all" : "containerHost"
    return actorKinds.flatMap((kind) => (actor[kind] === undefined ? [] : `${kind}:${namer.name(kind, actor[kind])}`))
  })
  return oneOrList([...(labelled.length === 0 ? [] : [writeSelector(namer, labelled)]), ...named.sort()])
}
