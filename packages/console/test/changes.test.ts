import type { Page } from "playwright-core"
import { describe, expect, it } from "vitest"
import type { Server } from "../../../test-support/command.js"
import { actorsOf, entriesOf, partyOf } from "../app/changes/notation.js"
import { accountWith, choose, describeInBrowser, expectSound, openAs, startServer, textOf } from "./support.js"

const draft = "/orgs/1/sec_policy/draft"
const hostile = `<img src=x onerror=alert(1)>, "to": {all}`

const pendingNames = async (server: Server) =>
  Object.values(await server.get("/orgs/1/sec_policy/pending"))
    .flat()
    .map(({ name }) => name)
    .toSorted()
const latest = async (server: Server) => (await server.get("/orgs/1/sec_policy"))[0]
const named = async (server: Server, path: string, name: string) =>
  (await server.get(path)).find((record) => (record.name ?? record.value) === name)
const label = async (server: Server, value: string) => ({
  label: { href: (await named(server, "/orgs/1/labels", value)).href }
})
const addService = (server: Server, name: string, port: number) =>
  server.ok("POST", `${draft}/services`, { name, service_ports: [{ proto: 6, port }] })
const addRule = async (server: Server, ruleSet: string, rule: object) =>
  server.ok("POST", `${(await named(server, `${draft}/rule_sets`, ruleSet)).href}/sec_rules`, {
    enabled: true,
    resolve_labels_as: { consumers: ["workloads"], providers: ["workloads"] },
    ...rule
  })

const button = (within: Pick<Page, "getByRole">, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true })
const badge = (page: Page) =>
  textOf(page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Changes" }))

describe("a rule's line in a diff", () => {
  it("is cut only where the notation has a separator, whatever a name holds", () => {
    const line = String.raw`{ name: "a, \"b\": {c]", from: [{ "a: b": [web, "!x, y"] }, "ipList:A, B"], to: all, enabled: false }`
    const fields = new Map(entriesOf(line))
    expect([...fields.keys()]).toEqual(["name", "from", "to", "enabled"])
    expect(fields.get("name")).toBe(String.raw`"a, \"b\": {c]"`)
    expect(actorsOf(fields.get("from"))).toEqual([
      { key: "a: b", kind: "a: b", text: "web", exclusion: false },
      { key: "a: b", kind: "a: b", text: "x, y", exclusion: true },
      { kind: "IP list", text: "A, B" }
    ])
    expect(actorsOf(String.raw`{ role: "web\u200b" }`)).toMatchObject([{ kind: "role", text: String.raw`"web\u200b"` }])
  })

  it("tells an exclusion and a group from a value that starts with their sign, as a suggestion's terms do", () => {
    const parties = [
      { kind: "env group", text: "Test", exclusion: true },
      { kind: "env", text: "!dev", exclusion: false }
    ]
    expect(actorsOf(`{ env: ["!@Test", "=!dev"] }`)).toMatchObject(parties)
    expect(["env=!@Test", "env==!dev"].map(partyOf)).toMatchObject(parties)
    expect(actorsOf(String.raw`{ env: "!dev\u200b" }`)).toMatchObject([{ exclusion: true }])
    expect(actorsOf("{}")).toEqual([])
  })
})

describeInBrowser("changes in the console", () => {
  it("provisions exactly what was read, compares versions and rolls back", async () => {
    const server = await startServer("--demo")
    const first = (await latest(server)).version
    const page = await openAs(server, "/changes")
    const dialog = page.getByRole("dialog")
    await badge(page).toMatch(/^Changes\s+1\s/)
    const lines = page.getByRole("group", { name: "Ruleset Payments" }).getByRole("listitem")
    await textOf(lines).toMatch(/The shop takes payments[^]*The shop's web tier takes payments/)

    await textOf(lines.locator("mark")).toMatch(/^role\s+web$/)
    const { newly_blocked } = await server.ok("POST", "/orgs/1/analysis/preview", {})
    await textOf(page.getByRole("alert")).toContain(`block ${newly_blocked.flows} recorded flows`)
    await textOf(page.getByRole("table", { name: "Newly blocked" })).toMatch(/worker[^]*tcp\/8443[^]*Payments/)
    await expectSound(page, "pending")

    await button(page, "Provision all").click()
    await dialog.getByLabel("Message").fill(hostile)
    expect(await button(dialog, "Provision 1 change").isDisabled()).toBe(true)
    await dialog.getByLabel(/^Block \d+ recorded flows/).check()
    await addService(server, hostile, 7001)
    await button(dialog, "Provision 1 change").click()
    await textOf(dialog).toContain("Nothing was changed")
    await textOf(dialog.getByRole("group", { name: /^Service/ })).toContain(hostile)
    expect((await latest(server)).version).toBe(first)
    expect(await dialog.getByLabel("Message").inputValue()).toBe(hostile)
    expect(await button(dialog, "Provision 2 changes").isDisabled()).toBe(true)
    await expectSound(page, "provision")

    await dialog.getByLabel(/^Block \d+ recorded flows/).check()
    await button(dialog, "Provision 2 changes").click()
    await page.getByText("Nothing is pending.").waitFor()
    await badge(page).toBe("Changes")
    expect(await latest(server)).toMatchObject({ version: first + 1, commit_message: hostile })
    await expectSound(page, "nothing-pending")

    await page.getByRole("link", { name: "Versions" }).click()
    await textOf(page.getByRole("row", { name: "Active" })).toContain(hostile)
    await expectSound(page, "versions")
    await page.getByRole("link", { name: `Version ${first + 1}` }).click()
    await page.waitForURL(/compare/)
    await page.reload()
    await textOf(page.getByRole("group", { name: "Ruleset Payments" })).toContain("web tier takes payments")
    await expectSound(page, "compare")

    await addService(server, "Unrelated", 7002)
    await button(page, `Roll back to version ${first}`).click()
    await textOf(dialog).toContain("1 other change stays in the draft")
    await textOf(dialog.getByRole("table", { name: "Newly allowed" })).toContain("tcp/8443")
    await expectSound(page, "rollback")
    await button(dialog, `Roll back to version ${first}`).click()
    await dialog.waitFor({ state: "hidden" })
    expect((await latest(server)).version).toBe(first + 2)
    expect((await server.get(`/orgs/1/changes/diff?from=${first}&to=active`)).changes).toEqual([])
    await choose(page, "To", "The draft")
    await textOf(page.getByRole("main").getByRole("group")).toMatch(/^Service\s+Unrelated(?![^]*Payments)/)
  })

  it("takes a chosen part with what it needs, guards assertions, reverts, and keeps to the caller's roles", async () => {
    const server = await startServer("--demo")
    const [shop, hr, db] = [await label(server, "shop"), await label(server, "hr"), await label(server, "db")]
    const jump = await label(server, "jump")
    const promise = { reaches: "never", sources: [hr, db], destinations: [jump], services: [{ proto: 6, port: 7001 }] }
    await server.ok("POST", "/orgs/1/analysis/assertions", { name: "HR stays off the jump host", ...promise })
    const { href } = await addService(server, "Reports", 7001)
    await addRule(server, "Core services", { consumers: [hr], providers: [jump], ingress_services: [{ href }] })
    const list = await server.ok("POST", `${draft}/ip_lists`, {
      name: "Partners",
      ip_ranges: [{ from_ip: "192.0.2.0/24" }]
    })
    const [rule] = (await named(server, `${draft}/rule_sets`, "Shop")).rules.filter(({ description }) =>
      /replicate/.test(description)
    )
    await server.ok("PUT", rule.href, { ingress_services: [...rule.ingress_services, { proto: 6, port: 7003 }] })

    const reader = await openAs(server, "/changes", await accountWith(server, "read_only"))
    await textOf(reader.getByRole("table", { name: "Broken assertions" })).toContain("HR stays off the jump host")
    expect(await reader.getByRole("button", { name: /Provision|Revert/ }).count()).toBe(0)
    expect(await reader.getByRole("checkbox").count()).toBe(0)
    await reader.getByRole("link", { name: "Versions" }).click()
    await reader.getByRole("table", { name: "Versions" }).waitFor()
    expect(await reader.getByRole("button", { name: /Roll back/ }).count()).toBe(0)

    const scoped = await openAs(server, "/changes", await accountWith(server, "ruleset_provisioner", "app=shop"))
    await button(scoped, /^Provision 1 of/).click()
    await textOf(scoped.getByRole("dialog").locator("mark")).toBe("tcp/7003")
    await button(scoped, "Provision 1 change").click()
    await scoped.getByRole("dialog").waitFor({ state: "hidden" })
    expect(await scoped.getByRole("main").innerText()).not.toContain("Payments")
    expect(await pendingNames(server)).toEqual(["Core services", "Partners", "Payments", "Reports"])

    const page = await openAs(server, "/changes")
    const dialog = page.getByRole("dialog")
    await page.getByLabel("Select Core services").click()
    await textOf(page.getByRole("main")).toContain("cannot go without the pending changes to “Reports”")
    await expectSound(page, "needs")
    await button(page, "Include them").click()
    await button(page, "Provision 2 selected").waitFor()
    await page.reload()
    await button(page, "Provision 2 selected").click()
    await textOf(dialog.getByRole("table", { name: "Broken assertions" })).toContain("HR stays off the jump host")
    expect(await button(dialog, "Provision 2 changes").isDisabled()).toBe(true)
    await dialog.getByLabel("Break 1 assertion all the same").check()
    await button(dialog, "Provision 2 changes").click()
    await dialog.waitFor({ state: "hidden" })
    expect(await pendingNames(server)).toEqual(["Partners", "Payments"])

    await addRule(server, "Shop", {
      consumers: [{ ip_list: { href: list.href } }],
      providers: [shop],
      ingress_services: [{ href }]
    })
    await page.reload()
    await button(page, "Revert Partners").click()
    await button(dialog, "Include them").click()
    await server.ok("PUT", list.href, { description: "Edited meanwhile" })
    await button(dialog, "Revert 2 changes").click()
    await textOf(dialog).toMatch(/Nothing was reverted[^]*Edited meanwhile/)
    expect(await pendingNames(server)).toEqual(["Partners", "Payments", "Shop"])
    await expectSound(page, "revert")
    await addService(server, "Unrelated", 7002)
    await button(dialog, "Revert 2 changes").click()
    await badge(page).toMatch(/^Changes\s+2\s/)
    expect(await pendingNames(server)).toEqual(["Payments", "Unrelated"])

    await page.goto(`${server.url}/console/#/administration/events?type=sec_rule.create`)
    await page.getByRole("link", { name: "sec_rule.create" }).first().click()
    await textOf(dialog).toMatch(/IP list\s+\d+ \(deleted\)/)

    await page.goto(`${server.url}/console/#/administration/events?type=sec_rule.update`)
    await page.getByRole("link", { name: "sec_rule.update" }).first().click()
    await textOf(dialog).toContain("7003")
    await page.goto(`${server.url}/console/#/administration/events?type=rule_set.create`)
    await page.getByRole("link", { name: "rule_set.create" }).first().click()
    await textOf(dialog.locator(".pill")).toMatch(/(role|app|env)\s+[a-z]/)
    await expectSound(page, "ruleset-event")
  })
})
