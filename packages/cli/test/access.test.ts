import { describe, expect, it } from "vitest"
import { firebreak, owner, Server } from "../../../test-support/command.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { newSqliteFile, on } from "./support/databases.js"
import { forThisTest } from "./support/resources.js"

/** Calls a server with other credentials than its owner's key. */
const send = (server, authorization, method, path, headers = {}) => {
  const { request, answer } = server.open(method, path, { authorization, ...headers })
  request.end()
  return answer
}

const basic = (username, secret) => `Basic ${btoa(`${username}:${secret}`)}`
const statusOf = async (server, authorization) => (await send(server, authorization, "GET", "/orgs/1/labels")).status

/** Takes the first step on one server and the second on another. */
const logIn = async ([first, second = first], username, password, headers = {}) => {
  const { body } = await send(first, basic(username, password), "POST", "/login_users/authenticate?pce_fqdn=pce")
  const { body: login } = await send(second, `Token token=${body.auth_token}`, "GET", "/users/login", headers)
  return { ...login, authorization: basic(login.auth_username, login.session_token) }
}

const revokeAcross = async (database) => {
  const [a, b] = await Promise.all([Server.start(on(database)), Server.start(on(database))])
  const key = await a.ok("POST", "/users/1/api_keys", { name: "brief" })
  const byKey = basic(key.auth_username, key.secret)
  expect(await statusOf(b, byKey)).toBe(200)
  await a.ok("DELETE", key.href)
  expect(await statusOf(b, byKey)).toBe(401)

  const [username, password] = ["ann@example.com", "Battery-Staple-2"]
  const { href, invitation_token } = await a.ok("POST", "/users", { username, type: "local" })
  await b.ok("POST", "/login_users/accept_invitation", { invitation_token, password })
  const principal = await a.ok("POST", "/orgs/1/auth_security_principals", { type: "user", name: username })
  const permission = { role: { href: "/orgs/1/roles/read_only" }, scope: [], auth_security_principal: principal }
  const granted = await a.ok("POST", "/orgs/1/permissions", permission)
  const { authorization } = await logIn([a, b], username, password)
  expect(await statusOf(b, authorization)).toBe(200)
  await a.ok("DELETE", granted.href)
  expect(await statusOf(b, authorization)).toBe(403)
  expect((await send(a, authorization, "PUT", `${href}/logout`)).status).toBe(204)
  expect(await statusOf(b, authorization)).toBe(401)
}

const revocation = "refuse a key, a permission or a session that the other has just revoked"

describe("two servers on one SQLite file", () => it(revocation, () => revokeAcross(newSqliteFile())))

describeWith(anyPostgres, "two servers on one PostgreSQL", () => {
  const emptyDatabase = usePostgres()
  it(revocation, async () => revokeAcross(await forThisTest(emptyDatabase)))
})

describe("the command", () => {
  it("resets an owner under a running server, believes its proxies, and limits requests", async () => {
    const database = newSqliteFile()
    const server = await Server.start([...on(database), "--trusted-proxies", "127.0.0.0/8, ::1", "--rate-limit", "2"])
    const username = owner.FIREBREAK_OWNER_USERNAME
    const before = await logIn([server], username, owner.FIREBREAK_OWNER_PASSWORD)

    const { code, stdout } = await firebreak(["owner", "reset", "--database", database])
    expect([code, await statusOf(server, before.authorization)]).toEqual([0, 401])
    const after = await logIn([server], username, /Password +(\S+)/.exec(stdout)[1], { "x-forwarded-for": "192.0.2.7" })
    expect(after.last_login_ip_address).toBe("192.0.2.7")

    const statuses = await Promise.all([1, 2, 3].map(() => statusOf(server, after.authorization)))
    expect(statuses.sort()).toEqual([200, 200, 429])
  })
})
