import { createDouble, demoEstate } from "@firebreak/testing"
import { searchSettings } from "@firebreak/testing/properties"
import { Cause, Effect, Logger, LogLevel, Predicate, Runtime } from "effect"
import { setImmediate } from "node:timers/promises"
import { afterAll, describe, expect, it, onTestFinished } from "vitest"
import { hostOf, pairHost, pairingKey } from "../../../../test-support/agents.js"
import { basic, clientOf } from "../../../../test-support/api.js"
import { Store } from "../../../core/src/store/catalog/Store.js"
import { makeEstate, rowsFor } from "../access/table.js"
import { search, times } from "../support.js"
import { neverValid, odd, oddHeaders, placesIn, wrongBodies, wrongIds, wrongParameters } from "./mutations.js"
import { flawIn, mismatch, type Route, routeOf } from "./routes.js"
import { diceFor, Examples, generator } from "./values.js"

// A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run --testTimeout 0 generated
const { seed, effort } = searchSettings()

const hangMillis = 30_000

// A job or a timer that fails answers nobody, and shows only here.
const logged: Array<string> = []
const logger = Logger.make(({ logLevel, message, cause }) => {
  if (LogLevel.greaterThanEqual(logLevel, LogLevel.Error))
    logged.push(`${message} ${Cause.pretty(cause).slice(0, 600)}`)
})

// The double has no connectors, so no generated address is ever dialled.
const origin = await createDouble({ seed, provide: Logger.replace(Logger.defaultLogger, logger) })
afterAll(origin.close)

const ownerKey = basic(origin.owner.apiKey.authUsername, origin.owner.apiKey.secret)
const api = { engine: origin.engine, handler: origin.fetch, ...clientOf(origin.fetch, ownerKey) }
const estate = await makeEstate(api)
const rows = await rowsFor(estate)

// The route table calls with users' keys, which open nothing in the agent protocol.
const { authorization } = await pairHost(api, hostOf("agent", "10.0.0.4"))
const cluster = await api.create("/orgs/1/container_clusters", { name: "reporting" })
const flow = { src: { ip: "10.0.0.1" }, dst: { ip: "10.0.0.4" }, service: { port: 22, proto: 6 } }
const pod = { namespace: "shop", name: "web", addresses: ["10.8.0.1"] }
const agentCalls = {
  "POST /agent/v1/pair": { body: { activation_code: (await pairingKey(api)).code, ...hostOf("new", "10.0.0.5") } },
  "POST /agent/v1/heartbeat": { authorization, body: {} },
  "GET /agent/v1/policy": { authorization },
  "GET /agent/v1/offer": { authorization },
  "POST /agent/v1/status": { authorization, body: { status: "active" } },
  "POST /agent/v1/flows": { authorization, body: { batch_id: "a", flows: [flow] } },
  "PUT /agent/v1/cluster": { authorization: `Bearer ${cluster.container_cluster_token}`, body: { pods: [pod] } }
}
const routes = rows.map((row) => routeOf({ ...row, ...agentCalls[row.route] }))
const reads = routes.filter(({ method }) => method === "GET")
const snapshot = await origin.snapshot()

/** The estate, or for writes a copy of it, and a way to call it that notes every flaw. A request differs from its row by `changes`. */
const start = async (isRead = false) => {
  const double = isRead ? origin : await snapshot.fork()
  if (!isRead) onTestFinished(double.close)
  logged.length = 0
  const flaws = new Map<string, string>()

  const call = async (route: Route, changes = {}) => {
    const { method, path, at, query, body, headers, authorization = ownerKey } = { ...route, ...changes }
    const target = estate.fill(path, at) + (query ? `?${query}` : "")
    const shown = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? "")).slice(0, 400)
    const request = [method, target, headers, body].map(shown).join(" ")
    // The double answers without a turn of the event loop, and the test runner needs one to report.
    await setImmediate()
    let timer
    const answer = await Promise.race([
      clientOf(double.fetch, authorization, "").send(method, target, body, headers),
      new Promise<never>((_, reject) => (timer = setTimeout(() => reject(new Error(`${request} hangs`)), hangMillis)))
    ]).finally(() => clearTimeout(timer))
    const note = (flaw) =>
      flaw && flaws.set(`${route.route} ${flaw}`, `${request}: ${shown(flaw)}: ${answer.status} ${shown(answer.text)}`)
    note(flawIn(route, answer))
    return { ...answer, note }
  }

  const revision = async () =>
    (await Runtime.runPromise(double.engine.runtime)(Effect.flatMap(Store, ({ unchecked }) => unchecked.latest))).head
      .token
  const expectNoFlaws = () => {
    expect(flaws.size + logged.length, [...flaws.values(), ...logged.slice(0, 3)].join("\n")).toBe(0)
    expect({}).not.toHaveProperty("polluted")
  }
  return { double, call, revision, expectNoFlaws }
}

const examples = new Examples()
for (const route of routes) examples.learn(route.body)
for (const { path, at, query = "" } of reads)
  examples.learn((await clientOf(origin.fetch, ownerKey, "").send("GET", `${estate.fill(path, at)}?${query}`)).body)

const fieldsOf = ({ schema }) => Object.keys((schema?.items ?? schema)?.properties ?? {})

/** Valid requests to a route, as changes to its row: one for each field and each parameter, and some made whole. */
const validRequests = ({ schema, parameters, body, query }: Route, dice) => {
  const { generate, vary } = generator(dice, examples)
  const withParameters = (...chosen) => {
    const values = Object.fromEntries(new URLSearchParams(query))
    for (const { names, schema } of chosen) {
      const value = generate(schema, names[0])
      values[dice.pick(names)] = value?.href ?? value
    }
    return { query: search(values) }
  }
  const variants = fieldsOf({ schema }).map((field) => vary(schema, body ?? {}, field))
  const wholes = schema ? [generate(schema), generate(schema)] : []
  return [
    ...[...variants, ...variants.slice(0, 3).map((one) => vary(schema, one)), ...wholes].map((body) => ({ body })),
    ...parameters.map((one) => withParameters(one)),
    ...parameters.slice(1, 4).map((one) => withParameters(one, dice.pick(parameters), dice.pick(parameters)))
  ]
}

/** Requests whose path, query, headers or whole body are wrong or odd. */
const mutatedRequests = ({ path, schema, parameters, at, query = "" }: Route, { pick }) => [
  ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({ at: { ...at, [name]: pick(wrongIds) } })),
  ...(path.includes(":pversion") ? [{ at: { ...at, pversion: pick(["active", "1", "99"]) } }] : []),
  ...[...parameters.map(({ names }) => names[0]), "__proto__"].map((name) => ({
    query: `${query}&${name}=${pick(wrongParameters)}`
  })),
  ...(schema ? wrongBodies.map((body) => ({ body })) : []),
  { headers: pick(oddHeaders) }
]

/** A bulk call succeeds as a whole, and lists the items that it refused. Policy files get a list of problems. */
const isRefusal = ({ status, body }) =>
  status >= 400 ||
  body?.outcome === "invalid" ||
  body?.num_flows_failed > 0 ||
  Predicate.isString(body?.[0]?.errors?.[0]?.message)

describe("generated requests", () => {
  it.each(routes.map((route) => [route.route, route]))("to %s get a documented answer", async (name, route) => {
    const dice = diceFor(name)
    const { call, revision, expectNoFlaws } = await start(route.method === "GET")
    const isLetIn = name in agentCalls || (route.who.roles?.includes("owner") && route.answers === undefined)
    const isJson = route.schema !== undefined && typeof route.body !== "string"

    const refusesWrongParts = async (body, places = placesIn(body)) => {
      const before = await revision()
      for (const fill of places) {
        const answer = await call(route, { body: fill(dice.pick(neverValid)) })
        if (!isRefusal(answer)) answer.note("a wrong part was taken")
      }
      // A caller who is turned away raises an event, as an upload does, and a bulk call still stores its other items.
      if (isLetIn && isJson && !(Array.isArray(body) && body.length > 1)) expect.soft(await revision()).toBe(before)
    }
    for (let round = 0; round < effort; round++)
      if (fieldsOf(route).length > 0 && isJson) await refusesWrongParts(route.body ?? {})

    // Generated requests mean little if all are refused, so the row's own must work wherever the table says it does.
    const first = await call(route)
    if (first.status >= 400 && isLetIn) first.note("the row's request was refused")
    if (first.status < 400 && isJson && route.body) first.note(mismatch(route.schema, route.body))

    for (let round = 0; round < effort; round++) {
      const taken = []
      for (const changes of [
        ...dice.some(validRequests(route, dice), 6),
        ...dice.some(mutatedRequests(route, dice), 3)
      ]) {
        const answer = await call(route, changes)
        if (!isRefusal(answer) && Predicate.isObject(changes.body)) taken.push(changes.body)
      }
      if (taken.length === 0 || fieldsOf(route).length === 0) continue
      const body = dice.pick(taken)
      await refusesWrongParts(body, dice.some(placesIn(body), 2))
      for (const fill of dice.some(placesIn(body), 3)) await call(route, { body: fill(dice.pick(odd)) })
    }
    // What was stored must be readable too.
    for (const read of reads)
      if (route.method !== "GET" && (route.path === read.path || route.path === `${read.path}/:id`)) await call(read)
    expectNoFlaws()
  })

  it.each(times(effort, (walk) => walk))("to all routes leave an estate that can be served (%i)", async (walk) => {
    const dice = diceFor(`walk ${walk}`)
    const { double, call, expectNoFlaws } = await start()
    await double.load(demoEstate)
    const writes = routes.filter(({ method, schema }) => method !== "GET" && schema !== undefined)
    for (let step = 1; step <= 200; step++) {
      const route = dice.pick(dice.chance(0.98) ? writes : routes)
      await call(route, dice.pick([{}, ...validRequests(route, dice)]))
    }
    await clientOf(double.fetch, ownerKey).send("POST", "/orgs/1/sec_policy", {})
    await double.advance("20 minutes")
    for (const read of reads) await call(read, dice.pick([{}, ...validRequests(read, dice)]))
    expectNoFlaws()
    expect((await clientOf(double.fetch, ownerKey).send("GET", "/noop")).status).toBe(200)
  })
})
