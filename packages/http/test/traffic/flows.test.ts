import { deflateSync, gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { agentClientOf, hostOf, pairHost } from "../../../../test-support/agents.js"
import { complaint, draft, org, outcome, times } from "../support.js"
import { anything, flow, hoursAgo, searchPath, seen, shop, startTraffic, uploadPath } from "./support.js"

const collector = `${org}/settings/traffic_collector`

describe("uploading flows", () => {
  const lines = ["80.1.2.3,10.0.0.2,5432,6", "2001:db8::1,2001:db8::2,53,17", "10.0.0.1,10.0.0.2,0,1"]
  const plain = lines.join("\n")
  const each = (edit) => lines.map((line) => edit(line.split(","))).join("\n")
  const spellings = {
    plain,
    "a byte order mark": `\uFEFF${plain}`,
    "UTF-16": Buffer.from(`\uFEFF${plain}`, "utf16le"),
    CRLF: `${lines.join("\r\n")}\r\n`,
    CR: lines.join("\r"),
    "a header": `src_ip,dst_ip,dst_port,protocol\n${plain}`,
    "a title": `Flows of January,,,\n${plain}`,
    "a title with a comma, and a header": `Flows, January\n\nSource IP,Destination IP,Port,Protocol\n${plain}`,
    "a title with an address, and the ends the other way round": `Flows of 10.0.0.2\nto,from,port,proto\n${each(([a, b, c, d]) => [b, a, c, d].join())}`,
    "columns in another order": `proto,note,port,to,from\n${each(([a, b, c, d]) => [d, '"x,y"', c, b, a].join())}`,
    "blank lines": `\n \n${lines.join("\n\n,,,\n")}\n\n`,
    quotes: each((cells) => cells.map((cell) => ` "${cell}" `).join()),
    spaces: each((cells) => `  ${cells.join(" , ")} `),
    "only spaces": each((cells) => cells.join("  ")),
    semicolons: `sep=;\n${each((cells) => `${cells.join(";")};`)}`,
    tabs: each((cells) => cells.map((cell) => `"${cell}"`).join("\t")),
    "names of protocols": plain.replace(",6", ",TCP").replace(",17", ",udp").replace(/0,1$/, ",Icmp"),
    "numbers with a point": each(([a, b, c, d]) => `${a},${b},${c}.0,${d}.0`),
    deflate: deflateSync(plain),
    gzip: gzipSync(plain)
  }

  it("gives the same flows for every spelling of a CSV", async () => {
    const api = await startTraffic()
    for (const [index, [name, body]] of Object.entries(spellings).entries()) {
      const answer = await api.send("POST", uploadPath, body, { "content-encoding": "deflate" })
      expect(answer.body, name).toEqual({ num_flows_received: 3, num_flows_failed: 0, failed_flows: [] })
      const found = (await api.search()).map(
        ({ src, dst, service, num_connections: count }) =>
          `${src.ip},${dst.ip},${service.port},${service.proto} ${count}`
      )
      expect(found.sort(), name).toEqual(lines.map((line) => `${line} ${index + 1}`).sort())
    }
  })

  it("reports bad lines as they were sent, and keeps the rest", async () => {
    const api = await startTraffic()
    const bad = [
      "not,a,flow",
      " 10.0.0.256,10.0.0.2,1,6",
      '10.0.0.1,"10.0.0.2,1,6',
      "10.0.0.1,10.0.0.2,65536,6",
      "10.0.0.1,10.0.0.2,-1,6",
      "10.0.0.1,10.0.0.2,,6",
      "10.0.0.1,10.0.0.2,1,constructor",
      "10.0.0.1,10.0.0.2,1,-6",
      "10.0.0.1,10.0.0.2,1,6,more",
      "rubbish"
    ]
    expect(await api.upload([...bad, lines[0]].join("\r\n"))).toEqual({
      num_flows_received: bad.length + 1,
      num_flows_failed: bad.length,
      failed_flows: bad,
      failures: bad.map((_, index) => expect.objectContaining({ line: index + 1 }))
    })
    expect(await api.ports()).toEqual([5432])
    expect((await api.upload("rubbish")).failed_flows).toEqual(["rubbish"])
    expect(await api.read(`${org}/events?event_type=agents.bulk_traffic_flows`)).toHaveLength(2)
  })

  it("takes 1000 flows, and refuses more or a damaged body whole", async () => {
    const api = await startTraffic()
    const csv = (count) => `src,dst,port,proto\n${times(count, (port) => `10.0.0.1,10.0.0.2,${port},6`).join("\n")}`
    const refusal = (body) => complaint(api.send("POST", uploadPath, body))
    expect(await refusal(csv(1001))).toBe("The request must have at most 1000 flows")
    expect(await refusal(times(1001, () => ({})))).toBe("The request must be a list of at most 1000 items")
    expect(await refusal(gzipSync(csv(900)).subarray(0, 500))).toBe("The compressed body is damaged")
    expect(await refusal(gzipSync(Buffer.alloc(40e6)))).toBe("The body inflates to over 32 MiB")
    expect(await api.search()).toEqual([])
    expect((await api.upload(csv(1000))).num_flows_failed).toBe(0)
    expect(await api.read(`${org}/traffic_flows/database_metrics`)).toMatchObject({
      flows_days: 1,
      flows_days_limit: 90
    })
  })

  it("keeps every field of a JSON record, and takes a result back", async () => {
    const api = await startTraffic(shop)
    const given = {
      src: { ip: "10.0.0.1" },
      dst: { ip: "10.0.0.2", fqdn: "db.example.com" },
      service: { proto: 6, port: 5432, process_name: 'C:\\"p".exe', user_name: "Zoë", windows_service_name: "PG" },
      num_connections: 3,
      policy_decision: "blocked",
      boundary_decision: "blocked_non_illumio_rule",
      flow_direction: "outbound",
      state: "timed out",
      dst_bi: 10,
      dst_bo: 20,
      ...seen(hoursAgo(3), hoursAgo(2, 61))
    }
    await api.upload([given])
    const [found] = await api.search()
    const label = (key, value) => ({ ...api.labelRef(`${key}=${value}`), key, value })
    expect(found).toMatchObject({ ...given, seq_id: 0, caps: ["write"], client_type: "server" })
    expect(found.network.href).toMatch(/^\/orgs\/1\/networks\//)
    expect(found.dst.ip_lists.map(({ name }) => name)).toEqual(["inside", "Any (0.0.0.0/0 and ::/0)"])
    expect(found.dst.workload).toMatchObject({
      href: `${org}/workloads/${api.ids.workload("db")}`,
      hostname: "db",
      os_type: "windows",
      labels: expect.arrayContaining([label("role", "db"), label("env", "prod")]),
      managed: true,
      enforcement_mode: "full"
    })
    const bad = [{ ...given, colour: 1 }, 7, { ...given, ...seen("2001-01-01T00:00:00Z") }]
    expect((await api.upload([bad[0], found, bad[1], bad[2]])).failed_flows).toEqual(bad.map((x) => JSON.stringify(x)))
    expect(await api.search()).toEqual([{ ...found, num_connections: 6, dst_bi: 20, dst_bo: 40 }])
  })

  it("does not give a pod's flows to a host that claims its address", async () => {
    const api = await startTraffic()
    const { container_cluster_token: token } = await api.create(`${org}/container_clusters`, { name: "prod" })
    const report = (pods) => agentClientOf(api.handler, `Bearer ${token}`).update("/cluster", { pods })
    await report([{ namespace: "shop", name: "web-0", addresses: ["10.244.0.5"] }])
    await api.upload("10.244.0.5,10.9.0.2,22,6")
    const { href } = await pairHost(api, hostOf("late", "10.244.0.5"))
    const fromHost = { sources: { include: [[{ workload: { href } }]], exclude: [] } }
    expect(await api.ports(fromHost)).toEqual([])
    await report([])
    expect(await api.ports(fromHost)).toEqual([22])
  })

  it("ties flows to workloads that come later", async () => {
    const api = await startTraffic()
    await api.upload("10.9.0.1,10.9.0.2,22,6")
    const label = await api.label("app", "late")
    const query = { sources: { include: [[{ label }]], exclude: [] } }
    expect(await api.search(query)).toEqual([])
    await api.workload("late", { labels: [label], interfaces: [{ name: "eth0", address: "10.9.0.1" }] })
    const [found] = await api.search(query)
    expect(found).toMatchObject({ src: { workload: { name: "late" } }, policy_decision: "unknown" })
    expect(found.dst).not.toHaveProperty("workload")
  })
})

describe("an agent's flows", () => {
  const start = async (estate = shop) => {
    const api = await startTraffic(estate)
    const join = async (name, address) => {
      const interfaces = [{ name: "eth0", address, cidr_block: 24 }]
      const agent = await pairHost(api, { ...hostOf(name, address), interfaces })
      let serial = 0
      const report = async (flows, batch_id = `batch-${serial++}`) =>
        (await agent.send("POST", "/flows", { batch_id, flows })).body
      return { ...agent, report }
    }
    const host = await join("host", "10.0.0.9")
    await api.update(host.href, { labels: [api.labelRef("role=db"), api.labelRef("env=prod")] })
    return { api, host, join }
  }

  it("judges a flow at the reporter's end, unless it gives a verdict", async () => {
    const { api, host } = await start()
    await host.report([
      flow("10.0.0.1", "10.0.0.9", 5432),
      flow("10.0.0.1", "10.0.0.9", 22),
      flow("10.0.1.1", "10.0.0.9", 23),
      // The other end enforces, and would block this.
      flow("10.0.0.9", "10.0.0.2", 24),
      flow("10.0.0.1", "10.0.0.9", 25, { policy_decision: "allowed" })
    ])
    const found = (await api.search()).map((row) => [
      row.service.port,
      [row.flow_direction, row.policy_decision, row.boundary_decision].filter(Boolean).join(" ")
    ])
    expect(Object.fromEntries(found)).toEqual({
      5432: "inbound allowed",
      22: "inbound potentially_blocked",
      23: "inbound potentially_blocked blocked",
      24: "outbound potentially_blocked",
      25: "inbound allowed"
    })
    expect(await api.ports({ boundary_decisions: ["blocked", "override_deny_rule"] })).toEqual([23])
  })

  it("counts a retried batch once, and each agent's batches apart", async () => {
    const { api, host, join } = await start()
    const flows = [flow("10.0.0.9", "10.0.0.8", 80)]
    expect(await host.report(flows, "one")).toMatchObject({ num_flows_received: 1, repeated: false })
    expect(await host.report(flows, "one")).toMatchObject({ num_flows_received: 1, repeated: true })
    await (await join("other", "10.0.0.8")).report(flows, "one")
    expect((await api.search()).map((row) => row.num_connections)).toEqual([1, 1])
  })

  it("takes only the host's own flows, and only an agent's credentials", async () => {
    const { api, host, join } = await start()
    const { failures } = await host.report([
      flow("10.0.0.1", "10.0.0.2", 1),
      flow("10.0.0.9", "10.0.0.2", 2),
      flow("10.0.0.9", "10.0.0.2", 3, { flow_direction: "inbound" }),
      flow("10.0.0.1", "10.0.0.2", 4, { transmission: "broadcast" }),
      flow("10.0.0.9", "10.0.0.2", 5, seen(hoursAgo(-48))),
      flow("10.0.0.9", "10.0.0.2", "6")
    ])
    expect(failures.map(({ index, message }) => `${index} ${message}`)).toEqual([
      "0 The request must have an address of the reporting host at one end",
      "2 dst.ip must be the host's own in an inbound flow",
      "3 The request must have an address of the reporting host at one end",
      "4 timestamp_range.last_detected is more than a day ahead of the server's clock",
      "5 service.port must be an integer from 0 to 65535 or null"
    ])
    const latecomer = await join("latecomer", "10.0.0.2")
    expect((await latecomer.report([flow("10.0.0.2", "10.0.0.1", 7)])).num_flows_failed).toBe(1)
    expect(await api.ports()).toEqual([2])
    expect((await agentClientOf(api.handler).send("POST", "/flows", { batch_id: "a", flows: [] })).status).toBe(401)
    expect(await complaint(host.send("POST", "/flows", { flows: [] }))).toBe("batch_id is required")
  })

  it("keeps to the workload's visibility level", async () => {
    const { api, host } = await start()
    const flows = [flow("10.0.0.1", "10.0.0.9", 5432), flow("10.0.0.1", "10.0.0.9", 22)]
    await api.update(host.href, { visibility_level: "flow_off" })
    expect((await host.report(flows)).num_flows_filtered).toBe(2)
    await api.update(host.href, { visibility_level: "flow_drops" })
    await host.report(flows)
    expect(await api.ports()).toEqual([22])
  })

  it("shows each receiver of a broadcast, until the collector aggregates or drops them", async () => {
    const { api, host, join } = await start()
    const other = await join("other", "10.0.0.8")
    const hear = (ip, port) =>
      Promise.all(
        [host, other].map(({ report }) => report([flow("10.0.0.1", ip, 0, { service: { proto: 17, port } })]))
      )
    const rows = async (port) =>
      (await api.search({ services: { include: [{ port }] } }))
        .map((row) => `${row.transmission} ${row.dst.ip} ${row.dst.workload?.hostname} ${row.num_connections}`)
        .sort()
    await hear("10.0.0.255", 137)
    expect(await rows(137)).toEqual(["broadcast 10.0.0.255 host 1", "broadcast 10.0.0.255 other 1"])
    expect(await api.ports({ destinations: { include: [[{ workload: { href: host.href } }]] } })).toEqual([137])
    expect(await api.ports({ destinations: { exclude: [{ transmission: "broadcast" }] } })).toEqual([])

    await api.create(collector, { transmission: "broadcast", action: "aggregate", target: null })
    const target = { proto: 17, dst_port: 5353, dst_ip: "224.0.0.0/24" }
    await api.create(collector, { transmission: "M", action: "drop", target })
    await Promise.all([hear("10.0.0.255", 138), hear("224.0.0.251", 5353), hear("239.0.0.1", 5353)])
    expect(await rows(138)).toEqual(["broadcast 10.0.0.255 undefined 2"])
    expect(await rows(5353)).toEqual(["multicast 239.0.0.1 host 1", "multicast 239.0.0.1 other 1"])
  })
})

describe("the traffic collector's settings", () => {
  it("reads back letters, and leaves out what is not set", async () => {
    const api = await startTraffic()
    const target = { proto: 6, dst_port: -1, dst_ip: "0.0.0.0/0", src_ip: "10.0.0.0/24" }
    const made = await api.create(collector, { transmission: "unicast", action: "drop", target, data_source: "any" })
    expect(made).toMatchObject({ transmission: "U", data_source: "any" })
    expect(made.target).toEqual(target)
    await api.upload("10.0.0.1,10.0.0.2,1,6\n10.0.0.1,10.0.0.2,2,17\n10.0.1.1,10.0.0.2,3,6")
    expect(await api.ports()).toEqual([2, 3])
    expect(await complaint(api.send("PUT", made.href, { target: null }))).toBe("target is required to drop flows")
    await api.update(made.href, { ...made, transmission: "multicast", action: "aggregate", target: null })
    const [changed] = await api.read(collector)
    expect([changed.transmission, "target" in changed]).toEqual(["M", false])
    await api.remove(made.href)
    expect(await api.read(collector)).toEqual([])
  })
})

describe("searching flows", () => {
  it("takes each client's spelling of the actors", async () => {
    const api = await startTraffic(shop)
    await api.upload(
      "10.0.0.1,10.0.0.2,1,6\n10.0.1.1,10.0.0.2,2,6\n10.0.5.5,10.0.0.1,3,6\n2001:db8::1,2001:db8::9,4,17"
    )
    const from = (include, rest = {}) => api.ports({ sources: { include, exclude: null }, ...rest })
    const group = { href: `${draft}/label_groups/${api.ids.labelGroup("tiers")}` }
    const list = { ip_list: { href: `${org}/sec_policy/active/ip_lists/${api.ids.ipList("inside")}` } }
    const [web, prod] = ["role=web", "env=prod"].map((name) => ({ label: { ...api.labelRef(name), type: "label" } }))
    expect(await from([[]], { policy_decisions: null, data_sources: { include: ["server"] } })).toEqual([1, 2, 3, 4])
    expect(await from([[web, prod]])).toEqual([1, 4])
    expect(await from([web])).toEqual([1, 2, 4])
    expect(await from([[{ label: group }]])).toEqual(await from([[{ actors: "ams" }]]))
    expect(await from([[{ ip_address: { value: "10.0.1.0/24" } }], [{ ip_address: "2001:db8::/32" }]])).toEqual([2, 4])
    expect(await from([[list]])).toEqual([3])
    expect(await from([[list]], { exclude_workloads_from_ip_list_query: false })).toEqual([1, 2, 3])
    const either = { sources_destinations_query_op: "or", destinations: { include: [[web]], exclude: [] } }
    expect(await from([[prod]], either)).toEqual([1, 3, 4])
    expect(await from([], either)).toEqual([3])
    expect(await api.ports({ sources: { exclude: [[web, prod]] } })).toEqual([2, 3])
    const services = { include: [{ port: 2, to_port: 4, proto: -1 }], exclude: [{ proto: 17 }] }
    expect(await api.ports({ services })).toEqual([2, 3])
  })

  it("counts what happened in the window, in any spelling of its dates", async () => {
    const api = await startTraffic()
    const sightings = [hoursAgo(100), hoursAgo(50), hoursAgo(50, 5), hoursAgo(1)]
    await api.upload(sightings.map((time) => flow("10.0.0.1", "10.0.0.2", 80, seen(time))))
    const count = async (start_date, end_date) => (await api.search({ start_date, end_date }))[0]?.num_connections
    const [start, end] = [hoursAgo(51), hoursAgo(49)]
    for (const spell of [
      (time) => time,
      (time) => time.replace("Z", ""),
      (time) => time.replace("Z", ".123456789Z"),
      (time) => new Date(Date.parse(time) + 5.5 * 3_600_000).toISOString().replace("Z", "+05:30"),
      (time) => [time]
    ]) {
      expect(await count(spell(start), spell(end))).toBe(2)
    }
    expect(await count(hoursAgo(50).slice(0, 10), hoursAgo(50).slice(0, 10))).toBe(2)
    for (const absent of [undefined, null, "", "0001-01-01T00:00:00Z"]) expect(await count(absent, absent)).toBe(1)
    expect(await api.search({ start_date: "1969-01-01", end_date: "9999-12-31" })).toMatchObject([
      { num_connections: 4, ...seen(hoursAgo(100), hoursAgo(1)) }
    ])
  })

  it("gives the newest first, up to the limit, on one line", async () => {
    const api = await startTraffic()
    for (const part of [0, 1, 2]) {
      const flows = times(1000, (n) => flow("10.0.0.1", "10.0.0.2", 3 * n + part, seen(hoursAgo(2, 3 * n + part))))
      await api.upload(flows)
    }
    const { text, body } = await api.send("POST", searchPath, { ...anything, max_results: 2001 })
    expect(body.map((row) => [row.seq_id, row.service.port])).toEqual(times(2001, (n) => [n, 2999 - n]))
    expect(text).not.toContain("\n")
    expect(await api.search({ max_results: 0 })).toEqual([])
  })

  it("refuses a bad query, and says why", async () => {
    const api = await startTraffic()
    const send = (query) => api.send("POST", searchPath, { ...anything, ...query })
    for (const [query, message] of [
      [{ start_date: "2024-01-03", end_date: "2024-01-02" }, "start_date must not be after end_date"],
      [{ start_date: "2023-02-29" }, "start_date must be a date or a time"],
      [{ end_date: "soon" }, "end_date must be a date or a time"],
      [{ max_results: 100_001 }, "max_results must be an integer from 0 to 100000"],
      [{ services: undefined }, "services is required"],
      [{ services: { include: [{ port: 9, to_port: 8 }] } }, "services.include[0] has to_port below port"],
      [{ services: { include: [{ href: `${draft}/services/1` }] } }, "services.include[0].href"],
      [{ policy_decisions: ["maybe"] }, "policy_decisions[0] must be"],
      [{ sources: { include: [[{}]] } }, "sources.include[0][0] must have exactly one of"],
      [{ sources: { include: [[{ ip_address: "10.0.0.0/33" }]] } }, "sources.include[0][0].ip_address must be"]
    ] as const) {
      expect(await complaint(send(query))).toContain(message)
    }
    expect(await outcome(send({ sources: { exclude: [{ label: { href: `${org}/labels/999` } }] } }))).toBe(
      "406 invalid_uri"
    )
  })
})
