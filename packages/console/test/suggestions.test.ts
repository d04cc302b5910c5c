import { expect, it } from "vitest"
import { accountWith, choose, describeInBrowser, expectSound, openAs, pick, startServer, textOf } from "./support.js"

describeInBrowser("the console's suggestions", () => {
  it("are applied one by one or together, and a scan gets none", async () => {
    const server = await startServer("--demo")
    const pending = async (kind) =>
      ((await server.get("/orgs/1/sec_policy/pending"))[kind] ?? []).map(({ name }) => name)
    const page = await openAs(server)
    await page.getByRole("link", { name: "Suggest rules" }).click()
    const list = page.getByRole("table", { name: "Suggestions", exact: true })
    await textOf(list).toContain("In a new ruleset “analytics”")
    await textOf(list).toMatch(/Allow\s[^]*?\swith\s[^]*?, in or outside the scope, to reach/)
    await expectSound(page, "suggestions")

    await page.getByRole("tab", { name: /^Set apart/ }).click()
    await textOf(page.getByRole("row", { name: /wiki-web-prod-2/ })).toContain("tcp/445")
    await expectSound(page, "suggestions-apart")

    await page.getByRole("tab", { name: /^For review/ }).click()
    await textOf(list).toContain("Ransomware spreads through S-SMB")
    await page.getByRole("button", { name: /^Apply HR: / }).click()
    await textOf(page.getByRole("dialog")).toContain("1 of them is held for review")
    await expectSound(page, "suggestions-apply")
    await page.getByRole("button", { name: "Write to the draft" }).click()
    await textOf(page.getByRole("tabpanel")).toContain("Nothing is held for review")
    expect(await pending("rule_sets")).toContain("HR")

    await page.getByRole("tab", { name: /^Recommended/ }).click()
    await pick(page, "Hosts", "app=support", /support/)
    await page.reload()
    await page.getByRole("tab", { name: "Recommended (2)" }).waitFor()
    await page.getByLabel("Select all on this page").check()
    await page.getByRole("button", { name: "Apply 2 selected" }).click()
    await page.getByRole("button", { name: "Write to the draft" }).click()
    await textOf(page.getByRole("tabpanel")).toContain("No rule is recommended")
    const [support] = await server.get("/orgs/1/sec_policy/draft/rule_sets?name=support")
    expect(support.rules).toHaveLength(2)

    await choose(page, "Suggest", "A first step against ransomware")
    await textOf(page.getByRole("main")).toContain("Ransomware coverage is")
    await list
      .getByRole("row", { name: /As the boundary/ })
      .first()
      .getByRole("button")
      .click()
    await page.getByRole("button", { name: "Write to the draft" }).click()
    await expect.poll(() => pending("enforcement_boundaries"), { timeout: 60_000 }).toHaveLength(1)

    const viewer = await openAs(server, "/policy/suggestions", await accountWith(server, "ruleset_viewer", "app=build"))
    await textOf(viewer.getByRole("table")).toContain("“build”")
    expect(await viewer.getByRole("table").innerText()).not.toContain("analytics")
    expect(await viewer.getByRole("button", { name: /^Apply/ }).count()).toBe(0)
  })
})
