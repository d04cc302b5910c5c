import { memoryStorage } from "@firebreak/core"
import { Effect, Layer } from "effect"
import { X509Certificate } from "node:crypto"
import { deflateRawSync } from "node:zlib"
import { afterEach, describe, expect, it, vi } from "vitest"
import { basic, owner, ownerKey } from "../../../../test-support/api.js"
import { describeWith } from "../../../../test-support/requirement.js"
import type { Browser } from "./support/Browser.js"
import { refusal, settings, startFirebreak } from "./support/firebreak.js"
import { config, id, startWithSaml } from "./support/saml.js"
import { emailAsNameId, simplesamlphpInstalled, useSimplesamlphp } from "./support/simplesamlphp.js"

afterEach(() => void vi.useRealTimers())

const minutesLater = (minutes: number) => vi.setSystemTime(Date.now() + minutes * 60_000)

describe("SAML configuration", () => {
  it("is one blank record, whose addresses come from the public URL", async () => {
    const api = await startFirebreak("SAML")
    const [blank, ...others] = await api.read(`${settings}/saml_configs`)
    expect(others).toEqual([])
    expect(blank).toMatchObject({
      href: config,
      idp_cert: null,
      authn_context: "unspecified",
      sign_authn_request: false,
      pce_signing_cert: null,
      issuer: "https://firebreak.test/login",
      consumer_service_url: `https://firebreak.test/login/acs/${id}`,
      consumer_logout_url: `https://firebreak.test/login/logout/${id}`
    })
    await api.update(config, { ...blank, issuer: "ignored", force_authn: true })
    expect(await api.read(config)).toMatchObject({ issuer: blank.issuer, updated_by: { username: owner.username } })
    expect(await api.send("PUT", config, { idp_sso_target_url: "javascript:1" })).toMatchObject(refusal(/https:/))
    expect((await api.send("GET", config.replace(/1$/, "2"))).status).toBe(404)
    expect((await api.send("DELETE", config)).status).toBe(405)

    const start = async () => (await api.handler(new Request("http://another.host/login"))).json()
    expect(await start()).toMatchObject([{ token: "saml_not_configured" }])
    await api.update(settings, { authentication_type: "LDAP" })
    expect(await start()).toMatchObject([{ token: "saml_not_enabled" }])
  })
})

describeWith(simplesamlphpInstalled, "SAML with SimpleSAMLphp", () => {
  const idp = useSimplesamlphp()

  const start = (fields?: object, options?: object) => startWithSaml(idp, fields, options)

  const startWithRoles = async (fields?: object, options?: object) => {
    const api = await start(fields, options)
    await api.grant("admins", "admin")
    await api.grant("auditors", "read_only")
    return api
  }

  const edited = (page, edit: (xml: string) => string) => {
    const xml = Buffer.from(page.fields.SAMLResponse, "base64").toString()
    expect(edit(xml)).not.toBe(xml)
    return { ...page, fields: { SAMLResponse: Buffer.from(edit(xml)).toString("base64") } }
  }

  const withoutSignedAssertions = (metadata: string) => metadata.replace(' WantAssertionsSigned="true"', "")

  describe("login", () => {
    it("goes through the browser, and gives the roles of the user's groups", async () => {
      const api = await startWithRoles()
      const session = await api.finish(await api.respond())
      expect(session).toMatchObject({
        username: "ada@example.com",
        full_name: "Ada Tëst",
        type: "external",
        roles: ["admin", "read_only"]
      })
      await session.create("/orgs/1/labels", { key: "env", value: "Test" })
    })

    it("comes back to the console with the token in the fragment, if it began there", async () => {
      const api = await startWithRoles()
      const { url } = await api.browser.submit(await api.respond("ada", `${api.origin}/login?console=true`))
      const [address, token] = url.split("#auth_token=")
      expect(address).toBe(`${api.origin}/console/`)
      expect((await api.redeem(token)).username).toBe("ada@example.com")
    })

    it("takes either signature, either kind of NameID, and any of several certificates", async () => {
      const api = await startWithRoles({ idp_cert: (idp.otherCertificate + idp.certificate).replaceAll("\n", "\r\n") })
      for (const hosted of [{ "saml20.sign.response": false }, { "saml20.sign.assertion": false }, emailAsNameId]) {
        idp.configure([withoutSignedAssertions(api.metadata)], hosted)
        expect((await api.finish(await api.respond())).username).toBe("ada@example.com")
      }
    })

    it("signs its requests with a key that lasts ten years, until that is replaced", async () => {
      const api = await startWithRoles({ sign_authn_request: true })
      idp.configure([api.metadata], { "redirect.validate": true })
      await api.finish(await api.respond())
      const before = await api.send("GET", config)
      expect(before.text).not.toContain("PRIVATE")
      const expiry = new Date(new X509Certificate(before.body.pce_signing_cert).validTo)
      expect(expiry.toISOString()).toBe(before.body.pce_signing_cert_expires_at)
      expect(expiry.getUTCFullYear()).toBe(new Date(before.body.updated_at).getUTCFullYear() + 10)

      const renewed = await api.create(`${config}/pce_signing_cert`, undefined)
      expect(await api.read(config)).toMatchObject(renewed)
      expect((await api.browser.open(`${api.origin}/login`)).text).toMatch(/Unable to validate signature/)
    })

    it("refuses a response that is unsigned, altered, signed by another or no response at all", async () => {
      const api = await startWithRoles()
      const { browser, expectRefused, respond } = api
      const rename = (xml: string) => xml.replace("ada@example.com", "eve@example.com")
      await expectRefused(browser.submit(edited(await respond(), rename)), /Invalid signature/)

      idp.configure([api.metadata], { "saml20.sign.response": false })
      const page = await respond()
      const unsignedCopy = (xml: string) => rename(xml).replace(/<ds:Signature.*<\/ds:Signature>/s, "")
      const wrap = (xml: string) =>
        xml.replace(/<saml:Assertion.*<\/saml:Assertion>/s, (own) => unsignedCopy(own) + own)
      await expectRefused(browser.submit(edited(page, wrap)), /multiple assertions/)
      await expectRefused(browser.submit(edited(page, () => "<a>")), /not valid/)
      await expectRefused(browser.submit({ ...page, fields: {} }), /needs one SAMLResponse/)
      await expectRefused(browser.submit(edited(page, (xml) => xml.padEnd(200_000))), /too large/)

      const unsigned = { "saml20.sign.response": false, "saml20.sign.assertion": false }
      idp.configure([withoutSignedAssertions(api.metadata)], unsigned)
      await expectRefused(browser.submit(await respond()), /Invalid signature/)
      idp.configure([api.metadata], { privatekey: "other.key", certificate: "other.pem" })
      await expectRefused(browser.submit(await respond()), /Invalid signature/)

      // None of that used up the request that the true response answers.
      await api.finish(page)
    })

    it("records refused responses as failed logins, and throttles their source", async () => {
      const api = await start()
      const post = async () => (await api.browser.open(`${api.origin}/login/acs/${id}`, { SAMLResponse: "" })).status
      expect(await post()).toBe(401)
      expect(await api.read("/orgs/1/events?status=failure")).toMatchObject([{ event_type: "user.authenticate" }])
      for (let failures = 1; failures < 30; failures++) expect(await post()).toBe(401)
      expect(await post()).toBe(429)
    })

    it("takes a response on any server, and only once", async () => {
      const storage = Layer.succeedContext(await Effect.runPromise(Effect.scoped(Layer.build(memoryStorage))))
      const [first, second] = [await startWithRoles({}, { storage }), await start({}, { storage })]
      const page = await first.respond()
      await second.finish(page)
      await first.expectRefused(first.browser.submit(page), /answered before/)

      const rival = await first.respond()
      const answers = await Promise.all([first, second].map(({ browser }) => browser.submit(rival)))
      expect(answers.map(({ status }) => status).toSorted()).toEqual([200, 401])
    })

    it("refuses a response that has expired, or whose request has", async () => {
      const api = await startWithRoles()
      const brief = await api.respond()
      idp.configure([api.metadata], { "assertion.lifetime": 3600 })
      const lasting = await api.respond()
      minutesLater(7)
      await api.expectRefused(api.browser.submit(brief), /No valid subject confirmation/)
      minutesLater(9)
      await api.expectRefused(api.browser.submit(lasting), /request that it answers has expired/)
    })

    it("refuses a response for another audience or recipient, and one that nobody asked for", async () => {
      const other = await start({}, { origin: "https://other.test" })
      const api = await startWithRoles()
      const action = `${api.origin}/login/acs/${id}`
      idp.configure([api.metadata, other.metadata])
      await api.expectRefused(api.browser.submit({ ...(await other.respond()), action }), /audience mismatch/)
      const unasked = await api.respond("ada", `${idp.loginUrl}?spentityid=${api.origin}/login`)
      await api.expectRefused(api.browser.submit(unasked), /must start at/)

      idp.configure([api.metadata.replace(action, `${other.origin}/acs`)])
      await api.expectRefused(api.browser.submit({ ...(await api.respond()), action }), /no bearer confirmation/)
    })

    it("holds the answer to the authentication that it asked for", async () => {
      const api = await startWithRoles({ authn_context: "Password", force_authn: true })
      await api.finish(await api.respond())
      expect((await api.browser.open(`${api.origin}/login`)).fields).toHaveProperty("AuthState")
      await api.update(config, { authn_context: "X509" })
      await api.expectRefused(api.browser.submit(await api.respond()), /authentication context is .*Password, not/)
    })

    it("refuses a user with no lasting name, and the namesake of a local user", async () => {
      const api = await startWithRoles({ force_authn: true })
      await api.expectRefused(api.browser.submit(await api.respond("nameless")), /transient/)
      expect((await api.browser.submit(await api.respond("namesake"))).status).toBe(401)
    })
  })

  describe("logout", () => {
    const isLive = async (session) => (await session.send("GET", "/orgs/1/labels")).status === 200
    const withBinding = (metadata: string, binding: string) =>
      metadata.replace(/(<SingleLogoutService Binding="[^"]*)HTTP-POST/, `$1${binding}`)

    /** Submits the forms that a browser with scripts would submit by itself. */
    const follow = async (browser: Browser, url: string) => {
      const page = await browser.open(url)
      return "SAMLRequest" in page.fields || "SAMLResponse" in page.fields ? browser.submit(page) : page
    }

    it.each(["HTTP-POST", "HTTP-Redirect"])("ends the session on both sides, from either, by %s", async (binding) => {
      const api = await startWithRoles()
      idp.configure([withBinding(api.metadata, binding)])
      const logOut = (authorization: string) =>
        api.handler(new Request(`${api.origin}/login/logout`, { method: "POST", headers: { authorization } }))
      expect((await logOut(basic(ownerKey.authUsername, ownerKey.secret))).status).toBe(403)

      const first = await api.finish(await api.respond())
      const { logout_url } = await (await logOut(first.authorization)).json()
      expect(await isLive(first)).toBe(false)
      expect(await follow(api.browser, logout_url)).toMatchObject({ status: 200, text: "You are logged out.\n" })
      expect((await api.browser.open(`${api.origin}/login`)).fields).toHaveProperty("AuthState")

      const second = await api.finish(await api.respond())
      const landing = `${idp.origin}/logout.php`
      expect((await follow(api.browser, `${idp.logoutUrl}?ReturnTo=${landing}`)).url).toBe(landing)
      expect(await isLive(second)).toBe(false)
    })

    it("refuses a request that is unsigned, altered, too large, replayed or meant for another", async () => {
      const api = await startWithRoles()
      const { browser, expectRefused } = api
      const endpoint = `${api.origin}/login/logout/${id}`
      const requestFor = async (metadata: string) => {
        idp.configure([metadata])
        const session = await api.finish(await api.respond())
        return { session, page: await browser.open(`${idp.logoutUrl}?ReturnTo=${idp.origin}/logout.php`) }
      }

      await requestFor(withBinding(api.metadata, "HTTP-Redirect"))
      const used = browser.history.find((url) => url.startsWith(endpoint))
      const { session, page } = await requestFor(api.metadata.replace(endpoint, "https://other.test/logout"))
      const bomb = encodeURIComponent(deflateRawSync(Buffer.alloc(1 << 20)).toString("base64"))
      await expectRefused(browser.open(used), /used before/)
      await expectRefused(browser.open(used.replace(/&Signature=.*/, "")), /not signed/)
      await expectRefused(browser.open(used.replace("RelayState=", "RelayState=x")), /Invalid query signature/)
      await expectRefused(browser.open(used.replace(/SAMLRequest=[^&]*/, `SAMLRequest=${bomb}`)), /larger than/)
      await expectRefused(browser.submit({ ...page, action: endpoint }), /another destination/)
      expect(await isLive(session)).toBe(true)
    })
  })
})
