import { memoryStorage, StorageError } from "@firebreak/core"
import { Catalog } from "@firebreak/core/ports"
import { Context, Either, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { basic, clientOf, ownerKey } from "../../../../test-support/api.js"
import { groups } from "../../src/groups.js"
import { bodyLimitOf } from "../../src/server/body-limits.js"
import { grant } from "./support.js"
import { expand, globalRoles, makeEstate, noRole, type Row, rowsFor, scopedRoles } from "./table.js"
import { startWalk } from "./walk.js"

// Once the estate is built, every commit fails. A write that gets so far has passed all its checks,
// and each caller meets the same records.
const catalog = { isFrozen: false, recordsOffered: 0, eventsOffered: [] }

const storage = Layer.map(memoryStorage, (ports) => {
  const real = Context.get(ports, Catalog)
  const refuse = (commit) => {
    if (commit === null || !catalog.isFrozen) return Either.right(commit)
    catalog.recordsOffered += commit.records.length
    catalog.eventsOffered.push(...commit.events.map(({ type }) => type))
    return Either.left(new StorageError({ message: "This write would have been stored" }))
  }
  const transact = (base, decide) => real.transact(base, (changes) => Either.flatMap(decide(changes), refuse))
  return Context.add(ports, Catalog, { ...real, transact })
})

const api = await startWalk(storage)
const { engine, handler } = api
const keyOf = ({ authUsername, secret }) => basic(authUsername, secret)
const estate = await makeEstate(api)

const userWith = async (name, roles, label) => {
  const { id, username } = await engine.users.create(1, { username: `${name}@example.org`, type: "local" })
  for (const role of roles) await grant(api, username, role, globalRoles.includes(role) ? [] : [label])
  return keyOf(await engine.apiKeys.create(1, id, { name }))
}

const callers = new Map([["anonymous", undefined]])
callers.set(
  "stranger",
  keyOf((await engine.orgs.create({ name: "Other", owner: { username: "other@example.org" } })).owner.apiKey)
)
callers.set("outsider", await userWith("outsider", scopedRoles, estate.otherLabel))
for (const role of [...scopedRoles, ...globalRoles.slice(1)])
  callers.set(role, await userWith(role, [role], estate.label))

// The owner who builds the estate is the one who walks it, so that what is private to its maker is theirs.
callers.set("owner", keyOf(ownerKey))

const rows = await rowsFor(estate)
catalog.isFrozen = true

const operations = new Map(
  groups.flatMap(({ routes }) => routes.map(({ operation }) => [`${operation.method} ${operation.path}`, operation]))
)

const call = async ({ route, body, query, at }: Row, authorization) => {
  const { method, path, atRoot } = operations.get(expand(route))
  const target = estate.fill(path, at) + (query ? `?${query}` : "")
  catalog.recordsOffered = 0
  catalog.eventsOffered = []
  const { status, text } = await clientOf(handler, authorization, atRoot ? "" : "/api/v2").send(method, target, body)
  const succeeded = status < 400 || text.includes("storage_unavailable")
  const outcome = succeeded ? "success" : catalog.recordsOffered > 0 ? `${status} after writing` : status
  return { outcome, text }
}

const expected = ({ who, answers = "success", hiddenFrom = noRole, stranger = 403 }: Row, caller) => {
  const outcome = (status) => (status < 400 ? "success" : status)
  if (typeof who === "number") return outcome(who)
  if (caller === "anonymous") return 401
  if (caller === "stranger") return outcome(stranger)
  const isAmong = ({ roles, outsider }) => (caller === "outsider" ? outsider !== "refused" : roles.includes(caller))
  return isAmong(who) ? answers : isAmong(hiddenFrom) ? 404 : 403
}

describe("every route", () => {
  it("has exactly one row", () => {
    const listed = rows.map(({ route }) => expand(route))
    expect([...operations.keys()].filter((route) => !listed.includes(route))).toEqual([])
    expect(listed.toSorted()).toEqual([...operations.keys()].sort())
  })

  it.each(rows.map((one) => [one.route, one]))("%s lets in only those it should", async (_, one) => {
    const wrong = []
    for (const [caller, authorization] of callers) {
      const { outcome, text } = await call(one, authorization)
      const wanted = expected(one, caller)
      if (outcome !== wanted) wrong.push(`${caller} got ${outcome}, not ${wanted}: ${text.slice(0, 160)}`)
      else if (one.who.outsider === "filtered" && outcome === "success") {
        const seesInside = text.includes("inside")
        if (seesInside === (caller === "outsider"))
          wrong.push(`${caller} ${seesInside ? "sees" : "misses"} what is in scope`)
      }
    }
    expect(wrong.join("\n")).toBe("")
  })
})

describe("every route that takes a body", () => {
  /** Sends a body that says when it is read. It is no JSON, so whoever gets so far is refused for that. */
  const offer = async ({ route, query, at }: Row, authorization, headers = {}) => {
    const { method, path, atRoot } = operations.get(expand(route))
    let isRead = false
    const pull = (controller) => {
      isRead = true
      controller.enqueue(new Uint8Array([0]))
      controller.close()
    }
    const body = new ReadableStream({ pull }, { highWaterMark: 0 })
    const url = `http://localhost${atRoot ? "" : "/api/v2"}${estate.fill(path, at)}?${query ?? ""}`
    const init = { method, body, duplex: "half", headers: { ...(authorization && { authorization }), ...headers } }
    return { status: (await handler(new Request(url, init))).status, isRead }
  }
  const withBody = rows.filter(({ route }) => operations.get(expand(route)).body !== undefined)

  it("refuses a caller whose roles may not use it, without reading the body", async () => {
    const wrong = []
    for (const one of withBody) {
      const operation = operations.get(expand(one.route))
      // Whose account a path names is found out later, so those routes take only small bodies.
      if (operation.open || (/^\/(users\/:|login)/.test(operation.path) && bodyLimitOf(operation) <= 4 * 2 ** 20))
        continue
      for (const [caller, authorization] of callers) {
        const wanted = expected(one, caller)
        if (caller === "outsider" || (wanted !== 401 && wanted !== 403)) continue
        const { status, isRead } = await offer(one, authorization)
        if (isRead || status !== wanted) wrong.push(`${one.route}: ${caller} got ${status}`)
      }
    }
    // These hold the route's permission, and are refused for their scope, or for the rule or the changes that the body names.
    expect(wrong).toEqual([
      ...scopedRoles.slice(0, 4).map((role) => `POST ~/policy_files/test: ${role} got 406`),
      "POST ^/rule_sets/:ruleSet/ip_tables_rules: limited_ruleset_manager got 406",
      "PUT ^/rule_sets/:ruleSet/ip_tables_rules/:id: limited_ruleset_manager got 406",
      "POST ~/sec_policy: global_object_provisioner got 406",
      "PUT ~/sec_policy/delete: global_object_provisioner got 406"
    ])
  })

  it("refuses a body that is said to be over its limit, without reading it", async () => {
    const wrong = []
    for (const one of withBody) {
      const operation = operations.get(expand(one.route))
      if (operation.authenticate !== undefined) continue
      const stated = { "content-length": String(bodyLimitOf(operation) + 1) }
      const { status, isRead } = await offer(one, callers.get("owner"), stated)
      if (isRead || status !== 413) wrong.push(`${one.route}: ${status}`)
    }
    expect(wrong).toEqual([])
  })
})

describe("the audit trail", () => {
  it("gets an event from each operation that is marked auditable, and from no other", async () => {
    const walked = []
    for (const one of rows) {
      const { method, auditable = method !== "GET" } = operations.get(expand(one.route))
      const { outcome } = await call(one, callers.get("owner"))
      if (outcome === "success") walked.push({ route: one.route, auditable, raised: catalog.eventsOffered.length > 0 })
    }
    // A key makes no session, and nothing here has staged policy, so these two have nothing to record.
    const idle = ["GET /users/login", "POST ~/workloads/apply_policy"]
    expect(walked.filter(({ auditable, raised }) => auditable !== raised).map(({ route }) => route)).toEqual(idle)
  })
})

describe("every list", () => {
  it("heeds `max_results` and each filter on text", async () => {
    const wrong = []
    for (const one of rows) {
      const { method, reply, query } = operations.get(expand(one.route))
      if (method !== "GET" || !reply.isCollection) continue
      const found = async (filter) => JSON.parse((await call({ ...one, query: filter }, callers.get("owner"))).text)
      for (const { name, type, wireNames } of query?.parameters ?? []) {
        if (name !== "limit" && (type !== "string" || name === "representation")) continue
        const filter = `${wireNames[0]}=${name === "limit" ? 0 : "matches-nothing"}`
        // A filter that takes only certain words or references refuses the text, which is not to ignore it.
        if ((await found(filter)).some((item) => !("token" in item))) wrong.push(`${one.route}?${filter}`)
      }
    }
    expect(wrong).toEqual([])
  })
})
