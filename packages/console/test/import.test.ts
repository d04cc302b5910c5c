import { gzipSync } from "node:zlib"
import type { Page } from "playwright-core"
import { expect, it } from "vitest"
import { accountWith, choose, describeInBrowser, expectSound, openAs, startServer, textOf } from "./support.js"

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true })

const chooseFile = async (page: Page, name: string, content: string | Buffer) => {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: /^Choose (other )?files$/ }).press("Enter")
  ])
  await chooser.setFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) })
}

const dropFile = async (page: Page, name: string, content: string | number) => {
  const dataTransfer = await page.evaluateHandle(
    ([name, content]) => {
      const transfer = new DataTransfer()
      transfer.items.add(new File([typeof content === "number" ? new Uint8Array(content) : content], name))
      return transfer
    },
    [name, content] as const
  )
  await page.locator(".file-drop").dispatchEvent("drop", { dataTransfer })
}

describeInBrowser("the console's imports", () => {
  it("imports a spreadsheet once its columns are corrected and its dry run is read", async () => {
    const server = await startServer("--demo")
    const hostOf = async (name: string) => (await server.get(`/orgs/1/workloads?hostname=${name}`))[0]
    const page = await openAs(server, "/import")
    const main = page.getByRole("main")
    await expectSound(page, "import")

    await dropFile(page, "assets.csv", "Asset,Owner\nnas-9,Ann\n")
    await textOf(main.getByRole("alert")).toContain("has no header with a column of hostnames")
    await expectSound(page, "sheet-unread")
    await page.getByLabel("Heading of a column").fill("Asset")
    await button(page, "Try again with that").click()
    await textOf(page.getByRole("table", { name: "Changes" })).toContain("nas-9")

    const hostile = "<img src=x onerror=alert(1)>"
    const rows = ["Servers, March", "Host Name;IP Address;Application;Stage;Owner", "shop-db-prod-1;;shop;Staging;Ann"]
    await chooseFile(
      page,
      "servers.csv",
      [...rows, `nas-1;10.99.0.5/24;${hostile};PROD;Bo`, "nas-2;10.99.0.256;;;Bo"].join("\r\n")
    )
    await textOf(main).toContain("servers.csv: 3 rows under the header in row 2")
    await choose(page, "Stage", "Label: env")
    await textOf(main).toMatch(/This would block \d+ recorded flows/)
    await textOf(page.getByRole("table", { name: "Changes" })).toContain(hostile)
    await textOf(page.getByRole("table", { name: "Problems" })).toContain("10.99.0.256")
    const submit = button(page, "Import 2 workloads anyway")
    expect(await submit.isDisabled()).toBe(true)
    await page.getByLabel("Leave out the rows that have a problem").check()
    await expectSound(page, "sheet")

    const dev = (await server.get("/orgs/1/labels?key=env&value=dev"))[0]
    const workloads = [{ href: (await hostOf("shop-db-prod-1")).href }]
    await server.ok("PUT", "/orgs/1/workloads/set_labels", { workloads, labels: [{ href: dev.href }] })
    await submit.click()
    await textOf(main).toContain("so nothing was imported")
    expect(await hostOf("nas-1")).toBeUndefined()
    await textOf(page.getByRole("table", { name: "Changes" })).toContain("dev → staging")
    await page.getByRole("button", { name: /^Import 2 workloads/ }).click()
    await textOf(main).toContain("Created 1 workload and 1 label, and updated 1 workload.")
    expect((await hostOf("nas-1")).labels.map(({ value }) => value).sort()).toEqual([hostile, "prod"])
    expect((await hostOf("shop-db-prod-1")).labels).toContainEqual(expect.objectContaining({ value: "staging" }))
    expect(await hostOf("nas-2")).toBeUndefined()

    const manager = await openAs(server, "/import?kind=flows", await accountWith(server, "workload_manager", "app=hr"))
    await dropFile(manager, "hr.csv", "hostname,description\nhr-db-prod-1,Payroll\n")
    await textOf(manager.getByRole("main")).toContain("there is no preview")
    await button(manager, "Import 1 workload").click()
    await expect.poll(async () => (await hostOf("hr-db-prod-1")).description).toBe("Payroll")
    const reader = await openAs(server, "/import", await accountWith(server, "read_only"))
    await textOf(reader.getByRole("heading", { level: 1 })).toBe("No access")
  })

  it("imports a gzipped flow log once, with corrected columns and its time zone, and undoes that", async () => {
    const server = await startServer()
    const imports = () => server.get("/orgs/1/traffic_flows/imports")
    const page = await openAs(server, "/import?kind=flows")
    const main = page.getByRole("main")
    await dropFile(page, "huge.log", 24 * 2 ** 20)
    await textOf(main.getByRole("alert")).toMatch(/takes 23 MiB.*firebreak import flows/)
    await expectSound(page, "logs-too-large")

    const day = new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 10)
    const lines = [5432, 443, "many"].map((port) => `${day} 12:00:00;10.0.0.1;10.0.0.2;${port};tcp;allow`)
    const log = ["Time;Quelle;Ziel;Dienst;Protocol;Action", ...lines].join("\n")
    await chooseFile(page, "firewall.csv.gz", gzipSync(log))
    await textOf(main.getByRole("alert")).toContain("firewall.csv.gz has no column for the source")
    await expectSound(page, "logs-unread")
    for (const [column, field] of Object.entries({ Quelle: "Source", Ziel: "Destination", Dienst: "Destination port" }))
      await choose(page, column, field)
    await textOf(page.getByRole("table", { name: "The first flows" })).toContain("tcp/5432")
    await textOf(page.getByRole("table", { name: "Skipped" })).toContain("firewall.csv.gz, line 4")
    await choose(page, "Zone of the times that name none", "Asia/Tokyo")
    await expectSound(page, "logs")
    expect(await imports()).toEqual([])
    await button(page, "Import 2 flows").click()
    await textOf(main).toContain("Imported 2 flows.")
    expect(await imports()).toMatchObject([{ num_flows: 2, timestamp_range: { first_detected: `${day}T03:00:00Z` } }])

    await dropFile(page, "again.csv", log)
    await textOf(main).toContain("again.csv is the same as firewall.csv.gz of import 1, and counts once.")
    await expectSound(page, "logs-again")
    await button(page, "Start again").click()
    await button(page, "Undo import 1").click()
    await expectSound(page, "undo")
    await button(page, "Take out 2 flows").click()
    await textOf(main).toContain("No flow logs are imported.")
    expect(await imports()).toEqual([])
  })
})
