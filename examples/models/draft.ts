// A property test of a state machine: random commands go to the REST API and to a model, and the two must agree.
import { createDouble } from "@firebreak/testing"
import { accepted, type CommandOf, follows, models } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"

// The model knows one policy object: what its draft holds, what is pending, and what each version held.
export const start = async () => {
  const { client, close } = await createDouble()
  const find = async (pversion: string) =>
    (await client.services.list({ params: { pversion }, query: { name: "Shop" } }))[0]

  // Put the calls of your own integration here.
  const call = async (command: CommandOf<typeof models.draft>): Promise<unknown> => {
    const href = (await find("draft"))?.href
    if (command === "provision") return client.provisioning.provision({ body: {} })
    if (command === "revert") return client.provisioning.revertAll()
    if (command === "delete") return client.services.delete(href ? { href } : { params: { id: 999 } })
    if ("restore" in command) return client.provisioning.restore({ params: { pversion: command.restore } })
    const body = { name: "Shop", service_ports: [{ proto: 6, port: command.write }] }
    return href ? client.services.update({ href, body }) : client.services.create({ body })
  }

  return {
    perform: (command: CommandOf<typeof models.draft>) => accepted(call(command)),
    observe: async () => {
      const [draft, active] = [await find("draft"), await find("active")]
      const portOf = (service: typeof draft) => service?.service_ports?.[0]?.port ?? null
      return {
        draft: draft?.update_type === "delete" ? null : portOf(draft),
        pending: draft?.update_type ?? null,
        active: portOf(active),
        version: (await client.provisioning.version({ params: { pversion: "active" } })).version
      }
    },
    close
  }
}

// A failure is shrunk to the shortest sequence that still fails, and reported with its seed.
await fc.assert(follows(models.draft, start), { seed: 1, numRuns: 3 })
console.log("Drafts, provisions, reverts and restores follow the model")
