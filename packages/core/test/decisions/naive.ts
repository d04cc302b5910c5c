// The policy's meaning, written for reading: no index, and no code shared with the engine's evaluator.
// It works on the records that the public API returns.
import ipaddr from "ipaddr.js"

/** Everything that a decision depends on, in one version of the policy. */
export const readWorld = async (engine, orgId, version) => {
  const live = async (service, query?) => (await service.list(orgId, query)).items.filter((r) => r.deletedAt === null)
  const records = {
    labels: await live(engine.labels),
    workloads: await live(engine.workloads),
    bindings: await live(engine.serviceBindings),
    groups: await live(engine.labelGroups, { version }),
    services: await live(engine.services, { version }),
    ipLists: await live(engine.ipLists, { version }),
    virtualServices: await live(engine.virtualServices, { version }),
    virtualServers: await live(engine.virtualServers, { version }),
    ruleSets: await live(engine.ruleSets, { version }),
    boundaries: await live(engine.boundaries, { version })
  }
  return { ...records, rules: rulesOf(records) }
}

const byId = (records, id) => records.find((record) => record.id === id)
const named = (records, side, kind) => records.filter(({ id }) => side.some((actor) => actor[kind] === id))

// Addresses

const spelled = new Map()
const binary = (byte) => byte.toString(2).padStart(8, "0")

/** An address as 32 or 128 binary digits, which sort as the addresses do. Parsing is slow, so each is kept. */
const bits = (text) => {
  if (!spelled.has(text)) spelled.set(text, ipaddr.parse(text).toByteArray().map(binary).join(""))
  return spelled.get(text)
}
const sameFamily = (a, b) => bits(a).length === bits(b).length

const inRange = (address, { fromIp, toIp = null }) => {
  const [first, prefix] = fromIp.split("/")
  if (address === null || !sameFamily(address, first)) return false
  if (prefix !== undefined) return bits(address).startsWith(bits(first).slice(0, Number(prefix)))
  return bits(first) <= bits(address) && bits(address) <= bits(toIp ?? first)
}
const inBlock = (address, block) => inRange(address, { fromIp: block })

const inList = (address, { ipRanges }) => {
  const holding = ipRanges.filter((range) => inRange(address, range))
  return holding.length > 0 && !holding.some((range) => range.exclusion)
}

const hasName = (flow, pattern) => {
  const expression = pattern.replace(/\.$/, "").replaceAll(".", "\\.").replaceAll("*", "[^.]*")
  return flow.fqdn !== undefined && new RegExp(`^${expression}\\.?$`, "i").test(flow.fqdn)
}

/** The ends that a party may stand for. An address belongs to the workload that has held it longest. */
const endsOf = (world, { workload: id, address }) => {
  if (id !== undefined) {
    const workload = byId(world.workloads, id)
    const addresses = address === undefined ? workload.addresses.map((held) => held.address) : [address]
    return (addresses.length > 0 ? addresses : [null]).map((address) => ({ workload, address }))
  }
  const claims = world.workloads.flatMap((workload) =>
    workload.addresses.filter((held) => inBlock(address, held.address)).map((held) => ({ workload, ...held }))
  )
  return [{ workload: claims.sort((a, b) => a.sinceRevision - b.sinceRevision)[0]?.workload, address }]
}

const pairsOf = (world, source, destination) =>
  endsOf(world, source).flatMap((from) => endsOf(world, destination).map((to) => ({ from, to })))

const routable = (pairs) => {
  const possible = pairs.filter(({ from, to }) => !from.address || !to.address || sameFamily(from.address, to.address))
  return possible.length > 0 ? possible : pairs
}

// Labels

const keyOf = (world, entry) => (byId(world.labels, entry.label) ?? byId(world.groups, entry.labelGroup)).key

const membersOf = (world, { label, labelGroup }) => {
  if (label !== undefined) return [label]
  const { labels, subGroups } = byId(world.groups, labelGroup)
  return [...labels, ...subGroups.flatMap((labelGroup) => membersOf(world, { labelGroup }))]
}

/** For each key that the entries name, the labels that they admit. */
const choicesOf = (world, entries) =>
  [...new Set(entries.map((entry) => keyOf(world, entry)))].map((key) => {
    const ofKey = entries.filter((entry) => keyOf(world, entry) === key)
    const [plain, excluded] = [ofKey.filter((e) => !e.exclusion), ofKey.filter((e) => e.exclusion)]
    const among = (some, id) => some.some((entry) => membersOf(world, entry).includes(id))
    return world.labels
      .filter((label) => label.key === key && (plain.length === 0 || among(plain, label.id)))
      .map((label) => label.id)
      .filter((id) => !among(excluded, id))
  })

/** A ruleset is copied once for each way of choosing one label for each key of one of its scopes. */
const copiesOf = (world, scopes) =>
  (scopes.length > 0 ? scopes : [[]]).flatMap((scope) =>
    choicesOf(world, scope).reduce((copies, ids) => copies.flatMap((copy) => ids.map((id) => [...copy, id])), [[]])
  )

const inScope = (scope, { labels }) => scope.every((id) => labels.includes(id))

/** Keeps a function's answers, by the identity of its arguments. A world is asked the same things many times. */
const kept = (compute) => {
  const byWorld = new WeakMap()
  return (world, ...rest) => {
    let answers = byWorld.get(world) ?? byWorld.set(world, new Map()).get(world)
    for (const argument of rest) answers = answers.get(argument) ?? answers.set(argument, new Map()).get(argument)
    if (!answers.has(compute)) answers.set(compute, compute(world, ...rest))
    return answers.get(compute)
  }
}

const selects = kept((world, side, { labels }) => {
  const everything = side.some((actor) => actor.actors === "ams")
  const entries = side.filter((actor) => (actor.label ?? actor.labelGroup) && (actor.exclusion || !everything))
  if (entries.length === 0) return everything
  return choicesOf(world, entries).every((ids) => ids.some((id) => labels.includes(id)))
})

// Services

export const fitsPorts = (flow, { proto, port, toPort, icmpType = null, icmpCode = null }) =>
  (proto === null || proto === -1 || proto === flow.proto) &&
  (port === null || ([6, 17].includes(flow.proto) && port <= flow.port && flow.port <= (toPort ?? port))) &&
  (icmpType === null || icmpType === flow.icmpType) &&
  (icmpCode === null || icmpCode === flow.icmpCode)

const fitsProgram = (flow, entry) =>
  [
    [entry.serviceName, flow.windowsServiceName],
    [entry.processName, flow.processName]
  ].every(([wanted, given]) => !wanted || (given ? wanted.toLowerCase() === given.toLowerCase() : entry.port !== null))

const entriesOf = (world, services) =>
  services.flatMap((item) => {
    if (typeof item !== "number") return [item]
    const { servicePorts, windowsServices } = byId(world.services, item)
    return [...servicePorts, ...windowsServices.map((entry) => ({ ...entry, windows: true }))]
  })

const opens = (entries, { flow, to, seesProgram }) =>
  entries.some(
    (entry) =>
      fitsPorts(flow, entry) &&
      (!entry.windows || (/^win/i.test(to.workload?.osId ?? "") && (!seesProgram || fitsProgram(flow, entry))))
  )

const ownPorts = (world, { service, servicePorts }) => entriesOf(world, service === null ? servicePorts : [service])

const hasPorts = (entry) => entry.proto === 6 || entry.proto === 17

const overridden = (entries, { portOverrides }) =>
  entries.flatMap((entry) => {
    const fitting = portOverrides.filter(
      ({ port, proto }) =>
        hasPorts(entry) && (port ?? entry.port) === entry.port && (proto ?? entry.proto) === entry.proto
    )
    return fitting.length === 0 ? [entry] : fitting.map((o) => ({ ...entry, port: o.newPort, toPort: o.newToPort }))
  })

const movedTo = (port, entries) =>
  port === null ? entries : entries.map((entry) => ({ ...entry, port, toPort: null }))

// Rules

/** What one side of a rule stands for, within one copy of its ruleset. */
const sideOf = kept((world, rule, which, scope) => {
  const actors = rule[which]
  const resolution = rule.resolveLabelsAs?.[which] ?? ["workloads"]
  const picks = (record, kind, resolvedAs) =>
    inScope(scope, record) &&
    (actors.some((actor) => actor[kind] === record.id) ||
      (resolution.includes(resolvedAs) && selects(world, actors, record)))
  return {
    has: ({ workload }) => workload !== undefined && picks(workload, "workload", "workloads"),
    lists: named(world.ipLists, actors, "ipList"),
    virtualServices: world.virtualServices.filter((service) => picks(service, "virtualService", "virtual_services")),
    virtualServers: named(world.virtualServers, actors, "virtualServer").filter((server) => inScope(scope, server))
  }
})

const everywhere = []

const bindingsOf = (world, service, { workload }) =>
  world.bindings.filter((binding) => binding.virtualService === service.id && binding.workload === workload?.id)

/** Whether one copy of a rule is installed at one end, and matches the flow there. */
const matchesCopy = (world, { rule, kind }, scope, context) => {
  const { at, from, to, flow, onPaper } = context
  const consumers = sideOf(world, rule, "consumers", rule.unscopedConsumers ? everywhere : scope)
  const providers = sideOf(world, rule, "providers", scope)
  const onRulePorts = opens(entriesOf(world, rule.ingressServices), context)
  const onBoundPorts = (service) =>
    bindingsOf(world, service, to).some((binding) => opens(overridden(ownPorts(world, service), binding), context))
  const isBound = (service) => bindingsOf(world, service, from).length > 0
  const isOverride = (service, { address }) => service.ipOverrides.some((block) => inBlock(address, block))
  // Allow rules drop a peer whose running agent is offline. Denies keep it.
  const isPresent = ({ workload }) =>
    onPaper || kind !== "allow" || workload?.agent?.status !== "active" || workload.online

  if (at === "destination") {
    const isProvider = (providers.has(to) && onRulePorts) || providers.virtualServices.some(onBoundPorts)
    const knowsPeer =
      (consumers.has(from) && isPresent(from)) ||
      consumers.lists.some((list) => inList(from.address, list)) ||
      consumers.virtualServices.some((service) =>
        service.ipOverrides.length > 0 ? isOverride(service, from) : isBound(service) && isPresent(from)
      )
    return isProvider && knowsPeer
  }

  const isListed = (list) =>
    inList(to.address, list) || (kind === "allow" && list.fqdns.some(({ fqdn }) => hasName(flow, fqdn)))
  const reachesService = (service) =>
    (service.ipOverrides.length > 0
      ? isOverride(service, to) && opens(ownPorts(world, service), context)
      : onBoundPorts(service) && isPresent(to)) ||
    service.serviceAddresses.some(
      ({ ip, fqdn, port }) =>
        (ip === null ? hasName(flow, fqdn) : inBlock(to.address, ip)) &&
        opens(movedTo(port, ownPorts(world, service)), context)
    )
  const reachesServer = ({ vipPort }) =>
    vipPort !== null &&
    inBlock(to.address, vipPort.vip) &&
    flow.proto === vipPort.protocol &&
    flow.port === vipPort.port
  const isConsumer = consumers.has(from) || consumers.virtualServices.some(isBound)
  const knowsPeer =
    (onRulePorts && ((providers.has(to) && isPresent(to)) || providers.lists.some(isListed))) ||
    providers.virtualServices.some(reachesService) ||
    providers.virtualServers.some(reachesServer)
  return isConsumer && knowsPeer
}

const rulesOf = (world) =>
  [
    ...world.ruleSets
      .filter(({ enabled }) => enabled)
      .flatMap(({ scopes, rules, denyRules }) => {
        const copies = copiesOf(world, scopes)
        return [
          ...rules.map((rule) => ({ rule, copies, kind: "allow" })),
          ...denyRules.map((rule) => ({ rule, copies, kind: rule.override ? "override" : "deny" }))
        ]
      }),
    ...world.boundaries.map((rule) => ({ rule, copies: [[]], kind: "deny" }))
  ].filter(({ rule }) => rule.enabled && rule.deletedAt === null && !rule.consumingSecurityPrincipals?.length)

// An extra-scope rule to an IP list is scoped on neither side, so it holds even in a copy whose scope admits nothing.
const admitsNothing = [null]

const matches = (world, entry, context) =>
  [...entry.copies, admitsNothing].some((scope) => matchesCopy(world, entry, scope, context))

// Verdicts

const isEssential = ({ at, from, to, flow: { proto, port, icmpType } }) =>
  (from.workload !== undefined && from.workload === to.workload) ||
  (at === "source" && [6, 17].includes(proto) && port === 53) ||
  (proto === 17 && (at === "source" ? [67, 547] : [68, 546]).includes(port)) ||
  (proto === 58 && [130, 131, 132, 133, 134, 135, 136, 143].includes(icmpType))

const verdictAt = (world, context) => {
  const { workload } = context.at === "source" ? context.from : context.to
  if (!workload?.agent || workload.agent.status === "suspended") return { verdict: null }
  const mode = workload.enforcementMode
  if (mode === "idle") return { verdict: "unknown" }
  const has = (kind) => world.rules.some((entry) => entry.kind === kind && matches(world, entry, context))
  const denied = mode === "visibility_only" ? "potentially_blocked" : "blocked"
  if (!context.flow.isOrdinary && isEssential(context)) return { verdict: "allowed" }
  if (has("override")) return { verdict: denied, boundary: "blocked_by_override_deny" }
  if (has("allow")) return { verdict: "allowed" }
  if (has("deny")) return { verdict: denied, boundary: "blocked" }
  return { verdict: mode === "full" ? "blocked" : "potentially_blocked" }
}

const worstFirst = ["blocked", "potentially_blocked", "allowed"]

const decidePair = (world, pair, flow) => {
  const ends = ["source", "destination"].map((at) =>
    verdictAt(world, { ...pair, flow, at, seesProgram: at === "destination" })
  )
  const decision = worstFirst.find((verdict) => ends.some((end) => end.verdict === verdict)) ?? "unknown"
  const boundaries = ends.filter((end) => end.verdict === decision).map((end) => end.boundary)
  const boundary = ["blocked_by_override_deny", "blocked"].find((value) => boundaries.includes(value)) ?? null
  return { decision, boundary, outbound: ends[0].verdict, inbound: ends[1].verdict }
}

const firstBy = (order, decisions) => {
  const first = order.find((verdict) => decisions.some(({ decision }) => decision === verdict)) ?? "unknown"
  return decisions.filter(({ decision }) => decision === first)
}

/** The flow that fares worst, between the addresses that let most through. Where several tie, each is a right answer. */
export const decide = (world, source, destination, flows) => {
  const worstOf = (pair) =>
    firstBy(
      worstFirst,
      flows.map((flow) => decidePair(world, pair, flow))
    )
  return firstBy(worstFirst.toReversed(), routable(pairsOf(world, source, destination)).flatMap(worstOf))
}

/** The decision between each pair of addresses that can talk. A flow that `isOrdinary` is never taken for essential. */
export const decideEachWay = (world, source, destination, flow) =>
  routable(pairsOf(world, source, destination)).map((pair) => decidePair(world, pair, flow))

/** The ids of the allow rules that match all of the flows on paper, whatever the hosts' modes and states. */
export const allowingRules = (world, source, destination, flows) => {
  const covers = (entry, pair, flow) =>
    ["source", "destination"].some((at) =>
      matches(world, entry, { ...pair, flow, at, seesProgram: true, onPaper: true })
    )
  return world.rules
    .filter((entry) => entry.kind === "allow")
    .filter((entry) =>
      pairsOf(world, source, destination).some((pair) => flows.every((flow) => covers(entry, pair, flow)))
    )
    .map(({ rule }) => rule.id)
}
