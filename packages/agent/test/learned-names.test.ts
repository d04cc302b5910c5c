import { searchSettings } from "@firebreak/testing/properties"
import { encode } from "dns-packet"
import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { fqdnMatcher } from "../../core/src/base/addresses/fqdn.js"
import { resolutionsIn } from "../src/names/answers.js"
import { namedEntriesOf, nameOnFlow } from "../src/names/flow-names.js"
import { learnedLimits, LearnedNames } from "../src/names/LearnedNames.js"
import { matcherOf, normalName } from "../src/names/patterns.js"

const { seed } = searchSettings()

describe("a pattern", () => {
  it("fits the same names as on the server", () => {
    const nameOf = (...characters) =>
      fc
        .array(fc.stringOf(fc.constantFrom(...characters), { minLength: 1, maxLength: 4 }), {
          minLength: 1,
          maxLength: 2
        })
        .chain((labels) => fc.constantFrom(labels.join("."), `${labels.join(".")}.`))
    const pairs = fc.sample(fc.tuple(nameOf("a", "B", "*", "*"), nameOf("A", "b")), { seed, numRuns: 5000 })
    const fitting = pairs.filter(([pattern, name]) => fqdnMatcher(pattern)(name))
    expect(pairs.filter(([pattern, name]) => matcherOf([pattern])(normalName(name)))).toEqual(fitting)
    expect(fitting.length).toBeGreaterThan(100)
  })
})

describe("an answer", () => {
  const answer = (answers, more = {}) =>
    encode({ type: "response", questions: [{ type: "A", name: "WWW.shop.test" }], answers, ...more })
  const a = (name, data = "192.0.2.1", ttl = 60) => ({ type: "A", name, data, ttl })
  const cname = (name, data, ttl = 60) => ({ type: "CNAME", name, data, ttl })

  it("gives each name on the chain the shortest lifetime from there on", () => {
    const chain = [
      a("edge.test", "192.0.2.1", 300),
      cname("www.shop.test", "Cdn.test", 100),
      cname("cdn.test", "edge.test", 20)
    ]
    expect(resolutionsIn(answer(chain)).map(({ name, address, seconds }) => `${name} ${address} ${seconds}`)).toEqual([
      "edge.test 192.0.2.1 300",
      "cdn.test 192.0.2.1 20",
      "www.shop.test 192.0.2.1 20"
    ])
  })

  it.each([
    ["a record off the chain", answer([a("bank.test")], { additionals: [a("www.shop.test")] })],
    ["a loop of aliases", answer([cname("www.shop.test", "b.test"), cname("b.test", "www.shop.test")])],
    ["an error", answer([a("www.shop.test")], { flags: 3 })],
    ["a query", answer([a("www.shop.test")], { type: "query" })],
    ["the address of a blocked name", answer([a("www.shop.test", "0.0.0.0")])],
    ["a name that is no host's", answer([a("a b.test")], { questions: [{ type: "A", name: "a b.test" }] })],
    ["a message cut short", answer([a("www.shop.test")]).subarray(0, 34)]
  ])("teaches nothing with %s", (_, message) => expect(resolutionsIn(message)).toEqual([]))
})

describe("learned names", () => {
  it.each([
    ["addresses", (n) => `10.${n >> 16}.${(n >> 8) & 255}.${n & 255}`, learnedLimits.pairs],
    ["names of one address", () => "192.0.2.1", learnedLimits.namesPerAddress]
  ])("stay within their limit under a flood of %s, and keep what the policy needs", (_, addressOf, limit) => {
    const learned = new LearnedNames(({ name }) => name === "api.test")
    const needed = { name: "api.test", address: "192.0.2.1", untilMillis: 1 }
    learned.learn(needed)
    for (let n = 0; n < limit + 10; n++) learned.learn({ name: `${n}.test`, address: addressOf(n), untilMillis: 1000 })
    expect(learned.all().length).toBe(learned.size)
    expect(learned.size).toBeLessThanOrEqual(limit)
    expect(learned.namesOf("192.0.2.1")).toContainEqual(needed)
  })
})

describe("the name on a flow to a shared address", () => {
  const entry = (action, fqdn, port) => ({
    action,
    fqdns: [fqdn],
    services: [{ proto: 6, port, toPort: null, icmpType: null, icmpCode: null }]
  })
  const entries = namedEntriesOf({ outbound: [entry("allow", "api.test", 443), entry("deny", "*.ads.test", 80)] })
  const names = ["api.test", "x.ads.test", "last.test"]

  it.each([
    [443, "allowed", null, names, "api.test"],
    [443, undefined, null, names, "api.test"],
    [80, "blocked", "blocked", names, "x.ads.test"],
    [22, "blocked", null, names, "last.test"],
    [443, "blocked", null, ["api.test"], undefined]
  ])("accounts for port %s being %s (%s)", (port, policyDecision, boundaryDecision, known, expected) => {
    const flow = { service: { proto: 6, port }, policyDecision, boundaryDecision }
    const learned = known.map((name) => ({ name, address: "192.0.2.1", untilMillis: 1 }))
    expect(nameOnFlow(flow, learned, entries, 0)).toBe(expected)
  })
})
