import { endianness } from "node:os"
import { describe, expect, it } from "vitest"
import { Backlog, backlogLimits, gapReasons } from "../src/Backlog.js"
import { connectionsIn, flowOf } from "../src/connections.js"
import { parseTracked } from "../src/conntrack.js"
import { parseSockets } from "../src/sockets.js"

describe("the backlog", () => {
  const flow = (port) => ({
    src: { ip: "10.0.0.1" },
    dst: { ip: "10.0.0.2" },
    service: { proto: 6, port },
    numConnections: 1
  })

  it("is bounded, and still counts repeats when it is full", () => {
    const backlog = new Backlog()
    const flows = Array.from({ length: backlogLimits.flows + 1 }, (_, port) => flow(port))
    expect(backlog.add(flows, "2026-01-01T00:00:00Z")).toBe(1)
    expect(backlog.add([flow(0)], "2026-01-01T00:01:00Z")).toBe(0)
    expect(backlog.next().flows).toHaveLength(backlogLimits.batch)
    expect(backlog.next().flows[0]).toMatchObject({
      numConnections: 2,
      timestampRange: { firstDetected: "2026-01-01T00:00:00Z", lastDetected: "2026-01-01T00:01:00Z" }
    })
  })

  it.each([
    ["outbound", "10.0.0.1", "169.254.10.20", true],
    ["inbound", "169.254.10.20", "10.0.0.1", true],
    ["inbound", "fe80::2", "fe80::1", false],
    ["outbound", "0.0.0.0", "255.255.255.255", false],
    ["outbound", "10.0.0.1", "127.0.0.1", false]
  ])("given an %s flow from %s to %s, keeps it: %s", (flowDirection, from, to, isKept) => {
    const backlog = new Backlog()
    backlog.add([{ ...flow(80), flowDirection, src: { ip: from }, dst: { ip: to } }], "2026-01-01T00:00:00Z")
    expect(backlog.next() !== null).toBe(isKept)
  })

  it("tells of the flows that it had no room for", () => {
    const backlog = new Backlog()
    backlog.collectedUntil = "2026-01-01T00:00:00Z"
    backlog.add(
      Array.from({ length: backlogLimits.flows + 1 }, (_, port) => flow(port)),
      "2026-01-01T00:00:10Z"
    )
    expect(backlog.next().gaps).toEqual([
      { since: "2026-01-01T00:00:00Z", until: "2026-01-01T00:00:10Z", reason: "backlog_full" }
    ])
  })

  it("covers every gap with no more than a batch may hold", () => {
    const backlog = new Backlog()
    const at = (minute) => new Date(60_000 * minute).toISOString()
    const gaps = Array.from({ length: 500 }, (_, n) => ({
      since: at(2 * n),
      until: at(2 * n + 1),
      reason: n < 400 ? "set_full" : gapReasons[n % 4]
    }))
    for (const gap of gaps) backlog.addGap(gap)
    const { flows, gaps: told } = backlog.next()
    const isCovered = ({ since, until, reason }) =>
      told.some((gap) => gap.reason === reason && gap.since <= since && gap.until >= until)
    expect([flows, gaps.filter((gap) => !isCovered(gap))]).toEqual([[], []])
    expect(told.length).toBeLessThanOrEqual(backlogLimits.gaps)
  })

  it("offers the same batch until it is settled", () => {
    const backlog = new Backlog()
    backlog.add([flow(1)], "2026-01-01T00:00:00Z")
    const first = structuredClone(backlog.next())
    backlog.add([flow(1)], "2026-01-01T00:01:00Z")
    expect(backlog.next()).toEqual(first)
    backlog.settle()
    expect(backlog.next().batchId).not.toBe(first.batchId)
    backlog.settle()
    expect(backlog.next()).toBeNull()
  })
})

describe("open connections", () => {
  const flowsIn = (observed) =>
    connectionsIn({
      sockets: [],
      tracked: [],
      own: new Set(["10.0.0.2"]),
      isContainer: (ip) => ip.startsWith("172.17."),
      ...observed
    }).map(flowOf)
  const brief = (flows) =>
    flows.map(({ flowDirection, src, dst, service }) => `${flowDirection} ${src.ip} ${dst.ip} ${service.port}`)

  it("are inbound on a port whose listener has closed, and outbound beside a listener on another address", () => {
    const socket = (state, ip, port, remotePort) => ({
      proto: 6,
      state,
      local: { ip, port },
      remote: { ip: "10.0.0.1", port: remotePort }
    })
    const sockets = [
      socket("connected", "10.0.0.2", 21, 50_000),
      socket("listening", "127.0.0.1", 40_000, 0),
      socket("connected", "10.0.0.2", 40_000, 5432)
    ]
    expect(brief(flowsIn({ sockets }))).toEqual(["inbound 10.0.0.1 10.0.0.2 21", "outbound 10.0.0.2 10.0.0.1 5432"])
  })

  it.each([
    [
      "a stream over UDP that was picked up backwards",
      "udp      17 100",
      "10.0.0.2 10.0.0.1 4500 50000",
      "10.0.0.1 10.0.0.2 50000 4500",
      ["inbound 10.0.0.1 10.0.0.2 4500"]
    ],
    [
      "a closed connection",
      "tcp      6 100 TIME_WAIT",
      "10.0.0.1 10.0.0.2 50000 8080",
      "172.17.0.2 10.0.0.1 80 50000",
      []
    ],
    [
      "a container's to a published port",
      "tcp      6 100 ESTABLISHED",
      "172.17.0.3 10.0.0.2 50000 8080",
      "172.17.0.2 172.17.0.1 80 50000",
      []
    ],
    [
      "what a router passes on",
      "tcp      6 100 ESTABLISHED",
      "10.1.0.1 10.0.0.1 50000 80",
      "10.0.0.1 10.1.0.1 80 50000",
      []
    ]
  ])("are read from the kernel's tracking: %s", (_, head, sent, reply, expected) => {
    const tuple = (text) => text.replace(/(\S+) (\S+) (\S+) (\S+)/, "src=$1 dst=$2 sport=$3 dport=$4")
    const tracked = parseTracked(`${head} ${tuple(sent)} ${tuple(reply)} [ASSURED] mark=0 use=1`)
    expect(brief(flowsIn({ tracked }))).toEqual(expected)
  })

  it.runIf(endianness() === "LE")("show an IPv4 client of an IPv6 listener as an inbound IPv4 flow", () => {
    const [any, mapped] = ["0".repeat(32), "0000000000000000FFFF0000"]
    const table = [
      "  sl  local_address remote_address st tx_queue rx_queue tr tm->when retrnsmt uid timeout inode",
      `   0: ${any}:0016 ${any}:0000 0A 0:0 0:0 0 0 0 11`,
      `   1: ${mapped}0200000A:0016 ${mapped}0100000A:C350 01 0:0 0:0 0 0 0 12`
    ]
    expect(flowsIn({ sockets: parseSockets("tcp", table.join("\n")) })).toMatchObject([
      { src: { ip: "10.0.0.1" }, dst: { ip: "10.0.0.2" }, service: { proto: 6, port: 22 }, flowDirection: "inbound" }
    ])
  })
})
