import { filtered, inScope, managers, only, owners, policyReaders, reads, row, ruleWriters, writes } from "../table.js"

export default async ({ api, add, label, workload }) => {
  // It selects no workload, so no provision in the walk can break it.
  const nobody = [{ label: await add("~/labels", { key: "loc", value: "nowhere" }) }]
  const assertion = (name) => ({ name, reaches: "never", sources: nobody })
  await add("~/analysis/assertions", assertion("assertion"))

  const acceptance = { reason: "A scanner inside", source: { labels: [label] } }
  await add("~/analysis/acceptances", acceptance)

  await api.create("/orgs/1/agents/bulk_traffic_flows", "10.0.0.1,192.0.2.44,7443,6")
  const link = { by: ["app"], source: `group:${label.href.split("/").at(-1)}`, destination: "internet" }

  return [
    row("POST ~/analysis/map", filtered(policyReaders), { body: { by: ["app"], open: link.source } }),
    row("POST ~/analysis/map/flows", filtered(policyReaders), { body: { link } }),
    row("POST ~/analysis/suggestions", filtered(policyReaders), { body: {} }),
    row("POST ~/analysis/suggestions/apply", only("owner", "admin", ...managers), {
      body: { ids: ["gone"] },
      answers: 409
    }),
    ...reads("~/analysis/acceptances", inScope(policyReaders)),
    ...writes("~/analysis/acceptances", ruleWriters, acceptance, { reason: "changed" }),
    ...reads("~/analysis/assertions", policyReaders),
    ...writes("~/analysis/assertions", owners, assertion("new")),
    row("GET ~/analysis/assertions/:id/check", policyReaders),
    row("POST ~/analysis/preview", policyReaders),
    row("GET ~/analysis/blast_radius", inScope(policyReaders), { query: `workload=${workload.href}` })
  ]
}
