import { it } from "@effect/vitest"
import { pgStorage } from "@firebreak/storage-pg"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { buildEstate } from "@firebreak/testing"
import { searchSettings } from "@firebreak/testing/properties"
import { Effect, Either, FastCheck as fc, Layer } from "effect"
import ipaddr from "ipaddr.js"
import { describe, expect } from "vitest"
import { temporaryFile } from "../../../../test-support/folder.js"
import { anyPostgres, usePostgres } from "../../../../test-support/postgres.js"
import { describeWith } from "../../../../test-support/requirement.js"
import { parseAddress } from "../../src/base/addresses/address.js"
import { parseInBulk } from "../../src/base/schema/guard.js"
import { parse } from "../../src/base/schema/parse.js"
import { distinctBuckets, hourOf, kindOfFlow, merged } from "../../src/base/storage/buckets.js"
import { FlowStore } from "../../src/base/storage/FlowStore.js"
import { engineLayer, firstOrg as org, Flows, memoryStorage, onBehalfOf, Orgs, systemCaller } from "../../src/index.js"
import { Store } from "../../src/store/catalog/Store.js"
import { filterOf } from "../../src/traffic/filter.js"
import { searchOf } from "../../src/traffic/query.js"
import { remember } from "../../src/traffic/remember.js"
import { FlowReport } from "../../src/traffic/report.js"
import { addressKeyOf, receiverKey, resolver } from "../../src/traffic/stored.js"
import { formatSeconds } from "../../src/traffic/time.js"

// A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run --testTimeout 0 traffic/properties
const { seed, effort } = searchSettings()

const workloads = {
  a: { labels: { role: "web", env: "prod" }, address: ["10.0.0.1", "2001:db8::1"] },
  b: { labels: { role: "db", env: "prod" }, address: ["10.0.0.2"] },
  c: { labels: { role: "web", env: "dev" }, address: ["10.0.1.255", "::a00:1"] },
  d: { labels: { role: "cache" }, address: ["2001:db8:1::ffff"] },
  e: { labels: {}, address: ["9.255.255.255"] },
  f: { labels: { role: "db", env: "dev" }, address: [] }
}
const ipLists = {
  inside: ["10.0.0.0/16", "2001:db8::/48"],
  edges: ["0.0.0.0", "255.255.255.255", "::", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"],
  // More ranges than a store takes.
  stripes: Array.from({ length: 150 }, (_, index) => `10.0.${2 * index > 255 ? 1 : 2 * index}.${index}/31`)
}
const tiers = ["web", "db"]
const estate = { workloads, ipLists, labelGroups: { tiers: { key: "role", labels: tiers } } }

const owned = Object.values(workloads).flatMap(({ address }) => address)
const addresses = [...owned, ...ipLists.edges, "10.0.2.1", "10.0.3.1", "10.0.200.100", "2001:db8::2", "::ffff:10.0.0.1"]
const blocks = ["0.0.0.0/0", "::/0", "10.0.0.0/31", "10.0.0.0/8", "2001:db8::/32", "::/96", "224.0.0.0/4"]
const verdicts = ["allowed", "potentially_blocked", "blocked", "unknown"]
const boundaries = ["blocked", "blocked_by_override_deny", "blocked_non_illumio_rule"]

const oneOf = (values) => fc.constantFrom(...values)
const sometimes = (values) => oneOf([...values, ...values.map(() => undefined), undefined])
const few = (item, maxLength = 2) => fc.array(item, { maxLength })
const rarely = (list) => fc.oneof({ arbitrary: fc.constant([]), weight: 2 }, list)
const port = oneOf([0, 22, 23, 443, 65_535])
const noon = 480_000 * 3600
const time = fc.tuple(fc.nat(5), oneOf([0, 1, 1800, 3599])).map(([hour, second]) => noon + hour * 3600 + second)
const period = fc.tuple(time, time).map((ends) => ends.sort())

const bucket = fc
  .record({
    source: oneOf(addresses),
    destination: oneOf(addresses),
    group: oneOf([null, null, null, null, "224.0.0.251"]),
    proto: oneOf([1, 6, 17]),
    port,
    decision: oneOf(verdicts),
    traits: fc.record({
      processName: sometimes(["Nginx", "o'; --"]),
      windowsServiceName: sometimes(["Spooler"]),
      fqdn: sometimes(["a.example.com", "B.example.org"]),
      boundary: sometimes(boundaries)
    }),
    sightings: fc.array(fc.record({ period, state: fc.nat(6), connections: fc.nat(9) }), { minLength: 1, maxLength: 3 })
  })
  .map(({ source, destination, group, traits, sightings, ...kind }) =>
    sightings.map(({ period: [firstSeconds, lastSeconds], ...counts }) => ({
      ...kind,
      ...counts,
      source: addressKeyOf(parseAddress(source)),
      destination: group
        ? receiverKey(parseAddress(group), parseAddress(destination))
        : addressKeyOf(parseAddress(destination)),
      traits: JSON.stringify({ direction: "inbound", ...traits, transmission: group ? "multicast" : undefined }),
      firstSeconds,
      lastSeconds,
      hour: hourOf(lastSeconds),
      span: hourOf(lastSeconds) - hourOf(firstSeconds),
      bytesIn: 7,
      bytesOut: counts.connections
    }))
  )

const actor = fc.oneof(
  fc.record({ label: oneOf(["role=web", "role=db", "role=cache", "env=prod", "env=dev"]) }),
  fc.record({ workload: oneOf(Object.keys(workloads)) }),
  fc.record({ ipList: oneOf(Object.keys(ipLists)) }),
  fc.record({ ipAddress: oneOf([...addresses, ...blocks, ...blocks]) }),
  oneOf([{ labelGroup: "tiers" }, { actors: "ams" }, { transmission: "multicast" }, { transmission: "unicast" }]),
  fc.record({ fqdn: oneOf(["*.example.com", "b.example.ORG"]) })
)
const side = fc.record({ include: few(few(actor), 3), exclude: rarely(few(few(actor))) })
const service = fc
  .record({
    proto: sometimes([-1, 6, 17]),
    ports: fc.oneof(
      fc.constant([]),
      fc.tuple(port),
      fc.tuple(port, port).map((ends) => ends.sort((a, b) => a - b))
    ),
    processName: sometimes(["nginx", "o'; --"]),
    windowsServiceName: oneOf([undefined, undefined, undefined, "SPOOLER"])
  })
  .map(({ ports: [port, toPort], ...rest }) => ({ ...rest, port, toPort }))
const question = fc.record({
  period,
  sources: side,
  destinations: side,
  sourcesDestinationsQueryOp: oneOf(["and", "or"]),
  services: fc.record({ include: rarely(few(service, 3)), exclude: rarely(few(service)) }),
  policyDecisions: rarely(fc.subarray(verdicts)),
  boundaryDecisions: rarely(rarely(fc.subarray(boundaries))),
  excludeWorkloadsFromIpListQuery: fc.boolean()
})

const parsed = remember((text: string) => (text.includes("/") ? ipaddr.parseCIDR(text) : [ipaddr.process(text)]))

const isIn = (ip, block) => {
  const [[address], [base, bits = base.kind() === "ipv4" ? 32 : 128]] = [parsed(ip), parsed(block)]
  return address.kind() === base.kind() && address.match(base, bits)
}

/** The filter as the manual words it, over names. */
const naive = (query, flow) => {
  const { traits } = flow
  const fits = ({ ip, workload }, { label, labelGroup, ipList, ipAddress, actors, fqdn, transmission, ...named }) => {
    const labels = workloads[workload?.name]?.labels ?? {}
    if (label) return Object.entries(labels).some((pair) => pair.join("=") === label)
    if (labelGroup) return tiers.includes(labels.role)
    if (ipList) return !(workload && query.excludeWorkloadsFromIpListQuery) && ipLists[ipList].some((b) => isIn(ip, b))
    if (ipAddress) return isIn(ip, ipAddress)
    if (fqdn) return traits.fqdn === (fqdn.startsWith("*") ? "a.example.com" : "B.example.org")
    if (transmission) return transmission === (traits.transmission ?? "unicast")
    return actors ? workload !== null : workload?.name === named.workload
  }
  const matches = (end, groups) => groups.some((group) => group.length > 0 && group.every((each) => fits(end, each)))
  const sides = [
    [flow.source, query.sources],
    [flow.destination, query.destinations]
  ]
  const asked = sides
    .filter(([, { include }]) => include.flat().length > 0)
    .map(([end, { include }]) => matches(end, include))
  const carries = ({ proto = -1, port, toPort = port, ...names }) =>
    [-1, flow.proto].includes(proto) &&
    (port === undefined || (port <= flow.port && flow.port <= toPort)) &&
    Object.entries(names).every(([key, name]) => !name || name.toLowerCase() === traits[key]?.toLowerCase())
  const among = (list, value) => list.length === 0 || list.includes(value)
  return (
    (query.sourcesDestinationsQueryOp === "or" ? among(asked, true) : !asked.includes(false)) &&
    !sides.some(([end, { exclude }]) => matches(end, exclude)) &&
    (query.services.include.length === 0 || query.services.include.some(carries)) &&
    !query.services.exclude.some(carries) &&
    among(query.policyDecisions, flow.decision) &&
    among(query.boundaryDecisions, traits.boundary)
  )
}

const withIds = (ids, { period, ...query }) => {
  const byId = (named) =>
    Object.fromEntries(Object.entries(named).map(([key, name]) => [key, ids[key]?.(name) ?? name]))
  const resolved = ({ include, exclude }) => ({
    include: include.map((g) => g.map(byId)),
    exclude: exclude.map((g) => g.map(byId))
  })
  const [startDate, endDate] = period.map(formatSeconds)
  return { ...query, startDate, endDate, sources: resolved(query.sources), destinations: resolved(query.destinations) }
}

const lineOf = ({ source, destination, ...flow }) =>
  JSON.stringify([source.ip, source.workload?.name, destination.ip, destination.workload?.name, flow])

const agrees = (storage, { isOracleChecked = false } = {}) =>
  Effect.gen(function* () {
    yield* (yield* Orgs).bootstrap({ name: "Test" })
    const ids = yield* buildEstate(org, estate)
    const { view } = yield* (yield* Store).read(org, ["traffic", "read"])
    const all = new Map()
    const mergeInto = (flows, key, flow) =>
      flows.set(key, { ...flow, ...(flows.has(key) && merged(flows.get(key), flow)) })
    for (const sightings of [0, 1, 2].map((turn) =>
      fc.sample(bucket, { seed, numRuns: 150 }).flatMap((b) => b[turn] ?? [])
    )) {
      for (const each of sightings) mergeInto(all, `${each.hour} ${each.span} ${kindOfFlow(each)}`, each)
      yield* (yield* FlowStore).record(org, distinctBuckets(sightings), null)
    }

    let telling = 0
    const queries = fc.sample(question, { seed, numRuns: (isOracleChecked ? 120 : 50) * effort, unbiased: true })
    for (const query of queries) {
      const totals = new Map()
      for (const each of all.values()) {
        if (each.lastSeconds >= query.period[0] && each.firstSeconds <= query.period[1])
          mergeInto(totals, kindOfFlow(each), each)
      }
      const flows = [...totals.values()].map(resolver(view))
      const search = yield* searchOf(withIds(ids, query), { view, nowSeconds: noon, mostRows: 1000 })
      const expected = flows.filter(filterOf(search, view))
      const found = yield* (yield* Flows).search(org, withIds(ids, query))
      const about = JSON.stringify(query)
      expect(found.map(lineOf).sort().join("\n"), about).toBe(expected.map(lineOf).sort().join("\n"))
      expect(found.every((row, index) => row.lastSeconds <= (found[index - 1] ?? row).lastSeconds)).toBe(true)
      if (isOracleChecked)
        expect(expected.map(lineOf), about).toEqual(flows.filter((flow) => naive(query, flow)).map(lineOf))
      if (expected.length > 0 && expected.length < flows.length) telling++
    }
    expect(telling).toBeGreaterThan(queries.length / 3)
  }).pipe(onBehalfOf(systemCaller), Effect.provide(Layer.provideMerge(engineLayer, storage)))

describe("a search of random flows", () => {
  it.live("gives what the pure filter and a naive one give, in memory", () =>
    agrees(memoryStorage, { isOracleChecked: true })
  )
  it.scopedLive("gives what the pure filter gives, on SQLite", () =>
    Effect.flatMap(temporaryFile, (filename) => agrees(sqliteStorage({ filename })))
  )
})

describeWith(anyPostgres, "a search of random flows on PostgreSQL", () => {
  const database = usePostgres()
  it.scopedLive("gives what the pure filter gives", () => Effect.flatMap(database, (url) => agrees(pgStorage({ url }))))
})

describe("the quick check of a report", () => {
  it("answers as its schema does, whichever field is odd", () => {
    const [quick, full] = [parseInBulk(FlowReport), parse(FlowReport)]
    const odd = [undefined, null, 0, -1, 1.5, 256, NaN, "", "closed", "\0", "x".repeat(256), true, [], {}, { ip: "" }]
    const changed = (value, names) =>
      [...names, "other"].flatMap((name) => odd.map((each) => ({ ...value, [name]: each })))
    const sound = { src: { ip: "" }, dst: { ip: "" }, service: { proto: 6 } }
    const services = changed(sound.service, Object.keys(FlowReport.fields.service.fields))
    const reports = [
      ...odd,
      ...changed(sound, Object.keys(FlowReport.fields)),
      ...services.map((service) => ({ ...sound, service }))
    ]
    const outcome = Either.mapLeft(({ message }) => message)
    expect(reports.map((report) => outcome(quick(report)))).toEqual(reports.map((report) => outcome(full(report))))
  })
})
