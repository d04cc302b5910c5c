import { describe, expect, it, vi } from "vitest"
import { complaint, org } from "../support.js"
import { anything, flow, hoursAgo, queriesPath, seen, shop, startTraffic, uploadPath } from "./support.js"

const [a, b] = ["10.0.0.1", "10.0.0.2"]
const aws = (from, to, ports, time) => {
  const seconds = Date.parse(time) / 1000
  return `2 111122223333 eni-0a ${from} ${to} ${ports} 6 10 2000 ${seconds} ${seconds + 59} ACCEPT OK`
}
const exchange = (time) => [aws(a, b, "50000 5432", time), aws(b, a, "5432 50000", time)]
const to = (port, rest = {}) => ({
  src: { ip: a },
  dst: { ip: b },
  service: { proto: 6, port },
  num_connections: 1,
  ...rest
})

describe("uploading a flow log", () => {
  it.each([
    ["a request and its reply", exchange(hoursAgo(2)), to(5432, { policy_decision: "allowed" })],
    [
      "a time, a verdict and a count",
      ["time,src_ip,dst_ip,port,proto,action,count", `${hoursAgo(120)},${a},${b},22,6,blocked,900`],
      to(22, { policy_decision: "blocked", num_connections: 900, ...seen(hoursAgo(120)) })
    ],
    ["two columns called Port", ["Source IP,Port,Destination IP,Port,Protocol", `${a},51234,${b},443,TCP`], to(443)],
    ["the protocol before the port", ["saddr,daddr,proto,dport", `${a},${b},6,22`], to(22)],
    [
      "ICMP's type in the port's column",
      [`${a},${b},8.0,1`, `${a},${b},2048,icmp`],
      to(0, { service: { proto: 1, port: 0 }, icmp_type: 8, icmp_code: 0, num_connections: 2 })
    ],
    [
      "the cause in a PCE's verdict",
      [
        "Source IP,Destination IP,Port,Protocol,Reported Policy Decision,First Detected,Last Detected",
        `${a},${b},22,TCP,Potentially Blocked by Boundary,${hoursAgo(2)},${hoursAgo(2)}`
      ],
      to(22, { policy_decision: "potentially_blocked", boundary_decision: "blocked" })
    ],
    ["workloads' names", ["src,dst,port,proto", "WEB,db,5432,tcp"], to(5432)]
  ])("reads %s", async (_, lines, expected) => {
    const api = await startTraffic(shop)
    expect(await api.upload(lines.join("\n"))).toMatchObject({ num_flows_failed: 0 })
    expect(await api.search({ start_date: hoursAgo(200) })).toMatchObject([expected])
  })

  it("gives the reason of each failed line, also where the server refuses what it was folded into", async () => {
    const api = await startTraffic()
    const old = exchange(hoursAgo(24 * 100))
    const noData = "2 111122223333 eni-0a - - - - - - - 1740823200 1740823259 - NODATA"
    const bad = aws(a, b, "50000 70000", hoursAgo(2))
    const failure = (line, reason) => ({ line, token: "input_validation_error", message: `Line ${line} ${reason}` })
    const tooOld = "has a time that is beyond the 90 days for which flows are kept"
    expect(await api.upload([old[0], ...exchange(hoursAgo(2)), noData, "", bad, old[1]].join("\n"))).toEqual({
      num_flows_received: 5,
      num_flows_failed: 3,
      failed_flows: [old[0], bad, old[1]],
      failures: [failure(1, tooOld), failure(6, "has a port that is not a number from 0 to 65535"), failure(7, tooOld)]
    })
    const [event] = await api.read(`${org}/events?event_type=agents.bulk_traffic_flows`)
    expect(event.notifications[0].info).toMatchObject({ num_flows_received: 5 })
    expect((await api.upload([flow(a, b, 1), flow(a, "b", 1)])).failures).toEqual([
      { index: 1, token: "input_validation_error", message: "dst.ip must be an IPv4 or IPv6 address" }
    ])
  })

  it("refuses whole a header that could be read two ways", async () => {
    const api = await startTraffic()
    const answer = api.send("POST", uploadPath, `src,dst,port,port,proto\n${a},${b},1,2,6`)
    expect(await complaint(answer)).toContain('The request has several columns called "Port"')
    expect(await api.search()).toEqual([])
  })

  it("takes back its own Explorer CSV unchanged", async () => {
    const download = async (api) => {
      const {
        body: { href }
      } = await api.send("POST", queriesPath, { ...anything, query_name: "all", start_date: hoursAgo(200) })
      await vi.waitFor(async () => expect((await api.read(href)).status).toBe("completed"), { timeout: 30_000 })
      return (await api.send("GET", `${href}/download`, undefined, { accept: "text/csv" })).text
    }
    const [from, into] = [await startTraffic(shop), await startTraffic(shop)]
    const names = { process_name: ' =a,"b"\r\n\r\n-c', user_name: "Zoë", windows_service_name: "-" }
    const flows = [
      {
        dst: { ip: b, fqdn: "db.example.com" },
        service: { proto: 6, port: 5432, ...names },
        num_connections: 900,
        policy_decision: "potentially_blocked",
        flow_direction: "outbound",
        state: "timed out",
        dst_bi: 5_000_000_000,
        dst_bo: 20
      },
      ...[
        {},
        { answered: true },
        { answered: false },
        ...["blocked", "blocked_by_override_deny", "blocked_non_illumio_rule"].map((boundary_decision) => ({
          boundary_decision
        }))
      ].map((cause) => ({ service: { proto: 6, port: 50_000 }, policy_decision: "blocked", ...cause })),
      { dst: { ip: "10.0.0.255" }, service: { proto: 17, port: 137 }, transmission: "broadcast" },
      { service: { proto: 1 } },
      { service: { proto: 1 }, icmp_type: 0, icmp_code: 0 },
      { service: { proto: 1 }, icmp_type: 3, icmp_code: 10 },
      { src: { ip: "2001:db8::1" }, dst: { ip: "2001:db8::2" }, service: { proto: 58 }, icmp_type: 128 },
      { service: { proto: 47 } }
    ].map((given, n) => flow(a, b, 0, { ...seen(hoursAgo(120, n), hoursAgo(3 + n, 61)), ...given }))
    expect(await from.upload(flows)).toMatchObject({ num_flows_failed: 0 })
    const csv = await download(from)
    expect(await into.upload(csv)).toEqual({ num_flows_received: flows.length, num_flows_failed: 0, failed_flows: [] })
    expect(await download(into)).toBe(csv)
    const stored = async (api) =>
      (await api.search({ start_date: hoursAgo(200) })).map((row) => ({
        ...row,
        src: row.src.ip,
        dst: [row.dst.ip, row.dst.fqdn],
        network: null
      }))
    expect(await stored(into)).toEqual(await stored(from))
    expect((await stored(into)).flatMap(({ answered }) => answered ?? [])).toEqual([true, false])
  })
})
