import { once } from "node:events"
import { copyFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, it, onTestFailed, onTestFinished } from "vitest"
import { cleanEnvironment, command, owner } from "../../../test-support/command.js"
import { eventually } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { ownPostgres } from "../../../test-support/postgres.js"
import { PostgresServer } from "../../../test-support/PostgresServer.js"
import { allOf, describeWith, installed } from "../../../test-support/requirement.js"
import { draft, everyone, expectPort, org, PairedHost } from "./support/lab.js"
import { Bridge, type Host, namespaces } from "./support/network.js"

const allFlows = {
  sources: { include: [], exclude: [] },
  destinations: { include: [], exclude: [] },
  services: { include: [], exclude: [] },
  policy_decisions: []
}

/** A namespace with a policy database and a server. Its address is its name. */
class Region {
  readonly folder = scratchFolder()
  readonly caFile = join(this.folder, "certificate.pem")
  database: PostgresServer
  private server

  constructor(readonly machine: Host) {}

  get name() {
    return this.machine[4]
  }

  get url() {
    return `https://${this.name}:8443`
  }

  get place() {
    return { namespace: this.machine.name, address: this.name }
  }

  firebreak(...args: Array<string>) {
    const flags = ["--database", this.database.url, "--region-database", join(this.folder, "region.db")]
    const child = this.machine.spawn(
      [process.execPath, ...command, ...args, ...flags, "--data-dir", this.folder, "--public-url", this.url],
      { env: { ...cleanEnvironment, ...owner } }
    )
    const run = { child, output: "", ended: once(child, "close").then(([code]) => `${code}: ${run.output}`) }
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (run.output += data))
    return run
  }

  async serve() {
    const server = (this.server = this.firebreak("serve", "--host", this.name))
    onTestFailed(() => console.error(`${this.name} said:\n${server.output.replace(/^.* (GET|POST|PUT) .*\n/gm, "")}`))
    await Promise.race([eventually(() => expect(server.output).toContain("listening on")), server.ended])
    expect(server.output).toContain("listening on")
  }

  async kill() {
    this.server.child.kill("SIGKILL")
    await Promise.all([this.server.ended, this.database.stop({ crash: true })])
  }

  async call(method: string, path: string, body?: unknown) {
    const key = `${owner.FIREBREAK_API_KEY}:${owner.FIREBREAK_API_SECRET}`
    const data = body === undefined ? [] : ["--json", JSON.stringify(body)]
    const options = ["-s", "--noproxy", "*", "--cacert", this.caFile, "-u", key, "-w", "%{http_code}", "-X", method]
    const answer = await text(this.machine.spawn(["curl", ...options, ...data, `${this.url}/api/v2${path}`]).stdout)
    return { status: Number(answer.slice(-3)), body: JSON.parse(answer.slice(0, -3) || "null") }
  }

  async ok(method: string, path: string, body?: unknown) {
    const answer = await this.call(method, path, body)
    expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300)
    return answer.body
  }

  get(path: string) {
    return this.ok("GET", path)
  }

  addLabel(value: string) {
    return this.call("POST", `${org}/labels`, { key: "app", value })
  }

  async apps() {
    return (await this.get(`${org}/labels?key=app`)).map(({ value }) => value)
  }

  async tokens() {
    return (await this.get("/health"))[0].notifications
      .map(({ token }) => token)
      .filter((token) => !token.endsWith("_usage"))
  }

  /** Drops all packets between this region and some machines, in both directions. It gives what mends that. */
  cutFrom(...others: Array<Host>) {
    const routes = (verb: string) => {
      for (const other of others) {
        this.machine.ip(`route ${verb} blackhole ${other[4]}`)
        other.ip(`route ${verb} blackhole ${this.name}`)
      }
    }
    routes("add")
    return () => routes("delete")
  }
}

const requirement = allOf(namespaces, ownPostgres, installed("curl util-linux", "curl", "nsenter"))

describeWith(requirement, "a supercluster with real agents", () => {
  it(
    "outlives each link and its leader, and loses no connection, flow or replicated write",
    { timeout: 420_000 },
    async () => {
      const bridge = new Bridge()
      const [us, eu, ap] = [
        new Region(await bridge.addHost()),
        new Region(await bridge.addHost()),
        new Region(await bridge.addHost())
      ]
      const regions = [us, eu, ap]
      onTestFinished(() => Promise.all(regions.map(({ database }) => database?.destroy())).then(() => {}))
      const othersOf = (region: Region) => regions.filter((other) => other !== region)
      const follow = (region: Region) =>
        PostgresServer.createFollower(
          region.place,
          othersOf(region).map(({ name }) => name)
        )

      us.database = await PostgresServer.create(us.place)
      await us.serve()
      for (const member of [eu, ap]) {
        member.database = await follow(member)
        if (member === eu)
          expect(await eu.firebreak("supercluster", "join").ended).toMatch(/^1: .*Copy the leader's secret.key/)
        copyFileSync(join(us.folder, "secret.key"), join(member.folder, "secret.key"))
        expect(await member.firebreak("supercluster", "join").ended).toMatch(/^0: .* is a member/)
        await member.serve()
      }
      await eventually(async () =>
        expect(await us.get("/health")).toMatchObject(
          [us, eu, ap].map(({ name }, index) => ({
            type: index === 0 ? "leader" : "member",
            fqdn: name,
            nodes: [{ type: "core" }, { type: "data", hostname: name, runlevel: 5, uptime_seconds: expect.any(Number) }]
          }))
        )
      )
      const leads = () =>
        Promise.all(regions.map(async (region) => (await region.call("GET", "/supercluster/leader")).status))
      expect(await leads()).toEqual([200, 404, 404])
      expect(await eu.addLabel("refused")).toMatchObject({
        status: 406,
        body: [{ token: "not_leader", message: expect.stringContaining(us.url) }]
      })

      // Heartbeats come every ten seconds. Port 80 is open between all hosts, and 81 is not.
      await us.ok("PUT", `${org}/settings/workloads`, {
        workload_disconnected_timeout_seconds: [{ scope: [], value: 30 }]
      })
      const ports = [80, 81, 91, 92, 93]
      const rule = {
        enabled: true,
        providers: everyone,
        consumers: everyone,
        resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
      }
      const ingress_services = [
        { proto: 6, port: 80 },
        { proto: 6, port: 91, to_port: 93 }
      ]
      await us.ok("POST", `${draft}/rule_sets`, { name: "all", scopes: [[]], rules: [{ ...rule, ingress_services }] })
      await us.ok("POST", `${org}/sec_policy`, {})
      const profile = await us.ok("POST", `${org}/pairing_profiles`, { enabled: true, enforcement_mode: "full" })
      const folder = scratchFolder()
      const pairAt = async (region: Region) => {
        const host = await bridge.addHost()
        await host.order("listen", { addresses: [host[4], host[6]], ports })
        const agent = new PairedHost({ folder, server: us }, host)
        const { activation_code: code } = await us.ok("POST", `${profile.href}/pairing_key`, {})
        const said = await agent.ok("pair", "--server", region.url, "--ca", us.caFile, "--activation-code", code)
        agent.href = /Paired as (\S+)\./.exec(said)[1]
        agent.run({ seconds: 1 })
        return agent
      }
      const agents = [await pairAt(us), await pairAt(eu), await pairAt(ap), await pairAt(eu)]
      const [inUs, inEu, inAp, infected] = agents
      for (const agent of agents) await agent.inStep()
      await expectPort(inUs.host, inEu.host, 81, "closed")
      const ring = [inUs, inEu, inAp].map(({ host }, index, all) => [host, all[(index + 1) % 3].host])
      for (const [from, to] of ring) await from.order("watchPort", { to: to[4], port: 80 })

      // Each member is cut off in turn.
      for (const [member, agent, port] of [
        [eu, inEu, 91],
        [ap, inAp, 92]
      ] as const) {
        const mend = member.cutFrom(...othersOf(member).map(({ machine }) => machine))
        expect((await us.addLabel(`without ${member.name}`)).status).toBe(201)
        await eventually(async () => expect(await member.tokens()).toContain("leader_unreachable"))
        await expectPort(inUs.host, agent.host, port, "open")
        const seen = () => member.ok("POST", `${org}/traffic_flows/traffic_analysis_queries`, allFlows)
        await eventually(async () => expect((await seen()).map(({ service }) => service.port)).toContain(port))
        if (member === eu) {
          await eu.ok("POST", `${org}/quarantine`, { workloads: [{ href: infected.href }], reason: "worm" })
          await eventually(async () => expect((await eu.get(`${org}/quarantine`)).hosts.counts.applied).toBe(1))
          await expectPort(inUs.host, infected.host, 80, "closed")
          const { href } = await us.ok("POST", `${org}/traffic_flows/async_queries`, { query_name: "all", ...allFlows })
          await eventually(async () =>
            expect((await us.get(href)).regions).toEqual(
              regions.map(({ name }) => ({ pce_fqdn: name, responded: name !== eu.name }))
            )
          )
        }
        mend()
        await eventually(async () => expect(await member.apps()).toContain(`without ${member.name}`))
        await eventually(async () => expect(await member.tokens()).toEqual([]))
      }
      await eventually(async () => expect((await us.get(`${org}/quarantine`)).hosts.counts.applied).toBe(1))

      // An agent stays while it cannot reach its target, moves when it can, and goes back when the target is lost.
      const ven = (await inEu.workload()).ven.href
      const reachUs = us.cutFrom(inEu.host)
      await us.ok("PUT", ven, { target_pce_fqdn: us.name })
      await eventually(async () => expect((await inEu.health()).messages.join()).toContain(`cannot move to ${us.url}`))
      expect((await us.get(ven)).active_pce_fqdn).toBe(eu.name)
      reachUs()
      await eventually(async () => expect((await eu.get(ven)).active_pce_fqdn).toBe(us.name))

      expect(await eu.firebreak("supercluster", "promote").ended).toMatch(/^1: .*still leads/)
      await us.addLabel("replicated")
      for (const member of [eu, ap]) await eventually(async () => expect(await member.apps()).toContain("replicated"))
      await us.kill()
      await expectPort(inAp.host, inUs.host, 93, "open")
      expect(await eu.firebreak("supercluster", "promote").ended).toMatch(/^0: .* has taken the lead/)
      await eventually(async () => expect((await eu.addLabel("after")).status).toBe(201))
      await eventually(async () => expect(await ap.apps()).toContain("after"))
      await eventually(async () => expect((await eu.get(ven)).active_pce_fqdn).toBe(eu.name))

      // The former leader comes back as it was, and then with its database as a standby.
      await us.database.start()
      await us.serve()
      expect(await leads()).toEqual([404, 200, 404])
      expect((await us.addLabel("split")).body[0].message).toContain(eu.url)
      expect(await us.tokens()).toContain("former_leader_followed")
      await us.database.destroy()
      us.database = await follow(us)
      const kept = [`without ${eu.name}`, `without ${ap.name}`, "replicated", "after"]
      for (const region of regions) await eventually(async () => expect(await region.apps()).toEqual(kept))

      const calls = await Promise.all(ring.map(([from]) => from.order("stopWatching")))
      expect(calls.map(({ failed }) => failed)).toEqual([0, 0, 0])
      expect(await eu.get(`${org}/events?event_type=system_task.agent_offline_check`)).toEqual([])
      expect((await eu.get(`${org}/workloads`)).map(({ online }) => online)).toEqual([true, true, true, true])
      const counted = (rows, [from, to], port, direction) =>
        rows
          .filter(
            (row) =>
              row.src.ip === from[4] &&
              row.dst.ip === to[4] &&
              row.service.port === port &&
              row.flow_direction === direction
          )
          .reduce((sum, row) => sum + row.num_connections, 0)
      await eventually(async () => {
        const rows = await eu.ok("POST", `${org}/traffic_flows/traffic_analysis_queries`, allFlows)
        for (const direction of ["inbound", "outbound"]) {
          expect(ring.map((ends) => counted(rows, ends, 80, direction))).toEqual(calls.map(({ made }) => made))
          const once = [
            [inUs, inEu, 91],
            [inUs, inAp, 92],
            [inAp, inUs, 93]
          ]
          expect(once.map(([from, to, port]) => counted(rows, [from.host, to.host], port, direction))).toEqual([
            1, 1, 1
          ])
        }
      })
    }
  )
})
