import { admins, reads, row } from "../table.js"

const importOf = (digit) => ({
  digest: digit.repeat(32),
  formats: ["csv"],
  num_batches: 1,
  from_seconds: 0,
  to_seconds: 2 ** 32,
  read_at_seconds: 0,
  continues: [],
  skipped: [],
  files: [{ name: "flows.csv", bytes: 1, digest: digit.repeat(32), start_digest: null, known_bytes: 0 }]
})

export default async ({ add }) => {
  const path = "~/traffic_flows/imports"
  await add(path, importOf("1"))
  return [
    ...reads(path, admins),
    row(`GET ${path}/files`, admins),
    row(`GET ${path}/handovers`, admins),
    row(`POST ${path}/addresses`, admins, { body: { names: ["web"] } }),
    row(`POST ${path}`, admins, { body: importOf("2") }),
    row(`POST ${path}/logs`, admins, {
      body: { files: [{ name: "a.csv", base64: btoa("10.0.0.1,10.0.0.2,22,tcp") }] }
    }),
    row(`POST ${path}/:id/batches`, admins, { body: { number: 1, flows: [], files: [], lines: [] } }),
    row(`DELETE ${path}/:id`, admins)
  ]
}
