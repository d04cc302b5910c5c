import { judge } from "@firebreak/testing/properties"
import { String as Text } from "effect"
import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { pairHost } from "../../../../test-support/agents.js"
import { addressOf, decisionCases } from "../../../../test-support/decision-cases.js"
import { at, draft, org, search, start } from "../support.js"

const { estate } = JSON.parse(
  readFileSync(new URL("../../../../test-support/fixtures/decision-cases.json", import.meta.url), "utf8")
)

const mapObjects = (value, change) => {
  if (Array.isArray(value)) return value.map((item) => mapObjects(item, change))
  if (typeof value !== "object" || value === null) return value
  return change(Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapObjects(field, change)])))
}

const inCamelCase = (json) =>
  mapObjects(json, (object) =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [Text.snakeToCamel(key), value]))
  )

it("decides the worked cases over HTTP, and gives the paired hosts policies that agree", async () => {
  const api = await start()
  const hrefs = new Map()
  const bodyOf = (object) =>
    mapObjects(object, ({ href, ...fields }) => (Object.keys(fields).length === 0 ? { href: hrefs.get(href) } : fields))
  const create = async (path, objects) => {
    const records = []
    for (const object of objects) {
      const record = object.builtin
        ? (await api.read(`${path}?${search({ name: object.name })}`))[0]
        : await api.create(path, bodyOf(object))
      hrefs.set(object.href, record.href)
      records.push(record)
    }
    return records
  }

  await api.update(`${org}/settings/workloads`, { workload_goodbye_timeout_seconds: [{ scope: [], value: 0 }] })
  await create(`${org}/labels`, estate.labels)
  const agents = new Map()
  for (const { managed, suspended, ...workload } of estate.workloads) {
    if (!managed) {
      await create(`${org}/workloads`, [workload])
      continue
    }
    const { hostname, os_id, interfaces, labels, enforcement_mode } = bodyOf(workload)
    const agent = await pairHost(api, { hostname, os_id, interfaces }, { labels, enforcement_mode })
    hrefs.set(workload.href, agent.href)
    for (const { address } of interfaces) agents.set(address, agent)
    if (suspended) await agent.send("POST", "/status", { status: "suspended" })
    if (!workload.online) await agent.send("POST", "/status", { status: "goodbye" })
  }
  for (const name of ["label_groups", "ip_lists", "services", "virtual_services"]) {
    await create(`${draft}/${name}`, estate[name])
  }
  await api.provision()
  await api.create(`${org}/service_bindings`, bodyOf(estate.service_bindings))

  for (const one of decisionCases) {
    const ruleSets = await create(`${draft}/rule_sets`, one.rule_sets)
    const boundaries = await create(`${draft}/enforcement_boundaries`, one.enforcement_boundaries)
    for (const [index, { rules }] of ruleSets.entries()) {
      rules.forEach((rule, position) => hrefs.set(one.rule_sets[index].rules[position].href, at("active", rule)))
    }
    await api.provision()

    const [source, destination] = [one.src, one.dst].map(addressOf)
    const { proto, port, icmp_type, icmp_code, fqdn, windows_service_name } = one
    const flow = JSON.parse(
      JSON.stringify({ port: port ?? undefined, icmp_type, icmp_code, fqdn, windows_service_name })
    )
    const question = search({ src_external_ip: source, dst_external_ip: destination, protocol: proto, ...flow })
    const explained = await api.read(`${org}/analysis/explain?${question}`)
    const { allowing_rules, outbound, inbound, ...decision } = one.expected
    expect(explained, one.name).toMatchObject({
      ...decision,
      outbound: { verdict: outbound },
      inbound: { verdict: inbound }
    })
    for (const rules of [explained.allowing_rules, await api.read(`${org}/sec_policy/active/allow?${question}`)]) {
      expect(new Set(rules.map(({ href }) => href)), one.name).toEqual(
        new Set(allowing_rules.map((id) => hrefs.get(id)))
      )
    }

    const verdictAt = async (own, direction, peer) =>
      agents.has(own)
        ? (judge(await agents.get(own).read("/policy"), direction, peer, inCamelCase({ proto, ...flow }))?.verdict ??
          null)
        : null
    if (agents.get(source) !== agents.get(destination)) {
      const applied = [
        await verdictAt(source, "outbound", destination),
        await verdictAt(destination, "inbound", source)
      ]
      expect(applied, one.name).toEqual([outbound, inbound])
    }

    for (const { href } of [...ruleSets, ...boundaries]) await api.remove(href)
    await api.provision()
  }
})
