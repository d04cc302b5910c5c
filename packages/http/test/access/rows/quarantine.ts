import { admins, everyRole, filtered, inScope, row } from "../table.js"

export default async ({ api, fill, label, workload }) => {
  const cutOff = await api.create(fill("~/workloads"), { name: "inside-and-cut-off", labels: [label] })
  await api.send("POST", fill("~/quarantine"), { workloads: [{ href: cutOff.href }], reason: "Test" })

  return [
    row("GET ~/quarantine", filtered(everyRole)),
    row("POST ~/quarantine", admins, { body: { workloads: [workload], reason: "Test" } }),
    row("POST ~/quarantine/release", admins, { body: { all: true } }),
    row("POST ~/quarantine/status", inScope(everyRole), { body: { workloads: [workload] } }),
    row("GET ~/quarantine/settings", everyRole),
    row("PUT ~/quarantine/settings", admins, { body: { responders: ["192.0.2.0/24"] } })
  ]
}
