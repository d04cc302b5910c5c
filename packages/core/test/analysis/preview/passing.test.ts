import { createDouble } from "@firebreak/testing"
import { arbitraries as any, searchSettings } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { org } from "../../fixtures.js"

const { seed, effort } = searchSettings()
const pick = (...values) => fc.constantFrom(...values)
const some = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength })
const name = pick(...any.workloadNames)

const addressesOf = (host) => [`10.0.0.${Number(host.slice(1)) + 1}`, `fd00::${Number(host.slice(1)) + 1}`]

/** Every host has an agent and addresses of its own, so that each connection has a firewall at the ends that it names. */
const withAgents = (estate) => ({
  ...estate,
  workloads: Object.fromEntries(
    Object.entries(estate.workloads).map(([host, { labels, os, mode = "visibility_only" }]) => [
      host,
      { labels, os, mode, agent: true, address: addressesOf(host) }
    ])
  )
})

const connection = fc
  .record({
    ends: some(pick(...any.workloadNames, "outside", "outside", "outside"), 2, 2),
    family: pick(0, 0, 0, 1),
    service: pick("tcp/80", "tcp/80", "tcp/81", "tcp/82", "udp/80", "tcp/53", "udp/67", "udp/68"),
    fqdn: pick(undefined, undefined, "api.example.com"),
    windowsServiceName: pick(undefined, "Spooler", "other")
  })
  .map(({ ends, family, ...rest }) => {
    const [from, to] = ends.map((end) => (end === "outside" ? ["192.0.2.1", "fd00::9"] : addressesOf(end))[family])
    return { from, to, ...rest }
  })

const reporting = fc.record({
  name,
  visibilityLevel: pick("flow_summary", "flow_drops", "flow_drops", "flow_off"),
  capabilities: pick(undefined, ["essential_traffic"], [])
})

const change = fc.oneof(
  fc.record({ pending: any.policyChange }),
  fc.record({ suppose: fc.record({ name, mode: any.mode }) }),
  fc.record({ suppose: fc.record({ name, label: pick("role=db", "role=web", "env=dev", "env=prod") }) }),
  fc.record({ pending: any.policyChange, suppose: fc.record({ name, mode: any.mode }) }),
  fc.record({ settings: pick({ allowIpv6: false }, { allowDhcpClient: false }) }),
  fc.record({ secured: pick("r0", "r1", "r2") })
)

/** Writes a change to the draft, and gives what is left to suppose. */
const draft = async ({ engine, ids, load }, { pending, settings, secured, suppose }) => {
  if (pending) await load({ pending })
  if (settings) await engine.firewall.update(org, settings)
  if (secured) {
    const { id, rules } = await engine.ruleSets.get(org, ids.ruleSet(secured))
    // Not every rule can take secure connect, and one that is refused leaves nothing pending.
    for (const rule of rules) await engine.rules.update(org, id, rule.id, { secConnect: true }).catch(() => {})
  }
  if (!suppose) return []
  const labels = suppose.label ? [ids.label(suppose.label)] : []
  return [{ workloads: [ids.workload(suppose.name)], labels, enforcementMode: suppose.mode }]
}

const carryOut = async ({ engine, fleet }, suppose) => {
  if ((await engine.provisioning.pending(org)).length > 0) await engine.provisioning.provision(org)
  for (const { workloads, labels, enforcementMode } of suppose) {
    if (labels.length > 0) await engine.workloads.relabel(org, { workloads, labels })
    await engine.workloads.update(org, workloads[0], { enforcementMode })
  }
  await fleet.sync()
}

const working = async ({ fleet }, connections) => {
  const found = []
  for (const each of connections) if ((await fleet.connect(each)).connected) found.push(each)
  return found
}

const using = async (opening, work) => {
  const double = await opening
  try {
    return await work(double)
  } finally {
    await double.close()
  }
}

describe("a preview that passes", () => {
  it("leaves working every connection that the hosts had made, by their own firewalls", async () => {
    const seen = { passedAndTightened: 0, broke: 0, inconclusive: 0 }
    const property = fc.asyncProperty(
      any.estate.map(withAgents),
      some(reporting, 2, 7),
      some(connection, 10, 18),
      some(change, 8, 8),
      async (estate, reporters, connections, changes) => {
        const { made, snapshot } = await using(createDouble({ estate }), async (double) => {
          for (const { name, visibilityLevel, capabilities } of reporters) {
            await double.engine.workloads.update(org, double.ids.workload(name), { visibilityLevel })
            await double.fleet.agent(name).heartbeat({ capabilities })
          }
          await double.fleet.sync()
          return { made: await working(double, connections), snapshot: await double.snapshot() }
        })
        for (const each of changes) {
          await using(snapshot.fork(), async (double) => {
            const suppose = await draft(double, each)
            const { outcome, evidence } = await double.engine.previews.preview(org, { suppose })
            if (outcome !== "pass") return void seen[outcome === "break" ? "broke" : outcome]++
            if (evidence.numHosts > 0) seen.passedAndTightened++
            await carryOut(double, suppose)
            expect(await working(double, made), JSON.stringify(each)).toEqual(made)
          })
        }
      }
    )
    await fc.assert(property, { seed, numRuns: 12 * effort, endOnFailure: true, unbiased: true })
    for (const count of Object.values(seen)) expect(count).toBeGreaterThan(1)
  })
})
