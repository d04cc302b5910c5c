import { memoryStorage } from "@firebreak/core"
import { Catalog } from "@firebreak/core/ports"
import { Context, Effect, Either, Layer, Predicate, Stream } from "effect"
import { inspect } from "node:util"
import { describe, expect, it, vi } from "vitest"
import { basic, clientOf, ownerKey } from "../../../../test-support/api.js"
import { groups } from "../../src/groups.js"
import { closed, closedArguments, openCalls } from "./leaks/operations.js"
import { hiddenAddress, idOf, markers, plantOutside } from "./leaks/outside.js"
import { grant } from "./support.js"
import { expand, makeEstate, type Row, rowsFor, scopedRoles } from "./table.js"
import { startWalk } from "./walk.js"

// Everything outside one scope carries a marker. A user who holds every scoped role there calls each route and each
// operation of the library, about their own records and about the marked ones, and no answer or error may hold a marker.

// Once the estate is built, a commit reports success and stores nothing. Writes thus give their whole answer, and each
// call meets the same records.
let isFrozen = false
const storage = Layer.map(memoryStorage, (ports) => {
  const real = Context.get(ports, Catalog)
  const transact = (base, decide) =>
    real.transact(base, (changes) => Either.map(decide(changes), (commit) => (isFrozen ? null : commit)))
  return Context.add(ports, Catalog, { ...real, transact })
})

const api = await startWalk(storage)
const { engine, handler } = api
const estate = await makeEstate(api)
const rows = await rowsFor(estate)
const planted = await plantOutside(estate)
const { own, hidden } = planted

const user = await engine.users.create(1, { username: "scoped@example.org", type: "local" })
for (const role of scopedRoles) await grant(api, user.username, role, [{ label: estate.label }])
const key = await engine.apiKeys.create(1, user.id, { name: "key" })
const scoped = engine.as(await engine.authentication.authenticate(key.authUsername, key.secret))
isFrozen = true

/** An export and a query of the scoped user's own, once they have ended, and the suggestions that they may apply. */
const ownResults = async () => {
  const client = clientOf(handler, basic(key.authUsername, key.secret))
  const job = {
    href: (await client.send("GET", "/orgs/1/workloads", undefined, { prefer: "respond-async" })).headers.get(
      "location"
    )
  }
  const query = { href: (await scoped.trafficQueries.submit(1, {})).id }
  await vi.waitFor(async () => {
    const ended = [await scoped.jobs.get(1, idOf(job)), await scoped.trafficQueries.get(1, idOf(query))]
    expect(ended.map(({ status }) => status)).toEqual(["done", "done"])
  }, 30_000)
  const { suggestions } = await scoped.suggestions.suggest(1)
  return { job, query, suggestions: suggestions.filter(({ mayApply }) => mayApply).map(({ id }) => id) }
}

/** The markers that an answer may hold, and why. */
const excused = (name: string): Array<string> => {
  // A flow is visible when either end is in scope, and it names both ends.
  if (/traffic_flows|^flows\.|^trafficQueries\./.test(name)) return [markers.farEndText, markers.farEndAddress]
  // A host's firewall holds the addresses of its peers.
  return name === "agents.policy" ? [markers.address, markers.farEndAddress] : []
}

/** The markers in an answer, each with the text around it. An address that the caller sent is no news to them. */
const leaksIn = (name: string, request: string, answer: string): Array<string> => {
  const given = request.match(/10\.7\.7\.\d+/g) ?? []
  const news = given.reduce((text, address) => text.replaceAll(address, "<given>"), answer)
  return Object.values(markers)
    .filter((marker) => news.includes(marker) && !excused(name).includes(marker))
    .map((marker) => `${request} gave ${news.slice(Math.max(0, news.indexOf(marker) - 60), news.indexOf(marker) + 40)}`)
}

describe("every route", () => {
  const operations = groups.flatMap(({ routes }) => routes.map(({ operation }) => operation))
  const rowOf = ({ method, path }) => rows.find(({ route }) => expand(route) === `${method} ${path}`)

  /** What can stand in a request in the place of the table's record of each collection. */
  const substitutes = (mine) => ({
    workloads: [own.host, hidden.host, hidden.workload],
    vens: [hidden.host],
    agents: [hidden.agent],
    container_workloads: [own.pod, hidden.pod],
    pairing_profiles: [hidden.pairingProfile],
    virtual_services: [own.virtualService, hidden.virtualService],
    service_bindings: [own.binding, hidden.binding],
    rule_sets: [own.ruleSet, hidden.ruleSet],
    sec_rules: [hidden.rule],
    deny_rules: [hidden.denyRule],
    ip_tables_rules: [hidden.ipTablesRule],
    acceptances: [hidden.acceptance],
    assertions: [planted.assertion],
    jobs: [mine.job, hidden.job],
    datafiles: [mine.job, hidden.job],
    async_queries: [mine.query, hidden.query],
    traffic_flows_async_queries: [mine.query, hidden.query]
  })

  const questions = [
    `dst_workload=${hidden.host.href}`,
    `dst_external_ip=${hiddenAddress}`,
    `dst_container_workload=${hidden.pod.href}`
  ].flatMap((to) =>
    [22, 23, 445].map((port) => ({ query: `src_workload=${own.host.href}&${to}&protocol=6&port=${port}` }))
  )
  const needsHidden = { change_subset: { services: [planted.shared] } }

  /** Requests that no substitution makes of the table's. */
  const extras: Record<string, Array<Partial<Row>>> = {
    "GET ^/allow": questions,
    "GET ^/policy_check": questions,
    "GET ~/analysis/explain": questions,
    "GET ~/workloads": [{ query: "representation=workload_labels_vulnerabilities" }],
    "POST ^/rule_search": [{ body: { rule_types: ["sec_rules", "deny_rules", "ip_tables_rules"] } }],
    "POST ^/dependencies": [{ body: { operation: "commit", ...needsHidden } }],
    "POST ~/sec_policy": [{ body: needsHidden }, { body: { change_subset: {} } }],
    "POST ~/analysis/preview": [{ body: needsHidden }],
    "POST ~/analysis/map": [{ body: { by: ["app"], open: `group:${idOf(estate.otherLabel)}` } }],
    "POST ~/analysis/suggestions": [{ body: { ransomware: true } }]
  }

  const requestsFor = (row: Row, { path }, mine): Array<[target: string, body?: unknown]> => {
    const versions = path.includes(":pversion") ? ["draft", "active", planted.version] : ["draft"]
    const plain = [row, ...(extras[row.route] ?? []).map((extra) => ({ ...row, ...extra }))].flatMap(
      ({ at, query, body }) =>
        versions.map((pversion) =>
          JSON.stringify([estate.fill(path, { ...at, pversion }) + (query ? `?${query}` : ""), body])
        )
    )
    const substituted = Object.entries(substitutes(mine)).flatMap(([collection, records]) => {
      const ids = new RegExp(`(?<=/${collection}/)[\\da-f-]+(?=[/"?&])`, "g")
      return records.flatMap((record) => plain.map((request) => request.replace(ids, idOf(record))))
    })
    return [...new Set([...plain, ...substituted])].map((request) => JSON.parse(request))
  }

  const search = async ({ authUsername, secret }, chosen = operations) => {
    const leaks = []
    let mine = await ownResults()
    for (const operation of chosen) {
      const { method, path, atRoot } = operation
      const client = clientOf(handler, basic(authUsername, secret), atRoot ? "" : "/api/v2")
      for (const [target, body] of requestsFor(rowOf(operation), operation, mine)) {
        const { status, text, headers } = await client.send(method, target, body ?? undefined)
        expect(status, `${method} ${target}: ${text}`).toBeLessThan(500)
        leaks.push(...leaksIn(path, `${method} ${target} ${JSON.stringify(body ?? "")}`, text + inspect([...headers])))
      }
      if (method === "DELETE" && /jobs|queries/.test(path)) mine = await ownResults()
    }
    return leaks
  }

  it("has a request to start from", () => {
    expect(operations.filter((operation) => !rowOf(operation)).map(({ method, path }) => `${method} ${path}`)).toEqual(
      []
    )
  })

  it("shows each marker to an owner", async () => {
    const found = (
      await search(
        ownerKey,
        operations.filter(({ path }) => path.endsWith("/workloads"))
      )
    ).join()
    for (const marker of Object.values(markers)) expect(found).toContain(marker)
  })

  it("shows a scoped user nothing from outside their scope", async () => {
    expect(await search(key)).toEqual([])
  })
})

describe("every operation of the library", () => {
  const namesIn = (table, methodsOf) =>
    Object.entries(table).flatMap(([service, entry]) => methodsOf(entry).map((method) => `${service}.${method}`))
  const closedNames = namesIn(closed, (names) => names.split(" "))

  /** A result with its streams read to their ends. */
  const drained = async (result) => {
    const read = (value) =>
      Predicate.hasProperty(value, Stream.StreamTypeId) && !Effect.isEffect(value)
        ? Effect.runPromise(Stream.runCollect(value)).then(Array.from)
        : value
    return [await read(result), await Promise.all(Object.values(result ?? {}).map(read))]
  }

  const call = async (name: string, args: Array<unknown>) => {
    const [service, method] = name.split(".")
    const started = scoped[service][method](...args)
    const [error, result] = await (Symbol.asyncIterator in started ? started.next() : started).then(
      async (value) => [undefined, await drained(value)],
      (thrown) => [thrown, [thrown.message, { ...thrown }]]
    )
    const text = inspect(result, { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity })
    return { error, leaks: leaksIn(name, `${name} ${JSON.stringify(args)}`, text) }
  }

  it("is in exactly one table", () => {
    const listed = [...closedNames, ...namesIn(openCalls(estate, planted, hidden), Object.keys)]
    expect(listed.toSorted()).toEqual(namesIn(scoped, Object.keys).toSorted())
  })

  it("refuses a scoped user, if it is listed as closed", async () => {
    const wrong = []
    for (const name of closedNames) {
      const { error, leaks } = await call(name, closedArguments[name] ?? [1, ["any"]])
      const isRefused = ["Forbidden", "Unauthenticated"].includes(error?._tag) || name.startsWith("samlLogin.")
      wrong.push(...leaks, ...(isRefused ? [] : [`${name} gave ${error?.message ?? "an answer"}`]))
    }
    expect(wrong).toEqual([])
  })

  it("shows a scoped user nothing from outside their scope", async () => {
    const wrong = []
    for (const [service, methods] of Object.entries(openCalls(estate, planted, await ownResults()))) {
      for (const [method, calls] of Object.entries(methods)) {
        const name = `${service}.${method}`
        const outcomes = []
        for (const args of calls) outcomes.push(await call(name, [1, ...args]))
        wrong.push(...outcomes.flatMap(({ leaks }) => leaks))
        // A query that has ended cannot be cancelled.
        const hasAnswered = outcomes.some(({ error }) => error === undefined || error.code === "query_finished")
        if (!hasAnswered) wrong.push(`${name} never answered: ${outcomes[0].error.message}`)
      }
    }
    expect(wrong).toEqual([])
  })
})
