import { Context, Effect } from "effect"
import { describe, expect, it } from "vitest"
import { Catalog } from "../../../src/ports.js"
import { org, rule, sharedPorts, start, tcp } from "../../fixtures.js"

/** An engine on which `meanwhile` runs on another server just before each of its writes, and so after any plan. */
const racing = async (ports, meanwhile) => {
  const catalog = Context.get(ports, Catalog)
  const transact = (...args) => Effect.zipRight(Effect.promise(meanwhile), catalog.transact(...args))
  return start(Context.add(ports, Catalog, { ...catalog, transact }))
}

/** A pending rule from the app `shop` to production, which is harmless while no shop host is in dev. */
const estate = async () => {
  const ports = sharedPorts()
  const e = await start(ports)
  const [dev, prod, shop] = [await e.label("env", "dev"), await e.label("env", "prod"), await e.label("app", "shop")]
  let count = 0
  const host = async (labels) => {
    const id = await e.workload(labels, `10.0.0.${++count}`, { enforcementMode: "full" })
    await e.agents.attach(org, id)
    return id
  }
  const hosts = [await host([dev]), await host([dev]), await host([prod]), await host([prod, shop])]
  const never = { sources: [{ label: dev }], destinations: [{ label: prod }], services: [tcp(80)] }
  await e.assertions.create(org, { name: "Apart", reaches: "never", ...never })
  await e.ruleSet([], { rules: [rule({ consumers: [{ label: shop }], providers: [{ label: prod }] })] })
  return { ports, e, hosts, host, dev, shop }
}

const provisionBeside = async (ports, write) => {
  let [isProvisioning, tries] = [false, 0]
  const engine = await racing(ports, async () => isProvisioning && (await write(++tries)))
  isProvisioning = true
  const outcome = await engine.provisioning.provision(org).then(
    ({ id }) => id,
    ({ code }) => code
  )
  isProvisioning = false
  return { outcome, tries }
}

describe("a provision that is planned ahead of its write", () => {
  it("is refused when a relabelling meanwhile makes it break an assertion", async () => {
    const { ports, e, hosts, dev, shop } = await estate()
    const { outcome } = await provisionBeside(ports, () => e.workloads.update(org, hosts[0], { labels: [dev, shop] }))
    expect(outcome).toBe("assertion_broken")
  })

  it("commits at once beside writes that bring no new kind of host", async () => {
    const { ports, e, hosts, host, dev } = await estate()
    const write = async () => {
      await e.workloads.update(org, hosts[2], { interfaces: [{ name: "eth0", address: "10.0.9.9" }] })
      await host([dev])
    }
    expect(await provisionBeside(ports, write)).toEqual({ outcome: 2, tries: 1 })
  })

  it("completes although every plan is outdated, and takes in the latest draft", async () => {
    const { ports, e } = await estate()
    expect(await provisionBeside(ports, (number) => e.service(tcp(number)))).toEqual({ outcome: 2, tries: 5 })
    expect(await e.provisioning.pending(org)).toEqual([])
  })

  it("is checked against an assertion that is made meanwhile", async () => {
    const { ports, e, shop } = await estate()
    const never = { name: "Shop", reaches: "never", sources: [{ label: shop }], destinations: [], services: [tcp(80)] }
    const { outcome } = await provisionBeside(ports, (number) => number === 1 && e.assertions.create(org, never))
    expect(outcome).toBe("assertion_broken")
  })

  it("gives a host that it makes static the peers that there are when it commits", async () => {
    const { ports, e, hosts, shop } = await estate()
    await e.firewall.update(org, { staticPolicyScopes: [[{ label: shop }]] })
    const moved = { interfaces: [{ name: "eth0", address: "10.0.9.9" }] }
    await provisionBeside(ports, (number) => number === 1 && e.workloads.update(org, hosts[2], moved))
    const { addressSets } = await e.agents.policy(org, hosts[3])
    expect(addressSets.flatMap(({ addresses }) => addresses)).toContain("10.0.9.9")
  })

  it("gives hosts and scores of a large org what another server gives, after a write during the preparation", async () => {
    const { ports, e, hosts, shop } = await estate()
    await e.workloads.bulkCreate(
      org,
      Array.from({ length: 100 }, (_, n) => ({
        name: `shop${n}`,
        labels: [shop],
        interfaces: [{ name: "eth0", address: `10.1.${n >> 7}.${(n & 127) * 2}` }]
      }))
    )
    const moved = { interfaces: [{ name: "eth0", address: "10.0.9.9" }] }
    let isProvisioning = false
    const engine = await racing(ports, async () => isProvisioning && e.workloads.update(org, hosts[3], moved))
    isProvisioning = true
    await engine.provisioning.provision(org)
    isProvisioning = false
    const policy = await engine.agents.policy(org, hosts[2])
    expect(policy.addressSets.flatMap(({ addresses }) => addresses)).toContain("10.0.9.9")
    expect(policy).toEqual(await e.agents.policy(org, hosts[2]))
    const coverage = async ({ ransomware }) => (await ransomware.summary(org)).ransomwareProtectionCoveragePercent
    expect(await coverage(engine)).toBe(await coverage(e))
  })

  it("makes static a host that came into the scope meanwhile", async () => {
    const { ports, e, hosts, host, dev } = await estate()
    await e.firewall.update(org, { staticPolicyScopes: [[{ label: dev }]] })
    let newcomer
    await provisionBeside(ports, async () => (newcomer ??= await host([dev])))
    await e.ruleSet([], { rules: [rule({ ingressServices: [tcp(81)] })] })
    await e.provision()
    const staged = await e.workloads.list(org, { syncState: "staged" })
    expect(staged.items.map(({ id }) => id)).toEqual([hosts[0], hosts[1], newcomer])
  })
})
