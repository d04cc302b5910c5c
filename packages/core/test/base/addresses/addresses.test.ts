import { isIP } from "node:net"
import { FastCheck as fc, Schema } from "effect"
import { describe, expect, it } from "vitest"
import { formatAddress, parseAddress, parseBlock } from "../../../src/base/addresses/address.js"
import { AddressSet } from "../../../src/base/addresses/AddressSet.js"
import { fqdnMatcher, FqdnPattern } from "../../../src/base/addresses/fqdn.js"

const joined = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: "max" }).map((all) => all.join(""))

describe("addresses", () => {
  it.each([
    ["10.0.0.1", "10.0.0.1"],
    ["2001:DB8:0:0:0:0:0:1", "2001:db8::1"],
    ["::1.2.3.4", "::102:304"],
    ["::", "::"]
  ])("reads %s as %s", (text, canonical) => expect(formatAddress(parseAddress(text))).toBe(canonical))

  it.each([
    "",
    "10.1",
    "010.0.0.1",
    "0x0a.0.0.1",
    "167772161",
    "10.0.0.256",
    "10.0.0.1\n",
    "fe80::1%eth0",
    "::ffff:010.0.0.1"
  ])("refuses %j", (text) => expect(parseAddress(text)).toBeUndefined())

  it("accepts exactly what Node does", () => {
    const text = joined([":", ":", "::", "1", "0", "ffff", "1:2:3:", "1:", "1.2.3.4", ".", "0000"], 7)
    const agrees = (value) => (parseAddress(value) !== undefined) === (isIP(value) !== 0)
    fc.assert(fc.property(text, agrees), { seed: 1, numRuns: 20_000 })
  })

  it("reads back what it writes", () => {
    const roundTrips = (text) => parseAddress(formatAddress(parseAddress(text))) === parseAddress(text)
    fc.assert(fc.property(fc.oneof(fc.ipV4(), fc.ipV6()), roundTrips), { seed: 1, numRuns: 2000 })
  })

  it("reads blocks, ignoring host bits", () => {
    const { first, last } = parseBlock("10.1.0.10/14")
    expect([first, last].map(formatAddress)).toEqual(["10.0.0.0", "10.3.255.255"])
    expect(["10.0.0.0/33", "::/129", "10.0.0.0/08", "10.0.0.0/", "/8"].map(parseBlock).filter(Boolean)).toEqual([])
  })

  it("keeps the families apart", () => {
    expect(AddressSet.ofBlocks(["::/0"]).has(parseAddress("0.0.0.1"))).toBe(false)
    expect(AddressSet.ofBlocks(["0.0.0.0/0"]).has(parseAddress("::0.0.0.1"))).toBe(false)
    expect(AddressSet.ofBlocks(["0.0.0.0/0", "::/0"]).ranges).toHaveLength(2)
  })
})

describe("AddressSet", () => {
  const range = fc.tuple(fc.bigInt(0n, 40n), fc.bigInt(0n, 8n)).map(([first, more]) => ({ first, last: first + more }))
  const ranges = fc.array(range, { maxLength: 5 })
  const universe = Array.from({ length: 50 }, (_, n) => BigInt(n))
  const members = (list) => universe.filter((n) => list.some(({ first, last }) => first <= n && n <= last))

  it("agrees with a list of its members", () => {
    const property = fc.property(ranges, ranges, range, (a, b, one) => {
      const [left, right, inLeft, inRight] = [AddressSet.of(a), AddressSet.of(b), members(a), members(b)]
      const rest = left.without(right)
      expect(universe.filter((n) => left.has(n))).toEqual(inLeft)
      expect(universe.filter((n) => rest.has(n))).toEqual(inLeft.filter((n) => !inRight.includes(n)))
      expect(rest.ranges).toEqual(AddressSet.of(rest.ranges).ranges)
      expect(AddressSet.union([left, right, AddressSet.of([one])]).ranges).toEqual(
        AddressSet.of([...a, ...b, one]).ranges
      )
      expect(left.overlaps(right)).toBe(inLeft.some((n) => inRight.includes(n)))
      expect(left.covers(one)).toBe(members([one]).every((n) => inLeft.includes(n)))
    })
    fc.assert(property, { seed: 1, numRuns: 1000 })
  })
})

describe("domain names", () => {
  it("match as a regular expression would", () => {
    const label = (parts) => joined(parts, 4).filter(Boolean)
    const name = (parts) => fc.array(label(parts), { minLength: 1, maxLength: 2 }).map((labels) => labels.join("."))
    const agrees = (pattern, text) =>
      fqdnMatcher(pattern)(text) ===
      new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", "[^.]*")}$`, "i").test(text)
    fc.assert(fc.property(name(["a", "B", "*"]), name(["A", "b"]), agrees), { seed: 1, numRuns: 10_000 })
  })

  it("ignore a final dot", () => expect(fqdnMatcher("*.example.com")("www.example.com.")).toBe(true))

  it("have labels of 1 to 63 characters", () => {
    const patterns = ["localhost", "*.internal.labs.io", "a".repeat(63), "a".repeat(64), "a..b", "a b", ""]
    expect(patterns.filter(Schema.is(FqdnPattern))).toEqual(patterns.slice(0, 3))
  })
})
