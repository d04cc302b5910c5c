import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { org } from "../../fixtures.js"
import { folder, problemsOf, startWith } from "./support.js"

const policy = `ruleSets:
  Shop:
    denyRules:
      - { from: ipList:any, to: all, services: tcp/23, override: true }
    rules:
      - { from: ipList:any, to: { role: web }, services: [tcp/443, tcp/23] }
      - { from: [{ role: web }, workload:backup], to: { role: db }, services: tcp/5432 }
tests:
  hosts:
    web: { labels: { role: web } }
    db: { labels: { role: db } }
    backup: { address: 10.0.0.1 }
  expect:
`

const test = async (sentences, more = "", rules = "") => {
  const { engine, pending } = await startWith()
  const content = `${policy.replace("tests:", `${rules}tests:`)}${sentences.map((text) => `    - ${text}\n`).join("")}${more}`
  const report = await engine.policyFiles.test(org, folder(content))
  expect(await pending()).toEqual([])
  return report
}

describe("a test of policy files", () => {
  it("passes what holds, by name, labels and address", async () => {
    const { outcome, results } = await test([
      "web reaches db on tcp/5432",
      "backup reaches role=db on TCP/5432",
      "203.0.113.9 reaches web on tcp/443",
      "all never reaches db on tcp/22, udp/5432, icmp/8, proto/47"
    ])
    expect([outcome, ...results.map(({ status }) => status)]).toEqual(Array(5).fill("passed"))
  })

  it("says which line decided what fails", async () => {
    const { outcome, results } = await test([
      "all never reaches db on tcp/22, tcp/5432",
      "203.0.113.9 reaches web on tcp/23",
      "db reaches backup on tcp/80",
      "web never reaches web on tcp/80"
    ])
    expect([outcome, ...results.map(({ line, reason }) => `${line} ${reason}`)]).toEqual([
      "failed",
      expect.stringMatching(/^14 web .* reaches db .*, by the rule at a.yaml:7\.$/),
      expect.stringMatching(/^15 203.0.113.9 cannot reach web .*, by the rule at a.yaml:4\.$/),
      expect.stringMatching(/^16 db .* cannot reach backup .* No rule allows/),
      expect.stringMatching(/^17 It needs two different ends/)
    ])
  })

  it("takes ICMP of no stated type or code for every one", async () => {
    const { results } = await test(
      ["icmp", "icmp/3", "icmp/8"].map((message) => `web never reaches db on ${message}`),
      "services: { Prohibited: icmp/3/13 }\n",
      "      - { from: all, to: all, services: Prohibited }\n"
    )
    expect(results.map(({ status }) => status)).toEqual(["failed", "failed", "passed"])
  })

  it("checks the assertions, and does not pass one that no test host is in", async () => {
    const { results } = await test(
      ["web reaches db on tcp/5432"],
      `labels: { env: [dev] }
assertions:
  Broken: { from: { role: web }, reaches: never, to: { role: db }, services: tcp/5432 }
  Holds: { from: { role: web }, reaches: never, to: { role: db }, services: tcp/22 }
  Nobody: { from: { env: dev }, reaches: never, to: all }`
    )
    expect(results.map(({ status }) => status)).toEqual(["passed", "failed", "passed", "untested"])
  })

  it.each([
    ["wbe never reaches db on tcp/22", '"wbe", which is neither'],
    ["web never reaches db on 22", "as in tcp/22"],
    ["web never reaches db on tcp/1-9", "where one port"],
    ["web never reaches db on icmp/300", "end at 255"],
    ["web talks to db", "must read"]
  ])("refuses %j, which would prove nothing", async (sentence, reason) => {
    expect(problemsOf(await test([sentence]))).toEqual([expect.stringMatching(`^a.yaml:14 .*${reason}`)])
  })

  it("passes the example of the manual", async () => {
    const manual = readFileSync(new URL("../../../../../docs/guides/policy-as-code.md", import.meta.url), "utf8")
    const files = [{ path: "a.yaml", content: /```yaml\n([^`]*)/.exec(manual)[1] }]
    const { results } = await (await startWith()).engine.policyFiles.test(org, { files })
    expect(results.map(({ status }) => status)).toEqual(["passed", "passed", "passed"])
  })

  it("does not pass files without tests", async () => {
    const { engine } = await startWith()
    expect(problemsOf(await engine.policyFiles.test(org, folder("")))).toEqual([
      expect.stringContaining("nothing to test")
    ])
  })
})
