import { expect, it } from "vitest"
import { agentClientOf, hostOf } from "../../../test-support/agents.js"
import { basic } from "../../../test-support/api.js"
import { Server } from "../../../test-support/command.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { on } from "./support/databases.js"
import { forThisTest } from "./support/resources.js"

const org = "/orgs/1"

const agentOn = (server, authorization?) =>
  agentClientOf(
    (request) => fetch(new Request(request.url.replace("http://localhost", server.url), request)),
    authorization
  )

/** Lets every workload reach every other on a port. */
const open = async (server, port) => {
  const everyone = [{ actors: "ams" }]
  const rule = {
    enabled: true,
    providers: everyone,
    consumers: everyone,
    ingress_services: [{ proto: 6, port }],
    resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
  }
  await server.ok("POST", `${org}/sec_policy/draft/rule_sets`, { name: `port ${port}`, scopes: [[]], rules: [rule] })
  await server.ok("POST", `${org}/sec_policy`, {})
}

const admitted = ({ inbound, address_sets: sets }) =>
  inbound
    .filter(({ action }) => action === "allow")
    .map(({ address_set, services }) => [services[0].port, ...sets.find(({ id }) => id === address_set).addresses])

describeWith(anyPostgres, "agents of two servers on one PostgreSQL", () => {
  const emptyDatabase = usePostgres()

  it("share a key's one use, learn of each other's writes, and keep their state across a restart", async () => {
    const database = await forThisTest(emptyDatabase)
    const servers = await Promise.all([Server.start(on(database)), Server.start(on(database))])
    const [a, b] = servers

    const profile = await a.ok("POST", `${org}/pairing_profiles`, { enabled: true, allowed_uses_per_key: 1 })
    const key = await a.ok("POST", `${profile.href}/pairing_key`, {})
    const rivals = await Promise.all(
      Array.from({ length: 50 }, (_, n) =>
        agentOn(servers[n % 2]).send("POST", "/pair", { ...key, ...hostOf(`host-${n}`, "10.0.0.1") })
      )
    )
    expect(rivals.map(({ status }) => status).sort()).toEqual([201, ...Array(49).fill(401)])
    expect(await b.get(`${org}/workloads`)).toHaveLength(1)
    const paired = rivals.find(({ status }) => status === 201).body
    const hostOn = (server) => agentOn(server, basic(paired.auth_username, paired.secret))

    /** What an agent that waits on one server is given when the other takes a write. */
    const wokenBy = async (write) => {
      const { digest } = await hostOn(b).read("/policy")
      const waiting = hostOn(b).send("GET", "/policy?wait=300", undefined, { "if-none-match": digest })
      expect((await hostOn(b).send("POST", "/heartbeat", {})).body.policy_digest).toBe(digest)
      await write()
      return admitted((await waiting).body)
    }
    expect(await wokenBy(() => open(a, 22))).toEqual([[22, "10.0.0.1"]])
    const cluster = await a.ok("POST", `${org}/container_clusters`, { name: "prod" })
    const pods = [{ namespace: "shop", name: "web-0", addresses: ["10.244.0.5"] }]
    const report = () => agentOn(a, `Bearer ${cluster.container_cluster_token}`).update("/cluster", { pods })
    expect(await wokenBy(report)).toEqual([[22, "10.0.0.1", "10.244.0.5"]])

    const flows = [{ src: { ip: "10.244.0.5" }, dst: { ip: "10.0.0.1" }, service: { proto: 6, port: 22 } }]
    const retries = await Promise.all(
      servers.map((server) => hostOn(server).send("POST", "/flows", { batch_id: "one", flows }))
    )
    expect(retries.map(({ body }) => body.repeated).sort()).toEqual([false, true])

    await a.ok("PUT", `${org}/sec_policy/draft/firewall_settings`, { static_policy_scopes: [[]] })
    await a.ok("POST", `${org}/sec_policy`, {})
    await open(a, 443)
    const kept = await hostOn(b).read("/policy")
    expect(admitted(kept)).toEqual([[22, "10.0.0.1", "10.244.0.5"]])
    await hostOn(b).send("POST", "/status", { status: "suspended" })

    await Promise.all(servers.map((server) => server.stop("SIGKILL")))
    const restarted = await Server.start(on(database))
    expect(await hostOn(restarted).read("/policy")).toMatchObject({ suspended: true, inbound: [] })
    await restarted.ok("PUT", paired.ven.href, { status: "active" })
    expect(await hostOn(restarted).read("/policy")).toEqual(kept)
    expect(await restarted.get(cluster.href)).toMatchObject({ online: true })
  })
})
