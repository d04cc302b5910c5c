import { AgentProtocol, memoryStorage } from "@firebreak/core"
import { Catalog, origin } from "@firebreak/core/ports"
import { Context, Effect, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { agentClientOf, hostOf, pairHost } from "../../../../test-support/agents.js"
import { basic, clientOf, ownerKey, startApi } from "../../../../test-support/api.js"
import { org } from "../support.js"

/** A web server and a database, both enforcing, and a rule between them that is still a draft. */
const start = async () => {
  const ports = Effect.runSync(Effect.scoped(Layer.build(memoryStorage)))
  const storage = Layer.succeedContext(ports)
  const api = await startApi({ storage })
  const label = async (value) => ({ href: (await api.create(`${org}/labels`, { key: "role", value })).href })
  const labels = { web: await label("web"), db: await label("db") }
  const host = (role, address) =>
    pairHost(api, hostOf(role, address), { labels: [labels[role]], enforcement_mode: "full" })
  const [web, db] = [await host("web", "10.0.0.1"), await host("db", "10.0.0.2")]
  const { rules } = await api.create(`${org}/sec_policy/draft/rule_sets`, {
    name: "shop",
    scopes: [[]],
    rules: [
      {
        enabled: true,
        providers: [{ label: labels.db }],
        consumers: [{ label: labels.web }],
        ingress_services: [{ proto: 6, port: 5432 }],
        resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
      }
    ]
  })
  return {
    api,
    labels,
    host,
    web,
    db,
    rule: rules[0].href.replace("draft", "active"),
    provision: () => api.create(`${org}/sec_policy`, { update_description: "test" }),
    secondServer: () => startApi({ storage }),
    revision: () => Effect.runSync(Context.get(ports, Catalog).changesSince(origin)).head.revision
  }
}

/** The addresses that a policy's rules let in. */
const admitted = ({ inbound, address_sets }) =>
  inbound
    .filter(({ action }) => action === "allow")
    .flatMap(({ address_set }) => address_sets.find(({ id }) => id === address_set).addresses)

const waitOn = async (client, seconds = 50) => {
  const { headers } = await client.send("GET", "/policy")
  return { answer: client.send("GET", `/policy?wait=${seconds}`, undefined, { "if-none-match": headers.get("etag") }) }
}

describe("GET /agent/v1/policy", () => {
  it("resolves the active policy to addresses and ports, with the digest that a heartbeat gives", async () => {
    const { web, db, rule, provision } = await start()
    expect(admitted(await db.read("/policy"))).toEqual([])
    await provision()
    const { body, headers } = await db.send("GET", "/policy")
    expect(headers.get("etag")).toBe(`"${body.digest}"`)
    expect(body).toMatchObject({ enforcement_mode: "full", suspended: false, blocked_connection_action: "drop" })
    expect(body.inbound).toMatchObject([
      { action: "essential", rule: null },
      { action: "allow", rule: { href: rule }, services: [{ proto: 6, port: 5432, to_port: 5432 }] }
    ])
    expect(admitted(body)).toEqual(["10.0.0.1"])
    expect(await db.beat()).toMatchObject({ status: "active", policy_digest: body.digest, heartbeat_seconds: 300 })
    expect((await web.read("/policy")).outbound.at(-1)).toMatchObject({ action: "allow", rule: { href: rule } })
  })

  it("follows addresses and labels without a provision, and hashes content only", async () => {
    const { api, web, db, labels, provision } = await start()
    await provision()
    const first = await db.read("/policy")
    await web.beat(hostOf("web", "10.0.0.9", "fd00::9"))
    expect(admitted(await db.read("/policy"))).toEqual(["10.0.0.9", "fd00::9"])
    await api.update(web.href, { labels: [] })
    expect(admitted(await db.read("/policy"))).toEqual([])
    await api.update(web.href, { labels: [labels.web] })
    await web.beat(hostOf("web", "10.0.0.1"))
    expect(await db.read("/policy")).toEqual(first)
  })

  it("wakes an agent that waits on another server", async () => {
    const { db, provision, secondServer } = await start()
    const { answer } = await waitOn(agentClientOf((await secondServer()).handler, db.authorization))
    await db.beat({ os_detail: "a change that is not one of policy" })
    await provision()
    expect(admitted((await answer).body)).toEqual(["10.0.0.1"])
  })

  it("answers 304 at once, when the wait is up, and when the server stops", async () => {
    const { api, db } = await start()
    const { digest } = await db.read("/policy")
    for (const tag of [digest, `W/"${digest}"`, `"other", "${digest}"`]) {
      expect(await db.send("GET", "/policy", undefined, { "if-none-match": tag })).toMatchObject({
        status: 304,
        text: ""
      })
    }
    expect((await (await waitOn(db, 1)).answer).status).toBe(304)
    const { answer } = await waitOn(db, 300)
    Effect.runSync(Context.get(api.engine.runtime.context, AgentProtocol).stopWaiting)
    expect((await answer).status).toBe(304)
  })

  it("sends an agent only what has changed in the long sets that it holds", async () => {
    const { api, db, labels, provision } = await start()
    const scattered = (n) => `172.16.${n >> 7}.${2 * (n & 127)}`
    const crowd = (from, count) => ({
      labels: [labels.web],
      name: `crowd ${from}`,
      hostname: `crowd ${from}`,
      interfaces: Array.from({ length: count }, (_, n) => ({ name: `eth${n}`, address: scattered(from + n) }))
    })
    for (let from = 0; from < 3000; from += 250) await api.create(`${org}/workloads`, crowd(from, 250))
    await provision()
    const setOf = ({ inbound }) => inbound.at(-1).address_set
    const first = await db.read("/policy")
    expect(first).not.toHaveProperty("address_set_changes")
    const holding = (...ids) => db.read(`/policy?held_sets=${JSON.stringify(ids)}`)
    const base = setOf(first)
    expect((await holding(base)).address_set_changes).toEqual([{ id: base, base, removed: [], added: [] }])

    await api.create(`${org}/workloads`, { ...crowd(0, 0), interfaces: [{ name: "eth0", address: "172.16.3.1" }] })
    const [whole, changed] = [await db.read("/policy"), await holding("unknown", base)]
    expect(changed).toEqual({
      ...whole,
      address_sets: whole.address_sets.filter(({ id }) => id !== setOf(whole)),
      address_set_changes: [
        { id: setOf(whole), base, removed: ["172.16.3.0", "172.16.3.2"], added: ["172.16.3.0-172.16.3.2"] }
      ]
    })
    expect(await holding("unknown")).toEqual(whole)
    expect((await db.send("GET", `/policy?held_sets=${JSON.stringify(Array(33).fill(base))}`)).status).toBe(406)
  })

  it("refuses a wait that is out of bounds", async () => {
    const { db } = await start()
    for (const wait of ["-1", "301", "soon", "1.5"]) {
      expect((await db.send("GET", `/policy?wait=${wait}`)).body).toMatchObject([
        { message: expect.stringMatching(/^wait must be/) }
      ])
    }
  })
})

describe("POST /agent/v1/heartbeat", () => {
  const port = (number) => ({ protocol: 6, address: "0.0.0.0", port: number, process_name: "sshd" })

  it("stores host facts, and makes no revision when nothing has changed", async () => {
    const { api, web, revision } = await start()
    const facts = {
      ...hostOf("renamed", "10.0.0.1", "10.0.0.7"),
      agent_version: "24.1.0-7",
      open_service_ports: [port(22), port(445)],
      faults: [{ type: "unenforced", message: "FQDNs" }]
    }
    await web.beat(facts)
    expect(await api.read(web.href)).toMatchObject({
      hostname: "renamed",
      ven: { version: "24.1.0-7" },
      services: { open_service_ports: [{ port: 22 }, { port: 445 }] }
    })
    const before = revision()
    await web.beat({ ...facts, interfaces: facts.interfaces.toReversed(), open_service_ports: [port(445), port(22)] })
    await web.beat({ uptime_seconds: 5, applied_digest: "abc" })
    expect((await web.send("POST", "/heartbeat")).status).toBe(200)
    expect(revision()).toBe(before)
  })

  it("sets policy_health from the faults", async () => {
    const { api, web } = await start()
    for (const [types, health] of [
      [["secure_connect"], "warning"],
      [["unenforced", "policy_failed"], "error"],
      [["tampering"], "error"],
      [[], "active"]
    ]) {
      await web.beat({ faults: types.map((type) => ({ type })) })
      await web.beat()
      expect(await api.read(`${org}/workloads?hostname=web&policy_health=${health}`)).toHaveLength(1)
    }
  })

  it("takes the address that a host pairs from for its public one, until it reports another", async () => {
    const api = await startApi({ remoteAddress: () => "::ffff:203.0.113.5" })
    const host = await pairHost(api, hostOf("web", "10.0.0.1"))
    await host.beat()
    expect((await api.read(host.href)).public_ip).toBe("203.0.113.5")
    await host.beat({ public_ip: "203.0.113.7" })
    expect((await api.read(host.href)).public_ip).toBe("203.0.113.7")
  })

  it("never puts a host's public address in policy, even once the host is unpaired", async () => {
    const { api, web, db, provision } = await start()
    await provision()
    await web.beat({ public_ip: "203.0.113.7" })
    await api.update(`${org}/workloads/unpair`, { workloads: [{ href: web.href }], firewall_restore: "saved" })
    await api.update(web.href, { description: "Retired" })
    expect(admitted(await db.read("/policy"))).toEqual(["10.0.0.1"])
  })

  it("leaves an address with its holder", async () => {
    const { web, db, host, provision } = await start()
    await provision()
    const thief = await host("db", "10.0.0.3")
    await thief.beat(hostOf("db", "10.0.0.3", "10.0.0.1"))
    expect(admitted(await db.read("/policy"))).toEqual(["10.0.0.1"])
    const { outbound, address_sets } = await web.read("/policy")
    expect(address_sets.find(({ id }) => id === outbound.at(-1).address_set).addresses).toEqual(["10.0.0.2/31"])
  })

  it("refuses labels, modes and malformed facts", async () => {
    const { web } = await start()
    for (const [report, message] of [
      [{ labels: [] }, "labels is not a known field"],
      [{ enforcement_mode: "idle" }, "enforcement_mode is not a known field"],
      [hostOf("a", "10.0.0.0/8"), "interfaces[0].address must be"],
      [hostOf("a", ...Array.from({ length: 257 }, (_, n) => `10.0.${n >> 8}.${n & 255}`)), "at most 256"],
      [{ faults: [{ type: "bored" }] }, "faults[0].type must be"],
      [{ hostname: "a\0" }, "hostname must not hold NUL"]
    ]) {
      const { status, body } = await web.send("POST", "/heartbeat", report)
      expect([status, body[0].message]).toEqual([406, expect.stringContaining(message)])
    }
  })
})

describe("POST /agent/v1/status", () => {
  it("opens a suspended host, keeps it in its peers' policy, and gives its policy back", async () => {
    const { api, web, db, provision } = await start()
    await provision()
    const before = await web.read("/policy")
    expect((await web.send("POST", "/status", { status: "suspended" })).body.status).toBe("suspended")
    expect(await web.read("/policy")).toMatchObject({ suspended: true, enforcement_mode: "idle", outbound: [] })
    expect((await api.read(web.href)).agent.status.status).toBe("suspended")
    expect(admitted(await db.read("/policy"))).toEqual(["10.0.0.1"])
    await web.send("POST", "/status", { status: "active" })
    expect(await web.read("/policy")).toEqual(before)
  })
})

describe("an agent's credentials", () => {
  it("open nothing below /api/v2, and an API key opens nothing of the protocol", async () => {
    const { api, web } = await start()
    expect((await clientOf(api.handler, web.authorization).send("GET", web.href)).status).toBe(401)
    const { send } = agentClientOf(api.handler, basic(ownerKey.authUsername, ownerKey.secret))
    expect((await send("GET", "/policy")).status).toBe(401)
    expect((await send("POST", "/heartbeat", {})).status).toBe(401)
    expect((await send("POST", "/status", { status: "active" })).status).toBe(401)
  })
})
