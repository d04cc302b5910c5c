import { inScope, owners, policyReaders, reads, row, ruleWriters, writes } from "../table.js"

export default async ({ add, label, workload }) => {
  // It selects no workload, so no provision in the walk can break it.
  const nobody = [{ label: await add("~/labels", { key: "loc", value: "nowhere" }) }]
  const assertion = (name) => ({ name, reaches: "never", sources: nobody })
  await add("~/analysis/assertions", assertion("assertion"))

  const acceptance = { reason: "A scanner inside", source: { labels: [label] } }
  await add("~/analysis/acceptances", acceptance)

  return [
    ...reads("~/analysis/acceptances", inScope(policyReaders)),
    ...writes("~/analysis/acceptances", ruleWriters, acceptance, { reason: "changed" }),
    ...reads("~/analysis/assertions", policyReaders),
    ...writes("~/analysis/assertions", owners, assertion("new")),
    row("GET ~/analysis/assertions/:id/check", policyReaders),
    row("POST ~/analysis/preview", policyReaders),
    row("GET ~/analysis/blast_radius", inScope(policyReaders), { query: `workload=${workload.href}` })
  ]
}
