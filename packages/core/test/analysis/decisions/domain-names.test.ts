import { describe, expect, it } from "vitest"
import { org } from "../../fixtures.js"
import { host, startShop } from "../preview/support.js"

const startWith = async (ruleSet) => {
  const { engine, ids } = await startShop({
    workloads: { web: host("web", "10.0.0.1", "full") },
    ipLists: { Vendor: ["*.vendor.example"], Lab: ["192.0.2.0/24"], Internet: ["0.0.0.0/0", "!10.0.0.0/8"] },
    ruleSets: { Out: ruleSet }
  })
  return (fqdn, destination = {}) =>
    engine.decisions.explain(org, { source: { workload: ids.workload("web") }, destination, fqdn, proto: 6, port: 443 })
}

const to = (list) => ({ from: "all", to: `ipList:${list}`, services: "tcp/443" })

describe("explaining a connection to a domain name alone", () => {
  it("goes by the rules on names, and shows no address", async () => {
    const explain = await startWith({ rules: [to("Vendor")] })
    expect(await explain("api.vendor.example")).toMatchObject({
      decision: "allowed",
      outbound: { reason: 'Rule 1 of the ruleset "Out" allows outbound TCP 443 to api.vendor.example.' },
      inbound: { verdict: null, address: null }
    })
    expect((await explain("vendor.example")).decision).toBe("blocked")
  })

  it("takes the name for a public address, and says when a rule on addresses could decide otherwise", async () => {
    const explain = await startWith({ rules: [to("Internet")], denyRules: [{ ...to("Lab"), override: true }] })
    const { decision, outbound } = await explain("www.example.com")
    expect([decision, outbound.reason]).toEqual([
      "allowed",
      expect.stringMatching(/depends on where the name leads, since override deny rule/)
    ])
    expect((await explain("www.example.com", { address: "192.0.2.7" })).decision).toBe("blocked")
  })
})
