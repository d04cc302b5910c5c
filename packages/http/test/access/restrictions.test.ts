import { createHandler } from "@firebreak/http"
import { describe, expect, it, vi } from "vitest"
import { basic, clientOf, owner, ownerKey, startApi } from "../../../../test-support/api.js"
import { complaint, org, outcome, stamps, times } from "../support.js"
import { accept, addUser, authenticate, holding, logIn, otherOrg, password, problem, redeem } from "./support.js"

const restrictions = `${org}/access_restrictions`
const [office, home] = ["192.0.2.10", "203.0.113.9"]
const ann = "ann@example.com"

/** Everybody calls from the office, except in what `from` runs. */
const start = async () => {
  let address = office
  const api = await startApi({ remoteAddress: () => address })
  const from = async (elsewhere, act) => {
    address = elsewhere
    return Promise.resolve(act()).finally(() => (address = office))
  }
  const restriction = async (fields = {}) => ({
    href: (await api.create(restrictions, { name: "office", ips: ["192.0.2.0/24", "2001:db8::/32"], ...fields })).href
  })
  const principalOf = async (name) => (await api.read(`${org}/auth_security_principals?name=${name}`))[0].href
  const restrict = async (name, access_restriction) => api.send("PUT", await principalOf(name), { access_restriction })
  return { ...api, from, restriction, restrict }
}

/** Ann has a session and a key, and is then restricted to the office. */
const startWithAnn = async (fields = {}) => {
  const api = await start()
  const user = await addUser(api, ann)
  const session = await logIn(api, ann)
  const made = await session.create(`${user.href}/api_keys`, { name: "key" })
  const restriction = await api.restriction(fields)
  expect((await api.restrict(ann, restriction)).status).toBe(204)
  return { api, user, session, made, key: holding(api, made), restriction }
}

describe("an access restriction", () => {
  it("is created, read, changed, audited and deleted, but not while it is in use", async () => {
    const { api, restriction, made } = await startWithAnn()
    expect(await api.read(restrictions)).toEqual([
      {
        ...restriction,
        name: "office",
        description: null,
        ips: ["192.0.2.0/24", "2001:db8::/32"],
        enforcement_exclusions: [],
        ...stamps
      }
    ])
    expect(await api.read(`${org}/api_keys?username=ann`)).toMatchObject([
      { href: made.href, access_restriction: restriction }
    ])
    await api.update(restriction.href, { ...(await api.read(restriction.href)), ips: ["192.0.2.1/16"] })
    expect(await outcome(api.send("DELETE", restriction.href))).toBe("406 access_restriction_referenced")
    await api.restrict(ann, null)
    await api.remove(restriction.href)
    const types = (await api.read(`${org}/events`)).map(({ event_type }) => event_type)
    expect(types.filter((type) => type.startsWith("access_restriction.")).sort()).toEqual(
      ["create", "delete", "update"].map((verb) => `access_restriction.${verb}`)
    )
  })

  it.each([
    [{ ips: [] }, "ips must be a list of 1 to"],
    [{ ips: ["office.example.com"] }, "must be an IPv4 or IPv6 address or CIDR block"],
    [{ enforcement_exclusions: ["agents"] }, "enforcement_exclusions"],
    [{ enforcement_exclusions: ["api_keys", "user_sessions"] }, "nothing would be restricted"]
  ])("refuses %j", async (fields, message) => {
    const api = await start()
    expect(await complaint(api.send("POST", restrictions, { name: "a", ips: [office], ...fields }))).toContain(message)
  })

  it.each([
    [office, 200],
    [`::ffff:${office}`, 200],
    ["::ffff:c000:20a", 200],
    ["2001:db8::1", 200],
    ["192.0.3.0", 401],
    [`::ffff:${home}`, 401],
    [`::${office}`, 401],
    ["2001:db9::1", 401],
    ["/run/firebreak.sock", 401],
    [null, 401]
  ])("answers a key and a session from %s with %i", async (address, status) => {
    const { api, key, session } = await startWithAnn()
    expect(await api.from(address, () => Promise.all([key.status(), session.status()]))).toEqual([status, status])
  })

  it("tells a key's holder and the audit trail why, and does not count the key as used", async () => {
    const { api, key, made, restriction } = await startWithAnn()
    expect(problem(await api.from(home, () => key.send("GET", "/noop")))[2]).toBe(
      `An access restriction does not allow these credentials from ${home}`
    )
    const [event] = await api.read(`${org}/events?event_type=request.authentication_failed`)
    expect(event.notifications[1]).toMatchObject({
      notification_type: "request.access_restricted",
      info: { access_restriction: { ...restriction, name: "office" }, caller: ann, src_ip: home }
    })
    expect(await api.read(`${org}/api_keys?username=ann`)).toMatchObject([{ href: made.href, last_login_on: null }])
  })

  it.each([
    ["api_keys", [200, 401, 401]],
    ["user_sessions", [401, 200, 201]]
  ])("can leave out %s", async (excluded, statuses) => {
    const { api, key, session } = await startWithAnn({ enforcement_exclusions: [excluded] })
    const tryAll = async () => [
      await key.status(),
      await session.status(),
      (await authenticate(api, ann, password)).status
    ]
    expect(await api.from(home, tryAll)).toEqual(statuses)
  })

  it("believes only a trusted proxy, and not one that names no address", async () => {
    const { api, key } = await startWithAnn()
    const status = async (peer, forwardedFor) => {
      const handler = createHandler(api.engine, { trustedProxies: ["192.0.2.1"], remoteAddress: () => peer })
      return (await key.on({ handler }).send("GET", "/noop", undefined, { "x-forwarded-for": forwardedFor })).status
    }
    expect(await status("192.0.2.1", office)).toBe(200)
    expect(await status("192.0.2.1", `${office}, ${home}`)).toBe(401)
    expect(await status("192.0.2.1", `${office}, unknown`)).toBe(401)
    expect(await status(home, office)).toBe(401)
  })
})

describe("from outside an access restriction", () => {
  it("a password looks wrong, cannot be changed, and cannot lock the account", async () => {
    const { api } = await startWithAnn()
    const change = () =>
      clientOf(api.handler, basic(ann, password)).send("PUT", "/login_users/me/password", { password: "Another-one-3" })
    await api.from(home, async () => {
      const wrong = await Promise.all(times(6, () => authenticate(api, ann, "wrong")))
      expect(problem(await authenticate(api, ann, password))).toEqual(problem(wrong[0]))
      expect(problem(await change())).toEqual(problem(wrong[0]))
    })
    expect((await authenticate(api, ann, password)).status).toBe(201)
  })

  it("an auth token opens no session, and an invitation sets no password", async () => {
    const { api, restriction } = await startWithAnn()
    const token = (await authenticate(api, ann, password)).body.auth_token
    const { invitation_token } = await api.create("/users", { username: "bob@example.com", type: "local" })
    await api.create(`${org}/auth_security_principals`, {
      type: "user",
      name: "bob@example.com",
      access_restriction: restriction
    })
    const tryBoth = async () => [(await redeem(api, token)).status, (await accept(api, invitation_token)).status]
    expect(await api.from(home, tryBoth)).toEqual([401, 401])
    expect(await tryBoth()).toEqual([200, 204])
  })

  it("the console's cookie is neither given nor taken", async () => {
    const { api } = await startWithAnn()
    const page = { "x-firebreak-session": "cookie" }
    const token = (await authenticate(api, ann, password)).body.auth_token
    const open = () => clientOf(api.handler, `Token token=${token}`).send("POST", "/session", undefined, page)
    expect((await api.from(home, open)).headers.get("set-cookie")).toBeNull()
    const cookie = (await open()).headers.get("set-cookie").split(";")[0]
    const get = (path) => clientOf(api.handler).send("GET", path, undefined, { cookie, ...page })
    expect((await get("/session")).body.caller.name).toBe(ann)
    expect((await api.from(home, () => get("/session"))).body.caller).toBeNull()
    expect((await api.from(home, () => get(`${org}/labels`))).status).toBe(401)
  })

  it("an export that was asked for inside, health and metrics are refused", async () => {
    const { api, key, made } = await startWithAnn()
    const job = (await key.send("GET", `${org}/labels`, undefined, { prefer: "respond-async" })).headers.get("location")
    const file = await vi.waitFor(
      async () => (await key.read(job)).result.href ?? Promise.reject(new Error("running")),
      10_000
    )
    const root = clientOf(api.handler, basic(made.auth_username, made.secret), "")
    const tryAll = () =>
      Promise.all([
        ...[job, file, "/health"].map(key.status),
        root.send("GET", "/metrics").then(({ status }) => status)
      ])
    expect([await tryAll(), await api.from(home, tryAll)]).toEqual([times(4, () => 200), times(4, () => 401)])
  })

  it("the library makes no caller, nor does it without an address", async () => {
    const { api, made } = await startWithAnn()
    const identify = (address?) => api.engine.authentication.authenticate(made.auth_username, made.secret, address)
    expect((await api.engine.as(await identify(office)).labels.list(1)).total).toBeTypeOf("number")
    await expect(identify(home)).rejects.toThrow(home)
    await expect(identify()).rejects.toMatchObject({
      _tag: "Unauthenticated",
      message: expect.stringContaining("unknown address")
    })
    await expect(api.engine.logins.authenticate({ username: ann, password })).rejects.toMatchObject({
      _tag: "Unauthenticated"
    })
  })
})

describe("an access restriction on keys", () => {
  const permissions = [{ role: { href: `${org}/roles/read_only` }, scope: [] }]

  it("holds for all of a service account's, and a key's own narrows it", async () => {
    const api = await start()
    const [wide, desk] = [await api.restriction(), await api.restriction({ ips: ["192.0.2.77", home] })]
    const account = await api.create(`${org}/service_accounts`, { name: "ci", permissions, access_restriction: wide })
    const narrow = await api.create(`${account.href}/api_keys`, { access_restriction: desk })
    const statuses = (key) => async () => holding(api, key).status()
    const found = []
    for (const key of [account.api_key, narrow])
      for (const address of [office, "192.0.2.77", home]) found.push(await api.from(address, statuses(key)))
    expect(found).toEqual([200, 200, 401, 401, 200, 401])
    expect((await api.read(`${org}/api_keys?type=service_account`)).map((key) => key.access_restriction)).toEqual([
      wide,
      desk
    ])
    expect(problem(await api.send("DELETE", desk.href))).toEqual([
      406,
      "access_restriction_referenced",
      expect.stringContaining(narrow.key_id)
    ])
    await api.remove(narrow.href)
    await api.remove(desk.href)
  })

  it("cannot be one that leaves keys out, or another org's", async () => {
    const api = await start()
    const [used, idle] = [await api.restriction(), await api.restriction({ enforcement_exclusions: ["api_keys"] })]
    const create = (access_restriction) => api.send("POST", "/users/1/api_keys", { name: "key", access_restriction })
    expect(await complaint(create(idle))).toContain("would restrict nothing")
    expect(
      await complaint(
        api.send("POST", `${org}/service_accounts`, { name: "ci", permissions, access_restriction: idle })
      )
    ).toContain("would restrict nothing")
    expect(await outcome(create({ href: `${restrictions}/99` }))).toBe("406 invalid_uri")
    expect(await outcome(create(used))).toBe("201")
    expect(await complaint(api.send("PUT", used.href, { enforcement_exclusions: ["api_keys"] }))).toContain(
      "while a key"
    )

    const other = await otherOrg(api)
    const theirs = await other.create("/orgs/2/access_restrictions", { name: "theirs", ips: [home] })
    expect(await outcome(create({ href: theirs.href }))).toBe("406 invalid_uri")
    await other.remove(theirs.href)
  })

  it("passes to the keys that such a key makes, and is lifted only by its holder's session", async () => {
    const api = await start()
    const user = await addUser(api, ann)
    const session = await logIn(api, ann)
    const [access_restriction, anywhere] = [await api.restriction(), await api.restriction({ ips: ["0.0.0.0/0"] })]
    const made = await session.create(`${user.href}/api_keys`, { name: "key", access_restriction })
    const key = holding(api, made)
    expect(await key.create(`${user.href}/api_keys`, { name: "child" })).toMatchObject({ access_restriction })
    expect(
      (await key.send("POST", `${user.href}/api_keys`, { name: "wider", access_restriction: anywhere })).status
    ).toBe(403)
    expect((await key.send("PUT", made.href, { access_restriction: null })).status).toBe(403)
    await key.update(made.href, { ...(await key.read(made.href)), name: "renamed" })
    expect(await api.from(home, key.status)).toBe(401)
    await session.update(made.href, { access_restriction: null })
    expect(await api.from(home, key.status)).toBe(200)
  })
})

describe("a write that would lock somebody out", () => {
  const ownKey = `/users/1/api_keys/${ownerKey.authUsername.slice("api_".length)}`

  it("is refused if that is the caller, whichever record it changes", async () => {
    const api = await start()
    const [here, there] = [await api.restriction(), await api.restriction({ name: "there", ips: [home] })]
    expect(problem(await api.restrict("owner", there))).toEqual([
      406,
      "caller_locked_out",
      `The change would lock you out: you are calling from ${office}, which the access restriction "there" does not allow`
    ])
    expect(await outcome(api.send("PUT", ownKey, { access_restriction: there }))).toBe("406 caller_locked_out")
    expect(await outcome(api.from(null, () => api.restrict("owner", here)))).toBe("406 caller_locked_out")
    expect(await outcome(api.restrict("owner", here))).toBe("204")
    expect(await outcome(api.send("PUT", here.href, { ips: [home] }))).toBe("406 caller_locked_out")

    const permissions = [{ role: { href: `${org}/roles/owner` }, scope: [] }]
    const account = await api.create(`${org}/service_accounts`, { name: "ci", permissions })
    expect(await outcome(holding(api, account.api_key).send("PUT", account.href, { access_restriction: there }))).toBe(
      "406 caller_locked_out"
    )
  })

  it("is refused if that is the last owner, unless they have logged in from where they would be let in", async () => {
    const api = await start()
    const sessionsAtHome = await api.restriction({ ips: [home], enforcement_exclusions: ["api_keys"] })
    expect(await outcome(api.restrict("owner", sessionsAtHome))).toBe("406 last_owner")

    const second = await addUser(api, ann, "owner")
    expect(await outcome(api.restrict("owner", sessionsAtHome))).toBe("204")
    expect(await outcome(api.send("DELETE", second.href))).toBe("406 last_owner")
    await api.from(home, () => logIn(api, owner.username, owner.password))
    await api.remove(second.href)
  })

  it("is undone by resetting the owner", async () => {
    const api = await start()
    await api.restrict("owner", await api.restriction())
    const { apiKey, password: fresh } = await api.engine.orgs.resetOwner(1)
    const tryBoth = async () => [
      await holding(api, { auth_username: apiKey.authUsername, secret: apiKey.secret }).status(),
      await (await logIn(api, owner.username, fresh)).status()
    ]
    expect(await api.from(home, tryBoth)).toEqual([200, 200])
  })
})
