import { describe, expect, it } from "vitest"
import { complaint, org, start, times } from "../support.js"

const file = (content: string | Uint8Array) => ({
  name: "Host List.csv",
  base64: Buffer.from(content).toString("base64")
})

describe("the routes of workload sheets", () => {
  it("answer an import with what was read, changed and skipped", async () => {
    const { send, read } = await start()
    const files = [file("Asset,env,Owner\nweb,prod,Ann\n,dev,Bo")]
    const { status, body } = await send("POST", `${org}/workloads/import`, {
      files,
      map: [{ column: "Asset", field: "hostname" }],
      skip_problems: true
    })
    const [{ href }] = await read(`${org}/workloads`)
    const place = { file: "Host List.csv", sheet: null }
    expect(status).toBe(200)
    expect(body).toEqual({
      outcome: "applied",
      stopped_because: null,
      needs_force: false,
      sheets: [
        {
          ...place,
          not_read_because: null,
          header_row: 1,
          num_rows: 2,
          columns: [
            { heading: "Asset", field: "hostname" },
            { heading: "env", field: "label:env" },
            { heading: "Owner", field: null }
          ]
        }
      ],
      new_labels: [{ key: "env", value: "prod", is_applied: true }],
      changes: [
        {
          ...place,
          row: 2,
          action: "create",
          workload: { href },
          name: "web",
          fields: [
            { field: "hostname", before: null, after: "web" },
            { field: "label:env", before: null, after: "prod" }
          ],
          is_applied: true
        }
      ],
      num_unchanged: 0,
      problems: [{ ...place, row: 3, cause: "invalid_value", reason: "It has no hostname, name or address" }],
      notes: [{ ...place, row: 2, cause: "no_address", reason: expect.any(String) }],
      preview: expect.objectContaining({ outcome: "inconclusive" })
    })
  })

  it("take base64 of any length and in lines, and give a long answer whole", async () => {
    const { send } = await start()
    const { base64 } = file(`host,description\n${times(1500, (at) => `h${at},${"é".repeat(20)}`).join("\n")}`)
    const files = [{ name: "a.csv", base64: base64.replace(/.{76}/g, "$&\n") }]
    const { body } = await send("POST", `${org}/workloads/import`, { files, dry_run: true })
    expect(body).toMatchObject({ outcome: "planned", changes: { length: 1500 }, preview: { judged_flows: 0 } })
    expect(body.changes.at(-1)).toMatchObject({ workload: null, fields: [{}, { after: "é".repeat(20) }] })
  })

  it.each([
    [{ files: [] }, /^files must be a list of 1 to 100/],
    [{ files: [{ name: "a.csv", base64: "host,ip" }] }, /^files\[0\].base64 must be base64/],
    [{ files: [file("a,b")] }, /Host List.csv has no header/]
  ])("refuse what cannot be read (%#)", async (request, message) => {
    const { send } = await start()
    expect(await complaint(send("POST", `${org}/workloads/import`, request))).toMatch(message)
  })

  it.each([
    ["", "workloads.csv"],
    ["?format=xlsx", "workloads.xlsx"]
  ])("export a file that the import takes as it is, and that changes nothing: %s", async (query, name) => {
    const { read, send, workload } = await start()
    for (const hostname of ["=cmd()", "b"]) await workload(hostname, { description: "é".repeat(30_000) })
    const exported = await read(`${org}/workloads/export${query}`)
    expect(exported.name).toBe(name)
    const { body } = await send("POST", `${org}/workloads/import`, { files: [exported] })
    expect(body).toMatchObject({ changes: [], num_unchanged: 2 })
  })
})
