import { admins, everyRole, globals, inScope, only, reads, row } from "../table.js"

const vulnerability = { name: "flaw", score: 50 }
const series = [{ property: "num_managed_workloads", resolution: "day" }]
const report = { name: "scan", report_type: "scanner" }

export default async ({ api, ids, label }) => {
  await api.send("PUT", `/orgs/1/vulnerabilities/${(ids.vulnerabilities = "flaw")}`, vulnerability)
  await api.send("PUT", `/orgs/1/vulnerability_reports/${(ids.vulnerability_reports = "scan")}`, report)

  return [
    row("GET ~/reports/risk_summary", globals),
    row("POST ~/reports/time_series_statistics", globals, { body: series }),
    row("POST ~/reports/risk_summary/ransomware_timeseries_statistics", globals, { body: series }),
    row("GET ~/workloads/:id/risk_details", inScope(everyRole)),
    row("GET ~/app_groups/risk_summary", everyRole),
    row("GET ~/app_groups/:id/risk_details", inScope(everyRole), {
      at: { id: label.href.split("/").at(-1) },
      hiddenFrom: only("ruleset_viewer")
    }),
    row("GET ~/settings", everyRole),
    row("PUT ~/settings", admins, { body: { num_assets_requiring_ransomware_protection: 5 } }),
    ...reads("~/vulnerabilities", everyRole),
    row("POST ~/vulnerabilities", admins, { body: [{ reference_id: "new", ...vulnerability }] }),
    row("PUT ~/vulnerabilities/:id", admins, { body: vulnerability }),
    row("DELETE ~/vulnerabilities/:id", admins),
    ...reads("~/vulnerability_reports", everyRole),
    row("PUT ~/vulnerability_reports/:id", admins, { body: report }),
    row("DELETE ~/vulnerability_reports/:id", admins)
  ]
}
