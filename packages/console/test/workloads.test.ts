import { readFileSync } from "node:fs"
import type { Page } from "playwright-core"
import { expect, it } from "vitest"
import type { Server } from "../../../test-support/command.js"
import { accountWith, choose, describeInBrowser, expectSound, openAs, pick, startServer, textOf } from "./support.js"

const hostOf = async (server: Server, name: string) =>
  (await server.get(`/orgs/1/workloads?name=${name}`)).find((host) => host.name === name)

const labelOf = async (server: Server, key: string, value: string) =>
  (await server.get(`/orgs/1/labels?key=${key}&value=${value}`)).find((label) => label.value === value)

const idOf = ({ href }) => href.split("/").at(-1)
const valueOf = ({ labels }, key: string) => labels.find((label) => label.key === key)?.value
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true })

describeInBrowser("the console's workloads", () => {
  it("searches, sorts and pages, and restores that from the URL", async () => {
    const server = await startServer()
    const page = await openAs(server, "/workloads")
    await textOf(page.getByRole("main")).toContain("There are no workloads yet.")
    const hosts = Array.from({ length: 52 }, (_, n) => ({ name: `host${100 + n}`, hostname: `vm${299 - n}` }))
    await server.ok("PUT", "/orgs/1/workloads/bulk_create", hosts)
    await page.reload()
    const table = page.getByRole("table", { name: "Workloads" })
    const names = table.getByRole("link")
    await button(page, "Next page").click()
    await textOf(names).toBe("host150\nhost151")
    await table.getByRole("button", { name: "Name", exact: true }).click()
    await textOf(names.first()).toBe("host151")
    await button(page, "Next page").click()
    await textOf(names).toBe("host101\nhost100")
    await page.reload()
    await textOf(names).toBe("host101\nhost100")

    await page.getByRole("searchbox").fill("vm24")
    await textOf(names).toBe("host151\nhost150")
    await table.getByRole("button", { name: "Hostname" }).click()
    await expect.poll(() => page.url()).toContain("sort=hostname")
    await table.getByRole("button", { name: "Hostname" }).click()
    await textOf(names).toBe("host150\nhost151")
    await page.getByRole("radio", { name: "Name", exact: true }).click()
    await textOf(page.getByRole("main")).toContain("No workload matches.")
  })

  it("relabels many after a preview, changes modes under the guard, exports and pairs", async () => {
    const server = await startServer("--demo")
    const page = await openAs(server, "/workloads?q=shop-db-prod&mode=full")
    const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")]
    const names = page.getByRole("table", { name: "Workloads" }).getByRole("link")
    await textOf(names).toBe("shop-db-prod-1\nshop-db-prod-2")
    await page.getByLabel("Select shop-db-prod-1").check()
    await button(page, "Select all 2 that match").click()
    await textOf(main).toContain("2 selected")
    await expectSound(page, "list")

    await button(page, "Relabel").click()
    await pick(dialog, "Labels to put on", "env=staging", /staging/)
    await dialog.getByLabel("Take off loc").check()
    await textOf(dialog).toMatch(/This would block \d+ recorded flows/)
    // The pending change, which would cut the shop's workers off from payments, is no part of it.
    await textOf(dialog.getByRole("table", { name: "Newly blocked", exact: true })).not.toContain("tcp/8443")
    await expectSound(page, "relabel")
    const second = await hostOf(server, "shop-db-prod-2")
    const cache = await labelOf(server, "role", "cache")
    await server.ok("PUT", "/orgs/1/workloads/set_labels", {
      workloads: [{ href: second.href }],
      labels: [{ href: cache.href }]
    })
    await button(page, "Relabel 2 hosts anyway").click()
    await textOf(dialog).toContain("shop-db-prod-2: Somebody else has changed it meanwhile.")
    const labelsOf = async (name: string) => {
      const host = await hostOf(server, name)
      return ["role", "env", "loc"].map((key) => valueOf(host, key))
    }
    expect(await labelsOf("shop-db-prod-1")).toEqual(["db", "staging", undefined])
    expect(await labelsOf("shop-db-prod-2")).toEqual(["cache", "prod", "virginia"])
    await dialog.getByRole("button", { name: /^Relabel 1 host/ }).click()
    await dialog.waitFor({ state: "hidden" })
    expect(await labelsOf("shop-db-prod-2")).toEqual(["cache", "staging", undefined])

    const hr = [await labelOf(server, "app", "hr"), await labelOf(server, "env", "prod")]
    await page.goto(`${server.url}/console/#/workloads?labels=${hr.map(idOf)}`)
    await textOf(names).toBe("hr-db-prod-1\nhr-web-prod-1")
    await page.getByLabel("Select all on this page").check()
    await button(page, "Change mode").click()
    await textOf(dialog.getByRole("table", { name: "What hr-db-prod-1 would lose" })).toMatch(
      /tcp\/445\s+from hr-web-prod-1/
    )
    await choose(dialog, "Revert unless confirmed", "After 10 minutes")
    await expectSound(page, "mode")
    await dialog.getByLabel("Override the guard").check()
    // An override does not reach traffic that was recorded after it was ticked.
    await expect.poll(() => button(page, "Put 2 hosts in full mode").isEnabled(), { timeout: 60_000 }).toBe(true)
    await server.ok("POST", "/orgs/1/agents/bulk_traffic_flows", [
      { src: { ip: "172.30.0.9" }, dst: { ip: "10.1.3.21" }, service: { proto: 6, port: 4444 } }
    ])
    await button(page, "Put 2 hosts in full mode").click()
    await textOf(dialog).toMatch(/objections have changed[^]*172.30.0.9/)
    expect(await dialog.getByLabel("Override the guard").isChecked()).toBe(false)
    await dialog.getByLabel("Override the guard").check()
    await button(page, "Put 2 hosts in full mode").click()
    await textOf(main).toContain("2 hosts are on trial.")
    const trials = async () =>
      (await server.ok("POST", "/orgs/1/enforcement/status", {})).hosts
        .map(({ workload, mode, revert }) => `${workload.name} ${mode} ${revert.mode}`)
        .sort()
    expect(await trials()).toEqual(["hr-db-prod-1 full visibility_only", "hr-web-prod-1 full selective"])
    await button(page, "Confirm the 2 that you started").waitFor()
    await expectSound(page, "trials")
    await page.getByRole("group", { name: "Trial of hr-db-prod-1" }).getByRole("button", { name: "Revert now" }).click()
    await textOf(main).toContain("1 host is on trial.")
    await button(page, "Confirm").click()
    await textOf(main).not.toContain("on trial.")
    expect(await trials()).toEqual([])
    expect((await hostOf(server, "hr-db-prod-1")).enforcement_mode).toBe("visibility_only")
    expect((await hostOf(server, "hr-web-prod-1")).enforcement_mode).toBe("full")

    await page.getByLabel("Select hr-web-prod-1").check()
    await button(page, "Change mode").click()
    await textOf(dialog).toContain("1 host would let through traffic that is blocked now.")
    await choose(dialog, "Revert unless confirmed", "After 10 minutes")
    await button(page, "Put 1 host in visibility only mode").click()
    await button(page, "Revert now").waitFor()
    await server.ok("POST", "/orgs/1/enforcement/confirm", { all: true, force: true })
    await button(page, "Revert now").click()
    await page.getByText("had ended already, so nothing was changed").waitFor()
    expect((await hostOf(server, "hr-web-prod-1")).enforcement_mode).toBe("visibility_only")

    await button(page, "Export all").click()
    const [saved] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("menuitem", { name: /xlsx/ }).click()
    ])
    const files = [{ name: saved.suggestedFilename(), base64: readFileSync(await saved.path(), "base64") }]
    expect(await server.ok("POST", "/orgs/1/workloads/import", { files, dry_run: true })).toMatchObject({
      changes: [],
      num_unchanged: (await server.get("/orgs/1/workloads?max_results=10000")).length
    })

    await page.goto(`${server.url}/console/#/workloads?pair=true`)
    await pick(dialog, "Labels of the host", "app=shop", /shop/)
    await expectSound(page, "pair")
    await button(page, "Make a pairing key").click()
    await textOf(dialog).toMatch(/FIREBREAK_ACTIVATION_CODE=\w+ firebreak-agent pair --server[^]*app\s+shop/)
    await expectSound(page, "pairing-key")
    const paired = await fetch(`${server.url}/agent/v1/pair`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({
        activation_code: /CODE=(\w+)/.exec(await dialog.innerText())[1],
        hostname: "new-1",
        os_id: "debian",
        interfaces: []
      })
    })
    const fresh = await server.get((await paired.json()).workload.href)
    expect(valueOf(fresh, "app")).toBe("shop")
    await button(page, "Done").click()
    await expect.poll(() => page.url()).not.toContain("pair=")
    await page.getByRole("searchbox").fill("new-1")
    await textOf(names).toBe("new-1")
    await page.getByRole("searchbox").fill("10.1.3.21")
    await textOf(names).toContain("hr-db-prod-1")

    // That agent never asks for its policy, so it cannot have tried a mode.
    await server.ok("POST", "/orgs/1/enforcement", {
      workloads: [{ href: fresh.href }],
      mode: "full",
      force: true,
      revert_after_seconds: 600
    })
    await page.reload()
    await button(page, "Confirm").click()
    await textOf(dialog).toContain("new-1 has not applied the mode yet")
    expect(await trials()).toHaveLength(1)
    await button(page, "Confirm anyway").click()
    await dialog.waitFor({ state: "hidden" })
    expect(await trials()).toEqual([])
  })

  it("shows all about one host, quarantines and releases it, and offers each role only what it may do", async () => {
    const server = await startServer("--demo")
    const path = `/workloads/${idOf(await hostOf(server, "hr-db-prod-1"))}`
    const page = await openAs(server, path)
    const [main, dialog, panel] = [page.getByRole("main"), page.getByRole("dialog"), page.getByRole("tabpanel")]
    await textOf(page.getByRole("table", { name: "Inbound rules" })).toMatch(/Always deny[^]*SQL Server[^]*HR/)
    await expectSound(page, "rules")

    await button(page, "Quarantine").click()
    const reason = dialog.getByLabel("Reason")
    await reason.fill("x".repeat(5000))
    await button(page, "Quarantine 1 host").click()
    await textOf(dialog).toContain("This must be text of")
    expect(await reason.inputValue()).toHaveLength(5000)
    const hostile = "<img src=x onerror=alert(1)>"
    await reason.fill(hostile)
    await expectSound(page, "quarantine")
    await button(page, "Quarantine 1 host").click()
    await textOf(main.getByRole("alert")).toMatch(/<img src=x onerror=alert\(1\)>[^]*It is in force at/)
    expect((await hostOf(server, "hr-db-prod-1")).quarantine.reason).toBe(hostile)
    await expectSound(page, "quarantined")
    await page.goto(`${server.url}/console/#/workloads?state=quarantined`)
    await page.getByLabel("Select hr-db-prod-1").check()
    await button(page, "Release").click()
    await textOf(dialog).toContain(hostile)
    await button(page, "Release 1 host").click()
    await textOf(main).not.toContain("hr-db-prod-1")
    expect((await hostOf(server, "hr-db-prod-1")).quarantine).toBeUndefined()

    await page.goto(`${server.url}/console/#${path}`)
    const tabs = {
      Flows: "tcp/445",
      "Risky ports": "Unprotected",
      "Blast radius": "an intruder here",
      History: "workload.release"
    }
    for (const [name, text] of Object.entries(tabs)) {
      await page.getByRole("tab", { name }).click()
      await textOf(panel).toContain(text)
      await expectSound(page, name.toLowerCase().replace(" ", "-"))
    }
    await page.reload()
    await textOf(panel).toContain("workload.quarantine")

    const offers = {
      read_only: [[], "", "Rules\nFlows\nRisky ports\nBlast radius\nHistory"],
      ruleset_viewer: [["app=hr"], "", "Rules\nFlows\nRisky ports\nBlast radius"],
      workload_manager: [["app=hr"], "Relabel\nChange mode", "Risky ports"]
    } as const
    for (const [role, [scope, actions, parts]] of Object.entries(offers)) {
      const theirs = await openAs(server, path, await accountWith(server, role, ...scope))
      await textOf(theirs.getByRole("tab")).toBe(parts)
      await textOf(theirs.locator(".page > header").getByRole("button")).toBe(actions)
      for (const tab of await theirs.getByRole("tab").all()) {
        await tab.click()
        await theirs.getByRole("tabpanel").locator(".table").first().waitFor()
      }
      await theirs.getByRole("main").getByRole("link", { name: "Workloads", exact: true }).click()
      await theirs.getByRole("table", { name: "Workloads" }).waitFor()
      const isManager = actions !== ""
      expect((await theirs.getByRole("checkbox").count()) > 0).toBe(isManager)
      expect(await button(theirs, "Pair a host").isVisible()).toBe(isManager)
      if (!isManager) continue
      await theirs.getByLabel("Select hr-db-prod-1").check()
      await button(theirs, "Relabel").click()
      await theirs.getByLabel("Take off loc").check()
      await textOf(theirs.getByRole("dialog")).toContain("there is no preview")
      await button(theirs, "Relabel 1 host").click()
      await expect.poll(async () => valueOf(await hostOf(server, "hr-db-prod-1"), "loc")).toBeUndefined()
    }
  })
})
