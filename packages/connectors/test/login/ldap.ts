import { ldapClient } from "@firebreak/connectors"
import { LdapClient } from "@firebreak/core/ports"
import { Effect, Redacted } from "effect"
import { once } from "node:events"
import { connect, createServer, type Socket } from "node:net"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { owner, startApi } from "../../../../test-support/api.js"
import { freePort } from "../../../../test-support/port.js"
import { describeWith } from "../../../../test-support/requirement.js"
import { failure, refusal, settings, startFirebreak } from "./support/firebreak.js"
import { groupDn, oddName, reader, slapdInstalled, suffix, useSlapd } from "./support/slapd.js"

const configs = `${settings}/ldap_configs`

const minimal = {
  address: "127.0.0.1",
  authentication_method: "LDAP",
  user_base_distinguished_name: `ou=people,${suffix}`,
  username_attribute: "uid"
}
const account = { bind_distinguished_name: reader.dn, bind_password: reader.password }
const anonymous = { bind_distinguished_name: null, bind_password: null }

/** A TCP server on loopback. It returns its port, and the sockets that are open. */
const listen = async (onConnection: (socket: Socket) => void) => {
  const open = new Set<Socket>()
  const server = createServer((socket) => {
    open.add(socket.on("error", () => {}).on("close", () => open.delete(socket)))
    onConnection(socket)
  }).listen(0, "127.0.0.1")
  onTestFinished(() => void (server.close(), open.forEach((socket) => socket.destroy())))
  await once(server, "listening")
  return { port: server.address().port, open }
}

describe("LDAP configuration", () => {
  it("starts as Local, and has one method on at a time", async () => {
    const api = await startApi()
    expect(await api.read(settings)).toEqual({ authentication_type: "Local" })
    for (const authentication_type of ["LDAP", "SAML", "LDAP", "RADIUS", "Local"]) {
      await api.update(settings, { authentication_type })
      expect(await api.read(settings)).toEqual({ authentication_type })
    }
    expect(await api.send("PUT", settings, {})).toMatchObject(refusal(/authentication_type is required/))
    expect(await api.send("PUT", settings, { authentication_type: "ldap" })).toMatchObject(refusal(/LDAP/))

    expect(await api.send("POST", configs, { ...minimal, ...account })).toMatchObject(refusal(/secret key/))
    const { href } = await api.create(configs, minimal)
    expect((await api.send("POST", `${href}/verify_connection`)).body).toEqual(failure("adapter_missing"))
  })

  it("keeps up to three servers in order, and never shows a password", async () => {
    const api = await startFirebreak("LDAP")
    const first = await api.create(configs, { ...minimal, ...account, name: "first", port: "1389" })
    expect(first).toEqual({
      ...minimal,
      href: expect.stringMatching(/^\/authentication_settings\/ldap_configs\/[\da-f-]{36}$/),
      name: "first",
      port: 1389,
      pce_fqdn: "localhost",
      request_timeout_seconds: 5,
      bind_distinguished_name: reader.dn,
      is_bind_password_set: true,
      tls_ca_bundle: null,
      insecure_disable_tls_certificate_verification: false,
      user_distinguished_name_pattern: null,
      user_base_filter: null,
      full_name_attribute: null,
      user_memberof_attribute: null,
      created_at: expect.any(String),
      updated_at: expect.any(String),
      created_by: { username: owner.username },
      updated_by: { username: owner.username }
    })
    const second = await api.create(configs, { ...minimal, authentication_method: "LDAPS" })
    await api.create(configs, { ...minimal, authentication_method: "STARTTLS" })
    expect(await api.send("POST", configs, minimal)).toMatchObject(refusal(/at most 3/))

    await api.update(first.href, { ...first, name: "renamed", username_attribute: "cn" })
    for (const moved of [
      { address: "127.0.0.2" },
      { port: 2389 },
      { authentication_method: "STARTTLS" },
      { insecure_disable_tls_certificate_verification: true }
    ]) {
      const reason = new RegExp(`^bind_password must be given again when ${Object.keys(moved)} changes`)
      expect(await api.send("PUT", first.href, moved)).toMatchObject(refusal(reason))
    }
    await api.update(first.href, { ...first, ...account, port: "2389" })
    expect((await api.read(configs)).map(({ port, is_bind_password_set: isSet }) => [port, isSet])).toEqual([
      [2389, true],
      [636, false],
      [389, false]
    ])
    await api.update(first.href, { bind_distinguished_name: null })
    expect(await api.read(first.href)).toMatchObject({ is_bind_password_set: false })
    await api.remove(second.href)
    expect((await api.send("GET", second.href)).status).toBe(404)
  })

  it("names the field that is wrong, and stores nothing", async () => {
    const api = await startFirebreak("LDAP")
    for (const [fields, reason] of [
      [{ address: "ldap://host" }, /^address must be a hostname/],
      [{ address: "127.1" }, /^address/],
      [{ address: "0.0.0.0" }, /^address names no host/],
      [{ port: "38x" }, /^port/],
      [{ port: 65_536 }, /^port/],
      [{ request_timeout_seconds: 0 }, /from 1 to 60/],
      [{ request_timeout_seconds: 61 }, /from 1 to 60/],
      [{ bind_distinguished_name: reader.dn }, /^bind_password is required/],
      [{ ...account, bind_password: "" }, /^bind_password/],
      [{ bind_password: "secret" }, /needs a bind_distinguished_name/],
      [{ user_base_distinguished_name: "people" }, /distinguished name/],
      [{ user_distinguished_name_pattern: "uid=ada" }, /with \*/],
      [{ user_base_filter: "(uid=*))(" }, /LDAP filter/],
      [{ username_attribute: "uid)(x" }, /LDAP attribute/],
      [{ tls_ca_bundle: "not PEM" }, /PEM certificates/],
      [{ colour: "red" }, /not a known field/]
    ]) {
      expect(await api.send("POST", configs, { ...minimal, ...fields })).toMatchObject(refusal(reason))
    }
    expect(await api.read(configs)).toEqual([])
  })
})

describe("the LDAP adapter", () => {
  it("dials no address that it is told to refuse, even behind a name", async () => {
    const { port } = await listen(() => {})
    const dial = (refusal: string | null) =>
      Effect.flatMap(LdapClient, (client) =>
        client.connect({ address: "localhost", port, protocol: "LDAP", refusalOf: () => refusal })
      ).pipe(Effect.scoped, Effect.provide(ldapClient), Effect.runPromise)
    await expect(dial(null)).resolves.toHaveProperty("bind")
    await expect(dial("is out of bounds")).rejects.toThrow(/The address \S+ is out of bounds/)
  })
})

describeWith(slapdInstalled, "LDAP with OpenLDAP", () => {
  const slapd = useSlapd()
  const attributes = { full_name_attribute: "cn", user_memberof_attribute: "memberof" }
  const partners = { user_base_distinguished_name: `ou=partners,${suffix}` }
  const ada = { username: "ada", password: "ada-password" }

  const start = async () => {
    const api = await startFirebreak("LDAP")
    const working = { ...minimal, ...account, ...attributes, port: slapd.port, request_timeout_seconds: 30 }
    const add = (fields = {}) => api.create(configs, { ...working, ...fields })
    const tryOnce = async (fields: object, trial?: object) => {
      const server = await add(fields)
      return api.verify(server, trial).finally(() => api.remove(server.href))
    }
    return { ...api, add, tryOnce }
  }

  const startWithRoles = async () => {
    const api = await start()
    await api.grant(groupDn("admins"), "admin")
    await api.grant(groupDn("viewers"), "read_only")
    return api
  }

  describe("the connection test", () => {
    it("reports who a login turns out to be, however the user is found", async () => {
      const { tryOnce } = await start()
      expect(await tryOnce({})).toEqual({ verified: true })
      const odd = { username: oddName, full_name: "Zoë Test", groups: [groupDn("viewers")] }
      const pattern = { user_distinguished_name_pattern: "uid=*,ou=people" }
      for (const fields of [
        {},
        anonymous,
        pattern,
        { ...pattern, ...anonymous },
        { user_base_filter: "cn=Zo\\c3\\ab*" }
      ]) {
        expect(await tryOnce(fields, { username: oddName, password: "pässword" })).toEqual({
          verified: true,
          user: odd
        })
      }
      const hidden = { ...partners, ...anonymous, user_distinguished_name_pattern: "uid=*" }
      expect(await tryOnce(hidden, { username: "pat", password: "pat-password" })).toMatchObject({ verified: true })
    })

    it("says what is wrong", async () => {
      const { tryOnce } = await start()
      const startTls = { authentication_method: "STARTTLS", tls_ca_bundle: slapd.certificate }
      const ldaps = { authentication_method: "LDAPS", port: slapd.tlsPort }
      const hangingUp = await listen((socket) => socket.once("data", () => socket.end("HTTP/1.1 400\r\n\r\n")))
      for (const [fields, report, trial] of [
        [{ port: await freePort() }, failure("connection_failed", /ECONNREFUSED/)],
        [{ port: hangingUp.port }, failure("bind_failed", /closed/)],
        [{ ...startTls, port: hangingUp.port }, failure("tls_failed", /refused STARTTLS/)],
        [{ ...startTls, tls_ca_bundle: slapd.otherCertificate }, failure("tls_failed", /self-signed/)],
        [{ ...startTls, address: "127.0.0.2" }, failure("tls_failed", /127.0.0.2 is not in the cert/)],
        [ldaps, failure("tls_failed", /self-signed/)],
        [{ ...ldaps, port: slapd.port }, failure("tls_failed")],
        [{ ...ldaps, insecure_disable_tls_certificate_verification: true }, { verified: true }],
        [{ bind_password: "wrong" }, failure("bind_failed")],
        [{ user_base_distinguished_name: `ou=nobody,${suffix}` }, failure("base_not_found")],
        [{ user_base_filter: "(=x)" }, failure("invalid_filter")],
        [{}, failure("login_refused"), { ...ada, password: "wrong" }],
        [{ user_base_distinguished_name: suffix }, failure("login_refused"), ada],
        [{ user_base_filter: "(employeeType=contractor)" }, failure("user_not_found"), ada]
      ]) {
        expect(await tryOnce(fields, trial), JSON.stringify(fields)).toEqual(report)
      }
    })

    it("gives an entry with several names only the one that was typed", async () => {
      const { tryOnce } = await start()
      const typing = (username: string) => tryOnce({}, { username, password: "mal-password" })
      expect(await typing("MAL")).toMatchObject({ user: { username: "mal" } })
      // The directory takes a full-width letter for the plain one.
      expect(await typing("\uFF4Dal")).toEqual(failure("login_refused"))
    })

    it("takes no character of a username for syntax", async () => {
      const { tryOnce } = await start()
      for (const username of ["*", "ad*", "ada)(uid=*", "\\61da"]) {
        expect(await tryOnce({}, { ...ada, username })).toEqual(failure("user_not_found"))
      }
      const pattern = { user_base_distinguished_name: suffix, user_distinguished_name_pattern: "uid=*" }
      expect(await tryOnce(pattern, { ...ada, username: "ada,ou=people" })).toEqual(failure("user_not_found"))
    })
  })

  describe("login", () => {
    it.each(["LDAP", "LDAPS", "STARTTLS"])("works over %s, with the roles of the user's groups", async (method) => {
      const api = await startWithRoles()
      let sent = ""
      const tap = await listen((socket) => {
        const onward = connect(method === "LDAPS" ? slapd.tlsPort : slapd.port, "127.0.0.1").on("error", () => {})
        socket
          .on("data", (data) => (sent += data))
          .pipe(onward)
          .pipe(socket)
      })
      await api.add({ authentication_method: method, port: tap.port, tls_ca_bundle: slapd.certificate })

      const session = await api.logIn(" ADA", "ada-password")
      expect(session).toMatchObject({ username: "ada", full_name: "Ada Test", type: "external", roles: ["admin"] })
      await session.create("/orgs/1/labels", { key: "env", value: method })
      expect((await session.send("GET", configs)).status).toBe(403)
      expect(sent.includes("-password")).toBe(method === "LDAP")
      await vi.waitUntil(() => tap.open.size === 0, 30_000)
    })

    it("reads the groups anew at each login, and adds their roles up", async () => {
      const api = await startWithRoles()
      await api.add()
      const change = (verb: string) =>
        slapd.modify(
          `dn: ${groupDn("admins")}\nchangetype: modify\n${verb}: member\nmember: uid=bob,ou=people,${suffix}`
        )
      change("add")
      expect((await api.logIn("bob", "bob-password")).roles).toEqual(["admin", "read_only"])
      change("delete")
      const session = await api.logIn("bob", "bob-password")
      expect(session.roles).toEqual(["read_only"])
      expect((await session.send("POST", "/orgs/1/labels", { key: "env", value: "Test" })).status).toBe(403)
      await expect(api.logIn("eve", "eve-password")).rejects.toThrow(/40[13]/)
    })

    it("answers an unknown user, a wrong password and an empty one alike", async () => {
      const api = await startWithRoles()
      await api.add()
      const { status, text } = await api.authenticate(owner.username, "wrong")
      expect(status).toBe(401)
      for (const [username, password] of [
        ["nobody", "wrong"],
        ["ada", "wrong"],
        ["ada", ""],
        ["ada", "ada-password\0"]
      ]) {
        expect(await api.authenticate(username, password)).toMatchObject({ status, text })
      }
    })

    it("lets a local user take precedence, under any spelling of the name", async () => {
      const api = await startWithRoles()
      await api.add()
      for (const username of [owner.username, owner.username.toUpperCase(), ` ${owner.username}`]) {
        expect((await api.authenticate(username, "namesake-password")).status).toBe(401)
      }
      expect(await api.logIn(owner.username, owner.password)).toMatchObject({ type: "local", roles: ["owner"] })
    })

    it("never goes on in the clear after a STARTTLS connection breaks", async () => {
      let connections = 0
      const tap = await listen((socket) => {
        connections++
        socket.pipe(connect(slapd.port, "127.0.0.1").on("error", () => {})).pipe(socket)
      })
      const endpoint = { address: "127.0.0.1", port: tap.port, protocol: "STARTTLS", refusalOf: () => null }
      await Effect.gen(function* () {
        const client = yield* LdapClient
        const connection = yield* client.connect({ ...endpoint, trusted: [slapd.certificate], verifyCertificate: true })
        const bind = connection.bind(reader.dn, Redacted.make(reader.password))
        expect(yield* bind).toBe(true)
        tap.open.forEach((socket) => socket.destroy())
        expect(yield* Effect.all([Effect.isFailure(bind), Effect.isFailure(bind)])).toEqual([true, true])
      }).pipe(Effect.scoped, Effect.provide(ldapClient), Effect.runPromise)
      expect(connections).toBe(1)
    })

    it("is off while the method is another", async () => {
      const api = await startWithRoles()
      await api.add()
      await api.update(settings, { authentication_type: "SAML" })
      expect((await api.authenticate("ada", "ada-password")).status).toBe(401)
    })

    it("fails over past a server that is down and one that never answers", async () => {
      const api = await startWithRoles()
      const silent = await listen((socket) => socket.resume())
      await api.add({ port: await freePort() })
      await api.add({ port: silent.port, request_timeout_seconds: 1 })
      expect(await api.authenticate("ada", "ada-password")).toMatchObject({
        status: 503,
        body: [{ token: "directory_unavailable" }]
      })
      expect(api.log).toEqual([expect.stringMatching(/ECONNREFUSED/), expect.stringMatching(/within 1 s/)])
      expect((await api.logIn(owner.username, owner.password)).type).toBe("local")

      await api.add()
      expect((await api.logIn("ada", "ada-password")).roles).toEqual(["admin"])
      await vi.waitUntil(() => silent.open.size === 0, 30_000)
    })

    it("asks the next server only about a user whom this one does not know", async () => {
      const api = await startWithRoles()
      await api.add()
      await api.add(partners)
      expect((await api.logIn("pat", "pat-password")).roles).toEqual(["read_only"])
      expect((await api.authenticate("ada", "other-password")).status).toBe(401)
    })
  })
})
