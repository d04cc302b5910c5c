import { hostCaller, memoryStorage } from "@firebreak/core"
import { EventLog, InvitationSender, Presence } from "@firebreak/core/ports"
import { createHandler } from "@firebreak/http"
import { Context, Effect, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { eventually } from "../../../../test-support/eventually.js"
import { basic, clientOf, owner, ownerKey, startApi } from "../../../../test-support/api.js"
import {
  accept,
  addUser,
  authenticate,
  grant,
  holdClock,
  holding,
  logIn,
  otherOrg,
  password,
  problem,
  redeem
} from "./support.js"

const ann = "ann@example.com"
const policy = "/authentication_settings/password_policy"
const statuses = async (...responses) => (await Promise.all(responses)).map(({ status }) => status)

/** A server, with its audit trail and a way to start another on the same store. */
const start = async (options = {}) => {
  const ports = Effect.runSync(Effect.scoped(Layer.build(memoryStorage)))
  const another = () => startApi({ ...options, storage: Layer.succeedContext(ports) })
  const events = async (type?) => {
    const stored = await Effect.runPromise(
      Context.get(ports, EventLog).read({}, { order: "oldest_first", limit: 10_000 })
    )
    return stored.map(({ body }) => JSON.parse(body)).filter((event) => type === undefined || event.type === type)
  }
  return { ...(await another()), another, events, presence: Context.get(ports, Presence) }
}

const changePassword = (api, current, next, who = "me") =>
  clientOf(api.handler, basic(ann, current)).send("PUT", `/login_users/${who}/password`, { password: next })

describe("logging in", () => {
  it("takes two steps, and gives the record that clients read", async () => {
    const api = await start()
    const first = await authenticate(api, owner.username.toUpperCase(), owner.password)
    expect(first.status).toBe(201)
    const { body } = await redeem(api, first.body.auth_token)
    expect(body).toMatchObject({
      href: "/users/1",
      auth_username: "user_1",
      session_token: expect.stringMatching(/^[0-9a-f]{40}$/),
      username: owner.username,
      local: true,
      inactivity_expiration_minutes: 10,
      start: expect.stringMatching(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC$/),
      product_version: { version: expect.any(String) },
      orgs: [
        {
          org_id: 1,
          org_href: "/orgs/1",
          href: "/orgs/1",
          display_name: "Test",
          role_scopes: [{ href: "/orgs/1/users/1/role_scopes/1", role: { href: "/orgs/1/roles/owner" }, scope: [] }]
        }
      ]
    })
    const session = holding(api, body)
    expect(await session.read("/users/1")).toMatchObject({ login_count: 1, last_login_on: body.last_login_on })
    expect(await api.read("/users/login")).not.toHaveProperty("session_token")
    expect((await api.send("PUT", "/users/1/logout", {})).status).toBe(403)
    await session.update("/users/1/logout", undefined)
    expect(await session.status()).toBe(401)
    expect((await api.events()).map(({ type }) => type)).toEqual(
      expect.arrayContaining(["user.authenticate", "user.login", "user.logout"])
    )
  })

  it("takes an auth token once, for 30 seconds, and for nothing else", async () => {
    const pass = holdClock()
    const api = await start()
    const token = async () => (await authenticate(api, owner.username, owner.password)).body.auth_token
    const [used, late] = [await token(), await token()]
    expect(await holding(api, { auth_username: "user_1", secret: used }).status()).toBe(401)
    expect(await holding(api, { auth_username: owner.username, secret: owner.password }).status()).toBe(401)
    pass(29)
    expect((await statuses(redeem(api, used), redeem(api, used))).sort()).toEqual([200, 401])
    pass(1)
    expect((await redeem(api, late)).status).toBe(401)
    const session = await logIn(api, owner.username, owner.password)
    expect((await redeem(api, session.record.session_token)).status).toBe(401)
  })

  it("answers alike for a wrong password, an unknown, locked or invited user, and a key", async () => {
    const api = await start()
    await api.update((await addUser(api, ann)).href, { locked: true })
    await api.create("/users", { username: "invited@example.com", type: "local" })
    const tries = [
      [owner.username, "wrong"],
      ["nobody@example.com", password],
      [ann, password],
      ["invited@example.com", ""],
      [ownerKey.authUsername, ownerKey.secret]
    ]
    const answers = await Promise.all(tries.map(([name, secret]) => authenticate(api, name, secret)))
    expect(new Set(answers.map(({ status, text }) => `${status} ${text}`)).size).toBe(1)
    expect(answers[0].status).toBe(401)
    expect(await api.events("user.authenticate")).toContainEqual(
      expect.objectContaining({
        status: "failure",
        author: expect.objectContaining({ type: "system" }),
        request: expect.objectContaining({ status: 401 }),
        notifications: [
          { type: "user.login_failed", info: { associated_user: { supplied_username: "nobody@example.com" } } }
        ]
      })
    )
  })

  it("needs pce_fqdn, and a role", async () => {
    const api = await start()
    await addUser(api, ann, null)
    const bare = await clientOf(api.handler, basic(ann, password)).send("POST", "/login_users/authenticate")
    expect(problem(bare)).toEqual([406, "input_validation_error", "pce_fqdn is required"])
    expect((await redeem(api, (await authenticate(api, ann, password)).body.auth_token)).status).toBe(403)
  })

  it("locks an account for 15 minutes after five failures in a row, on every server", async () => {
    const pass = holdClock()
    const api = await start()
    const second = await api.another()
    const { href } = await addUser(api, ann)
    const fail = (times) =>
      Promise.all(Array.from({ length: times }, (_, n) => authenticate(n % 2 ? api : second, ann, "wrong")))
    const right = async () => (await authenticate(api, ann, password)).status
    await fail(4)
    expect(await right()).toBe(201)
    await fail(4)
    expect(await right()).toBe(201)
    await fail(5)
    pass(15 * 60 - 1)
    expect([await right(), (await changePassword(api, password, "Another-one-3")).status]).toEqual([401, 401])
    expect((await api.read(href)).locked).toBe(true)
    pass(1)
    expect(await right()).toBe(201)
    await fail(5)
    await api.update(href, { locked: false })
    expect(await right()).toBe(201)
  })

  it("throttles a source that keeps failing, and records few of its failures", async () => {
    const pass = holdClock()
    const api = await start({ trustedProxies: ["10.0.0.0/8"], remoteAddress: () => "::ffff:10.0.0.1" })
    const from = (address, name, secret) => authenticate(api, name, secret, { "x-forwarded-for": address })
    const answers = []
    for (let n = 0; n < 32; n++)
      answers.push(await from(`198.51.100.${n}, 2001:db8::${n + 1}, 10.0.0.2`, `u${n}@example.com`, "wrong"))
    expect(answers.map(({ status }) => status)).toEqual([...Array(30).fill(401), 429, 429])
    expect(answers[31].headers.get("retry-after")).toBe("60")
    expect((await from("192.0.2.1:4711", owner.username, owner.password)).status).toBe(201)
    pass(60)
    expect((await from("2001:db8::1", owner.username, owner.password)).status).toBe(201)

    await api.engine.close()
    const failures = (await api.events("user.authenticate")).filter(({ status }) => status === "failure")
    expect(failures).toHaveLength(11)
    expect(failures[0].request.sourceIp).toBe("2001:db8::1")
    expect(failures[10].notifications).toEqual([
      { type: "request.repeated_failures", info: { count: 20, source: "2001:db8::" } }
    ])
  })

  it("bounds the events of many sources together, and believes no header from a peer that is no proxy", async () => {
    const api = await start({ trustedProxies: ["10.0.0.0/8"], remoteAddress: (request) => request.headers.get("peer") })
    const stranger = clientOf(api.handler, basic("api_0", "wrong"))
    for (let n = 0; n < 250; n++)
      await stranger.send("GET", "/noop", undefined, { peer: `192.0.2.${n}`, "x-forwarded-for": "10.9.9.9" })
    await api.engine.close()
    const events = await api.events("request.authentication_failed")
    expect(events).toHaveLength(101)
    expect(events[0].request.sourceIp).toBe("192.0.2.0")
    expect(events[100].notifications[0].info).toEqual({ count: 150, source: "others" })
  })
})

describe("a session", () => {
  it("ends when idle for the time that the policy gave when it began, and use on any server counts", async () => {
    const pass = holdClock()
    const api = await start()
    const second = await api.another()
    await api.update(policy, { session_timeout_minutes: 2 })
    const session = await logIn(api, owner.username, owner.password)
    await api.update(policy, { session_timeout_minutes: 60 })
    pass(119)
    expect(await session.status()).toBe(200)
    await eventually(() => expect(Effect.runSync(api.presence.read("session_use")).size).toBe(1))
    pass(119)
    expect((await session.on(second).send("GET", "/noop")).status).toBe(200)
    pass(120)
    expect(await statuses(session.send("GET", "/noop"), session.on(second).send("GET", "/noop"))).toEqual([401, 401])
  })

  it("ends when another session changes the password, and so does an unused auth token", async () => {
    const api = await start()
    const { href } = await addUser(api, ann)
    const [mine, other] = [await logIn(api, ann), await logIn(api, ann)]
    const key = holding(api, await mine.create(`${href}/api_keys`, { name: "k" }))
    const token = (await authenticate(api, ann, password)).body.auth_token
    await mine.update("/login_users/me/password", { password: "Another-one-3" })
    expect([await mine.status(), await other.status(), await key.status()]).toEqual([200, 401, 200])
    expect(await statuses(redeem(api, token), authenticate(api, ann, password))).toEqual([401, 401])
    expect((await changePassword(api, "Another-one-3", "A-third-one-4")).status).toBe(204)
    expect(await mine.status()).toBe(401)
  })

  it("ends with its user, whose keys, principal and permissions go too", async () => {
    const api = await start()
    const { href, permission } = await addUser(api, ann)
    const session = await logIn(api, ann)
    const key = holding(api, await session.create(`${href}/api_keys`, { name: "k" }))
    await api.update(href, { locked: true })
    expect([await session.status(), await key.status()]).toEqual([401, 401])
    await api.update(href, { locked: false })
    const next = await logIn(api, ann)
    expect([await session.status(), await key.status(), await next.status()]).toEqual([401, 200, 200])
    await api.remove(href)
    expect([await next.status(), await key.status()]).toEqual([401, 401])
    const gone = [href, permission.href, permission.auth_security_principal.href]
    expect(await statuses(...gone.map((path) => api.send("GET", path)))).toEqual([404, 404, 404])
  })
})

describe("the password policy", () => {
  it("starts with the defaults, and refuses what is out of bounds", async () => {
    const api = await start()
    const initial = await api.read(policy)
    expect(initial).toMatchObject({ require_type_symbol: false, min_length: 8, history_count: 1, updated_by: null })
    const bad = [
      { min_length: 7 },
      { min_length: 65 },
      { history_count: 25 },
      { session_timeout_minutes: 0 },
      { require_type_number: false }
    ]
    expect(await statuses(...bad.map((patch) => api.send("PUT", policy, patch)))).toEqual(bad.map(() => 406))
    await api.update(policy, { ...initial, require_type_number: false, require_type_symbol: true })
    expect(await api.read(policy)).toMatchObject({
      require_type_number: false,
      updated_by: { username: owner.username }
    })
  })

  it("enforces length, types, changed characters and history", async () => {
    const api = await start()
    await addUser(api, ann)
    await api.update(policy, {
      min_length: 12,
      require_type_symbol: true,
      min_characters_per_type: 2,
      min_changed_characters: 3,
      history_count: 2
    })
    const reason = async (current, next) => (await changePassword(api, current, next)).body?.[0].message
    expect(await reason(password, "AAbb11--xxx")).toBe("password must have at least 12 characters")
    expect(await reason(password, "Abb11--xxxxx")).toBe("password must have at least 2 upper-case letters")
    expect(await reason(password, "AAb1-XXXXXXX")).toBe(
      "password must have at least 2 digits, 2 lower-case letters, 2 symbols"
    )
    const [a, b, c, d] = ["aaa", "bbb", "ccc", "ddd"].map((tail) => `AAbb11--x${tail}`)
    expect(await reason(password, a)).toBeUndefined()
    expect(await reason(a, "AAbb11--xabb")).toMatch(/at least 3 positions$/)
    const bySession = await (await logIn(api, ann, a)).send("PUT", "/login_users/me/password", { password: b })
    expect(bySession.body[0].message).toMatch(/the current one must be given too/)
    expect([await reason(a, b), await reason(b, c)]).toEqual([undefined, undefined])
    expect(await reason(c, a)).toMatch(/one of the 2 before it/)
    expect([await reason(c, d), await reason(d, a)]).toEqual([undefined, undefined])
  })

  it("lets an expired password do nothing but change itself", async () => {
    const pass = holdClock()
    const api = await start()
    const { id, uuid } = await addUser(api, ann)
    await api.update(policy, { expire_time_days: 2 })
    pass(2 * 86_400 - 1)
    expect((await authenticate(api, ann, password)).status).toBe(201)
    pass(1)
    expect((await authenticate(api, ann, password)).status).toBe(401)
    expect((await changePassword(api, password, password, uuid)).status).toBe(406)
    expect((await changePassword(api, password, "Another-one-3", id)).status).toBe(204)
    expect((await authenticate(api, ann, "Another-one-3")).status).toBe(201)
  })

  it("lets nobody change another's password, and no key change one without the current one", async () => {
    const api = await start()
    const { href } = await addUser(api, ann)
    const change = (path, current_password) =>
      api.send("PUT", `${path}/local_profile/password`, { current_password, new_password: "Another-one-3" })
    const byKey = api.send("PUT", "/login_users/me/password", { password: "Another-one-3" })
    expect(await statuses(changePassword(api, password, "Another-one-3", "1"), change(href, password), byKey)).toEqual([
      403, 403, 403
    ])
    expect(problem(await change("/users/1", "wrong"))).toEqual([
      406,
      "input_validation_error",
      "current_password is wrong"
    ])
    expect((await change("/users/1", owner.password)).status).toBe(204)
  })
})

describe("users", () => {
  it("are invited for seven days, once, and the host's hook gets the token", async () => {
    const pass = holdClock()
    const sent = []
    const api = await start({
      provide: Layer.succeed(InvitationSender, { send: (one) => Effect.sync(() => sent.push(one.token)) })
    })
    const user = await api.create("/users", {
      username: "o'neil@example.com",
      type: "local",
      display_name: "O'Neil",
      time_zone: "Europe/Dublin"
    })
    expect(user).toMatchObject({
      href: "/users/2",
      id: 2,
      full_name: "O'Neil",
      local_profile: { pending_invitation: true }
    })
    expect(await api.read(user.href)).not.toHaveProperty("invitation_token")
    pass(7 * 86_400)
    expect((await accept(api, user.invitation_token)).status).toBe(401)
    const token = (await api.send("PUT", `${user.href}/local_profile/reinvite`)).headers.get("x-invitation-token")
    expect(sent).toEqual([user.invitation_token, token])
    expect((await accept(api, token, "weak")).status).toBe(406)
    expect((await statuses(accept(api, token), accept(api, token, "Another-one-3"))).sort()).toEqual([204, 401])
    expect((await api.send("PUT", `${user.href}/local_profile/reinvite`)).status).toBe(406)
  })

  it("refuse bad input, and only an owner locks them", async () => {
    const api = await start()
    const { href } = await addUser(api, ann)
    const bad = [
      { username: "ANN@example.com" },
      { username: "ann" },
      { username: "b@example.com", time_zone: "Mars/Olympus" }
    ]
    expect(await statuses(...bad.map((user) => api.send("POST", "/users", { type: "local", ...user })))).toEqual([
      406, 406, 406
    ])
    expect(await statuses(api.send("PUT", href), api.send("PUT", href, { username: "b@example.com" }))).toEqual([
      406, 406
    ])
    const session = await logIn(api, ann)
    await session.update(href, { ...(await session.read(href)), full_name: "Ann" })
    expect((await session.send("PUT", href, { locked: true })).status).toBe(403)
    expect(await api.read("/users?type=local&max_results=2")).toMatchObject([{ id: 1 }, { full_name: "Ann" }])
  })

  it("and their keys are listed only to owners", async () => {
    const api = await start()
    const { href } = await addUser(api, ann, "admin")
    await api.create("/orgs/1/service_accounts", { name: "ci", permissions: [] })
    const admin = await logIn(api, ann)
    expect([await admin.status("/users"), await admin.status("/users/1"), await admin.status(href)]).toEqual([
      403, 403, 200
    ])
    const { body, headers } = await admin.send("GET", "/orgs/1/api_keys")
    expect([body.map(({ account }) => account.name), headers.get("x-total-count")]).toEqual([["ci"], "1"])
    expect(await api.read("/orgs/1/api_keys")).toHaveLength(2)
  })

  it("log in and change their password in listen-only mode, and change nothing else of their own", async () => {
    const api = await start()
    const { href } = await addUser(api, ann)
    await api.engine.health.setListenOnly(true)
    const session = await logIn(api, ann)
    const changes = [
      session.send("POST", `${href}/api_keys`, { name: "k" }),
      session.send("PUT", href, { full_name: "Ann" })
    ]
    expect(await statuses(...changes)).toEqual([503, 503])
    expect((await changePassword(api, password, "Another-one-3")).status).toBe(204)
  })

  it("keep their roles and lose their credentials when they turn external and back", async () => {
    const api = await start()
    const { href } = await addUser(api, ann)
    const key = holding(api, await (await logIn(api, ann)).create(`${href}/api_keys`, { name: "k" }))
    await api.remove(`${href}/local_profile`)
    expect([await key.status(), (await authenticate(api, ann, password)).status]).toEqual([401, 401])
    expect(await api.read("/users?type=external")).toEqual([
      expect.not.objectContaining({ local_profile: expect.anything() })
    ])
    await accept(api, (await api.create(`${href}/local_profile`, undefined)).invitation_token)
    expect((await logIn(api, ann)).record.orgs[0].role_scopes).toHaveLength(1)
  })

  it("are out of another org's reach, and a local one gains nothing from another org's principal", async () => {
    const api = await start()
    const other = await otherOrg(api)
    await grant(api, "other@example.com", "owner")
    await grant(other, owner.username, "owner", [], { org: "/orgs/2" })
    expect(await statuses(other.send("GET", "/orgs/1/labels"), api.send("GET", "/orgs/2/labels"))).toEqual([403, 403])
    expect((await other.read("/users")).map(({ username }) => username)).toEqual(["other@example.com"])
    expect(await other.read("/orgs/2/api_keys")).toHaveLength(1)
    const keyId = ownerKey.authUsername.slice(4)
    const touches = [
      other.send("DELETE", `/orgs/2/api_keys/${keyId}`),
      other.send("DELETE", `/users/2/api_keys/${keyId}`)
    ]
    expect(await statuses(...touches)).toEqual([404, 404])
  })
})

describe("the last owner", () => {
  it("cannot be removed in any way until another can log in", async () => {
    const api = await start()
    const [{ href, auth_security_principal: principal }] = await api.read("/orgs/1/permissions")
    const invited = await api.create("/users", { username: ann, type: "local" })
    await grant(api, ann, "owner")
    await grant(api, "nobody@example.com", "owner")
    const ways = [
      ["DELETE", "/users/1"],
      ["PUT", "/users/1", { locked: true }],
      ["DELETE", "/users/1/local_profile"],
      ["DELETE", href],
      ["PUT", href, { role: { href: "/orgs/1/roles/admin" } }],
      ["DELETE", principal.href],
      ["PUT", principal.href, { name: "renamed@example.com" }],
      ["PUT", principal.href, { type: "group" }]
    ] as const
    for (const [method, path, body] of ways) {
      expect(problem(await api.send(method, path, body)).slice(0, 2), `${method} ${path}`).toEqual([406, "last_owner"])
    }
    await accept(api, invited.invitation_token)
    const second = await logIn(api, ann)
    const rivals = await statuses(api.send("DELETE", invited.href), second.send("DELETE", "/users/1"))
    expect(rivals.filter((status) => status === 204)).toHaveLength(1)
  })

  it("is let back in by the host", async () => {
    const api = await start()
    for (let n = 0; n < 5; n++) await authenticate(api, owner.username, "wrong")
    const reset = await api.engine.orgs.resetOwner(1)
    expect(await (await logIn(api, owner.username, reset.password)).status("/users")).toBe(200)
    const made = await api.engine.orgs.resetOwner(1, { username: ann })
    expect(await (await logIn(api, ann, made.password)).status(policy)).toBe(200)
  })
})

describe("keys and service accounts", () => {
  it("show a secret once, and put none in a read or an event", async () => {
    const api = await start()
    const key = await api.create("/users/1/api_keys", { name: "workloader", description: "d" })
    expect(key).toMatchObject({ href: `/users/1/api_keys/${key.key_id}`, auth_username: `api_${key.key_id}` })
    expect(`${key.key_id} ${key.secret}`).toMatch(/^[0-9a-f]{17} [0-9a-f]{64}$/)
    expect((await api.send("POST", "/users/1/api_keys", { name: "k", expires_in_seconds: 60 })).status).toBe(406)
    const account = await api.create("/orgs/1/service_accounts", { name: "ci", permissions: [] })
    const { invitation_token } = await addUser(api, ann)
    const { record } = await logIn(api, ann)
    await changePassword(api, password, "Another-one-3")
    const reads = ["/users", "/users/1/api_keys", "/orgs/1/api_keys", "/orgs/1/service_accounts"].map(api.read)
    const seen = JSON.stringify([await Promise.all(reads), await api.events()])
    for (const secret of [
      key.secret,
      account.api_key.secret,
      invitation_token,
      record.session_token,
      password,
      "scrypt",
      "Hash"
    ]) {
      expect(seen).not.toContain(secret)
    }
    const client = holding(api, key)
    await client.update(key.href, { ...(await client.read(key.href)), name: "renamed" })
    expect(await client.read(key.href)).toMatchObject({ name: "renamed", description: "d" })
    await client.remove(key.href)
    expect(await client.status()).toBe(401)
  })

  it("act with the account's own roles until the key expires, which the audit trail names", async () => {
    const pass = holdClock()
    const api = await start()
    const permissions = [{ role: { href: "/orgs/1/roles/admin" }, scope: [] }]
    const account = await api.create("/orgs/1/service_accounts", {
      name: "ci",
      permissions,
      api_key: { expires_in_seconds: 60 },
      access_restriction: null
    })
    const [brief, lasting] = [
      holding(api, account.api_key),
      holding(api, await api.create(`${account.href}/api_keys`, {}))
    ]
    const label = await brief.create("/orgs/1/labels", { key: "app", value: "a" })
    expect(label.created_by.href).toMatch(/^\/service_accounts\//)
    expect(await brief.status("/users/login")).toBe(403)
    pass(60)
    expect([await brief.status(), await lasting.status()]).toEqual([401, 200])
    expect(await api.events("request.authentication_failed")).toMatchObject([{ apiKeyId: account.api_key.key_id }])
    expect(await api.read("/orgs/1/api_keys?state=expired&role=/orgs/1/roles/admin")).toMatchObject([
      {
        href: account.api_key.href,
        last_login_on: expect.any(String),
        account: { href: account.href, name: "ci" },
        permissions
      }
    ])
    await api.update(account.href, { ...(await api.read(account.href)), permissions: [] })
    expect(await lasting.status("/orgs/1/labels")).toBe(403)
    expect(
      (await api.send("PUT", account.href, { access_restriction: { href: "/orgs/1/access_restrictions/1" } })).status
    ).toBe(406)
    expect((await api.send("PUT", account.href, { api_key: { expires_in_seconds: 60 } })).status).toBe(406)
    await api.remove(account.href)
    expect([await lasting.status(), (await api.read("/orgs/1/api_keys")).length]).toEqual([401, 1])
  })
})

describe("permissions", () => {
  it("take either spelling of a scope, return both, and are found by each filter", async () => {
    const api = await start()
    const label = await api.create("/orgs/1/labels", { key: "app", value: "shop" })
    const group = await api.create("/orgs/1/sec_policy/draft/label_groups", { key: "env", name: "live" })
    const permission = await grant(api, ann, "ruleset_viewer", [
      { href: label.href },
      { label_group: { href: group.href } }
    ])
    const flat = { href: label.href, key: "app", value: "shop" }
    expect(permission.scope).toEqual([
      { ...flat, label: flat },
      { href: group.href, key: "env", value: "live", label_group: { href: group.href, key: "env", name: "live" } }
    ])
    await api.update(permission.href, permission)
    const filters = [
      ["role", "ruleset_viewer"],
      ["role", JSON.stringify(permission.role.href)],
      ["auth_security_principal", permission.auth_security_principal.href],
      ["scope", JSON.stringify([label.href])],
      ["scope", JSON.stringify([{ label_group: { href: group.href } }])]
    ]
    for (const pair of filters)
      expect(await api.read(`/orgs/1/permissions?${new URLSearchParams([pair])}`)).toEqual([permission])
    expect((await api.send("DELETE", label.href)).status).toBe(406)
  })

  it("refuse a scope that would not mean what it says", async () => {
    const api = await start()
    const label = async (key, value) => ({ href: (await api.create("/orgs/1/labels", { key, value })).href })
    const [a, b, web] = [await label("app", "a"), await label("app", "b"), await label("role", "web")]
    const { auth_security_principal } = await grant(api, ann, "workload_manager", [a])
    const cases = [
      ["root", [], /Invalid URI/],
      ["admin", [a], /global role/],
      ["limited_ruleset_manager", [], /must not be empty/],
      ["ruleset_viewer", [a, b], /one entry of each key/],
      ["ruleset_viewer", [web], /key role/],
      ["ruleset_viewer", [{ ...a, label: b }], /exactly one/],
      ["ruleset_viewer", [{}], /exactly one/],
      ["ruleset_viewer", [{ label: a, exclusion: true }], /exclusion/],
      ["ruleset_viewer", [{ href: "/orgs/1/labels/99" }], /Invalid URI/],
      ["ruleset_viewer", undefined, /scope is required/],
      ["workload_manager", [{ label: a }], /must be unique/]
    ]
    for (const [role, scope, message] of cases) {
      const response = await api.send("POST", "/orgs/1/permissions", {
        role: { href: `/orgs/1/roles/${role}` },
        scope,
        auth_security_principal
      })
      expect(problem(response)).toEqual([406, expect.any(String), expect.stringMatching(message)])
    }
  })

  it("of the default principal hold for all the org's users, and lift the scope of their reads", async () => {
    const api = await start()
    const label = await api.create("/orgs/1/labels", { key: "app", value: "a" })
    const { href } = await api.create("/orgs/1/workloads", { name: "outside", hostname: "" })
    await addUser(api, ann, "workload_manager", [{ href: label.href }])
    const [session, other] = [await logIn(api, ann), await otherOrg(api)]
    const [everybody] = await api.read("/orgs/1/auth_security_principals?type=group")
    expect(everybody).toMatchObject({ name: null, display_name: null })
    expect(await session.status(href)).toBe(403)
    await api.create("/orgs/1/permissions", {
      role: { href: "/orgs/1/roles/read_only" },
      scope: [],
      auth_security_principal: everybody
    })
    expect(await statuses(session.send("GET", href), session.send("DELETE", href), other.send("GET", href))).toEqual([
      200, 403, 403
    ])
    expect(await statuses(api.send("DELETE", everybody.href), api.send("PUT", everybody.href, { name: "x" }))).toEqual([
      406, 406
    ])
  })

  it("limit lists, counts, reads, writes, bulk items and provisioning to their scope", async () => {
    const api = await start()
    const side = async (value) => {
      const label = { href: (await api.create("/orgs/1/labels", { key: "app", value })).href }
      const workload = {
        href: (await api.create("/orgs/1/workloads", { name: value, hostname: "", labels: [label] })).href
      }
      const ruleSet = {
        href: (await api.create("/orgs/1/sec_policy/draft/rule_sets", { name: value, scopes: [[{ label }]] })).href
      }
      const service = await api.create("/orgs/1/sec_policy/draft/virtual_services", {
        name: value,
        labels: [label],
        apply_to: "host_only",
        service_ports: [{ port: 80, proto: 6 }]
      })
      return { label, workload, ruleSet, service }
    }
    const [ours, theirs] = [await side("ours"), await side("theirs")]
    await addUser(api, ann, "workload_manager", [ours.label])
    await grant(api, ann, "ruleset_provisioner", [ours.label])
    const user = await logIn(api, ann)
    for (const path of ["workloads", "sec_policy/draft/rule_sets", "sec_policy/draft/virtual_services"]) {
      const { body, headers } = await user.send("GET", `/orgs/1/${path}`)
      expect([body.map(({ name }) => name), headers.get("x-total-count")], path).toEqual([["ours"], "1"])
      expect(await user.read(`/orgs/1/${path}?name=theirs`)).toEqual([])
    }
    expect(JSON.stringify(await user.read("/orgs/1/sec_policy/pending"))).not.toContain("theirs")
    const provision = (...rule_sets) => user.send("POST", "/orgs/1/sec_policy", { change_subset: { rule_sets } })
    const refused = await statuses(
      ...[theirs.workload, theirs.ruleSet, theirs.service].map(({ href }) => user.send("GET", href)),
      user.send("PUT", ours.workload.href, { labels: [theirs.label] }),
      user.send("PUT", theirs.workload.href, { labels: [ours.label] }),
      user.send("POST", "/orgs/1/workloads", { name: "unlabelled", hostname: "" }),
      user.send("POST", "/orgs/1/sec_policy", {}),
      provision(ours.ruleSet, theirs.ruleSet)
    )
    expect(refused).toEqual(refused.map(() => 403))
    expect((await provision(ours.ruleSet)).status).toBe(201)

    await user.send(
      "PUT",
      "/orgs/1/workloads/bulk_create",
      [ours, theirs].map(({ label }) => ({ name: "new", hostname: "", labels: [label] }))
    )
    await user.send(
      "PUT",
      "/orgs/1/workloads/bulk_update",
      [ours, theirs].map(({ workload }) => ({ ...workload, description: "edited" }))
    )
    expect(await api.read("/orgs/1/workloads")).toMatchObject([
      { description: "edited" },
      { description: null },
      { name: "new", labels: [ours.label] }
    ])
    const deleted = await user.send("PUT", "/orgs/1/workloads/bulk_delete", [theirs.workload, ours.workload])
    expect(deleted.body).toMatchObject([{ ...theirs.workload, errors: [{ token: "method_not_allowed_error" }] }])
  })
})

describe("a host product", () => {
  it("brings its own users, with their roles and their names in the audit trail", async () => {
    const api = await start({
      authenticate: async ({ headers }) => {
        const name = headers.get("x-user")
        return name === null ? null : hostCaller({ name, roles: [{ role: name === "Ada" ? "admin" : "read_only" }] })
      }
    })
    const post = (headers) => clientOf(api.handler).send("POST", "/orgs/1/labels", { key: "app", value: "a" }, headers)
    expect(
      await statuses(post({}), post({ "x-user": "Bo" }), post({ "x-user": "Ada" }), api.send("GET", "/noop"))
    ).toEqual([401, 403, 201, 200])
    expect(await api.events("label.create")).toMatchObject([{ author: { type: "host", name: "Ada" } }])
    expect(await api.events("request.authorization_failed")).toMatchObject([
      { author: { name: "Bo" }, request: { status: 403 } }
    ])
    expect(() => hostCaller({ name: "Cy", roles: [{ role: "admin", scope: [{ label: 1 }] }] })).toThrow(/global role/)
  })

  it("is not written to by a form on another site, whatever the browser remembers", async () => {
    const api = await start()
    const post = (type) =>
      api.send("POST", "/orgs/1/sec_policy", {}, { "sec-fetch-site": "cross-site", "content-type": type })
    expect(await statuses(post("text/plain"), post("application/json"))).toEqual([403, 201])
  })

  it("limits the requests of each credential", async () => {
    const pass = holdClock()
    const api = await start({ rateLimit: 3 })
    const second = holding(api, await api.create("/users/1/api_keys", { name: "second" }))
    pass(20)
    expect(await statuses(api.send("GET", "/noop"), api.send("GET", "/noop"))).toEqual([200, 200])
    const { status, headers } = await api.send("GET", "/noop")
    expect([status, headers.get("retry-after"), await second.status()]).toEqual([429, "40", 200])
    pass(40)
    expect((await api.send("GET", "/noop")).status).toBe(200)
    expect(() => createHandler(api.engine, { ratelimit: 5 })).toThrow("ratelimit is not one of the options")
    expect(() => createHandler(api.engine, { rateLimit: 0 })).toThrow(/rateLimit/)
    expect(() => createHandler(api.engine, { trustedProxies: ["proxy"] })).toThrow(/trustedProxies/)
  })
})
