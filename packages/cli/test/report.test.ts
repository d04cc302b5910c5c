import { parse } from "csv-parse/sync"
import { Schema } from "effect"
import { describe, expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { asHtml } from "../src/report/html.js"
import { Report } from "../src/report/model.js"
import { on } from "./support/databases.js"
import { expectRefusal } from "./support/refusal.js"

const serve = async (...flags) => {
  const server = await Server.start([...on("memory"), ...flags])
  return { server, ask: (...args) => firebreak([...args, "--url", server.url]) }
}

describe("firebreak report", () => {
  it("lays one answer out as text, CSV and a page that needs nothing else, in which names stay text", async () => {
    const { server, ask } = await serve("--demo")
    const [name, app] = ['=cmd|"<script>alert(1)</script>",\u001b[2J', "<img src=x onerror='a'>"]
    const { href } = await server.ok("POST", "/orgs/1/labels", { key: "app", value: app })
    await server.ok("POST", "/orgs/1/workloads", { name, labels: [{ href }] })
    const formats = [["--json"], [], ["--format", "csv"], ["--format", "html"]]
    const [json, text, csv, html] = await Promise.all(
      formats.map(async (flags) => (await ask("report", ...flags)).stdout)
    )
    const { estate, rules, ready } = JSON.parse(json)

    expect(text).toContain(`of ${estate.total} hosts enforced (${estate.enforced_percent}%)`)
    expect(text).toMatch(
      /catalog \| prod +18 +100%[^]*Not ready[^]*Silent hosts[^]*Rules in use[^]*Ransomware coverage/
    )
    expect(text).not.toContain("\u001b")

    const rows = parse(csv, { columns: true, bom: true })
    expect(rows[0]).toMatchObject({ section: "estate", hosts: String(estate.total), unmanaged: "19" })
    expect(rows.filter(({ section }) => section === "used_rule").map(({ hits }) => Number(hits))).toEqual(
      rules.used.listed.map(({ hits }) => hits)
    )
    expect(rows).toContainEqual(expect.objectContaining({ section: "silent", name: `'${name}`, application: app }))

    expect(rows.filter((row) => row.section === "ready").map((row) => Number(row.hours_observed))).toEqual(
      ready.listed.map((host) => host.hours_observed)
    )
    expect(rows).toContainEqual(
      expect.objectContaining({ name: "shop-worker-dev-1", detail: expect.stringMatching(/^Agent not heard since/) })
    )

    expect(html).toContain("&#60;img src=x onerror=&#39;a&#39;&#62;")
    expect(html).toContain("there is no trend yet")
    expect(html).not.toMatch(/<(script|img|link)|url\(|https?:|NaN|undefined/)

    const later = JSON.parse(json)
    const [today] = later.ransomware.history
    later.ransomware.history.unshift({ ...today, date: "2025-03-01", coverage_percent: 10 })
    const page = asHtml(Schema.decodeUnknownSync(Report)(later))
    expect(page).toMatch(/up from 10% on 1 March 2025[^]*<svg class="plot"[^]*<svg class="plot"/)
    expect(page).not.toMatch(/NaN|undefined/)
  })

  it("has something to say of an empty org, and refuses two formats", async () => {
    const { ask } = await serve()
    expect((await ask("report")).stdout).toMatch(/0 of 0 hosts enforced \(0%\)\. No flows are recorded\./)
    expect((await ask("report", "--format", "html")).stdout).not.toMatch(/NaN|Infinity/)
    expectRefusal(await ask("report", "--json", "--format", "csv"), /cannot both be given/)
  })
})

describe("firebreak explain", () => {
  it("takes a domain name, unless a workload is called so", async () => {
    const { server, ask } = await serve("--demo")
    const explain = (...args) => ask("explain", "payments-api-prod-1", ...args, "tcp/443")
    expect((await explain("www.example.org")).stdout).toMatch(
      /: blocked\n.*No rule allows outbound TCP 443 to www\.example\.org\./
    )
    expect((await explain("www.example.org", "--address", "192.0.2.8")).stdout).toContain("to 192.0.2.8.")
    await server.ok("POST", "/orgs/1/workloads", { hostname: "www.example.org" })
    expect((await explain("www.example.org")).stdout).toContain("is unmanaged")
    expectRefusal(await explain("shop-db-prod-1", "--address", "192.0.2.8"), /goes with a domain name/)
  })
})
