import { describe, expect, it } from "vitest"
import { among, canonical, isAddress } from "../../src/agents/addresses.js"

describe("a simulated host's addresses", () => {
  it.each([
    ["10.0.0.1", "10.0.0.1"],
    ["::FFFF:10.0.0.1", "10.0.0.1"],
    ["::ffff:a00:1", "10.0.0.1"],
    ["::10.0.0.1", "::a00:1"],
    ["2001:DB8:0:0:0:0:0:01", "2001:db8::1"],
    ["fe80::1%eth0", "fe80::1"]
  ])("send %s as %s", (given, sent) => expect(canonical(given)).toBe(sent))

  it.each(["web-1", "10.1", "010.0.0.1", "10.0.0.256", "beef", ""])("do not take %j for one", (text) =>
    expect(isAddress(text)).toBe(false)
  )

  it.each([
    ["10.0.0.0/24", ["10.0.0.0", "10.0.0.255", "::ffff:10.0.0.9"], ["9.255.255.255", "10.0.1.0", "::10.0.0.9"]],
    ["10.0.0.5-10.0.0.7", ["10.0.0.5", "10.0.0.7"], ["10.0.0.4", "10.0.0.8"]],
    ["0.0.0.0/0", ["0.0.0.0", "255.255.255.255"], ["::", "::1"]],
    ["::/0", ["::", "ffff::1"], ["10.0.0.1", "::ffff:10.0.0.1"]],
    ["fd00::1", ["FD00:0::1"], ["fd00::2"]]
  ])("hold in %s what it spans, and only of its family", (item, inside, outside) => {
    expect([...inside, ...outside].filter(among([item]))).toEqual(inside)
  })
})
