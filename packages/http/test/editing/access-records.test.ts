import { describe, expect, it } from "vitest"
import { basic, clientOf } from "../../../../test-support/api.js"
import { groups } from "../../src/groups.js"
import { documented } from "../../src/wire/document.js"
import { org, outcome, ref, start } from "../support.js"

const conflict = "409 record_changed"

const twoEditors = async () => {
  const a = await start()
  const { authUsername, secret } = await a.engine.apiKeys.create(1, 1, { name: "B" })
  const principal = await a.create(`${org}/auth_security_principals`, { type: "group", name: "shop" })
  return { a, b: clientOf(a.handler, basic(authUsername, secret)), principal }
}

describe("a fetched copy", () => {
  it("of a permission does not widen a scope that has been narrowed since", async () => {
    const { a, b, principal } = await twoEditors()
    const role = { href: `${org}/roles/ruleset_manager` }
    const fetched = await a.create(`${org}/permissions`, { role, scope: [], auth_security_principal: ref(principal) })
    await b.update(fetched.href, { scope: [{ label: await a.label("app", "shop") }] })
    const stale = { ...fetched, role: { href: `${org}/roles/ruleset_viewer` } }
    expect(await outcome(a.send("PUT", fetched.href, stale))).toBe(conflict)
    expect(await a.read(fetched.href)).toMatchObject({ role, scope: [{ value: "shop" }] })
  })

  it("of a principal does not hand its roles back to the group that it named before", async () => {
    const { a, b, principal } = await twoEditors()
    await b.update(principal.href, { name: "shop-admins" })
    expect(await outcome(a.send("PUT", principal.href, { ...principal, display_name: "Shop" }))).toBe(conflict)
  })

  it("of a container cluster can be sent back after the cluster has reported", async () => {
    const { a } = await twoEditors()
    const { href, container_cluster_token: token } = await a.create(`${org}/container_clusters`, { name: "prod" })
    const fetched = await a.read(href)
    await a.engine
      .as(await a.engine.clusterProtocol.authenticate(token))
      .clusterProtocol.report({ nodes: [{ name: "n1" }] })
    await a.update(href, { ...fetched, description: "new" })
    expect(await a.read(href)).toMatchObject({ description: "new", nodes: [{ name: "n1" }] })
  })

  it("has an updated_at, but for the four settings that the manual names", () => {
    const reads = groups.flatMap(({ routes }) => routes.map(({ operation }) => operation))
    const written = new Set(reads.filter((one) => one.method === "PUT" && one.conditional).map(({ path }) => path))
    const lacking = reads
      .filter(({ method, path }) => method === "GET" && written.has(path))
      .filter(({ reply }) => !documented(reply.ast).propertySignatures.some(({ name }) => name === "updated_at"))
    expect(lacking.map(({ path }) => path).sort()).toEqual([
      "/authentication_settings",
      "/orgs/:org/quarantine/settings",
      "/orgs/:org/settings",
      "/orgs/:org/settings/events"
    ])
  })
})
