// One agent sends heartbeats, says goodbye and falls silent, and the server counts on it or does not.
import { firstOrg as org } from "@firebreak/core"
import { createDouble } from "@firebreak/testing"
import { accepted, type CommandOf, follows, models } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"

export const start = async () => {
  const estate = { workloads: { db: { address: "10.0.0.1", agent: true } } }
  const { engine, fleet, ids, advance, close } = await createDouble({ estate })
  const agent = fleet.agent("db")

  const call = (command: CommandOf<typeof models.contact>): Promise<unknown> => {
    if (command === "heartbeat") return agent.heartbeat()
    if (command === "goodbye") return agent.goodbye()
    // A simulated agent would otherwise send its heartbeats while the time passes.
    agent.fallSilent()
    return advance(`${command.waitMinutes} minutes`)
  }

  return {
    perform: (command: CommandOf<typeof models.contact>) => accepted(call(command)),
    observe: async () => {
      const workload = await engine.workloads.get(org, ids.workload("db"))
      const reason = workload.agent?.absence?.reason
      if (!workload.online) return "offline"
      return reason === "goodbye" ? "leaving" : reason === "silence" ? "late" : "online"
    },
    close
  }
}

await fc.assert(follows(models.contact, start), { seed: 1, numRuns: 3 })
console.log("An agent's contact follows the model")
