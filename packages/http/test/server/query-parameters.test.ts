import { describe, expect, it } from "vitest"
import { hostOf, pairHost } from "../../../../test-support/agents.js"
import { createClient } from "../../src/index.js"
import { groups } from "../../src/groups.js"
import { fullPath } from "../../src/operations/Operation.js"
import { readQuery } from "../../src/server/parameters.js"
import { complaint, counts, draft, everyone, org, outcome, rule, search, start } from "../support.js"

const workloads = `${org}/workloads`

describe("an unknown query parameter", () => {
  it("is refused with the nearest known one", async () => {
    const { send } = await start()
    const refusal = '"enforcment_mode" is not a query parameter of this route. The nearest is enforcement_mode'
    expect(await complaint(send("GET", `${workloads}?enforcment_mode=full`))).toBe(refusal)
    expect(await complaint(send("GET", `${workloads}?managed=true&enforcment_mode=`))).toBe(refusal)
    const exported = send("GET", `${workloads}?enforcment_mode=full`, undefined, { prefer: "respond-async" })
    expect(await complaint(exported)).toBe(refusal)
    expect((await complaint(send("GET", `${workloads}?${"x".repeat(8000)}=1`))).length).toBeLessThan(400)
  })

  it("stops a write, which changes nothing", async () => {
    const api = await start()
    const { href } = await api.workload("kept")
    expect(await complaint(api.send("DELETE", `${href}?dry_run=true`))).toBe(
      '"dry_run" is not a query parameter of this route, which takes none'
    )
    expect(await outcome(api.send("DELETE", `${href}?representation=x`))).toBe("406 input_validation_error")
    expect(await api.found(workloads)).toEqual(["kept"])
  })

  it("is refused by every route but the one that takes an identity provider's message", () => {
    const request = { url: "/?nonsense=1" }
    const taking = groups
      .flatMap(({ routes }) => routes.map(({ operation }) => operation))
      .filter((operation) => !readQuery(operation, request, { orgId: 1, version: "draft" }).left?.problems)
    expect(taking.map((operation) => `${operation.method} ${fullPath(operation)}`)).toEqual(["GET /login/logout/:id"])
  })

  it("is refused inside a term of labels, and inside the href of a workload to delete", async () => {
    const api = await start()
    const labels = [[`${org}/labels?key=role&value=web&exists=true`]]
    expect(await complaint(api.send("GET", `${workloads}?${search({ labels })}`))).toMatch(/^"value" is not a param/)

    await api.workload("kept", { external_data_set: "s", external_data_reference: "r" })
    const href = `${workloads}?external_data_set=s&external_data_reference=r&name=other`
    const { body } = await api.send("PUT", `${workloads}/bulk_delete`, [{ href }])
    expect(body).toMatchObject([{ errors: [{ message: expect.stringMatching(/^"name" is not a parameter/) }] }])
    expect(await api.found(workloads)).toEqual(["kept"])
  })

  it("cannot slip past the typed client in a misspelt part of a call", async () => {
    const client = createClient({ url: "http://localhost", fetch: (await start()).handler })
    await expect(client.workloads.list({ qurey: { name: "a" } })).rejects.toThrow(/^qurey is not one of the options/)
    await expect(client.services.list({ params: { version: "active" } })).rejects.toThrow("has no `params.version`")
  })
})

describe("the parameters that clients send", () => {
  it("filter labels, IP lists, rules and networks", async () => {
    const api = await start()
    await api.remove((await api.label("app", "gone")).href)
    expect(await api.found(`${org}/labels`, { value: "gone" }, "value")).toEqual([])
    expect(await api.found(`${org}/labels`, { value: "gone", includeDeleted: true }, "value")).toEqual(["gone"])

    await api.drafted("ip_lists", "my a", { ip_ranges: [{ from_ip: "10.1.0.0/16" }] })
    await api.drafted("ip_lists", "my b", { ip_ranges: [{ from_ip: "10.2.0.0/16" }] })
    expect(await api.found(`${draft}/ip_lists`, { name: "my", ip_list: "10.2.0.9" })).toEqual(["my b"])

    const own = await api.drafted("rule_sets", "own", { scopes: [[]], rules: [rule] })
    const other = await api.drafted("rule_sets", "other", { scopes: [[]] })
    const rulesWith = async ({ href }) => counts(await api.send("GET", `${own.href}/sec_rules?rule_set_href=${href}`))
    expect([await rulesWith(own), await rulesWith(other)]).toEqual([
      [1, 1],
      [1, 0]
    ])

    expect(await api.found(`${org}/networks`, { data_center: "Corporate", max_results: 1 })).toEqual(["Corporate"])
    expect(await api.found(`${org}/networks`, { data_center: "Elsewhere" })).toEqual([])
    expect(await outcome(api.send("GET", `${own.href}?representation=rule_set_services_labels_and_names`))).toBe("200")
  })

  it("filter VENs", async () => {
    const api = await start()
    await pairHost(api, hostOf("live", "10.0.0.1"))
    const { ven } = await pairHost(api, hostOf("gone", "10.0.0.2"))
    await api.send("PUT", `${org}/vens/unpair`, { vens: [{ href: ven }], firewall_restore: "saved" })
    const found = (filter) => api.found(`${org}/vens`, filter, "hostname")
    expect(await found({ authentication_recovery: true })).toEqual([])
    expect(await found({ authentication_recovery: false, representation: "ven_labels" })).toEqual(["live"])
    expect(await found({ include_deleted: "yes" })).toEqual(["live", "gone"])
    expect(await found({ include_deleted: "yes", status: "active" })).toEqual(["live"])
  })

  it("filter workloads by the severity that their records show", async () => {
    const api = await start()
    await api.workload("unmanaged")
    await pairHost(api, hostOf("open", "10.0.0.1"))
    await pairHost(api, hostOf("full", "10.0.0.2"), { enforcement_mode: "full" })
    await pairHost(api, hostOf("walled", "10.0.0.3"), { enforcement_mode: "selective" })
    const found = (severity) =>
      api.found(workloads, { "risk_summary.ransomware.workload_exposure_severity": severity }, "hostname")
    expect(await found("critical")).toEqual(["open", "walled"])
    expect(await found("fully_protected")).toEqual(["full"])
    expect(await found("low")).toEqual([])

    const ingress_services = [{ href: `${draft}/services/1` }]
    await api.drafted("enforcement_boundaries", "wall", { providers: everyone, consumers: everyone, ingress_services })
    expect(await found("critical")).toEqual(["open", "walled"])
    await api.provision()
    expect(await found("critical")).toEqual(["open"])
    expect(await found("fully_protected")).toEqual(["full", "walled"])
    await expect(found("severe")).rejects.toThrow("risk_summary.ransomware.workload_exposure_severity must be")
  })
})
