import { AddressSet } from "../base/addresses/AddressSet.js"
import { fqdnMatcher } from "../base/addresses/fqdn.js"
import { groupBy } from "../base/runtime/groupBy.js"
import type { View } from "../records/catalog/View.js"
import { ipListKind } from "../records/ip-lists.js"
import { addressesOf } from "../records/ip-ranges.js"
import { membersOf } from "../records/label-group-members.js"
import { labelGroupKind } from "../records/label-groups.js"
import type { LabelId } from "../records/labels.js"
import { protocols } from "../records/services.js"
import type { Flow, FlowEnd, FlowTraits } from "./model.js"
import type { FlowActor, FlowService, FlowSearch, EndFilter } from "./query.js"
import { remember } from "./remember.js"
import { isFrom } from "./sources.js"

type EndTest = (end: FlowEnd, traits: FlowTraits) => boolean
type Groups = EndFilter["include"]

/** The labels that an actor stands for, if it stands for labels. Groups and IP lists are read from the draft. */
export const labelsOfActor = ({ label, labelGroup }: FlowActor, view: View): ReadonlySet<LabelId> | undefined => {
  if (label !== undefined) return new Set([label])
  return labelGroup === undefined ? undefined : membersOf(view.table(labelGroupKind), labelGroup)
}

/** The addresses that an actor stands for, if it stands for addresses. */
export const addressesOfActor = ({ ipAddress, ipList }: FlowActor, view: View): AddressSet | undefined => {
  if (ipAddress !== undefined) return AddressSet.ofBlocks([ipAddress])
  if (ipList === undefined) return undefined
  const list = view.table(ipListKind).get(ipList)
  return list === undefined ? AddressSet.of([]) : addressesOf(list)
}

export const filled = (groups: Groups): Groups => groups.filter((group) => group.length > 0)

const actorTest = (actor: FlowActor, search: FlowSearch, view: View): EndTest => {
  const { workload: id, fqdn, transmission } = actor
  const labels = labelsOfActor(actor, view)
  if (labels !== undefined) return ({ workload }) => workload?.labels.some((label) => labels.has(label)) ?? false
  const addresses = addressesOfActor(actor, view)
  if (addresses !== undefined) {
    const takesWorkloads = actor.ipList === undefined || !search.excludeWorkloadsFromIpListQuery
    return ({ address, workload }) => (takesWorkloads || workload === null) && addresses.has(address)
  }
  if (fqdn !== undefined) {
    const matches = fqdnMatcher(fqdn)
    return (_, traits) => traits.fqdn !== undefined && matches(traits.fqdn)
  }
  if (transmission !== undefined) return (_, traits) => (traits.transmission ?? "unicast") === transmission
  return ({ workload }) => workload !== null && (id === undefined || workload.id === id)
}

const testsTraits = (group: ReadonlyArray<FlowActor>): boolean =>
  group.some(({ fqdn, transmission }) => fqdn !== undefined || transmission !== undefined)

const noTraits: FlowTraits = { direction: "inbound" }

/** Whether any group matches, or null when there is none. Most groups ask only of the end, so that answer is kept. */
const groupsTest = (given: Groups, search: FlowSearch, view: View): EndTest | null => {
  const groups = filled(given)
  if (groups.length === 0) return null
  const anyOf = (some: Groups): EndTest => {
    const tests = some.map((group) => group.map((actor) => actorTest(actor, search, view)))
    return (end, traits) => tests.some((group) => group.every((test) => test(end, traits)))
  }
  const [ofEnd, ofBoth] = [anyOf(groups.filter((group) => !testsTraits(group))), anyOf(groups.filter(testsTraits))]
  const known = remember((end: FlowEnd) => ofEnd(end, noTraits))
  return (end, traits) => known(end) || ofBoth(end, traits)
}

/** The Go client sends a `toPort` of 0 for none. */
const portsOf = ({ port, toPort }: FlowService): readonly [first: number, last: number] =>
  port === null ? [0, toPort || 65_535] : [port, toPort || port]

/** Stands for any protocol or any name. */
const any = ""

type ByKey<A> = ReadonlyMap<number | string, A>

const indexBy = <A>(
  services: ReadonlyArray<FlowService>,
  keyOf: (service: FlowService) => number | string,
  inner: (alike: ReadonlyArray<FlowService>) => A
): ByKey<A> => new Map([...groupBy(services, keyOf)].map(([key, alike]) => [key, inner(alike)]))

/** Tests the entries that ask for this key, and those that take any. */
const someAt = <A>(index: ByKey<A>, key: number | string | undefined, test: (entry: A) => boolean): boolean => {
  const [open, own] = [index.get(any), key === undefined ? undefined : index.get(key)]
  return (open !== undefined && test(open)) || (own !== undefined && test(own))
}

/** Ports merge as addresses do. */
export const portSetOf = (services: ReadonlyArray<FlowService>): AddressSet =>
  AddressSet.of(services.map(portsOf).map(([first, last]) => ({ first: BigInt(first), last: BigInt(last) })))

/** Entries that agree in protocol and names share one set of ports, so a flow is held against eight sets at most. */
const servicesTest = (services: ReadonlyArray<FlowService>): ((flow: Flow) => boolean) => {
  if (services.length === 0) return () => false
  const byWindowsService = (some: ReadonlyArray<FlowService>): ByKey<AddressSet> =>
    indexBy(some, ({ windowsServiceName }) => windowsServiceName?.toLowerCase() ?? any, portSetOf)
  const byProcess = (some: ReadonlyArray<FlowService>): ByKey<ByKey<AddressSet>> =>
    indexBy(some, ({ processName }) => processName?.toLowerCase() ?? any, byWindowsService)
  const index = indexBy(services, ({ proto }) => (proto === null || proto === protocols.any ? any : proto), byProcess)
  return ({ proto, port, traits }) =>
    someAt(index, proto, (processes) =>
      someAt(processes, traits.processName?.toLowerCase(), (windowsServices) =>
        someAt(windowsServices, traits.windowsServiceName?.toLowerCase(), (ports) => ports.has(BigInt(port)))
      )
    )
}

/** Whether a flow matches a search. A store may skip flows that cannot match, but only this decides. */
export const filterOf = (search: FlowSearch, view: View): ((flow: Flow) => boolean) => {
  const { sources, destinations, services, fromSeconds, toSeconds } = search
  const [isSource, isDestination, isExcludedSource, isExcludedDestination] = [
    sources.include,
    destinations.include,
    sources.exclude,
    destinations.exclude
  ].map((groups) => groupsTest(groups, search, view))
  const isEither = search.sourcesDestinationsQueryOp === "or" && Boolean(isSource ?? isDestination)
  const hasEnds = ({ source, destination, traits }: Flow): boolean =>
    isEither
      ? Boolean(isSource?.(source, traits) || isDestination?.(destination, traits))
      : (isSource?.(source, traits) ?? true) && (isDestination?.(destination, traits) ?? true)
  const [isService, isExcludedService] = [servicesTest(services.include), servicesTest(services.exclude)]
  const decisions = new Set(search.policyDecisions)
  const boundaries = new Set<string | undefined>(search.boundaryDecisions)
  const { include, exclude } = search.dataSources ?? { include: [], exclude: [] }
  const [wanted, excluded] = [[...new Set(include)], [...new Set(exclude)]]
  const hasDataSource = remember(
    (traits: FlowTraits) =>
      (wanted.length === 0 || wanted.some((source) => isFrom(traits, source))) &&
      !excluded.some((source) => isFrom(traits, source))
  )

  return (flow) =>
    flow.lastSeconds >= fromSeconds &&
    flow.firstSeconds <= toSeconds &&
    (decisions.size === 0 || decisions.has(flow.decision)) &&
    (boundaries.size === 0 || boundaries.has(flow.traits.boundary)) &&
    (search.dataSources === undefined || hasDataSource(flow.traits)) &&
    (services.include.length === 0 || isService(flow)) &&
    !isExcludedService(flow) &&
    hasEnds(flow) &&
    !isExcludedSource?.(flow.source, flow.traits) &&
    !isExcludedDestination?.(flow.destination, flow.traits)
}
