import { createDouble } from "@firebreak/testing"
import { onTestFinished } from "vitest"
import { org } from "../../fixtures.js"

export const host = (role, address, mode = "visibility_only") => ({ labels: { role }, address, mode, agent: true })

export const webToDb = { name: "sql", from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }

/** A web server and its database, both with agents and in one mode. */
export const shop = (mode = "visibility_only", others = {}) => ({
  workloads: { web: host("web", "10.0.0.1", mode), db: host("db", "10.0.0.2", mode), ...others },
  ruleSets: { Shop: { rules: [webToDb] } }
})

export const startShop = async (estate = shop()) => {
  const double = await createDouble({ estate })
  onTestFinished(() => double.close())
  const { engine, ids, fleet } = double
  await fleet.sync()
  const preview = (request = {}) => engine.previews.preview(org, request)
  let batches = 0
  return {
    ...double,
    preview,
    previewMode: (name, enforcementMode = "full", request = {}) =>
      preview({ suppose: [{ workloads: [ids.workload(name)], enforcementMode }], ...request }),
    connect: (from, to, service, names = {}) => fleet.connect({ from, to, service, ...names }),
    update: async (name, patch) => {
      await engine.workloads.update(org, ids.workload(name), patch)
      await fleet.sync()
    },
    /** Posts a batch as a host's agent. */
    report: async (name, batch) => {
      const { auth_username, secret } = fleet.agent(name).state.pairing
      const response = await double.fetch("/agent/v1/flows", {
        method: "POST",
        headers: { authorization: `Basic ${btoa(`${auth_username}:${secret}`)}`, "content-type": "application/json" },
        body: JSON.stringify({ batch_id: `test-${batches++}`, flows: [], ...batch })
      })
      return { status: response.status, body: await response.json() }
    }
  }
}

/** Each tightened host's strength of evidence, and then the causes of its caveats. */
export const evidenceOf = ({ evidence }) =>
  Object.fromEntries(
    evidence.hosts.map(({ workload, strength, caveats }) => [
      workload.name,
      [strength, ...caveats.map(({ cause }) => cause)].join(" ")
    ])
  )
