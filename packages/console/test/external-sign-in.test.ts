import type { Page } from "playwright-core"
import { expect, it } from "vitest"
import type { Server } from "../../../test-support/command.js"
import { describeWith } from "../../../test-support/requirement.js"
import { freeradiusInstalled, sharedSecret, useFreeradius } from "../../connectors/test/login/support/freeradius.js"
import { simplesamlphpInstalled, useSimplesamlphp } from "../../connectors/test/login/support/simplesamlphp.js"
import {
  groupDn,
  oddName,
  reader,
  slapdInstalled,
  suffix,
  useSlapd
} from "../../connectors/test/login/support/slapd.js"
import { describeInBrowser, expectSound, openAs, openPage, signIn, startServer, textOf } from "./support.js"

const settings = "/authentication_settings"

const giveGroup = async (server: Server, name: string, role: string) => {
  const { href } = await server.ok("POST", "/orgs/1/auth_security_principals", { type: "group", name })
  const body = { role: { href: `/orgs/1/roles/${role}` }, scope: [], auth_security_principal: { href } }
  await server.ok("POST", "/orgs/1/permissions", body)
}

const signOut = async (page: Page, name: string) => {
  await page.getByRole("button", { name }).click()
  await textOf(page.getByRole("menuitem")).toContain("Sign out")
  expect(await page.getByRole("menuitem", { name: "Change password" }).count()).toBe(0)
  await page.getByRole("menuitem", { name: "Sign out" }).click()
  await textOf(page.getByRole("heading", { level: 1 })).toBe("Sign in")
}

const heading = (page: Page) => textOf(page.getByRole("heading", { level: 1 }))

describeInBrowser("signing in to the console with an account from elsewhere", () => {
  describeWith(slapdInstalled, "OpenLDAP", () => {
    const slapd = useSlapd()

    it("lets in a member of a group, and tells the others why not", async () => {
      const server = await startServer()
      const directory = await server.ok("POST", `${settings}/ldap_configs`, {
        address: "127.0.0.1",
        port: slapd.port,
        authentication_method: "STARTTLS",
        tls_ca_bundle: slapd.certificate,
        request_timeout_seconds: 30,
        bind_distinguished_name: reader.dn,
        bind_password: reader.password,
        user_base_distinguished_name: `ou=people,${suffix}`,
        username_attribute: "uid",
        user_memberof_attribute: "memberOf"
      })
      await server.ok("PUT", settings, { authentication_type: "LDAP" })
      await giveGroup(server, groupDn("viewers"), "read_only")

      const page = await openPage(server, "/administration/keys", [], [403, 503])
      await signIn(page, { username: "bob", password: "wrong" })
      await textOf(page.getByRole("alert")).toContain("The username or the password is wrong")
      await signIn(page, { username: "eve", password: "eve-password" })
      await textOf(page.getByRole("alert")).toContain("This account has no role yet")
      await signIn(page, { username: oddName, password: "pässword" })
      await heading(page).toBe("Administration")
      await textOf(page.getByRole("main")).toContain("An account from a directory gets none")
      expect(await page.getByRole("button", { name: "Make a key" }).count()).toBe(0)
      expect(await server.get("/users?type=external")).toContainEqual(
        expect.objectContaining({ username: oddName, login_count: 1, effective_groups: [groupDn("viewers")] })
      )
      await signOut(page, oddName)

      await server.ok("PUT", directory.href, { tls_ca_bundle: slapd.otherCertificate, bind_password: reader.password })
      await signIn(page, { username: "bob", password: "bob-password" })
      await textOf(page.getByRole("alert")).toContain("No authentication server could check the login")
      await signIn(page)
      await heading(page).toBe("Administration")
    })
  })

  describeWith(freeradiusInstalled, "FreeRADIUS", () => {
    const freeradius = useFreeradius()

    it("lets in a name with a realm, until an owner locks it", async () => {
      const server = await startServer()
      const radius = { address: "127.0.0.1", port: freeradius.port, secret: sharedSecret, request_timeout_seconds: 30 }
      await server.ok("POST", `${settings}/radius_configs`, radius)
      await server.ok("PUT", settings, { authentication_type: "RADIUS" })
      await giveGroup(server, "admins", "admin")

      const ada = { username: String.raw`CORP\ada`, password: "ada-password" }
      const page = await openAs(server, "/administration/roles", ada)
      await textOf(page.getByRole("row", { name: "admins" })).toContain("Admin")
      const [user] = await server.get("/users?type=external")
      expect(user).toMatchObject({ username: ada.username, login_count: 1 })

      await server.ok("PUT", user.href, { locked: true })
      await page.getByRole("link", { name: "Health" }).click()
      const dialog = page.getByRole("dialog", { name: "Your session has ended" })
      await signIn(dialog, ada)
      await textOf(dialog.getByRole("alert")).toContain("the account is locked")
      await server.ok("PUT", user.href, { locked: false })
      await signIn(dialog, ada)
      await textOf(page.getByRole("table", { name: "Servers" })).toContain("Serving")
    })
  })

  describeWith(simplesamlphpInstalled, "SimpleSAMLphp", () => {
    const idp = useSimplesamlphp()

    it("goes to the provider and back, to sign in and to sign out, and says why a sign-in failed", async () => {
      const server = await startServer()
      const [config] = await server.get(`${settings}/saml_configs`)
      const urls = { idp_sso_target_url: idp.loginUrl, idp_slo_target_url: idp.logoutUrl }
      await server.ok("PUT", config.href, { idp_cert: idp.certificate, sign_authn_request: true, ...urls })
      await server.ok("PUT", settings, { authentication_type: "SAML" })
      idp.configure([await (await fetch(`${server.url}/login/metadata`)).text()])

      const page = await openPage(server, "/administration/events?status=failure", [idp.origin], [403])
      const start = () => page.getByRole("button", { name: "Sign in with single sign-on" }).click()
      await heading(page).toBe("Sign in")
      await expectSound(page, "single-sign-on")
      await start()
      await page.locator("#username").fill("ada")
      await page.locator("#password").fill("password")
      await page.keyboard.press("Enter")
      await textOf(page.getByRole("alert")).toContain("This account has no role yet")

      await giveGroup(server, "auditors", "read_only")
      await server.ok("PUT", config.href, { idp_cert: idp.otherCertificate })
      await start()
      await textOf(page.getByRole("alert")).toContain("Single sign-on failed")
      expect(await page.context().cookies(`${server.url}/api/v2/session`)).not.toContainEqual(
        expect.objectContaining({ path: "/api/v2" })
      )

      await server.ok("PUT", config.href, { idp_cert: idp.certificate })
      await start()
      await heading(page).toBe("Administration")
      expect(page.url()).toBe(`${server.url}/console/#/administration/events?status=failure`)
      expect(await server.get("/users?type=external")).toMatchObject([{ username: "ada@example.com", login_count: 1 }])

      // When the session ends, she signs in again in another tab, so that this one keeps what she has typed.
      const [ada] = await server.get("/users?type=external")
      for (const locked of [true, false]) await server.ok("PUT", ada.href, { locked })
      await page.evaluate(() => Object.assign(window, { wasKept: true }))
      await page.getByRole("link", { name: "Health" }).click()
      await page.getByRole("dialog", { name: "Your session has ended" }).waitFor()
      await start()
      await textOf(page.getByRole("table", { name: "Servers" })).toContain("Serving")
      expect(await page.evaluate(() => "wasKept" in window)).toBe(true)
      await expect.poll(() => page.context().pages().length, { timeout: 60_000 }).toBe(1)

      await page.getByRole("button", { name: "ada@example.com" }).click()
      const back = page.waitForResponse(/\/login\/logout\//)
      await page.getByRole("menuitem", { name: "Sign out" }).click()
      await back
      await page.waitForURL(/\/console\//)
      await start()
      // The provider has forgotten her too.
      await page.locator("#password").waitFor()
    })
  })
})
