// One pairing key is used, disabled, revoked and left to expire.
import { firstOrg as org } from "@firebreak/core"
import { createDouble } from "@firebreak/testing"
import { accepted, type CommandOf, follows, models } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"

export const model = models.pairingKey({ uses: 3, lifespanMinutes: 3 })

export const start = async () => {
  const { engine, fleet, advance, close } = await createDouble()
  const profiles = engine.pairingProfiles
  const { id } = await profiles.create(org, { name: "Few", allowedUsesPerKey: 3, keyLifespan: 180 })
  const { activationCode } = await profiles.createKey(org, id)

  const call = (command: CommandOf<typeof model>): Promise<unknown> => {
    const hostname = `host-${fleet.agents.length}`
    if (command === "pair") return fleet.pair({ hostname, address: "10.0.0.1", activationCode })
    if (command === "revoke") return profiles.revokeKeys(org, id)
    if (typeof command === "object") return advance(`${command.waitMinutes} minutes`)
    return profiles.update(org, id, { enabled: command === "enable" })
  }

  return {
    perform: (command: CommandOf<typeof model>) => accepted(call(command)),
    observe: async () => (await engine.workloads.list(org)).total,
    close
  }
}

await fc.assert(follows(model, start), { seed: 1, numRuns: 3 })
console.log("A pairing key follows the model")
