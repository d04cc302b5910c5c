import { describe, expect, it } from "vitest"
import { FlowLogReader } from "../../../src/traffic/logs/FlowLogReader.js"
import { addressByName } from "../../../src/traffic/logs/hosts.js"
import { a, aws, awsHeader, b, c, read, ten } from "./support.js"

const text = (...lines: Array<string>) => lines.join("\n")
const exchange = [aws(`${b}:5432`, `${a}:50000`, { bytes: 7000 }), aws(`${a}:50000`, `${b}:5432`, { bytes: 1000 })]

const gateway = (from, to, ports, bytes, flags, direction) =>
  `6 TransitGateway 111122223333 tgw-01 tgw-attach-0${direction.length} 111122223333 111122223333 vpc-01 vpc-02 subnet-01 subnet-02 eni-01 eni-02 use1-az1 use1-az1 tgw-attach-02 ${from} ${to} ${ports} 6 10 ${bytes} ${ten} ${ten + 59} OK IPv4 0 0 0 0 ${flags} us-east-1 ${direction} - -`

const nsg = (mac: string, ...flowTuples: Array<string>) => ({
  resourceId: "/SUBSCRIPTIONS/1/NSG/SHOP",
  properties: { Version: 2, flows: [{ rule: 'a "}" rule', flows: [{ mac, flowTuples }] }] }
})
const nsgAt = (mac: string, direction: string) =>
  nsg(
    mac,
    `${ten},${a},${b},50000,5432,T,${direction},A,B,,,,`,
    `${ten + 30},${a},${b},50000,5432,T,${direction},A,C,5,400,5,3000`,
    `${ten + 59},${a},${b},50000,5432,T,${direction},A,E,5,600,5,4000`
  )
const vnet = (...flowTuples: Array<string>) => ({
  macAddress: "0A",
  flowRecords: { flows: [{ aclID: "1", flowGroups: [{ rule: "any", flowTuples }] }] }
})

const gcp = (reporter, [src_ip, src_port], [dest_ip, dest_port], bytes) => ({
  jsonPayload: {
    connection: { src_ip, src_port, dest_ip, dest_port, protocol: 6 },
    reporter,
    start_time: "2025-03-01T10:00:00.123456789Z",
    end_time: "2025-03-01T10:00:59.987654321Z",
    bytes_sent: String(bytes),
    packets_sent: "10"
  }
})
const gcpRecords = ["SRC", "DEST"].flatMap((side) => [
  gcp(side, [b, 5432], [a, 50_000], 7000),
  gcp(side, [a, 50_000], [b, 5432], 1000)
])

const zeekFields =
  "ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto duration conn_state history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes"
const zeek = (...rows: Array<string>) =>
  text(
    "#separator \\x09",
    ...["#path conn", `#fields ${zeekFields}`, "#types time string", ...rows, "#close 2025-03-01-11-00-00"].map((row) =>
      row.replaceAll(" ", "\t")
    )
  )
const zeekRow = `${ten}.25 C1 ${a} 50000 ${b} 5432 tcp 59.5 SF ShADadFf 10 1000 10 7000`
const zeekJson = (ts) =>
  JSON.stringify({ ...Object.fromEntries(zeekFields.split(" ").map((name, n) => [name, zeekRow.split(" ")[n]])), ts })

/** Each holds one connection to port 5432, of a minute, with 1,000 bytes in and 7,000 out. */
const logs: Record<string, [format: string, text: string]> = {
  "AWS with a header": ["aws", text(awsHeader, ...exchange)],
  "AWS without one": ["aws", text(...exchange)],
  "AWS out of CloudWatch": ["aws", text(...exchange.map((line) => `2025-03-01T10:01:00.000Z ${line}`))],
  "AWS out of Athena": [
    "aws",
    text(awsHeader.replaceAll("-", "_"), ...exchange)
      .replaceAll(" ", ",")
      .replace(/[^,\n]+/g, '"$&"')
  ],
  "AWS behind a gateway": [
    "aws",
    text(
      "end start interface-id dstaddr srcaddr pkt-dstaddr pkt-srcaddr dstport srcport protocol bytes",
      `${ten + 59} ${ten} eni-01 ${c} ${a} ${b} ${a} 5432 50000 6 1000`,
      `${ten + 59} ${ten} eni-01 ${b} ${c} ${b} ${a} 5432 50000 6 1000`,
      `${ten + 59} ${ten} eni-02 ${a} ${b} - - 50000 5432 6 7000`
    )
  ],
  "AWS with more fields and no header": [
    "aws",
    text(...exchange.map((line) => `${line} vpc-01 subnet-01 i-01 0 IPv4 - -`))
  ],
  "a transit gateway without a header": [
    "aws",
    text(
      ...["ingress", "egress"].flatMap((way) => [
        gateway(a, b, "50000 5432", 1000, 3, way),
        gateway(b, a, "5432 50000", 7000, 19, way)
      ])
    )
  ],
  "an Azure NSG blob": ["azure", JSON.stringify({ records: [nsgAt("0A", "O"), nsgAt("0B", "I")] })],
  "the same, indented": ["azure", JSON.stringify({ records: [nsgAt("0A", "O"), nsgAt("0B", "I")] }, null, 2)],
  "an Azure VNet record": [
    "azure",
    JSON.stringify(
      vnet(
        `${ten}000,${a},${b},50000,5432,6,O,B,NX,0,0,0,0`,
        `${ten + 59}500,${a},${b},50000,5432,6,O,E,NX,10,1000,10,7000`
      )
    )
  ],
  "GCP in lines": ["gcp", text(...gcpRecords.map((record) => JSON.stringify(record)))],
  "GCP in a list": ["gcp", JSON.stringify(gcpRecords, null, 2)],
  "Zeek's table": ["zeek", zeek(zeekRow)],
  "Zeek's JSON": ["zeek", zeekJson(ten + 0.25)],
  "Zeek's JSON with dates": ["zeek", zeekJson("2025-03-01T10:00:00.250000Z")],
  "old nfdump": [
    "nfdump",
    text(
      "ts,te,td,sa,da,sp,dp,pr,flg,ipkt,ibyt,opkt,obyt",
      `2025-03-01 10:00:00,2025-03-01 10:00:59,59.000,${b},${a},5432,50000,TCP,...AP.SF,10,7000,0,0`,
      `2025-03-01 10:00:00,2025-03-01 10:00:59,59.000,${a},${b},50000,5432,TCP,...AP.SF,10,1000,0,0`,
      "Summary",
      "flows,bytes,packets,avg_bps,avg_pps,avg_bpp",
      "2,8000,20,1084,0,400"
    )
  ],
  "new nfdump": [
    "nfdump",
    text(
      "firstSeen,duration,proto,srcAddr,srcPort,dstAddr,dstPort,packets,bytes,flows",
      `2025-03-01 10:00:00.000,30.000,6,${a},50000,${b},5432,5,500,1`,
      `2025-03-01 10:00:30.000,29.000,6,${a},50000,${b},5432,5,500,1`,
      `2025-03-01 10:00:00.001,59.000,6,${b},5432,${a},50000,10,7000,1`
    )
  ]
}

describe.each(Object.entries(logs))("%s", (_, [format, log]) => {
  it("is recognised and read, however it is cut and its lines end", () => {
    const found = read(log)
    expect(found.format).toBe(format)
    expect(found.skipped.map(({ reason }) => reason).filter((reason) => reason !== "is part of the summary")).toEqual(
      []
    )
    expect(found.reports).toMatchObject([
      {
        src: { ip: a },
        dst: { ip: b },
        service: { proto: 6, port: 5432 },
        numConnections: 1,
        answered: true,
        timestampRange: { firstDetected: "2025-03-01T10:00:00Z", lastDetected: "2025-03-01T10:00:59Z" },
        dstBi: 1000,
        dstBo: 7000
      }
    ])
    expect(read(`\uFEFF${log.replaceAll("\n", "\r\n")}\r\n`, { pieceLength: 1 })).toEqual(found)
    expect(read(log, { format, pieceLength: 7 })).toEqual(found)
  })
})

describe("what is particular to a format", () => {
  it("reads Azure's denials, and its first version", () => {
    const records = [
      nsg("0A", `${ten},${c},${b},53,40000,U,I,D`, `${ten},${a},${b},50000,22,T,I,A`),
      vnet(`${ten}000,${c},${b},443,50000,6,I,D,NX,0,0,0,0`)
    ]
    expect(read(JSON.stringify(records)).lines).toEqual([
      `${a} > ${b} 6/22 x1 allowed`,
      `${c} > ${b} 17/40000 x1 blocked unanswered`,
      `${c} > ${b} 6/50000 x1 blocked unanswered`
    ])
  })

  it("does not call a sampled connection unanswered", () => {
    expect(read(JSON.stringify(gcp("SRC", [a, 50_000], [b, 22], 0))).lines).toEqual([`${a} > ${b} 6/22 x1`])
  })

  it("reads Zeek's states and ICMP, and doubts its client only in midstream", () => {
    const found = read(
      zeek(
        `${ten} C1 ${a} 50000 ${b} 21 tcp - S0 S 1 60 0 0`,
        `${ten} C2 ${a} 50000 ${b} 23 tcp 0.1 REJ Sr 1 60 1 40`,
        `${ten} C3 ${a} 20 ${b} 50001 tcp 1 SF ShAdFf 5 900 5 300`,
        `${ten} C4 ${b} 5432 ${a} 50002 tcp 1 OTH DadA 5 900 5 300`,
        `${ten} C5 ${a} 8 ${b} 0 icmp 1 OTH - 1 84 1 84`,
        `${ten} C6 ${a} 3 ${b} 1 icmp - OTH - 1 84 0 0`,
        `${ten} C7 2001:db8::1 128 2001:db8::2 129 icmp - OTH - 1 84 0 0`,
        `${ten} C8 ${a} 1030 ${b} 53 udp 0.1 SF Dd 1 60 1 90`,
        `${ten + 90} C9 ${a} 1030 ${b} 53 udp 0.1 SF Dd 1 60 1 90`
      )
    )
    expect(found.lines).toEqual([
      `${a} > ${b} 1/type 3 code 1 x1`,
      `${a} > ${b} 1/type 8 code 0 x1 answered`,
      `${a} > ${b} 17/53 x2 answered`,
      `${a} > ${b} 6/21 x1 unanswered`,
      `${a} > ${b} 6/23 x1 unanswered`,
      `${a} > ${b} 6/50001 x1 answered`,
      `${a} > ${b} 6/5432 x1 answered`,
      "2001:db8::1 > 2001:db8::2 58/type 128 code 0 x1 unanswered"
    ])
  })

  it("reads a PCE's export, with the program at the end that reported", () => {
    const { format, reports } = read(
      text(
        "Source IP,Source Name,Consuming Process,Destination IP,Destination FQDN,Port,Protocol,Process,Connections,Bytes In,Connection State,Policy Decision,Reported by,First Detected,Last Detected",
        `${a},"web,`,
        `one",curl,${b},db.example.com,443,TCP,nginx,"1,200",1.5 KB,Timed Out,Potentially Blocked by Boundary,Source,03/01/2025 10:00 AM,03/13/2025 1:30 PM`
      )
    )
    expect(format).toBe("explorer")
    expect(reports).toMatchObject([
      {
        dst: { ip: b, fqdn: "db.example.com" },
        service: { port: 443, processName: "curl" },
        numConnections: 1200,
        dstBi: 1536,
        state: "timed-out",
        policyDecision: "potentially_blocked",
        flowDirection: "outbound",
        timestampRange: { firstDetected: "2025-03-01T10:00:00Z", lastDetected: "2025-03-13T13:30:00Z" }
      }
    ])
  })

  it("reads workloader's four columns under any header, with names as ends", () => {
    const resolve = addressByName([
      { hostname: "Web-1.example.com", addresses: ["2001:db8::1", a] },
      { name: "server", hostname: "db.eu.example.com", addresses: [b] },
      { hostname: "db.us.example.com", addresses: [c] }
    ])
    const rows = ["web-1,DB.us.example.com,5432,tcp,x", "web-1,db,1,tcp", "client,server,2,6", `${a},server,123,17`]
    const found = read(text("who,whom,where,how,note", ...rows), { resolve })
    expect(found.lines).toEqual([`${a} > ${b} 17/123 x1`, `${a} > ${c} 6/5432 x1`])
    expect(found.skipped).toEqual([
      {
        reason: "has a destination that is not the name of exactly one workload with an address",
        count: 1,
        firstLine: 3
      },
      { reason: "has a source that is not the name of exactly one workload with an address", count: 1, firstLine: 4 }
    ])
  })
})

describe("any CSV with a header", () => {
  it.each([
    ["saddr,daddr,proto,dport", `${a},${b},6,443`],
    ["Source IP;Port;Destination IP;Port;Protocol", `${a};51234;${b};443;TCP`],
    ["Destination,Port,Source,Port.1,Protocol", `${b},443.0,${a},51234.0,tcp`],
    ["Source,Source IP,Destination,Destination IP,Port,Protocol", `web,${a},db,${b},443,tcp`],
    ["src|spt|dst|port|protocol|transport", `${a}|51234|${b}|443|https|tcp`],
    ["#Fields: date time protocol src-ip dst-ip src-port dst-port", `2025-03-01 10:00:00 TCP ${a} ${b} 51234 443`],
    ["Traffic by source and destination", `${a},${b},443,6`]
  ])("reads %s", (header, row) => {
    expect(read(text(header, row)).lines).toEqual([`${a} > ${b} 6/443 x1`])
  })

  it("reads numbers as a spreadsheet writes them", () => {
    const rows = [`${a};${b};2,048;1;1.2E+03`, `${a};${b};3,1;1;1,200`, `${a};${b};5,432;6;7.0`, `${a};${b};5.432;6;1`]
    const found = read(text("src;dst;port;proto;count", ...rows))
    expect(found.lines).toEqual([
      `${a} > ${b} 1/type 3 code 1 x1200`,
      `${a} > ${b} 1/type 8 code 0 x1200`,
      `${a} > ${b} 6/5432 x7`
    ])
    expect(found.skipped).toMatchObject([{ firstLine: 5 }])
  })

  it("turns a row round only if it has a source port and is plainly a reply", () => {
    const rows = [`${b},443,${a},50000,6`, `${a},7654,${b},50001,6`, `${a},,${b},50002,6`]
    expect(read(text("src,sport,dst,dport,proto", ...rows)).lines).toEqual([
      `${a} > ${b} 6/443 x1 answered`,
      `${a} > ${b} 6/50001 x1`,
      `${a} > ${b} 6/50002 x1`
    ])
    expect(read(text("client,client port,server,server port,proto", rows[0])).lines).toEqual([`${b} > ${a} 6/50000 x1`])
  })

  it.each([
    `${ten}`,
    `${ten}000`,
    `${ten}000000000`,
    "2025-03-01T11:00:00+01:00",
    "2025/3/1 10:00",
    "2025-03-01 05:00:00.5 -0500",
    "2025-03-01 10:00:00 UTC",
    "01.03.2025 10:00:00",
    "1-Mar-2025 10:00",
    "Mar 1, 2025 10:00:00 AM"
  ])("reads the time %s", (time) => {
    const [{ timestampRange }] = read(text("time;src;dst;port;proto", `${time};${a};${b};22;6`)).reports
    expect(timestampRange.lastDetected).toBe("2025-03-01T10:00:00Z")
  })

  it("reads a date that could be either way round only if another row settles it", () => {
    const dated = (...dates) => text("date,src,dst,port,proto", ...dates.map((date) => `${date},${a},${b},22,6`))
    const firstDay = (...dates) => read(dated(...dates)).reports[0].timestampRange.lastDetected.slice(0, 10)
    expect(firstDay("01/02/2025", "13/02/2025")).toBe("2025-02-01")
    expect(firstDay("01/02/2025", "01/13/2025")).toBe("2025-01-02")
    expect(() => firstDay("01/02/2025")).toThrow(
      'has the date "01/02/2025", whose day and month could be either way round'
    )
  })
})

describe("what is not read", () => {
  it("counts skipped lines by reason, and follows a header that changes", () => {
    const noData = `2 111122223333 eni-0a - - - - - - - ${ten} ${ten} - NODATA`
    const other = ["dstaddr srcaddr dstport srcport protocol log-status", `${b} ${c} 22 50000 6 OK`]
    const found = read(
      text(awsHeader, noData, "", exchange[1].slice(0, -12), awsHeader, noData, aws(`${a}:0`, `${b}:0`), ...other)
    )
    expect(found).toMatchObject({ records: 1, lines: [`${c} > ${b} 6/22 x1 unanswered`] })
    expect(found.skipped).toEqual([
      { reason: "is a NODATA record, for a time without traffic", count: 2, firstLine: 2 },
      { reason: "has fewer cells than the file has columns", count: 1, firstLine: 4 },
      { reason: "repeats the header", count: 2, firstLine: 5 },
      { reason: "lacks a port, so it may be a reply or a fragment", count: 1, firstLine: 7 }
    ])
    expect(read([noData, awsHeader, ""]).summaries.map(({ format, records }) => [format, records])).toEqual([
      ["aws", 0],
      ["aws", 0],
      [null, 0]
    ])
  })

  it("loses only the line that is damaged", () => {
    const json = zeekJson(ten)
    const cut = read(text(json.slice(0, 30), json.slice(0, json.indexOf('"uid"')), "rubbish", json, json.slice(0, -1)))
    expect(cut).toMatchObject({
      records: 1,
      skipped: [{ reason: "is not JSON, or was cut short", count: 3, firstLine: 1 }]
    })
    const row = (note) => `${a},${b},22,6,${note}`
    const rows = text("src,dst,port,proto,note", row('"open'), row("x"), row("y".repeat(200_000)), row("z"))
    for (const pieceLength of [1000, Infinity]) {
      expect(read(rows, { pieceLength })).toMatchObject({ records: 2, skipped: [{ firstLine: 2 }, { firstLine: 4 }] })
    }
  })

  it.each([
    ["Name,Site,Rack,Role,IP Address\nweb,a,b,c,10.0.0.1/24", "is not a flow log of a known format. Line 1 is neither"],
    ['{"name": "firebreak"}', "is not a flow log of a known format. Line 1 is JSON, but no flow record"],
    ["s\0r\0c\0", "is not text in UTF-8"],
    [
      `interface-id srcaddr dstaddr\neni-01 ${a} ${b}`,
      "has no column for the source port, the destination port or the protocol"
    ],
    [`interface-id srcaddr dstaddr dstport protocol\neni-01 ${a} ${b} 22 6`, "has no column for the source port."],
    [`eni-01 ${b} ${a} 22 50000 6 ACCEPT`, "has no header, and its fields are in none of the usual orders of AWS"],
    [`src,dst,port,port,proto\n${a},${b},1,2,6`, 'has several columns called "Port"'],
    [`src,port,dst,proto\n${a},1,${b},6`, "stands beside the source and may be its port"],
    [
      `src,dst,dport,dst_port,proto\n${a},${b},1,2,6`,
      'has two columns for the destination port, "dport" and "dst_port"'
    ],
    [`Quelle,Ziel,Protokoll,Port\n${a},${b},6,22`, "has no column for the source or the destination"],
    [`h1,h2,p1,p2,p\n${a},${b},51234,22,6`, "Line 2 has a port, but its protocol has none"],
    [`${a},${b},6,22`, "Line 1 seems to have its port and its protocol the wrong way round"],
    [`src,dst,port,proto,action\n${a},${b},22,6,maybe`, "has no flow that can be read. Line 2 has a verdict that"]
  ])("refuses %j with the cause", (log, cause) => {
    expect(() => read(log)).toThrow(cause)
  })

  it("holds a file to the format that is named", () => {
    expect(() => read(text(...exchange), { format: "zeek" })).toThrow("has no header of the format zeek")
    expect(() => read(text(...exchange), { format: "gcp" })).toThrow("is not JSON, so it does not have the format gcp")
    expect(() => read(zeekJson(ten), { format: "azure" })).toThrow("no flow record of the format azure")
  })

  it("leaves out the lines that were read before, but not their header", () => {
    const reader = new FlowLogReader({ undatedSeconds: ten })
    reader.skipLines(3)
    reader.write(text("proto,port,src,dst", `6,1,${a},${b}`, "rubbish", `6,2,${a},${b}`))
    expect(reader.endFile()).toMatchObject({ right: { records: 1, skipped: [] } })
    expect([...reader.end()]).toMatchObject([{ service: { port: 2 }, file: 0, line: 4 }])
  })
})
