// One background query is run, cancelled, downloaded and deleted. A fault holds it until it may run.
import { firstOrg as org } from "@firebreak/core"
import { createDouble } from "@firebreak/testing"
import { accepted, type CommandOf, follows, models } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"

export const start = async () => {
  const { engine, faults, advance, close } = await createDouble()
  const queries = engine.trafficQueries
  faults.add({ type: "job_pending" })
  const { id } = await queries.submit(org, {})
  const calls = {
    run: () => (faults.clear(), advance("1 second")),
    cancel: () => queries.cancel(org, id),
    download: () => queries.download(org, id),
    delete: () => queries.delete(org, id)
  }
  return {
    perform: (command: CommandOf<typeof models.job>) => accepted(calls[command]()),
    observe: async () => {
      // A runner may be what ends a cancelled job.
      await advance("1 minute")
      return (await queries.list(org))[0]?.status ?? "gone"
    },
    close
  }
}

await fc.assert(follows(models.job, start), { seed: 1, numRuns: 3 })
console.log("A background query follows the model")
