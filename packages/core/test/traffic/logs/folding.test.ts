import { describe, expect, it } from "vitest"
import { Folder } from "../../../src/traffic/logs/Folder.js"
import { hostReader } from "../../../src/traffic/logs/hosts.js"
import { LogParser } from "../../../src/traffic/logs/LogParser.js"
import { RecentTable } from "../../../src/traffic/logs/RecentTable.js"
import { a, aws, b, c, read, ten, withFlags } from "./support.js"

const fold = (...lines: Array<string>) => read(lines.join("\n")).lines
const both = (from: string, to: string, given = {}) => [aws(from, to, given), aws(to, from, given)]
const syn = { packets: 1, bytes: 60 }

/** Expects these connections of the lines, in their order and in the opposite one. */
const expectEitherWay = (lines: Array<string>, expected: Array<string>, join = (...all) => all.join("\n")) => {
  expect(read(join(...lines)).lines).toEqual(expected)
  expect(read(join(...lines.toReversed())).lines).toEqual(expected)
}

describe("folding records into connections", () => {
  it("counts once a connection that is logged in both directions, at two places, for hours and in two files", () => {
    const at = (eni: string) =>
      [0, 3000, 6000].flatMap((after) => [
        aws(`${b}:5432`, `${a}:50000`, { eni, after, bytes: 7000 }),
        aws(`${a}:50000`, `${b}:5432`, { eni, after, bytes: 1000 })
      ])
    expect(read([at("eni-0a").join("\n"), at("eni-0b").join("\n")]).reports).toEqual([
      {
        src: { ip: a, port: 50_000 },
        dst: { ip: b },
        service: { proto: 6, port: 5432 },
        numConnections: 1,
        policyDecision: "allowed",
        answered: true,
        timestampRange: { firstDetected: "2025-03-01T10:00:00Z", lastDetected: "2025-03-01T11:40:59Z" },
        dstBi: 3000,
        dstBo: 21_000,
        file: 0,
        line: 1
      }
    ])
  })

  it("adds up the connections of one hour, and keeps hours apart", () => {
    const { reports } = read(
      [0, 600, 3600].flatMap((after) => both(`${a}:${50_000 + after}`, `${b}:443`, { after })).join("\n")
    )
    expect(
      reports.map(({ numConnections, dstBi, line, timestampRange }) => [
        numConnections,
        dstBi,
        line,
        timestampRange.lastDetected
      ])
    ).toEqual([
      [2, 4000, 1, "2025-03-01T10:10:59Z"],
      [1, 2000, 5, "2025-03-01T11:00:59Z"]
    ])
  })

  it("takes the same ports for a new connection after a long silence, or a later SYN", () => {
    const ends = [`${a}:50000`, `${b}:443`] as const
    expect(fold(aws(...ends), aws(...ends, { after: 7200 }))).toHaveLength(2)
    const again = (flags: number) =>
      read(withFlags(aws(...ends, { flags: 3 }), aws(...ends, { flags, after: 600 }))).lines
    expect(again(2)).toEqual([`${a} > ${b} 6/443 x2 allowed`])
    expect(again(0)).toEqual([`${a} > ${b} 6/443 x1 allowed`])
  })

  it("gives the verdict on the request", () => {
    const [request, reply] = [
      [`${a}:50000`, `${b}:22`],
      [`${b}:22`, `${a}:50000`]
    ]
    const reject = { action: "REJECT", eni: "eni-0b" }
    expectEitherWay(
      [aws(...request, syn), aws(...request, { ...syn, ...reject })],
      [`${a} > ${b} 6/22 x1 blocked unanswered`]
    )
    expectEitherWay([aws(...request), aws(...reply, reject)], [`${a} > ${b} 6/22 x1 allowed answered`])
    expectEitherWay([aws(...request), aws(...reply), aws(...request, reject)], [`${a} > ${b} 6/22 x1 allowed answered`])
    expect(fold(aws(...reply, reject))).toEqual([`${a} > ${b} 6/22 x1 blocked`])
  })

  it("says whether there was an answer only where the log shows it", () => {
    const [request, reply] = [
      [`${a}:50000`, `${b}:22`],
      [`${b}:22`, `${a}:50000`]
    ]
    const reset = { packets: 1, bytes: 40 }
    const answered = (text: string) => read(text).reports.map(({ answered }) => answered)
    expect(answered(aws(...request, syn))).toEqual([false])
    expect(answered(aws(...request, { proto: 17 }))).toEqual([false])
    expect(answered(aws(...request))).toEqual([undefined])
    expect(answered(aws(...reply))).toEqual([true])
    expect(answered([aws(...request, syn), aws(...reply, reset)].join("\n"))).toEqual([undefined])
    expect(answered(withFlags(aws(...request, { ...syn, flags: 2 }), aws(...reply, { ...reset, flags: 4 })))).toEqual([
      false
    ])
    // A probe from port 22 that a closed port resets is no answered connection to the prober.
    expect(answered([aws(...reply, syn), aws(...request, reset)].join("\n"))).toEqual([undefined])
  })

  it("folds an echo reply into its request, and keeps apart two hosts that ping each other", () => {
    const pings = (...rows) => ["firstSeen,proto,srcAddr,srcPort,dstAddr,dstPort", ...rows].join("\n")
    const ping = (from, to, type) => `${ten},1,${from},0,${to},${type}`
    expectEitherWay(
      [ping(a, b, "8.0"), ping(b, a, "0.0"), ping(b, a, "8.0"), ping(b, a, "3.10")],
      [
        `${a} > ${b} 1/type 8 code 0 x1 answered`,
        `${b} > ${a} 1/type 3 code 10 x1`,
        `${b} > ${a} 1/type 8 code 0 x1 unanswered`
      ],
      pings
    )
    expect(fold(...both(`${a}:0`, `${b}:0`, { proto: 1 }))).toEqual([`${a} > ${b} 1/0 x1 allowed answered`])
  })
})

describe("which end is the server", () => {
  it("believes TCP flags before ports", () => {
    const lines = [aws(`${a}:20`, `${b}:51000`, { flags: 2 }), aws(`${b}:51000`, `${a}:20`, { flags: 18 })]
    expectEitherWay(lines, [`${a} > ${b} 6/51000 x1 allowed answered`], withFlags)
    expect(read(withFlags(lines[1])).lines).toEqual([`${a} > ${b} 6/51000 x1 allowed answered`])
  })

  it.each([
    [50_000, 5432],
    [1032, 80],
    [3306, 443],
    [871, 2049],
    [40_000, 7654],
    [2500, 8080]
  ])("takes %i for a client of %i", (client, server) => {
    expectEitherWay(both(`${a}:${client}`, `${b}:${server}`), [`${a} > ${b} 6/${server} x1 allowed answered`])
  })

  it("takes a port that many clients use for the server's, even where one client's is lower", () => {
    const lines = [2000, 41_000, 42_000, 60_000].flatMap((port) => both(`${a}:${port}`, `${b}:50051`))
    expectEitherWay(lines, [`${a} > ${b} 6/50051 x4 allowed answered`])
  })

  it("does not take a client that keeps its port for a server", () => {
    const lines = [7101, 7102, 7103].flatMap((port) => both(`${a}:40000`, `${b}:${port}`, { proto: 17 }))
    expectEitherWay(
      lines,
      [7101, 7102, 7103].map((port) => `${a} > ${b} 17/${port} x1 allowed answered`)
    )
  })

  it("does not take a scanner that keeps its port for a server", () => {
    const ports = [7654, 41_000, 42_000, 43_000, 44_000]
    const lines = ports.flatMap((port) => [
      aws(`${c}:61000`, `${b}:${port}`, { packets: 1, bytes: 44 }),
      aws(`${b}:${port}`, `${c}:61000`, { packets: 1, bytes: 40 })
    ])
    expectEitherWay(lines, ports.map((port) => `${c} > ${b} 6/${port} x1 allowed`).sort())
    expect(fold(aws(`${c}:53`, `${b}:10000`, { ...syn, action: "REJECT" }))).toEqual([
      `${c} > ${b} 6/10000 x1 blocked unanswered`
    ])
  })

  it("remembers a port that accepted another connection", () => {
    const lines = [aws(`${c}:40000`, `${b}:50051`, { flags: 2 }), ...both(`${a}:2000`, `${b}:50051`, { flags: 0 })]
    expectEitherWay(lines, [`${a} > ${b} 6/50051 x1 allowed answered`, `${c} > ${b} 6/50051 x1 allowed`], withFlags)
  })

  it("goes by the earlier SYN where both ends have the same flags", () => {
    const rows = (...all) => ["firstSeen,proto,srcAddr,srcPort,dstAddr,dstPort,flags", ...all].join("\n")
    const lines = [
      `2025-03-01 10:00:00.100,6,${a},2000,${b},50051,...AP.SF`,
      `2025-03-01 10:00:00.102,6,${b},50051,${a},2000,...AP.SF`
    ]
    expectEitherWay(lines, [`${a} > ${b} 6/50051 x1 answered`], rows)
  })

  it("takes a group for the destination, and the first sender for the client where the ports are equal", () => {
    expect(fold(aws(`${a}:123`, "239.1.1.1:40000", { proto: 17 }))).toEqual([
      `${a} > 239.1.1.1 17/40000 x1 allowed unanswered`
    ])
    const lines = [aws(`${a}:123`, `${b}:123`, { proto: 17 }), aws(`${b}:123`, `${a}:123`, { proto: 17, after: 1 })]
    expectEitherWay(lines, [`${a} > ${b} 17/123 x1 allowed answered`])
  })

  it("counts a guess, and does not call it answered", () => {
    const lines = both(`${a}:50000`, `${b}:40000`)
    expectEitherWay(lines, [`${a} > ${b} 6/40000 x1 allowed`])
    expect(read(lines.join("\n")).guessed).toBe(1)
    expect(read(both(`${a}:50000`, `${b}:443`).join("\n")).guessed).toBe(0)
  })
})

describe("bounded memory", () => {
  it("retires each entry once, and keeps one that is in use", () => {
    const retired = []
    const table = new RecentTable(
      8,
      () => ({ key: 0 }),
      ({ key }) => retired.push(key)
    )
    const find = (key) => table.find(key % 3, key, (entry) => entry.key === key)
    for (let key = 0; key < 100; key++) {
      expect(find(key)).toBeUndefined()
      table.add(key % 3).key = key
      expect(find(0)).toEqual({ key: 0 })
    }
    expect(retired).toHaveLength(92)
    expect([...retired, ...[...table].map(({ key }) => key)].sort((x, y) => x - y)).toEqual([...Array(100).keys()])
  })

  it("folds rightly with far more connections than it has room for", () => {
    const connections = []
    const folder = new Folder(16, (connection) => connections.push(connection))
    const context = { hostOf: hostReader(undefined), undatedSeconds: ten }
    const parser = new LogParser(undefined, context, (record) => folder.add(record))
    for (let n = 0; n < 1500; n++) {
      const lines = [
        aws(`${c}:40000`, `${b}:22`),
        aws(`${a}:${50_000 + n}`, `${b}:443`, { action: n % 2 ? "REJECT" : "ACCEPT" })
      ]
      if (n % 2 === 0) lines.unshift(aws(`${b}:443`, `${a}:${50_000 + n}`))
      parser.write(`${lines.join("\n")}\n`)
    }
    expect(connections.length).toBeGreaterThan(1400)
    parser.end()
    Array.from(folder.end())
    const found = connections.map(
      ({ sourcePort, verdict, answered, bytes }) => `${sourcePort} ${verdict} ${answered} ${bytes}`
    )
    const expected = Array.from(
      { length: 1500 },
      (_, n) => `${50_000 + n} ${n % 2 ? "blocked false" : "allowed true"} 2000`
    )
    expect(found.sort()).toEqual(["40000 allowed undefined 3000000", ...expected])
  })
})
