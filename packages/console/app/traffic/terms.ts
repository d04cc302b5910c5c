// What a search for flows can be limited to. A term stands in the URL as its id, such as `label:12` or `address:10.0.0.0/8`.
import { api, type Body, idOf, type Reply } from "../api/client.js"
import { isAddress, isDomainName } from "../policy/addresses.js"
import { type PortEntry, portsFor, readPorts, writePorts } from "../policy/ports.js"
import { searchLabels } from "../ui/LabelPicker.js"
import type { Label } from "../ui/marks.js"
import type { Pickable } from "../ui/Picker.js"

type Search = Body<"traffic", "search">
type Actor = NonNullable<Search["sources"]["include"]>[number][number]
type Service = NonNullable<Search["services"]["include"]>[number]

export interface Term extends Pickable {
  readonly actor?: Actor
  /** The key of a label or a label group. */
  readonly labelKey?: string
  readonly services?: ReadonlyArray<Service>
}

interface Named {
  readonly href: string
  readonly name: string | null
}

const ofLabel = ({ href, key, value }: Label): Term => ({
  id: `label:${idOf({ href })}`,
  kind: key,
  text: value,
  labelKey: key,
  actor: { label: { href } }
})

const ofLabelGroup = ({ href, key, name }: Reply<"labelGroups", "list">[number]): Term => ({
  id: `group:${idOf({ href })}`,
  kind: `${key} group`,
  text: name,
  labelKey: key,
  actor: { label_group: { href } }
})

const ofWorkload = ({ href, name, hostname }: Named & { readonly hostname: string | null }): Term => ({
  id: `workload:${idOf({ href })}`,
  kind: "Workload",
  text: name || hostname || "Unnamed workload",
  actor: { workload: { href } }
})

const ofIpList = ({ href, name }: Reply<"ipLists", "list">[number]): Term => ({
  id: `list:${idOf({ href })}`,
  kind: "IP list",
  text: name,
  actor: { ip_list: { href } }
})

const ofAddress = (text: string): Term => ({
  id: `address:${text}`,
  kind: "Address",
  text,
  actor: { ip_address: text }
})

const ofDomain = (text: string): Term => ({ id: `domain:${text}`, kind: "Domain", text, actor: { fqdn: text } })

const ofProgram = (text: string): Term => ({
  id: `program:${text}`,
  kind: "Program",
  text,
  services: [{ process_name: text }]
})

const ofService = ({ href, name, ...service }: Reply<"services", "get">): Term => ({
  id: `service:${idOf({ href })}`,
  kind: "Service",
  text: name,
  services: [
    ...(service.service_ports ?? []),
    ...(service.windows_services ?? []),
    ...(service.windows_egress_services ?? [])
  ].map(({ proto, port, to_port, process_name, service_name }: NonNullable<typeof service.service_ports>[number]) => ({
    proto,
    port,
    to_port,
    process_name,
    windows_service_name: service_name
  }))
})

const ofPorts = ({ proto, port, to_port }: PortEntry): Term => {
  const text = writePorts({ proto, port, to_port })
  return {
    id: `port:${text}`,
    kind: port === undefined ? "Protocol" : "Port",
    text,
    services: [{ proto, port, to_port }]
  }
}

const termOf = async (term: string): Promise<Term> => {
  const [, kind, id = ""] = /^(\w+):(.+)$/s.exec(term) ?? []
  const ports = kind === "port" && readPorts(id)
  if (ports) return ofPorts(ports)
  if (kind === "address") return ofAddress(id)
  if (kind === "domain") return ofDomain(id)
  if (kind === "program") return ofProgram(id)
  if (kind === "label") return ofLabel(await api.labels.get({ params: { id } }))
  if (kind === "group") return ofLabelGroup(await api.labelGroups.get({ params: { id } }))
  if (kind === "workload") return ofWorkload(await api.workloads.get({ params: { id } }))
  if (kind === "list") return ofIpList(await api.ipLists.get({ params: { id } }))
  if (kind === "service") return ofService(await api.services.get({ params: { id } }))
  throw new Error(`The address of this page has "${term}", which is not something to search for`)
}

export const writeTerms = (ids: ReadonlyArray<string>): string =>
  ids.map((id) => id.replace(/[%,]/g, encodeURIComponent)).join()

export const readTerms = (text = ""): Promise<Array<Term>> =>
  Promise.all(
    text
      .split(",")
      .filter(Boolean)
      .map((id) => termOf(id.replace(/%(25|2C)/g, decodeURIComponent)))
  )

const offered = 8

/** The server says whether an address is a good one. */
export const searchEnds = async (text: string, signal: AbortSignal): Promise<Array<Term>> => {
  if (isAddress(text.replace(/\/\d+$/, ""))) return [ofAddress(text)]
  const [name, max_results] = [text || undefined, offered]
  const [labels, groups, lists, named, hosts] = await Promise.all([
    searchLabels(text, signal),
    api.labelGroups.list({ query: { name, max_results }, signal }),
    api.ipLists.list({ query: { name, max_results }, signal }),
    name ? api.workloads.list({ query: { name, max_results }, signal }) : [],
    name ? api.workloads.list({ query: { hostname: name, max_results }, signal }) : []
  ])
  return [
    ...labels.map(ofLabel),
    ...groups.map(ofLabelGroup),
    ...lists.map(ofIpList),
    ...new Map([...named, ...hosts].map((host) => [host.href, ofWorkload(host)])).values(),
    ...(isDomainName(text.replaceAll("*", "x")) ? [ofDomain(text)] : [])
  ]
}

export const searchServices = async (text: string, signal: AbortSignal): Promise<Array<Term>> => {
  const ports = portsFor(text).map(ofPorts)
  const services = await api.services.list({
    query: { name: text || undefined, sort: "name", max_results: 30 },
    signal
  })
  return [...ports, ...services.map(ofService), ...(text && ports.length === 0 ? [ofProgram(text)] : [])]
}

/** As in a rule, labels of different keys must all match, and anything else is an alternative. */
export const alternativesOf = (terms: ReadonlyArray<Term>): Array<Array<Actor>> => {
  const actorsOf = (key: string | undefined): Array<Actor> =>
    terms.flatMap(({ labelKey, actor }) => (labelKey === key && actor ? [actor] : []))
  const keys = [...new Set(terms.flatMap(({ labelKey }) => labelKey ?? []))]
  const labelSets = keys.reduce<Array<Array<Actor>>>(
    (sets, key) => sets.flatMap((set) => actorsOf(key).map((actor) => [...set, actor])),
    [[]]
  )
  return [...labelSets.filter((set) => set.length > 0), ...actorsOf(undefined).map((actor) => [actor])]
}

export const servicesOf = (terms: ReadonlyArray<Term>): Array<Service> => terms.flatMap(({ services = [] }) => services)
