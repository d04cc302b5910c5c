import { describe, expect, it } from "vitest"
import { domains, ranges, readLines, writeLines } from "../app/policy/kinds/ip-lines.js"
import { readPortList, readPorts, writePortList } from "../app/policy/ports.js"

describe("ports in the console's forms", () => {
  it("are read back as they were written", () => {
    const entries = [
      { proto: -1 },
      { proto: 6 },
      { proto: 6, port: 0 },
      { proto: 17, port: 137, to_port: 138 },
      { proto: 1 },
      { proto: 1, icmp_type: 0 },
      { proto: 58, icmp_type: 1, icmp_code: 0 },
      { proto: 0 },
      { proto: 47 }
    ]
    expect(readPortList("ports", writePortList(entries))).toEqual(entries)
  })

  it.each(["TCP/443", "443/tcp", " tcp 443 ", "443 TCP", "tcp:443", "tcp / 443"])("may be typed as %j", (text) =>
    expect(readPorts(text)).toEqual({ proto: 6, port: 443 })
  )

  it.each(["443", "47", "tcp/", "tcp/80-", "tcp/80 443", "tcp/80, 443", "icmp/", "any/80", "tcp/*"])(
    "are refused as %j, which might be taken for more than was meant",
    (text) => expect(() => readPortList("ports", text)).toThrow("is not a protocol with its port")
  )
})

describe("the lines of an IP list", () => {
  it("give back the stored entries, even with a note that looks like another entry", () => {
    const stored = [
      { from_ip: "10.0.0.0/8", exclusion: false, description: "first\n0.0.0.0/0, # and more " },
      { from_ip: "10.0.0.5", to_ip: "10.0.0.9", exclusion: true }
    ]
    const text = writeLines(ranges, stored)
    expect(readLines(ranges, text, stored)).toEqual(stored)
    expect(readLines(ranges, text).map(({ from_ip }) => from_ip)).toEqual(["10.0.0.0/8", "10.0.0.5"])
  })

  it("may be pasted with blank lines, commas, spaces and CRLF", () => {
    expect(readLines(ranges, "10.0.0.1, ::1\r\n\r\n ! 10.0.0.5 – 10.0.0.9 # lab\r\n")).toEqual([
      { from_ip: "10.0.0.1", exclusion: false },
      { from_ip: "::1", exclusion: false },
      { from_ip: "10.0.0.5", to_ip: "10.0.0.9", exclusion: true, description: "lab" }
    ])
    expect(readLines(domains, "*.my-shop.example # cards")).toEqual([
      { fqdn: "*.my-shop.example", description: "cards" }
    ])
  })

  it.each(["10.0.0.1-", "10.0.0.0 255.0.0.0", "!", "!!10.0.0.1", "# 10.0.0.1"])("are refused as %j", (line) =>
    expect(() => readLines(ranges, line)).toThrow(`“${line}”`)
  )
})
