import { describe, expect, it } from "vitest"
import type { Chain } from "../src/host-firewall/chains.js"
import { toPutBack } from "../src/host-firewall/switched-off.js"

const chain = (name: string, ...rules: Array<string>): Chain => ({ table: "filter", name, base: null, rules })

const input = (declaration: string, ...rules: Array<string>): Chain => ({
  ...chain("INPUT", ...rules),
  base: { role: "input", declaration }
})

const history = (saved: Array<Chain>, now: Array<Chain>, family: 4 | 6 = 4) => ({
  backend: { familiesOf: () => [family] },
  saved: { chains: saved, named: [] },
  now: { chains: now, named: [] }
})

const written = (...all: Array<ReturnType<typeof history>>) => toPutBack(all[0], all).chains

const [ssh, telnet, web] = [22, 23, 80].map((port) => `-p tcp --dport ${port} -j ACCEPT`)
const closed = input("DROP", ssh, telnet)
const off = history([closed], [input("ACCEPT")])

describe("unpairing with saved", () => {
  it.each([
    ["is unchanged", closed, closed],
    ["has had ports opened and closed", closed, input("DROP", ssh, web)],
    ["now closes in another way", closed, input("ACCEPT", ssh, "-j REJECT --reject-with icmp-port-unreachable")],
    ["was set up after pairing", input("ACCEPT"), closed],
    [
      "blocked nothing at pairing",
      input("ACCEPT", '-m comment --comment "do not drop this" -j ACCEPT'),
      input("ACCEPT")
    ]
  ])("leaves a firewall that %s", (_, saved, now) => {
    expect(written(history([saved], [now]))).toEqual([])
  })

  it("puts back a firewall that was switched off", () => {
    expect(written(off)).toEqual([closed])
    expect(written(history([closed], []))).toEqual([closed])
  })

  it("puts back one whose empty chains were left, as ufw leaves them", () => {
    const jumps = ["-j ufw-input", "-j ufw-reject-input"]
    const saved = [input("DROP", ...jumps), chain("ufw-input", ssh), chain("ufw-reject-input")]
    const now = [input("ACCEPT", ...jumps), chain("ufw-input"), chain("ufw-reject-input")]
    expect(written(history(saved, now))).toEqual(saved)
  })

  it("keeps later rules ahead of those that come back", () => {
    const now = [input("ACCEPT", "-j f2b-sshd"), chain("f2b-sshd", "-s 192.0.2.1/32 -j REJECT")]
    expect(written(history([closed], now))).toEqual([input("DROP", "-j f2b-sshd", ssh, telnet)])
  })

  it("leaves a firewall off that another has replaced", () => {
    const byPolicy = input("type filter hook input priority filter; policy drop;", "tcp dport 2222 accept")
    const byRule = input("type filter hook input priority filter; policy accept;", "reject with icmpx admin-prohibited")
    for (const newer of [byPolicy, byRule]) expect(written(off, history([], [newer]))).toEqual([])
  })

  it("takes neither another family's firewall nor an older one for a replacement", () => {
    expect(written(off, history([], [closed], 6))).toEqual([closed])
    expect(written(off, history([closed], [closed]))).toEqual([closed])
  })
})
