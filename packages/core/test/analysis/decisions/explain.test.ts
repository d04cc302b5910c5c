import { buildEstateOn } from "@firebreak/testing"
import { afterEach, beforeEach, describe, expect, it } from "vitest"
import { createEngine, firstOrg as org } from "../../../src/index.js"

let engine
beforeEach(async () => void (engine = await createEngine()))
afterEach(() => engine.close())

const sql = { from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }
const ends = { source: { address: "10.0.0.1" }, destination: { address: "10.0.0.2" } }

const build = ({ web = {}, db = {}, rules = [], denyRules = [], ...policy }) =>
  buildEstateOn(engine, {
    workloads: {
      web: { labels: { role: "web" }, address: "10.0.0.1", mode: "full", ...web },
      db: { labels: { role: "db" }, address: "10.0.0.2", mode: "full", ...db }
    },
    ruleSets: { Shop: { rules, denyRules } },
    ...policy
  })

const explain = (question = {}) => engine.decisions.explain(org, { ...ends, proto: 6, port: 5432, ...question })

describe("the reason for a verdict", () => {
  const what = "inbound TCP 5432 from web (10.0.0.1)"
  const host = "db (10.0.0.2)"
  const blocks = `The host ${host} is in full enforcement, so it blocks the connection.`
  const allows = `1 of the ruleset "Shop" allows ${what}.`
  const wouldBlock = `Full enforcement would block the connection: no rule allows ${what}.`

  it.each([
    ["a rule", { rules: [sql] }, `Rule ${allows}`],
    ["several rules", { rules: [sql, sql, sql] }, `Rule 1 of the ruleset "Shop" (and 2 more) allows ${what}.`],
    ["no rule", {}, `No rule allows ${what}. ${blocks}`],
    [
      "a boundary",
      { boundaries: { Wall: sql } },
      `The boundary "Wall" denies ${what}, and no allow rule makes an exception. ${blocks}`
    ],
    [
      "a deny rule",
      { denyRules: [sql] },
      `Deny rule 1 of the ruleset "Shop" denies ${what}, and no allow rule makes an exception. ${blocks}`
    ],
    [
      "an override deny",
      { rules: [sql], denyRules: [{ ...sql, override: true }] },
      `Override deny rule 1 of the ruleset "Shop" denies ${what}, and no allow rule can outrank it. ${blocks}`
    ],
    [
      "selective enforcement",
      { db: { mode: "selective" } },
      `No rule allows ${what}. The host ${host} is in selective enforcement and no deny covers the connection, so it passes. Full enforcement would block it.`
    ],
    [
      "a host that only reports",
      { db: { mode: "visibility_only" } },
      `No rule allows ${what}. The host ${host} only reports (visibility_only), so the connection passes. Full enforcement would block it.`
    ],
    [
      "an idle agent",
      { db: { mode: "idle" } },
      `The agent of ${host} is idle and leaves the firewall alone. ${wouldBlock}`
    ],
    [
      "a suspended agent",
      { db: { suspended: true } },
      `The agent of ${host} is suspended and enforces nothing. ${wouldBlock}`
    ],
    [
      "an unmanaged host",
      { db: { mode: undefined }, rules: [sql] },
      `The host ${host} is unmanaged and enforces nothing. Full enforcement would allow the connection: rule ${allows}`
    ],
    [
      "an offline peer",
      { web: { offline: true }, rules: [sql] },
      `No rule allows ${what}. Rule 1 of the ruleset "Shop" would, but web (10.0.0.1) is offline, so its addresses are withdrawn from policy. ${blocks}`
    ],
    [
      "a rule that acts at the other end",
      { rules: [{ ...sql, to: "ipList:any" }] },
      `No rule allows ${what}. Rule 1 of the ruleset "Shop" matches this host only by address, so it acts at the other end alone; add a rule that selects this host. ${blocks}`
    ],
    [
      "a rule on an address, when the peer is offline too",
      { web: { offline: true }, rules: [{ ...sql, to: "ipList:any" }] },
      expect.stringContaining("matches this host only by address")
    ],
    [
      "a plain address",
      { db: { address: "10.0.0.3" } },
      "No workload has the address 10.0.0.2, so nothing enforces policy there."
    ]
  ])("tells of %s", async (_, estate, reason) => {
    await build(estate)
    expect((await explain()).inbound.reason).toEqual(reason)
  })

  it("tells of essential traffic", async () => {
    await build({})
    expect((await explain({ proto: 17, port: 53 })).outbound.reason).toBe(
      `Outbound UDP 53 to ${host} is essential traffic, which needs no rule and which only an override deny can stop.`
    )
  })

  it("names the rule's settings that a decision leaves out", async () => {
    const ids = await build({ rules: [{ ...sql, name: "sql" }] })
    await engine.rules.update(org, ids.ruleSet("Shop"), ids.rule("sql"), { stateless: true })
    expect((await explain({ version: "draft" })).inbound.reason).toBe(
      `Rule ${allows} The policy also sets stateless, which this decision does not test.`
    )
  })
})

describe("a question about a whole service", () => {
  const explainService = (ids) => engine.decisions.explain(org, { ...ends, service: ids.service("asked") })

  it("does not take an essential port to stand for the ports after it", async () => {
    const ids = await build({
      db: { mode: undefined },
      services: { asked: "tcp/53-80" },
      rules: [{ ...sql, services: "tcp/80" }]
    })
    expect(await explainService(ids)).toMatchObject({
      decision: "blocked",
      outbound: { reason: expect.stringContaining("TCP 54") }
    })
  })

  it("finds the one ICMP type that is denied", async () => {
    const ids = await build({
      services: { asked: "icmp", ping: "icmp/8" },
      rules: [{ ...sql, services: "asked" }],
      denyRules: [{ ...sql, services: "ping", override: true }]
    })
    expect(await explainService(ids)).toMatchObject({ decision: "blocked", boundary: "blocked_by_override_deny" })
    // One message of no stated type matches only the entries that leave the type open.
    expect((await explain({ proto: 1, port: undefined })).decision).toBe("allowed")
  })
})

describe("a decider", () => {
  it.each([
    [[ends.source, ends.destination, { proto: 6, port: 65_536 }], "port must be"],
    [[ends.source, ends.destination, { proto: -1 }], "proto must be"],
    [[{ address: "__proto__" }, ends.destination, { proto: 6, port: 1 }], "source.address must be an IP address"],
    [[ends.source, {}, { proto: 6, port: 1 }], "destination needs a workload or an address"],
    [[ends.source, { workload: "constructor" }, { proto: 6, port: 1 }], "which does not exist"]
  ])("refuses malformed input (%#)", async (question, message) => {
    await build({})
    const decide = await engine.decisions.decider(org)
    expect(() => decide(...question)).toThrow(message)
  })
})
