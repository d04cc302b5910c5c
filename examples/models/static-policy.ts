// One host under static policy gets a provisioned change only once it is applied, and its agent has synced.
import { firstOrg as org } from "@firebreak/core"
import { createDouble } from "@firebreak/testing"
import { accepted, type CommandOf, follows, models } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"

export const start = async () => {
  const { engine, fleet, ids, close } = await createDouble({
    estate: {
      workloads: { db: { address: "10.0.0.1", agent: true, mode: "full" } },
      services: { Shop: "tcp/80" },
      ruleSets: { Shop: { rules: [{ from: "ipList:any", to: "all", services: "Shop" }] } }
    }
  })
  await engine.firewall.update(org, { staticPolicyScopes: [[]] })
  await engine.provisioning.provision(org)

  const call = async (command: CommandOf<typeof models.staticPolicy>): Promise<unknown> => {
    if (command === "apply") return engine.agents.applyPolicy(org, [ids.workload("db")])
    if (command === "sync") return fleet.sync()
    await engine.services.update(org, ids.service("Shop"), {
      servicePorts: [{ proto: 6, port: command.provisionPort }]
    })
    return engine.provisioning.provision(org)
  }

  return {
    perform: (command: CommandOf<typeof models.staticPolicy>) => accepted(call(command)),
    observe: async () => (await engine.workloads.get(org, ids.workload("db"))).agent?.syncState,
    close
  }
}

await fc.assert(follows(models.staticPolicy, start), { seed: 1, numRuns: 3 })
console.log("Static policy follows the model")
