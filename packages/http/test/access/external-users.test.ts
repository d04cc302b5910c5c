import { LdapClient } from "@firebreak/core/ports"
import { Effect, Layer, Logger } from "effect"
import { describe, expect, it } from "vitest"
import { startApi } from "../../../../test-support/api.js"
import { times } from "../support.js"
import { authenticate, grant, logIn, otherOrg, problem } from "./support.js"

const settings = "/authentication_settings"

/** A directory in which any name has these groups, which it sends 1,500 at a time as Active Directory does. */
const start = async (groups = ["staff"], options = {}) => {
  const search = ({ attributes }) =>
    Effect.sync(() => {
      const first = Number(/;range=(\d+)-\*$/.exec(attributes.at(-1))?.[1] ?? 0)
      const last = first + 1500 < groups.length ? first + 1499 : "*"
      return [
        { dn: "cn=user", attributes: new Map([[`memberof;range=${first}-${last}`, groups.slice(first, first + 1500)]]) }
      ]
    })
  const client = Layer.succeed(LdapClient, {
    connect: () => Effect.succeed({ bind: () => Effect.succeed(true), search })
  })
  const api = await startApi({ ...options, provide: Layer.merge(client, Logger.remove(Logger.defaultLogger)) })
  await api.create(`${settings}/ldap_configs`, {
    address: "ldap.invalid",
    authentication_method: "LDAP",
    user_base_distinguished_name: "dc=example",
    username_attribute: "uid",
    user_memberof_attribute: "memberOf"
  })
  await api.update(settings, { authentication_type: "LDAP" })
  await grant(api, groups.at(-1), "read_only", [], { type: "group" })
  return api
}

const locked = (username) => ({ username, type: "external", locked: true })

describe("an external user's groups", () => {
  it("are read through as many ranges as it takes", async () => {
    const api = await start(times(10_000, (index) => `group ${index}`))
    const { record } = await logIn(api, "ada")
    expect((await api.read(record.href)).effective_groups).toHaveLength(10_000)
  })

  it("refuse the login with the cause when there are too many to keep", async () => {
    const api = await start(times(10_001, (index) => `group ${index}`))
    expect(problem(await authenticate(api, "ada", "any"))).toEqual([
      401,
      "authentication_failed",
      expect.stringContaining("more than 10000 groups")
    ])
  })
})

describe("a lock on an external user", () => {
  it("spares another domain's user of that name, where the directory says who logged in", async () => {
    const api = await start()
    await api.create("/users", locked("ada@one.example"))
    expect((await authenticate(api, "adá@one.example", "any")).status).toBe(401)
    expect((await authenticate(api, "ada@two.example", "any")).status).toBe(201)
  })

  it("holds only in another org that sets it", async () => {
    const api = await start()
    const other = await otherOrg(api)
    await grant(other, "staff", "admin", [], { type: "group", org: "/orgs/2" })
    const session = await logIn(api, "adá")
    const statuses = async () => [await session.status("/orgs/1/labels"), await session.status("/orgs/2/labels")]
    expect(await statuses()).toEqual([200, 200])
    await other.create("/users", locked("ada"))
    expect(await statuses()).toEqual([200, 403])
  })

  it("is refused if it would reach the last owner under another name", async () => {
    const api = await start()
    await grant(api, "adá", "owner")
    const session = await logIn(api, "adá")
    await session.remove("/users/1")
    expect(problem(await session.send("POST", "/users", locked("ada")))[1]).toBe("last_owner")
    const { href } = await session.create("/users", { username: "ada", type: "external" })
    expect(problem(await session.send("PUT", href, { locked: true }))[1]).toBe("last_owner")
  })
})

describe("an access restriction on an external user", () => {
  /** The owner calls from the office, and `moveTo` says where everybody else does. */
  const startInOffice = async () => {
    let address = "192.0.2.1"
    const api = await start(["staff"], { remoteAddress: () => address })
    const restrict = async (client, org, type, name) => {
      const access_restriction = await client.create(`${org}/access_restrictions`, {
        name: "office",
        ips: ["192.0.2.0/24"]
      })
      const [known] = await client.read(`${org}/auth_security_principals?name=${name}`)
      await (known
        ? client.update(known.href, { access_restriction })
        : client.create(`${org}/auth_security_principals`, { type, name, access_restriction }))
    }
    return { api, restrict, moveTo: (next) => (address = next) }
  }

  it.each([
    ["group", "staff"],
    ["user", "ada"]
  ])("holds through a %s from the first login, under any spelling", async (type, name) => {
    const { api, restrict, moveTo } = await startInOffice()
    await restrict(api, "/orgs/1", type, name)
    moveTo("203.0.113.9")
    expect(problem(await authenticate(api, "Adá", "any"))).toEqual([
      401,
      "authentication_failed",
      "The credentials are missing or wrong"
    ])
    expect(await api.read("/users?type=external")).toEqual([])
    moveTo("192.0.2.1")
    const session = await logIn(api, "Adá")
    moveTo("203.0.113.9")
    expect([await session.status(), (await authenticate(api, "Adá", "any")).status]).toEqual([401, 401])
  })

  it("takes away only the roles in another org that sets it", async () => {
    const { api, restrict, moveTo } = await startInOffice()
    const other = await otherOrg(api)
    await grant(other, "staff", "admin", [], { type: "group", org: "/orgs/2" })
    await restrict(other, "/orgs/2", "group", "staff")
    const session = await logIn(api, "ada")
    const statuses = async () => [await session.status("/orgs/1/labels"), await session.status("/orgs/2/labels")]
    expect(await statuses()).toEqual([200, 200])
    moveTo("203.0.113.9")
    expect(await statuses()).toEqual([200, 403])
  })

  it("is refused on a new principal that would lock out its caller", async () => {
    const { api, restrict, moveTo } = await startInOffice()
    await grant(api, "staff", "owner", [], { type: "group" })
    moveTo("203.0.113.9")
    await expect(restrict(await logIn(api, "ada"), "/orgs/1", "user", "ada")).rejects.toThrow("caller_locked_out")
  })
})
