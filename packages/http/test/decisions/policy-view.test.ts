import { describe, expect, it } from "vitest"
import { hostOf, pairHost } from "../../../../test-support/agents.js"
import { addUser, logIn } from "../access/support.js"
import { active, at, complaint, draft, everyone, org, outcome, rule, start, traffic } from "../support.js"

const interfaces = (...addresses) => addresses.map((address, index) => ({ name: `eth${index}`, address }))

/** The shop's database takes PostgreSQL from all workloads and an office, and refuses SSH from all workloads. */
const startShop = async () => {
  const api = await start()
  const shop = await api.label("app", "shop")
  const db = await pairHost(api, hostOf("db", "10.0.0.1"), { labels: [shop], enforcement_mode: "full" })
  await api.workload("web", { labels: [shop], interfaces: interfaces("10.0.0.3", "fd00::3") })
  const stranger = await api.workload("stranger", { interfaces: interfaces("10.0.0.4", "192.0.2.7") })
  const office = await api.drafted("ip_lists", "office", { ip_ranges: [{ from_ip: "192.0.2.0/24" }] })
  const { rules } = await api.create(`${draft}/rule_sets`, {
    name: "db",
    scopes: [[]],
    rules: [
      {
        ...rule,
        providers: [{ workload: { href: db.href } }],
        consumers: [...everyone, { ip_list: office }],
        ingress_services: [{ proto: 6, port: 5432, to_port: 5433 }]
      }
    ],
    deny_rules: [{ ...traffic, enabled: true, override: true }]
  })
  await api.provision()
  const view = (client = api, version = active) =>
    client.read(`${version}/policy_view?workload=${db.href}&max_api_version=15`)
  return { api, shop, db, stranger, view, allow: rules[0] }
}

/** The entries that come from rules, each as its ports and its peers of one family. */
const linesOf = (
  { workload_instructions: [{ network_access }], sets },
  list,
  direction = "ingress",
  family = "ipv4"
) => {
  const known = sets.networks.find(({ type }) => type === family).sets
  const peersOf = (id) => known.flatMap((set) => (set.id === id ? [...set.ips, ...set.names] : []))
  return network_access[list][direction]
    .filter((entry) => entry.rule !== null)
    .map(
      ({ pp, peer_sets }) =>
        `${pp.map(({ proto, port }) => `${proto}/${port}`)} ${peer_sets.flatMap(peersOf).join(" ")}`
    )
}

describe("a workload's policy view", () => {
  it("has what allows under sb and what blocks apart, in the order that the host tests them", async () => {
    const { view, db, allow } = await startShop()
    const answer = await view()
    const [host] = answer.workload_instructions
    expect(host).toMatchObject({
      id: db.href.split("/").at(-1),
      enforcement_mode: "full",
      blocked_connection_action: "drop"
    })
    expect(linesOf(answer, "sb")).toEqual(["6/5432-5433 10.0.0.1 10.0.0.3-10.0.0.4 192.0.2.0/24"])
    expect(linesOf(answer, "sb", "ingress", "ipv6")).toEqual(["6/5432-5433 fd00::3"])
    expect(linesOf(answer, "deny")).toEqual(["6/22 10.0.0.1 10.0.0.3-10.0.0.4 192.0.2.7"])

    const { sb, deny } = host.network_access
    expect(sb.ingress.at(-1)).toMatchObject({
      action: "allow",
      rule: { href: at("active", allow) },
      has_hidden_peers: false
    })
    const ordered = [...sb.ingress, ...deny.ingress].toSorted((a, b) => a.position - b.position)
    expect(ordered.map(({ action }) => action)).toEqual((await db.read("/policy")).inbound.map(({ action }) => action))
  })

  it("shows what the draft or an older version would give", async () => {
    const { api, view, allow, shop } = await startShop()
    const [{ href: before }] = await api.read(`${org}/sec_policy`)
    await api.update(allow.href, { ingress_services: [{ proto: 17 }], consumers: [{ label: shop }] })
    await api.update(`${draft}/firewall_settings`, { blocked_connection_reject_scopes: [[]] })
    const summary = async (version) => {
      const answer = await view(api, version)
      return [answer.workload_instructions[0].blocked_connection_action, ...linesOf(answer, "sb")]
    }
    const [former, next] = [await summary(active), ["reject", "17/ 10.0.0.1 10.0.0.3"]]
    expect([former[0], await summary(draft)]).toEqual(["drop", next])
    await api.provision()
    expect([await summary(before), await summary(active)]).toEqual([former, next])
  })

  it("gives a rule's domain names, and not the addresses that the host's entry leaves open for them", async () => {
    const { api, view } = await startShop()
    const list = await api.drafted("ip_lists", "updates", { fqdns: [{ fqdn: "updates.example.com" }] })
    await api.drafted("rule_sets", "out", { scopes: [[]], rules: [{ ...rule, providers: [{ ip_list: list }] }] })
    expect(linesOf(await view(api, draft), "sb", "egress")).toContain("6/22 updates.example.com")
  })

  it("shows a scoped user the peers in their scope and the IP lists, and says that there are more", async () => {
    const { api, view, shop } = await startShop()
    await addUser(api, "ann@example.com", "ruleset_viewer", [{ label: shop }])
    const answer = await view(await logIn(api, "ann@example.com"))
    expect(linesOf(answer, "sb")).toEqual(["6/5432-5433 10.0.0.1 10.0.0.3 192.0.2.0/24"])
    expect(linesOf(answer, "deny")).toEqual(["6/22 10.0.0.1 10.0.0.3"])
    const hidden = answer.workload_instructions[0].network_access.sb.ingress.filter((entry) => entry.has_hidden_peers)
    expect(hidden.map(({ action }) => action)).toEqual(["allow"])
  })

  it("hides the same from them in what a static host keeps, and in what is staged for it", async () => {
    const { api, view, shop, db, allow } = await startShop()
    await addUser(api, "ann@example.com", "ruleset_viewer", [{ label: shop }])
    const ann = await logIn(api, "ann@example.com")
    await api.update(`${draft}/firewall_settings`, { static_policy_scopes: [[]] })
    await api.provision()
    const wide = await api.drafted("ip_lists", "wide", { ip_ranges: [{ from_ip: "10.0.0.0/8" }] })
    await api.update(allow.href, { consumers: [{ ip_list: wide }] })
    await api.provision()
    expect(linesOf(await view(ann), "sb")).toEqual(["6/5432-5433 10.0.0.1 10.0.0.3"])

    const staged = async (client) => (await client.read(`${db.href}?staged=true`)).staged_policy
    const [whole, shown] = [await staged(api), await staged(ann)]
    const denied = ({ inbound, address_sets }) => {
      const { address_set, has_hidden_peers } = inbound.find(({ action }) => action === "override_deny")
      return [address_sets.find(({ id }) => id === address_set).addresses.join(" "), has_hidden_peers]
    }
    expect(denied(whole)).toEqual(["10.0.0.1 10.0.0.3-10.0.0.4 192.0.2.7 fd00::3", undefined])
    expect(denied(shown)).toEqual(["10.0.0.1 10.0.0.3 fd00::3", true])
    expect(JSON.stringify(shown)).not.toMatch(/10\.0\.0\.4|192\.0\.2\.7|digest/)
  })

  it("needs a managed workload", async () => {
    const { api, stranger } = await startShop()
    expect(await complaint(api.send("GET", `${active}/policy_view`))).toMatch(/workload.* required/)
    expect(await outcome(api.send("GET", `${active}/policy_view?workload=${stranger.href}`))).toMatch(/^406 .*managed/)
  })
})
