import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { accountWith, describeInBrowser, expectSound, openAs, startServer, textOf } from "./support.js"

const examples = new URL("../../../examples/rollout/", import.meta.url)

describeInBrowser("the console's overview", () => {
  it("shows progress and alarms, and leads to an application's hosts", async () => {
    const server = await startServer("--demo")
    const reason = "<img src=x onerror=alert(1)>"
    await server.ok("POST", "/orgs/1/quarantine", { address: "10.1.3.11", reason })
    await server.ok("POST", "/orgs/1/analysis/assertions", {
      name: "No SSH",
      reaches: "never",
      services: [{ proto: 6, port: 22 }]
    })
    const page = await openAs(server)
    const main = page.getByRole("main")
    for (const text of [reason, "1 assertion is broken", "No SSH: ", "1 pending change", "Ransomware protection"])
      await textOf(main).toContain(text)
    // A new server has one day of history, so an earlier one is added to the answer.
    await page.route(/\/analysis\/rollout\?/, async (route) => {
      const json = await (await route.fetch()).json()
      json.ransomware.history.unshift({ date: "2020-01-01", coverage_percent: 10 })
      await route.fulfill({ json })
    })
    await page.reload()
    await page.getByRole("img", { name: /^Coverage from 2020-01-01: 10% to [\d-]+: \d+%$/ }).scrollIntoViewIfNeeded()
    await page.unrouteAll({ behavior: "wait" })
    await expectSound(page, "overview")
    await page.getByRole("link", { name: "See the assertions" }).click()
    await textOf(page.getByRole("list", { name: "Assertions" })).toContain("No SSH")
    await page.goBack()

    await page.getByRole("link", { name: /^support .*prod/ }).click()
    const names = page.getByRole("table", { name: "Workloads" }).getByRole("link")
    await textOf(names).toMatch(/^(support-\S+\n){10}support-worker-prod-3$/)
    await page.goBack()
    await page.getByRole("link", { name: "List them" }).click()
    await textOf(names).toMatch(/^(finance-\S+\n){16}infra-backup-prod-1\ninfra-dns-prod-1$/)

    for (const role of ["ruleset_viewer", "workload_manager"]) {
      const scoped = await openAs(server, "/", await accountWith(server, role, "app=payments"))
      await scoped.waitForLoadState("networkidle")
      await scoped.getByRole("link", { name: "Workloads" }).click()
      await textOf(scoped.getByRole("table").getByRole("link")).toBe(
        "payments-api-prod-1\npayments-api-prod-2\npayments-db-prod-1"
      )
      await scoped.getByRole("link", { name: "payments-db-prod-1" }).click()
      await textOf(scoped.getByRole("main")).toContain("10.1.2.21")
      await scoped.locator("[aria-busy=true]").first().waitFor({ state: "hidden" })
    }
  })

  it("leads an empty org from its first spreadsheet to a provisioned policy and a pairing key", async () => {
    const server = await startServer()
    const page = await openAs(server)
    const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")]
    const follow = (name: string) => page.getByRole("link", { name, exact: true }).click()
    const press = (name: string | RegExp) => page.getByRole("button", { name }).click()
    const importFile = async (name: string, asked: string, submit: string) => {
      await textOf(main).toContain(asked)
      await page.locator("[type=file]").setInputFiles(fileURLToPath(new URL(name, examples)))
      await press(submit)
    }
    await follow("Import a flow log")
    await textOf(main).toContain("Drop flow logs here")
    await page.goBack()
    await textOf(main).toContain("There are no workloads yet")
    await expectSound(page, "empty")
    await follow("Import a spreadsheet")
    await importFile("servers.csv", "Drop a spreadsheet", "Import 6 workloads")
    await textOf(main).toContain("Created 6 workloads")

    await follow("Overview")
    await textOf(main).toContain("No traffic is recorded")
    await expectSound(page, "no-traffic")
    await follow("Import a flow log")
    await importFile("flows.csv", "Drop flow logs here", "Import 8 flows")
    await follow("See the map")
    await page.getByRole("button", { name: /^shop \| prod, 3 hosts/ }).waitFor()
    await expectSound(page, "first-map")

    await follow("Overview")
    await follow("See suggestions")
    await page.getByLabel("Select all on this page").check()
    await press(/^Apply \d selected/)
    await press("Write to the draft")
    await follow("Review the draft")
    await press("Provision all")
    await dialog.getByRole("button", { name: /^Provision/ }).click()
    await dialog.waitFor({ state: "hidden" })
    expect(await server.get("/orgs/1/sec_policy/active/rule_sets")).toMatchObject([{ name: "shop" }])

    await follow("Overview")
    await follow("List them")
    await follow("shop-db-1")
    await press("Pair its agent")
    await press("Make a pairing key")
    await textOf(dialog).toMatch(/firebreak-agent pair --server[^]*role\s+db/)
  })
})
