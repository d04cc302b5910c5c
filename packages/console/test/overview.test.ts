import { expect, it } from "vitest"
import { accountWith, describeInBrowser, expectSound, openAs, startServer, textOf } from "./support.js"

describeInBrowser("the console's overview and workloads", () => {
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
    await expectSound(page, "overview")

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

  it("leads an empty org through its first steps, and pages a long list", async () => {
    const server = await startServer()
    const page = await openAs(server)
    await textOf(page.getByRole("main")).toContain("Import a spreadsheet")
    await expectSound(page, "empty")
    await server.ok(
      "PUT",
      "/orgs/1/workloads/bulk_create",
      Array.from({ length: 51 }, (_, n) => ({ name: `host${100 + n}` }))
    )
    await page.getByRole("link", { name: "Workloads" }).click()
    await page.getByRole("button", { name: "Next page" }).click()
    const names = page.getByRole("table").getByRole("link")
    await textOf(names).toBe("host150")
    await page.getByRole("searchbox").fill("host107")
    await textOf(names).toBe("host107")
    expect(page.url()).toContain("q=host107")
  })
})
