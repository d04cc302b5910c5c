import { describe, expect, it } from "vitest"
import { org, start } from "../support.js"

describe("events filtered by object", () => {
  const arrange = async () => {
    const api = await start()
    const search = (href, more = "") => api.send("GET", `${org}/events?resource=${encodeURIComponent(href)}${more}`)
    return { api, search, typesAbout: async ({ href }) => (await search(href)).body.map((event) => event.event_type) }
  }

  it("are those that changed it, in bulk too and after it is gone, and no other record's", async () => {
    const { api, search, typesAbout } = await arrange()
    const web = await api.create(`${org}/workloads`, { name: "web" })
    await api.create(`${org}/workloads`, { name: `{"kind":"workload","id":"${web.href.split("/").at(-1)}","parent":` })
    await api.send("PUT", `${org}/workloads/bulk_update`, [{ href: web.href, description: "Front" }])
    await api.send("DELETE", web.href)
    expect(await typesAbout(web)).toEqual(["workload.delete", "workloads.bulk_update", "workload.create"])
    const page = await search(web.href.replace("workloads", "vens"), "&max_results=1")
    expect([page.body.length, page.headers.get("x-matched-count")]).toEqual([1, "3"])
  })

  it("take in a ruleset's rules, and tell number 1 from number 10", async () => {
    const { api, typesAbout } = await arrange()
    const ruleSets = []
    for (let count = 0; count < 10; count++) {
      ruleSets.push(await api.create(`${org}/sec_policy/draft/rule_sets`, { name: `Set ${count}`, scopes: [[]] }))
    }
    const everyone = [{ actors: "ams" }]
    const rule = await api.create(`${ruleSets[0].href}/sec_rules`, {
      enabled: true,
      resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] },
      providers: everyone,
      consumers: everyone,
      ingress_services: [{ proto: 6, port: 80 }]
    })
    expect([await typesAbout(ruleSets[0]), await typesAbout(rule)]).toEqual([
      ["sec_rule.create", "rule_set.create"],
      ["sec_rule.create"]
    ])
  })

  it.each(["web", "/orgs/2/labels/1"])("refuse %s, which is no href of this org", async (href) => {
    expect((await (await arrange()).search(href)).status).toBe(406)
  })
})
