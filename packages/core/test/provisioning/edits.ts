import { ams, org, tcp } from "../fixtures.js"

/** The Promise API's name for each collection of the policy that has a list. */
export const collections = {
  labelGroups: "labelGroups",
  services: "services",
  ruleSets: "ruleSets",
  ipLists: "ipLists",
  virtualServices: "virtualServices",
  virtualServers: "virtualServers",
  enforcementBoundaries: "boundaries"
}

/** Random calls on an engine. They pick from every id that was ever made, so many of them are rightly refused. */
export const editor = (e, random) => {
  const made = new Proxy({}, { get: (lists, name) => (lists[name] ??= []) })
  const below = (bound) => Math.floor(random() * bound)
  const pick = (items) => items[below(items.length)]
  const id = (name) => pick(made[name].slice(-4))
  const upTo = (most, make) => Array.from({ length: below(most + 1) }, make).filter((item) => item !== undefined)
  const named = () => ({ name: `name ${below(12)}` })
  const entry = (...keys) => {
    const key = pick(keys)
    const target = id(`${key}s`)
    return target && { [key]: target }
  }
  const side = (...keys) => [ams, ...upTo(2, () => entry("label", "labelGroup", ...keys))].slice(-2)
  const scope = () => upTo(1, () => entry("label", "labelGroup"))
  const labels = () => upTo(1, () => id("labels"))
  const traffic = (...keys) => ({
    providers: side(...keys),
    consumers: side("ipList"),
    ingressServices: [id("services") ?? tcp(80)]
  })
  const parts = {
    rules: () => ({
      ...traffic("workload", "virtualService", "virtualServer"),
      consumingSecurityPrincipals: upTo(1, () => id("securityPrincipals"))
    }),
    denyRules: () => traffic("workload"),
    ipTablesRules: () => ({
      ipVersion: "4",
      actors: side("workload"),
      statements: [{ tableName: "nat", chainName: "INPUT", parameters: "" }]
    })
  }
  const inputs = {
    labels: () => ({ key: "app", value: named().name }),
    workloads: () => ({ ...named(), labels: labels() }),
    securityPrincipals: () => ({ sid: `S-${below(3)}`, ...named() }),
    services: () => ({ ...named(), servicePorts: [tcp(1 + below(100))] }),
    ipLists: () => ({ ...named(), ipRanges: [{ fromIp: `10.${below(9)}.0.0/16` }] }),
    labelGroups: () => ({ ...named(), key: "app", labels: labels(), subGroups: upTo(1, () => id("labelGroups")) }),
    ruleSets: () => ({ ...named(), scopes: [scope()], rules: upTo(1, parts.rules) }),
    boundaries: () => ({ ...named(), ...traffic() }),
    virtualServices: () => ({ ...named(), labels: labels(), service: id("services") ?? 1 }),
    virtualServers: () => ({
      ...named(),
      labels: labels(),
      service: id("services") ?? 1,
      providers: upTo(1, () => entry("label", "workload")),
      mode: "enforced",
      discoveredVirtualServer: id("discoveredVirtualServers") ?? null
    }),
    discoveredVirtualServers: () => ({ ...named(), vipPort: { vip: "10.9.9.9", port: 443, protocol: 6 } }),
    serviceBindings: () => ({ virtualService: id("virtualServices"), workload: id("workloads") })
  }

  const editObject = async () => {
    const name = pick(Object.keys(inputs))
    const verb = pick(["create", "create", "update", "delete", "delete"])
    if (verb === "create" || !made[name].length || !e[name][verb])
      made[name].push((await e[name].create(org, inputs[name]())).id)
    else await e[name][verb](org, id(name), inputs[name]())
  }
  const editRule = async () => {
    const [name, ruleSet] = [pick(Object.keys(parts)), id("ruleSets")]
    const rule = pick((await e[name].list(org, ruleSet)).items)
    if (rule === undefined) await e[name].create(org, ruleSet, parts[name]())
    else await e[name][pick(["update", "delete"])](org, ruleSet, rule.id, parts[name]())
  }
  const subset = async () => {
    const chosen = {}
    for (const change of await e.provisioning.pending(org))
      if (below(2)) (chosen[change.collection] ??= []).push(change.id)
    await e.provisioning.impact(org, { subset: chosen })
    return chosen
  }
  const restore = async () => {
    await (below(2) ? e.provision() : e.provisioning.revert(org))
    return async () => e.provisioning.restore(org, pick((await e.provisioning.versions(org)).items).id)
  }
  const calls = [
    ...Array(14).fill(editObject),
    ...Array(3).fill(editRule),
    () => e.firewall.update(org, { staticPolicyScopes: upTo(1, scope) }),
    ...Array(2).fill(async () => void (await e.provision(await subset()))),
    ...Array(2).fill(async () => e.provisioning.revert(org, { subset: await subset() })),
    () => e.provision(),
    restore
  ]

  // A restore needs a clean draft, so it follows the call that makes one.
  let next
  return async () => {
    const call = next ?? pick(calls)
    next = undefined
    const result = await call()
    if (typeof result === "function") next = result
  }
}
