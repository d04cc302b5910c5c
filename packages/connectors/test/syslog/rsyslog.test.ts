import { firstOrg } from "@firebreak/core"
import { SyslogDialer, SyslogLayout } from "@firebreak/core/ports"
import { syslogLayout } from "@firebreak/http"
import { Effect, Layer, Logger } from "effect"
import { expect, it } from "vitest"
import { eventually } from "../../../../test-support/eventually.js"
import { startApi } from "../../../../test-support/api.js"
import { describeWith } from "../../../../test-support/requirement.js"
import { destination, destinations } from "../../../../test-support/syslog.js"
import { syslogDialer } from "../../src/index.js"
import { makeCertificate } from "../login/support/programs.js"
import { rsyslog, startRsyslog } from "./Rsyslog.js"

const dialer = syslogDialer({ settleMillis: 200 })
const start = (options = {}) =>
  startApi({ provide: Layer.mergeAll(dialer, syslogLayout(options), Logger.remove(Logger.defaultLogger)) })
const label = (api, value) => api.create("/orgs/1/labels", { key: "role", value })

// These readers follow each format's own rules, and share nothing with the writers.
const readCef = (text) => {
  const [, head, extension] = /^CEF:0\|((?:(?:[^\\|]|\\.)*\|){6})(.*)$/.exec(text)
  const fields = [...extension.matchAll(/(\w+)=((?:[^\\=]|\\.)*?)(?= \w+=|$)/g)].map(([, key, value]) => [
    key,
    value.replace(/\\(.)/g, (_, escaped) => ({ n: "\n", r: "\r" })[escaped] ?? escaped)
  ])
  return { head, ...Object.fromEntries(fields) }
}
const readLeef = (text) => {
  const parts = text.split("|")
  const fields = parts
    .at(-1)
    .split("\t")
    .map((pair) => pair.split("="))
  expect([parts.length, fields.filter(({ length }) => length !== 2)]).toEqual([6, []])
  return { head: parts.slice(0, -1).join("|"), ...Object.fromEntries(fields) }
}

const awkward = 'a|b=c\\ d\te\r\n<134>1 - host app - - - second "line" \u2028é'

describeWith(rsyslog, "rsyslog", () => {
  it("receives events and flows in JSON, CEF and LEEF over UDP, TCP and TLS, whatever a user's text holds", async () => {
    const [collector, api] = await Promise.all([startRsyslog(), start()])
    const { ports, certificate } = collector
    const role = await label(api, "web")
    const interfaces = [{ name: "eth0", address: "10.0.0.2" }]
    const workload = await api.create("/orgs/1/workloads", { name: "w", hostname: "w=1", interfaces, labels: [role] })
    await api.create(destinations, destination({ port: ports.udp, protocol: 17 }))
    await api.create(destinations, destination({ port: ports.tcp }))
    await api.create(destinations, destination({ port: ports.tls, tls_enabled: true, tls_ca_bundle: certificate }))

    /** The one text that all three transports delivered. */
    const received = (app, part) =>
      eventually(() => {
        const found = collector.records().filter((record) => record.app === app && record.text.includes(part))
        expect(new Set(found.map(({ input }) => input))).toEqual(new Set(["udp", "tcp", "tls"]))
        expect(new Set(found.map(({ text }) => text)).size).toBe(1)
        return found[0].text
      })
    const emit = async (format, port) => {
      await api.update("/orgs/1/settings/events", { format })
      await api.create("/orgs/1/sec_policy/draft/rule_sets", { name: format, description: awkward, scopes: [[]] })
      const [event] = await api.read("/orgs/1/events?event_type=rule_set.create")
      await api.create("/orgs/1/agents/bulk_traffic_flows", `10.0.0.1,10.0.0.2,${port},6`)
      const flow = await received("illumio_pce/collector", format === "JSON" ? `:${port},` : `=${port}`)
      return { event, text: await received("illumio_pce/agent", event.href), flow }
    }

    const json = await emit("JSON", 8001)
    expect(json.event.resource_changes[0].changes.description.after).toBe(awkward)
    expect(JSON.parse(json.text)).toEqual({ ...json.event, version: 2 })
    expect(JSON.parse(json.flow)).toMatchObject({
      ...{ version: 4, dir: "I", src_ip: "10.0.0.1", dst_ip: "10.0.0.2", proto: 6, dst_port: 8001, count: 1, pd: 3 },
      ...{ dst_hostname: "w=1", dst_href: workload.href, dst_labels: { role: "web" } }
    })

    const cef = await emit("CEF", 8002)
    const cefEvent = readCef(cef.text)
    expect(cefEvent).toMatchObject({
      head: "Firebreak|Firebreak|23.5.0|rule_set.create.success|Rule Set Create Success|1|",
      rt: expect.stringMatching(/^[A-Z][a-z]{2} \d\d \d{4} [\d:]{8}\.\d{3} \+0000$/),
      ...{ duser: "owner@example.com", outcome: "success", requestMethod: "POST", reason: "201", cs4: "" },
      cs1: cef.event.href
    })
    expect(JSON.parse(cefEvent.cs2)).toEqual(cef.event.resource_changes)
    expect(readCef(cef.flow)).toMatchObject({
      act: "unknown",
      dpt: "8002",
      proto: "tcp",
      dhost: "w=1",
      cs6: workload.href
    })

    const leef = await emit("LEEF", 8003)
    const leefEvent = readLeef(leef.text)
    expect(leefEvent).toMatchObject({
      head: "LEEF:2.0|Firebreak|Firebreak|23.5.0|rule_set.create.success",
      ...{ devTime: leef.event.timestamp, sev: "1", url: "/users/1", event_href: leef.event.href }
    })
    expect(JSON.parse(leefEvent.resource_changes)).toEqual(leef.event.resource_changes)
    expect(readLeef(leef.flow)).toMatchObject({ cat: "flow_summary", dstPort: "8003", dstLabels: '{"role":"web"}' })

    expect(
      collector.records().filter(({ host, app }) => host !== "localhost" || !app.startsWith("illumio_pce/"))
    ).toEqual([])
  })

  it("receives a large event in whole records, and the health line as collectors expect it", async () => {
    const [collector, api] = await Promise.all([startRsyslog(), start()])
    await api.create(destinations, destination({ port: collector.ports.tcp }))
    const workloads = Array.from({ length: 100 }, (_, n) => ({
      name: `w${n}`,
      hostname: `w${n}`,
      public_ip: "10.0.0.1",
      description: "é".repeat(n === 7 ? 9000 : 9)
    }))
    const { body } = await api.send("PUT", "/orgs/1/workloads/bulk_create", workloads)
    expect(body[0]).toMatchObject({ status: "created" })
    const [event] = await api.read("/orgs/1/events?event_type=workloads.bulk_create")
    const changes = await eventually(() => {
      const parts = collector.records().map(({ text }) => JSON.parse(text))
      const found = parts.filter(({ href }) => href === event.href).flatMap((part) => part.resource_changes)
      expect(found).toHaveLength(100)
      return found
    })
    const { uuid, resource, change_type } = event.resource_changes[7]
    const abridged = {
      uuid,
      resource: { workload: { href: resource.workload.href } },
      changes: {},
      change_type,
      truncated: true
    }
    expect(changes).toEqual(event.resource_changes.with(7, abridged))

    const status = { timestampMillis: 0, status: "normal", cpuPercent: 2, diskPercent: 10, memoryPercent: 37 }
    await Effect.gen(function* () {
      const link = yield* (yield* SyslogDialer).connect({
        address: "127.0.0.1",
        port: collector.ports.tcp,
        transport: "tcp"
      })
      yield* link.send([(yield* SyslogLayout).nodeStatus(status, { fqdn: "pce" })])
      yield* link.confirm
    }).pipe(Effect.scoped, Effect.provide([dialer, syslogLayout()]), Effect.runPromise)
    const text = "cluster=healthy cpu=2% disk=10% memory=37%"
    await eventually(() =>
      expect(collector.records()).toContainEqual({
        input: "tcp",
        severity: "info",
        host: "pce",
        app: "illumio_pce/system_health",
        text
      })
    )
  })

  it("loses no audit event over TCP when it restarts under load, or dies with events unread", async () => {
    const [collector, api] = await Promise.all([startRsyslog(), start({ clientCompat: true })])
    await api.update("/orgs/1/settings/events", { format: "CEF" })
    await api.create(destinations, destination({ port: collector.ports.tcp }))
    let written = 0
    const write = () => api.engine.labels.create(firstOrg, { key: "role", value: `label-${++written}` })
    const writeDuring = async (work) => {
      let isDone = false
      void work.finally(() => (isDone = true))
      do await Promise.all([write(), new Promise((resolve) => setTimeout(resolve, 5))])
      while (!isDone)
    }
    const notices = async () => (await api.read("/health"))[0].notifications.map(({ token }) => token)
    const allArrive = () =>
      eventually(() => {
        const values = collector
          .records()
          .flatMap(({ text }) => /^CEF:0\|Illumio\|PCE\|.*"(label-\d+)"/.exec(text)?.[1] ?? [])
        expect(new Set(values).size).toBe(written)
      })

    await writeDuring(eventually(() => expect(collector.records()).not.toEqual([])))
    await writeDuring(collector.stop("SIGTERM"))
    await writeDuring(eventually(async () => expect(await notices()).toEqual(["syslog_undelivered"])))
    await writeDuring(collector.start())
    await allArrive()
    await eventually(async () => expect(await notices()).toEqual([]))

    // The kernel goes on accepting connections and data for a frozen process, so every write of ours succeeds.
    collector.freeze()
    await writeDuring(new Promise((resolve) => setTimeout(resolve, 500)))
    await collector.stop("SIGKILL")
    await collector.start()
    await allArrive()
  })

  it("gets nothing when its certificate is not trusted, until the destination stops checking", async () => {
    const [collector, api] = await Promise.all([startRsyslog(), start()])
    const remote = {
      port: collector.ports.tls,
      tls_enabled: true,
      tls_ca_bundle: makeCertificate(collector.folder, "other")
    }
    const { href } = await api.create(destinations, destination(remote))
    await eventually(async () => expect((await api.read("/health"))[0].notifications[0].message).toMatch(/certificate/))
    expect(collector.records()).toEqual([])
    await api.update(href, destination({ ...remote, tls_verify_cert: false }))
    const types = () => collector.records().map(({ text }) => JSON.parse(text).event_type)
    await eventually(() =>
      expect(types()).toEqual(expect.arrayContaining(["syslog_destination.create", "syslog_destination.update"]))
    )
  })
})
