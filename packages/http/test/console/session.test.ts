import { createEngine, firstOrg } from "@firebreak/core"
import { describe, expect, it, onTestFinished } from "vitest"
import { createHandler } from "../../src/index.js"

const owner = { username: "ada@example.com", password: "A-long-password-12" }
const fromPage = { "x-firebreak-session": "cookie" }

const start = async (options = {}) => {
  const engine = await createEngine()
  onTestFinished(() => engine.close())
  const { invitation } = await engine.users.create(firstOrg, { username: owner.username, type: "local" })
  await engine.passwords.acceptInvitation({ invitationToken: invitation.token, password: owner.password })
  const principal = await engine.principals.create(firstOrg, { type: "user", name: owner.username })
  await engine.permissions.create(firstOrg, { role: "owner", scope: [], authSecurityPrincipal: principal.id })
  const handle = createHandler(engine, options)
  const call = (method, path, headers = {}) => handle(new Request(`http://localhost${path}`, { method, headers }))
  const signIn = async (headers) =>
    call("POST", "/api/v2/session", {
      authorization: `Token token=${await engine.logins.authenticate(owner)}`,
      ...headers
    })
  return { call, signIn }
}

const cookieOf = (answer) => answer.headers.get("set-cookie").split(";")[0]

describe("a session in a cookie", () => {
  it("counts only beside the header that another origin cannot send", async () => {
    const { call, signIn } = await start()
    expect((await signIn({})).headers.get("set-cookie")).toBeNull()
    const cookie = cookieOf(await signIn(fromPage))
    expect((await call("GET", "/api/v2/orgs/1/labels", { cookie, ...fromPage })).status).toBe(200)
    expect((await call("GET", "/api/v2/orgs/1/labels", { cookie })).status).toBe(401)
    expect((await call("POST", "/api/v2/orgs/1/sec_policy", { cookie })).status).toBe(401)
  })

  it("is Secure unless the page came over plain HTTP", async () => {
    const { signIn } = await start()
    const attributesFrom = async (origin) =>
      (await signIn({ ...fromPage, origin })).headers.get("set-cookie").split("; ").slice(1)
    expect(await attributesFrom("https://example.com")).toEqual(["HttpOnly", "SameSite=Strict", "Secure"])
    expect(await attributesFrom("http://localhost")).toEqual(["HttpOnly", "SameSite=Strict"])
  })

  it("ends on the server at sign-out, and is then refused without a Basic challenge", async () => {
    const { call, signIn } = await start()
    const headers = { cookie: cookieOf(await signIn(fromPage)), ...fromPage }
    const { caller } = await (await call("GET", "/api/v2/session", headers)).json()
    expect(caller).toMatchObject({ name: owner.username, user: { local: true }, org: { id: 1 } })
    expect(caller.abilities).toContainEqual({
      capability: "events",
      read: "everywhere",
      write: "nowhere",
      provision: "nowhere"
    })

    expect((await call("DELETE", "/api/v2/session", headers)).headers.get("set-cookie")).toContain("Max-Age=0")
    const refusal = await call("GET", "/api/v2/orgs/1/labels", headers)
    expect([refusal.status, refusal.headers.get("www-authenticate")]).toEqual([401, null])
    expect(await refusal.json()).toMatchObject([{ token: "authentication_failed" }])
    expect(await (await call("GET", "/api/v2/session", headers)).json()).toEqual({
      caller: null,
      authentication_type: "Local"
    })
    expect(
      (await call("GET", "/api/v2/session", { ...fromPage, authorization: `Basic ${btoa("api_1:wrong")}` })).status
    ).toBe(401)
  })
})

describe("the console's files", () => {
  const bytes = new TextEncoder().encode("<p>")
  const files = async () => new Map([["index.html", { type: "text/html", bytes, gzipped: bytes }]])

  it("are served only by a host that asks for it", async () => {
    expect((await (await start()).call("GET", "/console/")).status).toBe(404)
    const { call } = await start({ console: files })
    const page = await call("GET", "/console/")
    expect(await page.text()).toBe("<p>")
    expect(page.headers.get("content-security-policy")).toContain("script-src 'self';")
    for (const path of ["/", "/console"]) expect((await call("GET", path)).headers.get("location")).toBe("console/")
    expect((await call("GET", "/console/..%2Fpackage.json")).status).toBe(404)
  })
})
