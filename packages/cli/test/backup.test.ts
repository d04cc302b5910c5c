import { generateKeyPairSync } from "node:crypto"
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { hostOf } from "../../../test-support/agents.js"
import { basic } from "../../../test-support/api.js"
import { authorityPem } from "../../../test-support/certificates.js"
import { Firebreak, firebreak, Server } from "../../../test-support/command.js"
import { until } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { gatewayCertificate } from "../../../test-support/gateway.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { silentDestination } from "../../../test-support/syslog.js"
import { newSqliteFile, on } from "./support/databases.js"
import { labelValues, Load } from "./support/Load.js"
import { readEverything } from "./support/reads.js"
import { expectRefusal } from "./support/refusal.js"
import { forThisTest } from "./support/resources.js"

/** A call of the agent protocol, which must succeed. */
const agentCall = async (server, method, path, authorization, body?) => {
  const headers = { "content-type": "application/json", ...(authorization && { authorization }) }
  const response = await fetch(`${server.url}/agent/v1${path}`, { method, headers, body: JSON.stringify(body) })
  const text = await response.text()
  expect(response.ok, text).toBe(true)
  return text && JSON.parse(text)
}

/** Adds one of each thing that the demo lacks, and leaves a deletion pending. It returns a paired agent's credentials. */
const addTheRest = async (server) => {
  const create = async (path, body) => ({ href: (await server.ok("POST", `/orgs/1${path}`, body)).href })
  const first = async (path) => ({ href: (await server.get(`/orgs/1${path}`))[0].href })
  const [workload, service] = [await first("/workloads"), await first("/sec_policy/draft/services?name=HTTPS")]
  const draft = "/sec_policy/draft"

  await create("/security_principals", { sid: "S-1-5-32-544", name: "Administrators \u{1F525} 'é'" })
  await create(`${draft}/rule_sets`, {
    name: "Custom",
    scopes: [[]],
    ip_tables_rules: [
      {
        enabled: true,
        ip_version: "4",
        statements: [{ table_name: "filter", chain_name: "INPUT", parameters: "-j LOG" }],
        actors: [{ workload }]
      }
    ]
  })
  const balancer = { name: "Balancer", vip_port: { vip: "192.0.2.10", port: 443, protocol: 6 } }
  await create(`${draft}/virtual_servers`, {
    name: "Storefront",
    labels: [],
    service,
    providers: [{ workload }],
    mode: "unmanaged",
    discovered_virtual_server: await create("/discovered_virtual_servers", balancer)
  })
  const { href } = await create(`${draft}/virtual_services`, { name: "Queue", service, apply_to: "host_only" })
  const gateway = { name: "Branch", address: "192.0.2.1", networks: ["10.88.0.0/24"], certificate: gatewayCertificate }
  await create(`${draft}/secure_connect_gateways`, gateway)
  const doomed = await create(`${draft}/ip_lists`, { name: "Doomed", ip_ranges: [{ from_ip: "192.0.2.1" }] })
  await create(`${draft}/secure_connect_gateways`, {
    name: "Gateway",
    address: "192.0.2.20",
    networks: ["198.51.100.0/24"],
    certificate: gatewayCertificate
  })
  await create("/sec_policy", { update_description: "The rest" })
  await create("/service_bindings", [{ virtual_service: { href: href.replace("draft", "active") }, workload }])
  await server.ok("DELETE", doomed.href)

  await create("/analysis/assertions", { name: "No GRE", reaches: "never", services: [{ proto: 47 }], enabled: false })
  await create("/analysis/acceptances", { reason: "A scanner", source: { address: "192.0.2.0/24" } })
  await create("/service_accounts", {
    name: "Robot",
    access_restriction: await create("/access_restrictions", {
      name: "Office",
      ips: ["192.0.2.0/24", "2001:db8::/32"]
    }),
    permissions: [{ role: { href: "/orgs/1/roles/admin" }, scope: [] }]
  })
  await create("/settings/traffic_collector", { transmission: "broadcast", action: "drop", target: { proto: 17 } })
  // Nothing is sent to these three: the first selects nothing, and nobody logs in.
  await create("/settings/syslog/destinations", silentDestination)
  await server.ok("POST", "/authentication_settings/radius_configs", {
    address: "127.0.0.1",
    secret: "a-secret-for-tests"
  })
  await server.ok("POST", "/authentication_settings/ldap_configs", {
    address: "127.0.0.1",
    authentication_method: "LDAP",
    user_base_distinguished_name: "dc=example",
    username_attribute: "uid"
  })
  const vulnerability = { href: "/orgs/1/vulnerabilities/flaw" }
  await server.ok("PUT", vulnerability.href, { name: "Flaw", score: 50 })
  await server.ok("PUT", "/orgs/1/vulnerability_reports/scan", {
    name: "Scan",
    report_type: "scanner",
    detected_vulnerabilities: [{ ip_address: "10.0.0.1", port: 22, proto: 6, workload, vulnerability }]
  })

  const cwd = scratchFolder()
  writeFileSync(join(cwd, "flows.csv"), "src_ip,dst_ip,port,proto\n192.0.2.7,192.0.2.8,443,tcp\n")
  expect(await firebreak(["import", "flows", "flows.csv", "--url", server.url], { cwd })).toMatchObject({ code: 0 })

  const cluster = await server.ok("POST", "/orgs/1/container_clusters", { name: "Cluster" })
  await agentCall(server, "PUT", "/cluster", `Bearer ${cluster.container_cluster_token}`, {
    pods: [{ namespace: "shop", name: "web-0", addresses: ["10.244.0.5"] }],
    service_backends: [{ namespace: "shop", name: "web", kind: "ClusterIP" }]
  })
  await create("/pairing_authorities", { name: "Hosts", certificates: await authorityPem() })
  const profile = await create("/pairing_profiles", { name: "Profile", enabled: true })
  const { activation_code } = await server.ok("POST", `${profile.href}/pairing_key`, {})
  const paired = await agentCall(server, "POST", "/pair", null, { activation_code, ...hostOf("paired", "10.9.9.9") })
  const agent = basic(paired.auth_username, paired.secret)
  // The first certificate makes the org's authority for secure connect.
  const { publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" })
  await agentCall(server, "POST", "/certificate", agent, {
    public_key: publicKey.export({ type: "spki", format: "pem" })
  })
  return agent
}

describeWith(anyPostgres, "moving between databases", () => {
  const emptyDatabase = usePostgres()

  it("goes from SQLite to PostgreSQL and back with every read the same", async () => {
    const [first, second, third] = [newSqliteFile(), await forThisTest(emptyDatabase), newSqliteFile()]
    // Flows start in a database of their own, join the rest on PostgreSQL, and end up apart again.
    const [firstFlows, lastFlows] = [newSqliteFile(), newSqliteFile()].map((file) => ["--traffic-database", file])
    // The servers share a data folder, for the secret key in it.
    const cwd = scratchFolder()
    const start = (...flags) => Server.start([...flags, "--public-url", "http://127.0.0.1:8443"], { cwd })
    const original = await start(...on(first), ...firstFlows, "--demo")
    const agent = await addTheRest(original)
    const gap = { since: "2020-01-01T00:00:00Z", until: new Date().toISOString(), reason: "not_running" }
    await agentCall(original, "POST", "/flows", agent, { batch_id: "1", flows: [], gaps: [gap] })
    const suppose = [{ workloads: await original.get("/orgs/1/workloads?hostname=paired"), enforcement_mode: "full" }]
    const read = async (server) => {
      const { evidence } = await server.ok("POST", "/orgs/1/analysis/preview", { suppose, change_subset: {} })
      expect(evidence.hosts).toMatchObject([{ gaps: [{ reason: "not_running" }] }])
      // Signing needs the authority's key, and `readEverything` shows that the authority is still the same.
      const { publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" })
      await agentCall(server, "POST", "/certificate", agent, {
        public_key: publicKey.export({ type: "spki", format: "pem" })
      })
      const { answers, unanswered } = await readEverything(server)
      return { answers: { ...answers, hostPolicy: await agentCall(server, "GET", "/policy", agent) }, unanswered }
    }
    const before = await read(original)
    // A route shows up here when it has nothing to read. Give it something, in the demo or in `addTheRest`.
    expect(before.unanswered).toEqual([])
    expect(before.answers["/orgs/1/secure_connect_authority"].body.certificate).toContain("BEGIN CERTIFICATE")
    expect(before.answers["/orgs/1/traffic_flows/traffic_analysis_queries"].body.length).toBeGreaterThan(10)

    // One comparison of everything would bury the difference.
    const expectTheSame = async (server) => {
      const { answers } = await read(server)
      for (const [path, answer] of Object.entries(before.answers)) expect.soft(answers[path], path).toEqual(answer)
      expect(Object.keys(answers)).toEqual(Object.keys(before.answers))
    }

    const file = join(scratchFolder(), "backup")
    expect((await firebreak(["backup", file, "--database", first, ...firstFlows])).code).toBe(0)
    expect((await firebreak(["restore", file, "--database", second])).code).toBe(0)
    await expectTheSame(await start(...on(second)))

    const backup = new Firebreak(["backup", "-", "--database", second])
    const restore = new Firebreak(["restore", "-", "--database", third, ...lastFlows])
    backup.child.stdout.pipe(restore.child.stdin)
    expect([(await backup.ended).code, (await restore.ended).code]).toEqual([0, 0])
    const last = await start(...on(third), ...lastFlows)
    await expectTheSame(last)

    const nextHref = async (server) => (await server.ok("POST", "/orgs/1/labels", { key: "app", value: "Next" })).href
    expect(await nextHref(last)).toBe(await nextHref(original))
  }, 240_000)
})

describe("firebreak backup and restore", () => {
  it("copy one consistent moment of a database under load", async () => {
    const cwd = scratchFolder()
    const server = await Server.start(["--no-tls"], { cwd })
    const load = new Load()
    load.start(server)
    await load.progress()
    const earlier = await labelValues(server)
    const backup = await firebreak(["backup", "copy"], { cwd })
    await load.stop()
    expect(backup).toMatchObject({ code: 0, stderr: expect.stringMatching(/^0 of [\d,]+ rows\n/) })
    expect(statSync(join(cwd, "copy")).mode & 0o777).toBe(0o600)
    expect(load.failures).toEqual([])

    const database = newSqliteFile()
    await firebreak(["restore", "copy", "--database", database], { cwd })
    const restored = await Server.start(on(database))
    expect(await labelValues(restored)).toEqual(expect.arrayContaining(earlier))
    await new Load().verify(restored, database)
  })

  it("refuse what would lose or corrupt data, and leave nothing behind", async () => {
    const cwd = scratchFolder()
    const run = (...args) => firebreak(args, { cwd })
    expectRefusal(await run("backup", "good", "--database", "db"), /no such file/)
    expect(readdirSync(cwd)).toEqual([])

    await run("org", "create", "Example", "--database", "db")
    await run("backup", "good", "--database", "db")
    const good = readFileSync(join(cwd, "good"), "utf8")
    writeFileSync(join(cwd, "short"), good.slice(0, -100))
    writeFileSync(join(cwd, "altered"), good.replace("Example", "Altered"))
    expectRefusal(await run("backup", "db", "--database", "db"), /already exists/)
    expectRefusal(await run("restore", "good", "--database", "db"), /not empty/)
    expectRefusal(await run("restore", "short", "--database", "new"), /incomplete/)
    expectRefusal(await run("restore", "altered", "--database", "new", "--traffic-database", "flows"), /altered/)
    expectRefusal(
      await run("restore", "good", "--database", "new", "--traffic-database", "db"),
      /traffic database is not empty/
    )

    const interrupted = new Firebreak(["restore", "-", "--database", "new"], { cwd })
    interrupted.child.stdin.write(good.slice(0, -100))
    await until(() => existsSync(join(cwd, "new-wal")))
    expectRefusal(await interrupted.stop(), /Stopped by SIGTERM/)
    expect(readdirSync(cwd).sort()).toEqual(["altered", "db", "good", "short"])
  })
})
