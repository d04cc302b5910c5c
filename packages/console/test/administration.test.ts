import type { Page } from "playwright-core"
import { expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import {
  accountWith,
  choose,
  describeInBrowser,
  expectSound,
  openAs,
  openPage,
  ownerAccount,
  pick,
  signIn,
  startServer,
  textOf
} from "./support.js"

const hostile = "<img src=x onerror=alert(1)>"

const button = (within: Pick<Page, "getByRole">, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true })
const tabs = (page: Page) => page.getByRole("navigation", { name: "Administration" }).getByRole("link")
const confirm = async (page: Page, name: string) => {
  await button(page.getByRole("dialog"), name).click()
  await page.getByRole("dialog").waitFor({ state: "hidden" })
}
const shownOnce = async (page: Page) => {
  await button(page, "Done").waitFor()
  const values = await page.getByRole("dialog").locator("pre").allInnerTexts()
  await confirm(page, "Done")
  return values
}
const statusWith = async (server: Server, [key, secret]: Array<string>) =>
  (
    await fetch(`${server.url}/api/v2/orgs/1/labels`, {
      headers: { authorization: `Basic ${btoa(`${key}:${secret}`)}` }
    })
  ).status

describeInBrowser("administration in the console", () => {
  it("invites a user with a scoped role, who makes a key, and then locks and removes them", async () => {
    const server = await startServer()
    await server.ok("POST", "/orgs/1/labels", { key: "app", value: "wiki" })
    await server.ok("POST", "/orgs/1/labels", { key: "role", value: "web" })
    const ada = { username: "ada@example.com", password: "A-long-password-12" }
    const page = await openAs(server, "/administration")
    const dialog = page.getByRole("dialog")
    const row = page.getByRole("row", { name: ada.username })
    const act = async (verb: string) => {
      await button(page, `Actions for ${ada.username}`).click()
      await page.getByRole("menuitem", { name: verb, exact: true }).click()
    }

    await button(page, "Invite a user").click()
    await dialog.getByLabel("E-mail address").fill("ada")
    await dialog.getByLabel("Full name").fill(hostile)
    await choose(dialog, "Role", "Ruleset manager")
    await pick(dialog, "Scope", "web")
    await button(dialog, "Invite").click()
    await textOf(dialog.locator(".field[data-invalid]")).toContain("must be an e-mail address")
    await dialog.getByLabel("E-mail address").fill(ada.username)
    await button(dialog, "Invite").click()
    await textOf(dialog.locator(".field[data-invalid]")).toContain("of the key role")
    await expectSound(page, "invite")
    await button(dialog, "Remove web").click()
    await pick(dialog, "Scope", "wiki")
    await button(dialog, "Invite").click()
    await button(page, "Done").waitFor()
    await expectSound(page, "invitation-link")
    const [firstLink] = await shownOnce(page)
    await textOf(row).toMatch(/onerror[^]*Invited[^]*Ruleset manager[^]*wiki/)
    await expectSound(page, "users")
    await act("Invite again")
    await button(dialog, "Make a new link").click()
    const [link] = await shownOnce(page)
    expect(link).toMatch(`${server.url}/console/#/invitation/`)
    expect(link).not.toBe(firstLink)

    const hers = await openPage(server, link.split("#")[1])
    await hers.getByLabel("New password", { exact: true }).fill(ada.password)
    await hers.getByLabel("New password again").fill(ada.password)
    await button(hers, "Set the password").click()
    await signIn(hers, ada)
    await hers.getByRole("link", { name: "Administration" }).click()
    await textOf(tabs(hers)).toBe("API keys\nHealth")
    await button(hers, "Make a key").click()
    await hers.getByLabel("Name").fill("Laptop")
    await hers.keyboard.press("Enter")
    const key = await shownOnce(hers)
    await textOf(hers.getByRole("table")).toContain(key[0])
    expect(await hers.content()).not.toContain(key[1])
    expect(await statusWith(server, key)).toBe(200)

    await page.reload()
    await act("Lock")
    await textOf(dialog).toMatch(/sessions end[^]*Ruleset manager[^]*Laptop/)
    await expectSound(page, "lock")
    await confirm(page, "Lock")
    await textOf(row).toContain("Locked")
    expect(await statusWith(server, key)).toBe(401)
    await act("Unlock")
    await confirm(page, "Unlock")
    expect(await statusWith(server, key)).toBe(200)
    await act("Remove")
    await confirm(page, "Remove")
    await row.waitFor({ state: "hidden" })
    expect(await server.get("/users")).toMatchObject([{ username: ownerAccount.username }])
  })

  it("gives and takes roles, and manages the keys of programs", async () => {
    const server = await startServer()
    const wiki = await server.ok("POST", "/orgs/1/labels", { key: "app", value: "wiki" })
    const group = await server.ok("POST", "/orgs/1/sec_policy/draft/label_groups", {
      name: "Intranet",
      key: "app",
      labels: [{ href: wiki.href }]
    })
    await server.ok("POST", "/orgs/1/sec_policy", {})
    const page = await openAs(server, "/administration/roles")
    const dialog = page.getByRole("dialog")
    const managers = () => server.get("/orgs/1/permissions?role=/orgs/1/roles/workload_manager")

    await button(page, "Give a role").click()
    await dialog.getByRole("radio", { name: "A group" }).click()
    await dialog.getByRole("textbox", { name: "Group" }).fill("cn=ops,dc=example,dc=com")
    await choose(dialog, "Role", "Workload manager")
    await pick(dialog, "Scope", "Intranet")
    await expectSound(page, "give-role")
    await confirm(page, "Give the role")
    const [given] = await managers()
    expect(given.scope[0].label_group.href).toBe(group.href.replace("draft", "active"))
    expect(await server.get(given.auth_security_principal.href)).toMatchObject({
      type: "group",
      name: "cn=ops,dc=example,dc=com"
    })
    await button(page, "Give a role").click()
    await dialog.getByRole("radio", { name: "Everybody" }).click()
    await confirm(page, "Give the role")
    await textOf(page.getByRole("row", { name: "Everybody" })).toContain("Read only")
    await expectSound(page, "roles")

    await button(page, `Take Owner from ${ownerAccount.username}`).click()
    await button(dialog, "Take it away").click()
    await textOf(dialog.getByRole("alert")).toContain("no owner who can log in")
    await confirm(page, "Cancel")
    await button(page, /^Take Workload manager/).click()
    await textOf(dialog).toContain("Every member of cn=ops")
    await confirm(page, "Take it away")
    expect(await managers()).toEqual([])

    await tabs(page).getByText("API keys").click()
    await button(page, "Add a service account").click()
    await dialog.getByLabel("Name").fill("Pipeline")
    await button(dialog, "Add it").click()
    await button(page, "Done").waitFor()
    await expectSound(page, "new-key")
    const old = await shownOnce(page)
    await button(page, "Make another key for Pipeline").click()
    await choose(dialog, "The key expires", "Never")
    await button(dialog, "Make the key").click()
    const renewed = await shownOnce(page)
    expect(await server.get("/orgs/1/api_keys?type=service_account")).toMatchObject([
      { expires_in_seconds: 90 * 86_400 },
      { expires_in_seconds: -1 }
    ])
    await expectSound(page, "keys")

    const reader = await openAs(server, "/administration/roles", await accountWith(server, "read_only"))
    await reader.getByRole("table", { name: "Roles" }).waitFor()
    await textOf(tabs(reader)).toBe("Roles\nAPI keys\nEvents\nHealth")
    expect(await reader.getByRole("main").getByRole("button").count()).toBe(0)
    await tabs(reader).getByText("API keys").click()
    await textOf(reader.getByRole("table", { name: "Keys of service accounts" })).toContain(old[0])
    await textOf(reader.getByRole("main").getByRole("button")).toBe("Make a key")

    await button(page, new RegExp(old[0])).click()
    await confirm(page, "Delete the key")
    expect([await statusWith(server, old), await statusWith(server, renewed)]).toEqual([401, 200])
    await button(page, "Delete the account Pipeline").click()
    await textOf(dialog).toContain("1 key.")
    await confirm(page, "Delete the account")
    expect(await statusWith(server, renewed)).toBe(401)
    await page.getByRole("table", { name: "Your keys" }).getByRole("button").click()
    await confirm(page, "Delete the key")
    expect((await server.call("GET", "/users")).status).toBe(401)
  })

  it("filters, pages and opens events, and shows health", async () => {
    const dataDir = ["--data-dir", scratchFolder()]
    const server = await Server.start(["--no-tls", ...dataDir])
    const labels = []
    for (let n = 1; n <= 30; n++)
      labels.push(await server.ok("POST", "/orgs/1/labels", { key: "app", value: `app-${n}.` }))
    const { href } = await server.ok("POST", "/orgs/1/workloads", { name: hostile, labels: [{ href: labels[0].href }] })
    await server.ok("PUT", href, { description: "Moved", labels: [{ href: labels[1].href }] })
    const page = await openPage(server, "/administration/events")
    await signIn(page, { ...ownerAccount, password: "wrong" })
    await page.getByRole("alert").waitFor()
    await signIn(page)
    const [dialog, rows] = [page.getByRole("dialog"), page.getByRole("table", { name: "Events" }).locator("tbody tr")]
    await textOf(rows.filter({ hasText: "workload.update" })).toContain(hostile)
    await expectSound(page, "events")

    await page.getByRole("link", { name: "workload.update" }).click()
    await dialog.waitFor()
    await page.reload()
    await textOf(dialog).toMatch(/added\s+app\s+app-2\.\s+removed\s+app\s+app-1\./)
    await expectSound(page, "event")
    await dialog.getByRole("link", { name: "All by this author" }).click()
    await button(page, `By ${ownerAccount.username}`).click()

    await choose(page, "Outcome", "Failed")
    await textOf(rows).toMatch(/^[^\n]*user\.authenticate\s+Failed\s+owner@example.com(?![^]*label)/)
    await rows.getByRole("link").first().click()
    await textOf(dialog).toContain("answered 401")
    await expectSound(page, "failed-event")
    await page.keyboard.press("Escape")
    await choose(page, "Outcome", "Any")
    await pick(page, "Type", "label.create")
    await textOf(rows.last()).toContain("app=app-6.")
    await button(page, "Older").click()
    await textOf(rows.first()).toContain("app=app-5.")
    expect(await button(page, "Older").isDisabled()).toBe(true)
    await page.getByLabel("Last day").fill("2020-01-01")
    await page.getByText("There are no such events.").waitFor()

    await tabs(page).getByText("Health").click()
    const [{ nodes }] = await server.get("/health")
    await textOf(page.getByRole("table", { name: "Servers" })).toContain(nodes[0].hostname)
    await firebreak(["listen-only", "on", ...dataDir])
    await firebreak(["metrics", "--write", "memory=1", ...dataDir])
    await button(page, "Check again").click()
    await textOf(page.getByRole("main")).toMatch(/Warning: .*memory/i)
    await textOf(page.getByRole("main")).toMatch(/listen.only/i)
    await expectSound(page, "health")
  })
})
