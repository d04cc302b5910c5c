import type { Page } from "playwright-core"
import { expect, it } from "vitest"
import { accountWith, choose, describeInBrowser, expectSound, openAs, startServer, textOf } from "./support.js"

const partsOf = (page: Page) => {
  const map = page.getByRole("application", { name: "Map" })
  return {
    map,
    panel: page.getByRole("region", { name: "Details" }),
    legend: page.getByRole("group", { name: "Legend" }),
    card: (name: string) => map.locator(`[data-node][title="${name}"]`),
    link: (name: string) => map.locator(`[data-link][aria-label^="${name}"]`),
    drawn: () => expect.poll(() => map.locator("[data-link]").count(), { timeout: 60_000 })
  }
}

/** Clicks on a link's line, since the middle of its box may be anywhere. */
const clickLink = async (page: Page, name: string) => {
  const { x, y } = await partsOf(page)
    .link(name)
    .evaluate((link) => {
      const line = link.querySelector("path")
      return Array.from({ length: 19 }, (_, n) => line.getPointAtLength((line.getTotalLength() * (n + 1)) / 20))
        .map((point) => point.matrixTransform(line.getScreenCTM()))
        .map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }))
        .find(({ x, y }) => link.contains(document.elementFromPoint(x, y)))
    })
  await page.mouse.click(x, y)
}

describeInBrowser("the console's map", () => {
  it("shows links by verdict, says why, and adds the rule for one to the draft", async () => {
    const server = await startServer("--demo")
    const draw = (body: object) => server.ok("POST", "/orgs/1/analysis/map", body)
    const [folded, whole] = [await draw({ fold_shared: true }), await draw({})]
    const page = await openAs(server, "/map")
    const { map, panel, legend, card, link, drawn } = partsOf(page)
    await drawn().toBe(folded.num_links)
    await textOf(legend).toContain(`${folded.num_folded_links} links folded`)
    await expectSound(page, "map")
    const dashesOf = (verdict: string) =>
      map
        .locator(`[data-verdict=${verdict}] .line`)
        .first()
        .evaluate((line) => getComputedStyle(line).strokeDasharray)
    expect(new Set(await Promise.all(["allowed", "potentially_blocked", "blocked"].map(dashesOf))).size).toBe(3)

    await link("shop | prod to payments | prod: Allowed").waitFor({ state: "attached" })
    await page.getByRole("radio", { name: "Draft" }).click()
    await clickLink(page, "shop | prod to payments | prod: Partly blocked")
    for (const text of ["shop-worker-prod-", "No rule allows it", "At the destination", "In the ruleset “Payments”"])
      await textOf(panel).toContain(text)
    await page.reload()
    await panel.getByRole("button", { name: "Add to the draft" }).waitFor()
    await expectSound(page, "map-link")
    const countRules = async () =>
      (await server.get("/orgs/1/sec_policy/draft/rule_sets?name=Payments"))[0].rules.length
    const rulesBefore = await countRules()
    await panel.getByRole("button", { name: "Add to the draft" }).click()
    await link("shop | prod to payments | prod: Allowed").waitFor({ state: "attached" })
    expect(await countRules()).toBe(rulesBefore + 1)

    await panel.getByRole("link", { name: "Search and download" }).click()
    await textOf(page.getByRole("table", { name: "Flows" })).toContain("payments-api-prod-1")
    await page.goBack()
    await panel.getByRole("button", { name: "Close" }).click()

    await clickLink(page, "shop | dev to shop | prod: Blocked")
    for (const text of ["No rule is suggested for tcp/5432", "Keep non-production out of production"])
      await textOf(panel).toContain(text)
    await page.keyboard.press("Escape")

    await legend.getByRole("button", { name: /^Allowed/ }).click()
    await expect.poll(() => map.locator("[data-link][data-verdict=allowed]").count()).toBe(0)
    await legend.getByRole("button", { name: /^Allowed/ }).click()
    await page.getByRole("checkbox", { name: "Fold shared services" }).click()
    await drawn().toBe(whole.num_links)
    await legend.getByRole("button", { name: /shared service/ }).click()
    await textOf(panel).toContain("udp/53")
    await expectSound(page, "map-shared")
    await page.getByRole("checkbox", { name: "Fold shared services" }).click()
    await drawn().toBe(folded.num_links)

    await card("shop | prod").click()
    await textOf(panel).toContain("Going to")
    await expectSound(page, "map-group")
    await panel.getByRole("button", { name: "Only its traffic" }).click()
    await card("hr | prod").waitFor({ state: "detached" })
    await card("shop | prod").click()
    await panel.getByRole("button", { name: "Open host by host" }).click()
    await link("shop-lb-prod-1 to shop-web-prod-2: Allowed").waitFor({ state: "attached" })
    await page.reload()
    await card("shop-lb-prod-1").waitFor()
    await expectSound(page, "map-opened")
    await page.getByRole("button", { name: "Close the group" }).click()

    await page.getByRole("button", { name: /^Group by/ }).click()
    await page.getByRole("menuitemcheckbox", { name: "Role" }).click()
    await page.keyboard.press("Escape")
    await link("shop | prod | lb to shop | prod | web").waitFor({ state: "attached" })
    await expectSound(page, "map-roles")
    await choose(page, "Window", "Between dates")
    await page.getByLabel("Last day").fill("2020-01-01")
    await textOf(page.getByRole("main")).toContain("No recorded traffic matches")
  })

  it("works from the keyboard and as a table, and offers a rule only to those who may write it", async () => {
    const server = await startServer("--demo")
    const page = await openAs(server, "/map", await accountWith(server, "read_only"))
    const { map, panel, card } = partsOf(page)
    await card("hr | prod").waitFor()
    const focused = () => page.evaluate(() => document.activeElement.getAttribute("title"))
    await page.getByRole("checkbox", { name: "Fold shared services" }).focus()
    await page.keyboard.press("Tab")
    expect(await focused()).not.toBeNull()
    await card("hr | prod").focus()
    const before = await card("hr | prod").boundingBox()
    await page.keyboard.press("+")
    expect((await card("hr | prod").boundingBox()).width).toBeGreaterThan(1.3 * before.width)
    await page.keyboard.press("0")
    await page.keyboard.press("ArrowLeft")
    expect((await card(await focused()).boundingBox()).x).toBeLessThan(before.x)
    await card("hr | prod").focus()
    await page.keyboard.press("Enter")
    await panel.getByRole("list", { name: "Within" }).getByRole("button").press("Enter")
    await textOf(panel).toContain("Ransomware spreads through")
    expect(await panel.getByRole("button", { name: "Add to the draft" }).count()).toBe(0)
    await page.keyboard.press("Escape")
    await expect.poll(focused).toBe("hr | prod")

    // A drag moves the map, and chooses nothing.
    await panel.waitFor({ state: "detached" })
    const { x, y } = await card("hr | prod").boundingBox()
    await page.mouse.move(x + 10, y + 10)
    await page.mouse.down()
    await page.mouse.move(x + 70, y + 10, { steps: 3 })
    await page.mouse.up()
    expect((await card("hr | prod").boundingBox()).x).toBeCloseTo(x + 60, -1)
    expect(await panel.count()).toBe(0)

    const drawn = await map.locator("[data-link]").count()
    await page.getByRole("radio", { name: "Table" }).click()
    const rows = page.getByRole("table", { name: "Links" }).locator("tbody tr")
    await expect.poll(() => rows.count()).toBe(drawn)
    await page.getByRole("button", { name: "Active policy" }).click()
    await textOf(rows.first()).toMatch(/Blocked|Partly blocked/)
    await expectSound(page, "map-table")
    await rows.getByRole("button", { name: /Offices to hr \| prod/ }).click()
    await textOf(panel).toContain("192.168.10.31 → hr-db-prod-1")

    const scoped = await openAs(
      server,
      "/map?policy=draft",
      await accountWith(server, "ruleset_manager", "app=payments")
    )
    const theirs = partsOf(scoped)
    await theirs.card("shop | prod").click()
    expect(await theirs.card("hr | prod").count()).toBe(0)
    await theirs.panel.getByRole("button", { name: /^payments \| prod/ }).waitFor()
    expect(await theirs.panel.getByRole("button", { name: "Open host by host" }).count()).toBe(0)
    await theirs.panel.getByRole("button", { name: /^payments \| prod/ }).click()
    await textOf(theirs.panel).toContain("a host outside your scope → payments-api-prod-")
    await expectSound(scoped, "map-scoped")
    expect(await theirs.panel.innerText()).not.toContain("shop-worker")
  })

  it("starts empty, then draws every link of 500 groups, and keeps their names as text", async () => {
    const server = await startServer()
    const page = await openAs(server, "/map")
    await textOf(page.getByRole("main")).toContain("No traffic has been recorded yet")
    await expectSound(page, "map-empty")
    await page.getByRole("link", { name: "Import a flow log" }).click()
    await textOf(page.getByRole("main")).toContain("Drop flow logs here")
    await page.goBack()

    // Each /24 outside the inventory is a group.
    const name = "<img src=x onerror=alert(1)>"
    await server.ok("POST", "/orgs/1/sec_policy/draft/ip_lists", { name, ip_ranges: [{ from_ip: "10.0.0.0/24" }] })
    const end = (n: number) => ({ ip: `10.${(n % 500) >> 8}.${(n % 500) & 255}.1` })
    const flows = Array.from({ length: 500 }, (_, n) =>
      [n + 1, n + 23].map((to) => ({ src: end(n), dst: end(to), service: { proto: 6, port: 443 } }))
    )
    await server.ok("POST", "/orgs/1/agents/bulk_traffic_flows", flows.flat())
    await page.reload()
    const { map, panel, drawn } = partsOf(page)
    await drawn().toBe(1000)
    const places = await map
      .locator("[data-node]")
      .evaluateAll((cards) => cards.map(({ style }) => style.left + style.top))
    expect(new Set(places).size).toBe(500)
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/map-500.png` })
    await page.getByRole("combobox", { name: "Find on the map" }).fill("<img")
    await page.getByRole("option", { name }).click()
    await textOf(panel.getByRole("heading", { level: 2 })).toBe(name)
    await panel.getByRole("button", { name: "Open address by address" }).click()
    await map.getByRole("button", { name: "10.0.0.1", exact: true }).waitFor()
  })
})
