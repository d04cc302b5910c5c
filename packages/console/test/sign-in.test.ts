import { expect, it } from "vitest"
import {
  accountWith,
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

describeInBrowser("signing in to the console", () => {
  it("refuses a wrong password, opens the page that was asked for, and signs out", async () => {
    const server = await startServer("--demo")
    expect(server.stdout).toContain(`${server.url}/console/`)
    const page = await openPage(server, "/workloads")
    await signIn(page, { ...ownerAccount, password: "wrong" })
    await textOf(page.getByRole("alert")).toContain("The username or the password is wrong")
    await expectSound(page, "sign-in")

    await signIn(page)
    await textOf(page.getByRole("heading", { level: 1 })).toBe("Workloads")
    await pick(page, "Labels", "payments")
    await textOf(page.getByRole("table")).not.toContain("hr-db")
    await expectSound(page, "workloads")
    const [cookie] = await page.context().cookies()
    expect(cookie).toMatchObject({ httpOnly: true, sameSite: "Strict", path: "/api/v2" })
    const scriptBytes = await page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .filter(({ name }) => name.endsWith(".js"))
        .reduce((sum, entry) => sum + entry.encodedBodySize, 0)
    )
    expect(scriptBytes).toBeGreaterThan(50_000)
    expect(scriptBytes).toBeLessThan(300_000)

    await page.getByRole("button", { name: ownerAccount.username }).click()
    await page.getByRole("menuitem", { name: "Sign out" }).click()
    await textOf(page.getByRole("heading", { level: 1 })).toBe("Sign in")
    expect(await page.context().cookies()).toEqual([])
  })

  it("accepts an invitation once, and shows at the field why a password is refused", async () => {
    const server = await startServer()
    const { invitation_token } = await server.ok("POST", "/users", { username: "new@example.com", type: "local" })
    const page = await openPage(server, `/invitation/${invitation_token}`)
    const setPassword = async (password) => {
      await page.getByLabel("New password", { exact: true }).fill(password)
      await page.getByLabel("New password again").fill(password)
      await page.getByRole("button", { name: "Set the password" }).click()
    }
    await setPassword("short")
    await textOf(page.locator(".field[data-invalid]")).toMatch(/New password\s+.*characters/)
    await expectSound(page, "invitation")
    await setPassword("A-long-password-12")
    await page.getByText("Your password is set").waitFor()
    expect(page.url()).not.toContain(invitation_token)
    expect((await server.get("/users")).at(-1).local_profile).toEqual({ pending_invitation: false })
  })

  it("changes a password, and keeps the screen while the user signs in again", async () => {
    const server = await startServer()
    const account = await accountWith(server, "read_only")
    const page = await openAs(server, "/workloads", account)
    await page.getByRole("searchbox").fill("typed before")
    await page.getByRole("button", { name: account.username }).click()
    await page.getByRole("menuitem", { name: "Change password" }).click()
    const password = "Another-password-34"
    await page.getByLabel("Current password").fill(account.password)
    await page.getByLabel("New password", { exact: true }).fill(password)
    await page.getByLabel("New password again").fill(password)
    await page.keyboard.press("Enter")

    const dialog = page.getByRole("dialog", { name: "Your session has ended" })
    await signIn(dialog, { ...account, password })
    await dialog.waitFor({ state: "hidden" })
    expect(await page.getByRole("searchbox").inputValue()).toBe("typed before")
  })

  it("ignores an auth token in a link that somebody else made", async () => {
    const server = await startServer()
    const auth = `Basic ${btoa(`${ownerAccount.username}:${ownerAccount.password}`)}`
    const answer = await fetch(`${server.url}/api/v2/login_users/authenticate?pce_fqdn=x`, {
      method: "POST",
      headers: { authorization: auth }
    })
    const page = await openPage(server, `auth_token=${(await answer.json()).auth_token}`)
    await textOf(page.getByRole("alert")).toContain("did not start in this tab")
    expect(await page.context().cookies()).toEqual([])
  })
})
