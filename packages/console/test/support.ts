// Drives the built console in Chromium against a real `firebreak serve`.
import { AxeBuilder } from "@axe-core/playwright"
import { existsSync } from "node:fs"
import { type Browser, chromium, type Locator, type Page } from "playwright-core"
import { afterAll, expect, onTestFinished } from "vitest"
import { owner, Server } from "../../../test-support/command.js"
import { describeWith } from "../../../test-support/requirement.js"

const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium"
let browser: Promise<Browser> | undefined

export const describeInBrowser = (name: string, body: () => void) =>
  describeWith(
    { isMet: existsSync(executablePath), advice: "Install chromium, or set CHROMIUM to its path." },
    name,
    () => {
      afterAll(async () => {
        await (await browser)?.close()
        browser = undefined
      })
      body()
    }
  )

export const ownerAccount = { username: owner.FIREBREAK_OWNER_USERNAME, password: owner.FIREBREAK_OWNER_PASSWORD }

/** A server for one test. Starting one takes seconds, so a test walks through several things. */
export const startServer = (...flags: Array<string>) => Server.start(["--no-tls", "--database", "memory", ...flags])

/** An account with one role, within these labels (`app=shop`). */
export const accountWith = async (server: Server, role: string, ...scope: Array<string>) => {
  const account = { username: `${role}@example.com`, password: "A-password-for-tests-1" }
  const { invitation_token } = await server.ok("POST", "/users", { username: account.username, type: "local" })
  await server.ok("POST", "/login_users/accept_invitation", { invitation_token, password: account.password })
  const principal = await server.ok("POST", "/orgs/1/auth_security_principals", {
    type: "user",
    name: account.username
  })
  const labels = (await server.get("/orgs/1/labels")).filter(({ key, value }) => scope.includes(`${key}=${value}`))
  await server.ok("POST", "/orgs/1/permissions", {
    role: { href: `/orgs/1/roles/${role}` },
    scope: labels.map(({ href }) => ({ label: { href } })),
    auth_security_principal: { href: principal.href }
  })
  return account
}

/**
 * A browser tab of its own at a path of the console. The test fails on an error in the browser's console, on a request to
 * anywhere else, and on an answer of 403, 404 or 5xx, which means that the console offered what the server refuses.
 * `others` and `refusals` are the further addresses and statuses that a test expects.
 */
export const openPage = async (
  server: { url: string },
  path = "/",
  others: Array<string> = [],
  refusals: Array<number> = []
): Promise<Page> => {
  const context = await (
    await (browser ??= chromium.launch({ executablePath }))
  ).newContext({ viewport: { width: 1360, height: 860 }, reducedMotion: "reduce" })
  context.setDefaultTimeout(60_000)
  const page = await context.newPage()
  const faults: Array<string> = []
  page.on("pageerror", (error) => faults.push(String(error)))
  page.on("console", (message) => {
    // Chromium logs every refusal, and those that a person can cause are no fault.
    const isRefusal = [401, 406, 409, 412, ...refusals].some((status) => message.text().includes(`status of ${status}`))
    const isOurs = !others.some((start) => message.location().url.startsWith(start))
    if (message.type() === "error" && isOurs && !isRefusal) faults.push(`${message.text()} ${message.location().url}`)
  })
  page.on("request", (request) => {
    if (![server.url, "blob:", "data:", ...others].some((start) => request.url().startsWith(start)))
      faults.push(request.url())
  })
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail")
      console.error(await page.locator("body").ariaSnapshot({ timeout: 5000 }).catch(String))
    const found = [...faults]
    await context.close()
    expect(found).toEqual([])
  })
  await page.goto(`${server.url}/console/#${path}`)
  return page
}

export const signIn = async (within: Page | Locator, { username, password } = ownerAccount) => {
  await within.getByLabel("Username").fill(username)
  await within.getByLabel("Password", { exact: true }).fill(password)
  await within.getByRole("button", { name: "Sign in", exact: true }).click()
}

export const openAs = async (server: { url: string }, path = "/", account = ownerAccount): Promise<Page> => {
  const page = await openPage(server, path)
  await signIn(page, account)
  await page.getByRole("heading", { level: 1 }).and(page.locator(".page h1")).waitFor()
  return page
}

/** Waits until the text of what a locator finds is as expected: `await textOf(row).toContain("Full")`. */
export const textOf = (locator: Locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join("\n"), { timeout: 60_000 })

export const choose = async (within: Page | Locator, label: string, option: string) => {
  const page = "page" in within ? within.page() : within
  await within.getByRole("button", { name: new RegExp(`${label}$`) }).click()
  await page.getByRole("option", { name: option, exact: true }).click()
}

/** Picks by name in a field that searches, such as that for labels. */
export const pick = async (within: Page | Locator, label: string, typed: string, option: string | RegExp = typed) => {
  const page = "page" in within ? within.page() : within
  await within.getByRole("combobox", { name: label, exact: true }).fill(typed)
  await page.getByRole("option", { name: option }).first().click()
  // The list stays open for another pick.
  await page.keyboard.press("Escape")
  await page.getByRole("listbox").waitFor({ state: "hidden" })
}

/** What every view must be: accessible, free of hrefs, and no wider than a phone. With SCREENSHOTS set to a folder, it leaves pictures there. */
export const expectSound = async (page: Page, name: string) => {
  await page.locator("[aria-busy=true]").first().waitFor({ state: "hidden" })
  const shoot = (look: string) =>
    process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${look}.png` })
  await shoot("light")
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze()
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 200)).join(" ")}`)).toEqual(
    []
  )
  expect(await page.locator("body").innerText()).not.toMatch(/\/orgs\/\d+\/(?!.*curl)/)
  const wide = page.viewportSize()
  await page.emulateMedia({ colorScheme: "dark" })
  await page.setViewportSize({ width: 375, height: 760 })
  await shoot("dark-phone")
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375)
  await page.emulateMedia({ colorScheme: "light" })
  await page.setViewportSize(wide)
}
