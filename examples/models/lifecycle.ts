// One workload is paired, suspended, unpaired and deleted, in any order.
import { firstOrg as org } from "@firebreak/core"
import { createDouble } from "@firebreak/testing"
import { accepted, type CommandOf, follows, models } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"

export const start = async () => {
  const { engine, ids, close } = await createDouble({ estate: { workloads: { db: {} } } })
  const id = ids.workload("db")
  const calls = {
    pair: () => engine.agents.attach(org, id),
    suspend: () => engine.workloads.update(org, id, { agentStatus: "suspended" }),
    unsuspend: () => engine.workloads.update(org, id, { agentStatus: "active" }),
    unpair: async () => {
      const [outcome] = await engine.agents.unpair(org, { workloads: [id], firewallRestore: "saved" })
      if (outcome?.error) throw outcome.error
    },
    delete: () => engine.workloads.delete(org, id)
  }
  return {
    perform: (command: CommandOf<typeof models.lifecycle>) => accepted(calls[command]()),
    observe: async () => {
      const { deletedAt, agent, formerAgent } = await engine.workloads.get(org, id)
      if (agent) return agent.status === "active" ? "managed" : "suspended"
      return deletedAt ? "deleted" : formerAgent ? "unpaired" : "unmanaged"
    },
    close
  }
}

await fc.assert(follows(models.lifecycle, start), { seed: 1, numRuns: 3 })
console.log("A workload's lifecycle follows the model")
