// Firebreak inside a program that does not use Effect: describe two hosts, write a rule, provision it, and ask.
import { createEngine, firstOrg as org, type WorkloadId } from "@firebreak/core"

// With no options the engine keeps everything in memory. Give it `storage` to keep it in SQLite or PostgreSQL.
const engine = await createEngine()

try {
  const webRole = await engine.labels.create(org, { key: "role", value: "web" })
  const dbRole = await engine.labels.create(org, { key: "role", value: "db" })

  const addHost = async (role: typeof webRole, address: string): Promise<WorkloadId> => {
    const { id } = await engine.workloads.create(org, {
      name: `${role.value}-1`,
      labels: [role.id],
      interfaces: [{ name: "eth0", address }],
      enforcementMode: "full"
    })
    // Only a host with an agent enforces policy, and so only it gives a verdict.
    await engine.agents.attach(org, id)
    return id
  }
  const source = { workload: await addHost(webRole, "10.0.0.1") }
  const destination = { workload: await addHost(dbRole, "10.0.0.2") }

  const ask = async (): Promise<void> => {
    const { decision, inbound } = await engine.decisions.explain(org, { source, destination, proto: 6, port: 5432 })
    console.log(`${decision}: ${inbound.reason}`)
  }

  await engine.ruleSets.create(org, {
    name: "Shop",
    scopes: [[]],
    rules: [
      {
        consumers: [{ label: webRole.id }],
        providers: [{ label: dbRole.id }],
        ingressServices: [{ proto: 6, port: 5432 }]
      }
    ]
  })

  // The rule is only a draft until it is provisioned.
  await ask()
  await engine.provisioning.provision(org, { message: "Let the web tier reach its database" })
  await ask()
} finally {
  await engine.close()
}
