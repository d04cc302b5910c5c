import { everyRole, only, row } from "../table.js"

// A row outside the caller's scope is a problem of that row, and no refusal of the call. What an export holds
// is in base64, so core's tests check its scope.
export default async () => [
  row("POST ~/workloads/import", only("owner", "admin", "workload_manager"), {
    body: { files: [{ name: "a.csv", base64: btoa("hostname,app\nimported,ours") }] }
  }),
  row("GET ~/workloads/export", everyRole)
]
