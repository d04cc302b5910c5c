import { admins, everyRole, globals, reads, row, writes } from "../table.js"

const profiles = "~/container_clusters/:cluster/container_workload_profiles"

export default async ({ add, ids }) => {
  await add("~/container_clusters", { name: "cluster" })
  const profile = await add(profiles, { name: "profile" })

  return [
    ...reads("~/container_clusters", globals),
    ...writes("~/container_clusters", admins, { name: "new" }),
    row("POST ~/container_clusters/:id/token", admins),
    row("GET ~/container_clusters/:id/service_backends", globals),
    ...reads(profiles, globals),
    ...writes(profiles, admins, { name: "new" }),
    row(`PUT ${profiles}/update`, admins, { body: { container_workload_profiles: [profile], description: "changed" } }),
    ...reads("~/container_workloads", everyRole, { at: { id: ids.container_clusters }, answers: 404 }),
    row("PUT /agent/v1/cluster", 401)
  ]
}
