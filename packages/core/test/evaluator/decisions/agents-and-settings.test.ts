import { arbitraries as any, judge, naive, searchSettings } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { gatewayCertificate } from "../../../../../test-support/gateway.js"
import { firstOrg as org } from "../../../src/index.js"
import { Capability } from "../../../src/records/agents.js"
import { asSent, forEstates, orRefusal } from "../../estates.js"

const { effort } = searchSettings()

const mostly = (value, ...others) => fc.constantFrom(value, value, value, ...others)
const each = (arbitrary, length) => fc.array(arbitrary, { minLength: length, maxLength: length })

const agents = fc.oneof(
  fc.constant({}),
  fc.constant({ version: "0.1.0" }),
  fc.constant({ capabilities: Capability.literals }),
  fc.record({ capabilities: fc.subarray([...Capability.literals]) })
)

/** All that a generated estate leaves at its default. */
const twists = fc.record({
  agents: each(agents, 6),
  prefixes: each(fc.constantFrom(null, 8, 16, 24, 30), 6),
  rules: each(
    fc.record({
      demand: mostly(null, "secConnect", "machineAuth", "networkType", "egressServices", "consumingSecurityPrincipals"),
      useWorkloadSubnets: mostly([], ["consumers"], ["providers"], ["providers", "consumers"])
    }),
    15
  ),
  behindGateway: fc.subarray(["10.0.0.0/30", "10.0.0.4/30", "192.0.2.0/24"]),
  settings: fc.record({
    allowIpv6: mostly(true, false),
    ipv6Mode: mostly("open", "policy_based", "blocked"),
    allowDhcpClient: fc.boolean(),
    dnsOutranksOverrideDeny: mostly(false, true)
  }),
  quarantined: fc.oneof(fc.constant([]), fc.subarray([...any.workloadNames], { minLength: 1, maxLength: 2 })),
  responders: fc.subarray(["10.0.0.2/31", "fd00::1", "192.0.2.1"], { maxLength: 2 }),
  /** After the quarantine, one host moves. */
  move: fc.tuple(fc.constantFrom(...any.workloadNames), any.addresses)
})

const twist = async (engine, ids, given) => {
  for (const [index, name] of any.workloadNames.entries()) {
    const { id, agent, online, interfaces } = await engine.workloads.get(org, ids.workload(name))
    const prefix = given.prefixes[index]
    const cidrBlockOf = (address) => prefix && prefix + (address.includes(":") ? 32 : 0)
    await engine.workloads.update(org, id, {
      interfaces: interfaces.map((each) => ({ ...each, cidrBlock: cidrBlockOf(each.address) }))
    })
    if (agent?.status !== "active") continue
    await engine.agents.unpair(org, { workloads: [id], firewallRestore: "saved" })
    await engine.agents.attach(org, id, { online, ...given.agents[index] })
  }

  const program = await engine.services.create(org, { name: "app", windowsEgressServices: [{ processName: "a.exe" }] })
  const group = await engine.securityPrincipals.create(org, { name: "staff", sid: "S-1-5-21-1" })
  const values = { networkType: "non_brn", egressServices: [program.id], consumingSecurityPrincipals: [group.id] }
  const changes = [...given.rules]
  for (const { id, rules } of (await engine.ruleSets.list(org)).items) {
    const twisted = rules.map(({ id }) => {
      const { demand, useWorkloadSubnets } = changes.pop()
      return { id, useWorkloadSubnets, ...(demand && { [demand]: values[demand] ?? true }) }
    })
    await orRefusal(engine.ruleSets.update(org, id, { rules: twisted }))
  }
  await engine.firewall.update(org, given.settings)
  const gateway = { name: "g", address: "192.0.2.200", networks: given.behindGateway, certificate: gatewayCertificate }
  if (gateway.networks.length > 0) await engine.secureConnectGateways.create(org, gateway)
  await engine.provisioning.provision(org)

  await engine.quarantines.updateSettings(org, { responders: given.responders })
  const workloads = given.quarantined.map((name) => ids.workload(name))
  if (workloads.length > 0) await engine.quarantines.quarantine(org, { workloads, reason: "test" })
  const [mover, addresses] = given.move
  const interfaces = addresses.map((address) => ({ name: "eth0", address, cidrBlock: 24 }))
  // Asking first makes the move a change to what has been worked out.
  await engine.decisions.decider(org)
  await orRefusal(engine.workloads.update(org, ids.workload(mover), { interfaces }))
}

const asked = fc.tuple(twists, any.questions(80))

describe("under any agents, firewall settings and quarantines", { timeout: 180_000 * effort }, () => {
  it("explain agrees with the naive evaluator, and with the policies that the two hosts are sent", async () => {
    const reasons = new Set()
    await forEstates({ runs: 30 }, asked, async ({ engine, open, ids }, [given, questions]) => {
      await twist(engine, ids, given)
      const world = await naive.readWorld(engine, org, "active")
      const managed = world.workloads.filter(({ agent }) => agent !== null)
      const policiesOn = (on) => Promise.all(managed.map(({ id }) => on.agents.policy(org, id)))
      const policies = await policiesOn(engine)
      expect(policies).toEqual(await policiesOn(await open()))

      const decide = await engine.decisions.decider(org)
      for (const question of questions) {
        const { flow } = question
        const [source, destination] = [question.from, question.to].map((party) => any.endOf(ids, party))
        const { decision, boundary, outbound, inbound } = await engine.decisions.explain(org, {
          source,
          destination,
          ...flow
        })
        const about = JSON.stringify({ question, outbound, inbound })
        const outcome = { decision, boundary, outbound: outbound.verdict, inbound: inbound.verdict }
        expect(naive.decide(world, source, destination, [flow]), about).toContainEqual(outcome)
        expect(decide(source, destination, flow), about).toEqual(outcome)

        const ends = [
          ["outbound", source, outbound, inbound.address],
          ["inbound", destination, inbound, outbound.address]
        ]
        for (const [direction, party, { verdict, reason }, peer] of ends) {
          for (const [words] of reason.matchAll(/a quarantine|a responder|block IPv6|\w+ nothing here|whole subnets/g))
            reasons.add(words)
          const index = managed.findIndex(({ id }) => id === party.workload)
          const { agent, addresses } = managed[index] ?? {}
          const isLocal = source.workload === destination.workload || addresses?.some(({ address }) => address === peer)
          if (agent === undefined || verdict === null || peer === null || isLocal) continue
          const packet = agent.version === "0.1.0" ? { ...flow, fqdn: undefined } : flow
          const onHost = judge(asSent(policies[index]), direction, peer, packet).verdict
          // A host that is sent another mode for a quarantine's sake passes the same packets under other verdicts.
          if (policies[index].enforcementMode === managed[index].enforcementMode) expect(onHost, about).toBe(verdict)
          else expect(onHost === "blocked", about).toBe(verdict === "blocked")
        }
      }
    })
    expect([...reasons].sort()).toEqual([
      "a quarantine",
      "a responder",
      "allows nothing here",
      "block IPv6",
      "blocks nothing here",
      "whole subnets"
    ])
  })
})
