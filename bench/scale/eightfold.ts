// Building a million workloads through the API takes a long time, so the large estate's are copied in storage instead.
import { randomUUID } from "node:crypto"
import { cpSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { WorkloadId } from "@firebreak/core"
import { Catalog, type EncodedRecord, type Head, origin } from "@firebreak/core/ports"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { Array as Arr, Effect, Either } from "effect"
import { AgentId } from "../../packages/core/src/records/agents.js"
import type { Workload } from "../../packages/core/src/records/workloads.js"
import { copyOf, copyOfEstate, referenceOf, type Roster, rosterOf } from "./estate.js"

const [copies, copiesWithAgents] = [7, 3]

/** The estate's addresses are in 10.0.0.0/8, and each copy has the next such block. */
const moved = (address: string, copy: number): string => address.replace(/^10\./, `${10 + copy}.`)

const multiply = (original: Roster): Effect.Effect<Roster, unknown, Catalog> =>
  Effect.gen(function* () {
    const catalog = yield* Catalog
    const stored = yield* catalog.changesSince(origin)
    const bodiesOf = (kind: string) =>
      new Map(
        stored.records.flatMap((record) => (record.kind === kind ? [[record.id, record.body ?? ""] as const] : []))
      )
    const credentials = bodiesOf("agent_credential")
    const secrets = new Map(original.agents.map(({ workload, secret }) => [workload, secret]))
    const hosts = [...bodiesOf("workload").values()]
      .map((body): Workload => JSON.parse(body))
      .filter(({ deletedAt }) => deletedAt === null)
    const [workloads, agents] = [[...original.workloads], [...original.agents]]
    let [head, ordinal]: [Head, number] = [stored.head, stored.records.length]

    const recordsOf = (host: Workload, copy: number): Array<EncodedRecord> => {
      const [id, hostname] = [WorkloadId.make(randomUUID()), `${host.hostname}-${copy}`]
      const agent =
        copy <= copiesWithAgents && host.agent ? { ...host.agent, id: AgentId.make(agents.length + 1) } : null
      const workload: Workload = {
        ...host,
        ...{ id, agent, hostname, name: hostname, externalDataReference: referenceOf(workloads.push(id) - 1) },
        interfaces: host.interfaces.map((each) => ({ ...each, address: each.address && moved(each.address, copy) })),
        addresses: host.addresses.map((each) => ({ ...each, address: moved(each.address, copy) }))
      }
      const records = [{ kind: "workload", id: String(id), body: JSON.stringify(workload) }]
      if (agent !== null) {
        const credential = { ...JSON.parse(credentials.get(String(host.agent?.id)) ?? ""), id: agent.id, workload: id }
        records.push({ kind: "agent_credential", id: String(agent.id), body: JSON.stringify(credential) })
        agents.push({ authUsername: `agent_1_${agent.id}`, secret: secrets.get(host.id) ?? "", workload: id })
      }
      return records.map((record) => ({ ...record, orgId: 1, ordinal: ++ordinal }))
    }

    for (const copy of Arr.range(1, copies)) {
      const [since, records] = [head, hosts.flatMap((host) => recordsOf(host, copy))]
      head = { revision: since.revision + 1, token: randomUUID() }
      yield* catalog.transact(since, () => Either.right({ head, records, archived: [], events: [], lease: null }))
    }
    return { workloads, agents }
  })

/** A data folder with the policy of an estate of `size` workloads, eight times its workloads and four times its agents. */
export const copyOfEightfold = (size: number, keep?: string): Promise<string> =>
  copyOf(
    `eightfold-${size}`,
    async (folder) => {
      const original = await copyOfEstate(size, keep)
      const filename = join(folder, "firebreak.db")
      cpSync(join(original, "firebreak.db"), filename)
      const roster = await Effect.runPromise(Effect.provide(multiply(rosterOf(original)), sqliteStorage({ filename })))
      writeFileSync(join(folder, "roster.json"), JSON.stringify(roster))
    },
    keep
  )
