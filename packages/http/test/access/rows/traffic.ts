import { expect, vi } from "vitest"
import { admins, everyRole, filtered, globals, owners, policyReaders, reads, row, writes } from "../table.js"

const anything = { include: [], exclude: [] }
const search = { sources: anything, destinations: anything, services: anything, policy_decisions: [], max_results: 10 }
const flow = "10.0.0.7,10.0.0.1,80,6"
const filter = { transmission: "broadcast", action: "drop", target: { proto: 17 } }

export default async ({ api, add, use, ids }) => {
  await api.create("/orgs/1/agents/bulk_traffic_flows", flow)
  await add("~/settings/traffic_collector", filter)
  const reaches = (href, status) => vi.waitFor(async () => expect((await api.read(href)).status).toBe(status), 30_000)

  const queryRows = async (path) => {
    const named = { query_name: "query", ...search }
    const { href } = (await api.send("POST", `/orgs/1/${path}`, named)).body
    await reaches(href, "completed")
    const own = { at: { id: href.split("/").at(-1) }, hiddenFrom: policyReaders }
    return [
      row(`GET ~/${path}`, policyReaders),
      row(`POST ~/${path}`, policyReaders, { body: named }),
      row(`GET ~/${path}/:id`, owners, own),
      row(`GET ~/${path}/:id/download`, owners, own),
      row(`PUT ~/${path}/:id`, owners, { ...own, answers: 406 }),
      row(`PUT ~/${path}/:id/update_rules`, owners, own),
      row(`DELETE ~/${path}/:id`, owners, own)
    ]
  }

  const job = await api.send("GET", "/orgs/1/labels", undefined, { prefer: "respond-async" })
  await reaches(use({ href: job.headers.get("location") }).href, "done")
  ids.datafiles = ids.jobs
  const ownJob = { at: { filename: "labels.json" }, hiddenFrom: everyRole }

  return [
    ...(await queryRows("traffic_flows/async_queries")),
    ...(await queryRows("traffic_flows_async_queries")),
    row("GET ~/jobs", everyRole),
    row("GET ~/jobs/:id", owners, ownJob),
    row("GET ~/datafiles/:id", owners, ownJob),
    row("GET ~/datafiles/:id/:filename", owners, ownJob),
    row("DELETE ~/jobs/:id", owners, ownJob),
    row("POST ~/agents/bulk_traffic_flows", admins, { body: flow }),
    row("POST ~/traffic_flows/traffic_analysis_queries", filtered(policyReaders), { body: search }),
    row("GET ~/traffic_flows/database_metrics", policyReaders),
    ...reads("~/settings/traffic_collector", globals),
    ...writes(
      "~/settings/traffic_collector",
      owners,
      { ...filter, transmission: "multicast" },
      { transmission: "multicast" }
    ),
    row("POST /agent/v1/flows", 401)
  ]
}
