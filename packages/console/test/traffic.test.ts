import { parse } from "csv-parse/sync"
import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { accountWith, choose, describeInBrowser, expectSound, openAs, pick, startServer, textOf } from "./support.js"

describeInBrowser("the console's traffic", () => {
  it("searches by ends, services, verdicts and window, restores the search, and downloads it", async () => {
    const server = await startServer("--demo")
    const program = "=<img src=x onerror=alert(1)>,%"
    const seen = new Date(Date.now() - 20 * 86_400_000).toISOString()
    await server.ok("POST", "/orgs/1/agents/bulk_traffic_flows", [
      {
        src: { ip: "172.30.0.9" },
        dst: { ip: "10.1.3.21" },
        service: { proto: 6, port: 4444, process_name: program },
        timestamp_range: { first_detected: seen, last_detected: seen }
      }
    ])
    const page = await openAs(server, "/traffic")
    const rows = page.getByRole("table", { name: "Flows" }).locator("tbody tr")
    const column = (n: number) =>
      expect.poll(
        async () =>
          [...new Set(await rows.locator(`td:nth-child(${n}) span:first-child:not(span *)`).allInnerTexts())].sort(),
        { timeout: 60_000 }
      )
    await expect.poll(() => rows.count(), { timeout: 60_000 }).toBe(50)
    await expectSound(page, "traffic")
    await page.getByRole("button", { name: /^Show 200 more/ }).click()
    await expect.poll(() => rows.count()).toBe(250)

    // Labels of different keys must all match.
    await pick(page, "Destinations", "app=hr", "app hr")
    await textOf(page.getByRole("search")).toContain("hr")
    await pick(page, "Destinations", "role=db", "role db")
    await column(2).toEqual(["hr-db-prod-1"])
    await pick(page, "Services", "1433/TCP", "Port tcp/1433")
    await column(1).toEqual(["192.168.10.31", "hr-web-prod-1"])
    await page.getByRole("button", { name: "Leave some out" }).click()
    await pick(page, "Except sources", "Offices", "IP list Offices")
    await column(1).toEqual(["hr-web-prod-1"])
    await page.reload()
    await column(1).toEqual(["hr-web-prod-1"])
    await expectSound(page, "traffic-search")
    await page.getByRole("button", { name: "Remove Offices" }).click()
    await page.getByRole("checkbox", { name: "Potentially blocked" }).click()
    await column(1).toEqual(["192.168.10.31"])

    await page.getByRole("link", { name: "Clear the search" }).click()
    await pick(page, "Sources", "172.30.0.0/16")
    await textOf(rows).toContain(program)
    await pick(page, "Services", program, /^Program/)
    await page.reload()
    await textOf(page.getByRole("search")).toContain(program)
    const saved = page.waitForEvent("download")
    await page.getByRole("button", { name: "Download CSV" }).click()
    const [, ...records] = parse(readFileSync(await (await saved).path()))
    expect(records).toEqual([expect.arrayContaining(["172.30.0.9", "4444", `'${program}`])])
    expect(await server.get("/orgs/1/traffic_flows/async_queries")).toEqual([])

    await choose(page, "Window", "The last 7 days")
    await textOf(page.getByRole("main")).toContain("No recorded flow matches")
    await choose(page, "Window", "Between dates")
    await page.getByLabel("Last day").fill("2020-01-01")
    await textOf(page.getByRole("main")).toContain("No recorded flow matches")
    await page.getByLabel("Last day").fill(seen.slice(0, 10))
    await textOf(rows).toContain("172.30.0.9")

    const scoped = await openAs(server, "/traffic", await accountWith(server, "ruleset_viewer", "app=payments"))
    const theirs = scoped.getByRole("table").locator("tbody tr")
    await theirs.first().waitFor()
    expect((await theirs.allInnerTexts()).filter((row) => !row.includes("payments-"))).toEqual([])
    expect(await theirs.getByRole("link").count()).toBe(0)
    const theirFile = scoped.waitForEvent("download")
    await scoped.getByRole("button", { name: "Download CSV" }).click()
    expect(readFileSync(await (await theirFile).path(), "utf8")).not.toContain("hr-db")
  })
})
