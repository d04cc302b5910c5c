import { pgStorage } from "@firebreak/storage-pg"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { createDouble } from "@firebreak/testing"
import { X509Certificate } from "node:crypto"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { agentClientOf, hostOf, pairHost } from "../../../../test-support/agents.js"
import { basic } from "../../../../test-support/api.js"
import { scratchFolder } from "../../../../test-support/folder.js"
import { Authority, opensslInstalled } from "../../../../test-support/openssl.js"
import { anyPostgres, usePostgres } from "../../../../test-support/postgres.js"
import { allOf, describeWith } from "../../../../test-support/requirement.js"
import { forThisTest } from "../../../cli/test/support/resources.js"
import { addUser, holdClock, logIn, otherOrg } from "../access/support.js"
import { complaint, org, outcome, start } from "../support.js"
import { authorities, proofFor, sendProof, tryProof, unpair } from "./proofs.js"

const subject = "/O=Acme/CN=web-1"

const arrange = async (options?: Parameters<typeof start>[0]) => {
  const api = await start(options)
  const ca = new Authority("/CN=Hosts")
  const trusted = await api.create(authorities, { name: "Hosts", certificates: ca.own.pem })
  const web = await api.workload("web-1", { distinguished_name: "CN=web-1,O=Acme" })
  return { api, ca, trusted, web, host: ca.issue(subject) }
}

describeWith(opensslInstalled, "pairing by certificate", () => {
  it("makes the host the workload that names it, with that workload's labels and mode", async () => {
    const { api, web, host } = await arrange()
    const label = await api.label("role", "web")
    await api.update(web.href, { labels: [label], enforcement_mode: "full" })
    await pairHost(api, hostOf("keyed"))
    expect(await tryProof(api, proofFor(host), { labels: [label] })).toBe("406 labels do not go with a proof")
    expect(await tryProof(api, proofFor(host), { enforcement_mode: "idle" })).toMatch(/^406 .* locks the mode/)

    const { body } = await sendProof(api, proofFor(host))
    expect(body.workload).toEqual(web)
    expect(await api.read(web.href)).toMatchObject({ managed: true, enforcement_mode: "full", labels: [label] })
    const agent = agentClientOf(api.handler, basic(body.auth_username, body.secret))
    expect(await outcome(agent.send("POST", "/heartbeat", {}))).toBe("200")

    expect((await api.read(body.ven.href)).activation_type).toBe("certificate")
    const found = (activation_type) => api.found(`${org}/vens`, { activation_type }, "hostname")
    const types = ["certificate", "ca_signed_certificate", "self_signed_certificate", "kerberos", "pairing_key"]
    expect(await Promise.all(types.map(found))).toEqual([["host"], ["host"], [], [], ["keyed"]])
    const [event] = await api.read(`${org}/events?event_type=agent.credential_accepted`)
    expect(event.notifications[0].info).toMatchObject({ name: "CN=web-1,O=Acme", authority: "Hosts" })
  })

  it("takes the usual kinds of key, at the authority and at the host", async () => {
    const api = await start()
    const kinds = [
      ["rsa:2048", "P-521", []],
      ["P-384", "rsa:2048", ["-md", "sha384"]],
      ["ed25519", "ed25519", []],
      ["rsa:2048", "P-256", ["-sigopt", "rsa_padding_mode:pss", "-sigopt", "rsa_pss_saltlen:digest"]]
    ] as const
    for (const [index, [authorityKey, key, flags]] of kinds.entries()) {
      const ca = new Authority(`/CN=CA ${index}`, { key: authorityKey })
      const lists = { revocation_lists: ca.list(7, ...flags) }
      await api.create(authorities, { name: `CA ${index}`, certificates: ca.own.pem, ...lists })
      const { href } = await api.workload(`host-${index}`, { distinguished_name: `CN=${index}` })
      expect(await tryProof(api, proofFor(ca.issue(`/CN=${index}`, { key, flags, extensions: [] })))).toBe(href)
    }
  })

  it("knows a subject however OpenSSL prints it, and takes no other for it", async () => {
    const { api, ca, web } = await arrange()
    const host = ca.issue('/C=DE/ST=Köln/O=Acme, "Inc"/OU=a\\/b+OU=c\\+d/CN=web-1/emailAddress=ops@example.com')
    const print = (...flags) => ca.openssl("x509", "-noout", "-subject", "-in", host.file, ...flags)
    const styles = ["RFC2253", "oneline", "compat", "RFC2253,lname,-esc_msb", "RFC2253,oid"]
    for (const distinguished_name of [print(), ...styles.map((style) => print("-nameopt", style))]) {
      await api.update(web.href, { distinguished_name })
      expect(await tryProof(api, proofFor(host)), distinguished_name).toBe(web.href)
      await unpair(api, web.href)
    }
    await api.update(web.href, { distinguished_name: "cn=WEB-1, o=acme" })
    for (const other of ["/CN=web-1", "/CN=web-1,O=Acme", "/O=Acme+CN=web-1", "/O=Acme/OU=x/CN=web-1"]) {
      expect(await tryProof(api, proofFor(ca.issue(other))), other).toMatch(
        /^406 No workload has the distinguished_name/
      )
    }
    expect(await tryProof(api, proofFor(ca.issue(subject)))).toBe(web.href)
  })

  it("refuses a certificate that is not good, and records why", async () => {
    const { api, ca, trusted, web } = await arrange()
    const revoked = ca.issue(subject)
    ca.revoke(revoked)
    await api.update(trusted.href, { revocation_lists: ca.list() })
    const rsa = new Authority("/CN=Old", { key: "rsa:2048" })
    await api.create(authorities, { name: "Old", certificates: rsa.own.pem })
    const cases = [
      [ca.issue(subject, { days: [-3, -1] }), /"CN=web-1,O=Acme" expired at/],
      [ca.issue(subject, { days: [1, 3] }), /is not valid until/],
      [revoked, /is revoked/],
      [new Authority("/CN=Hosts").issue(subject), /is from "CN=Hosts", which the org does not trust/],
      [new Authority("/CN=Below", { parent: ca }).issue(subject), /is from "CN=Below", which the org does not trust/],
      [new Authority(subject, { parent: ca }).own, /is an authority's/],
      [ca.issue(subject, { extensions: ["extendedKeyUsage=serverAuth"] }), /not for client authentication/],
      [ca.issue(subject, { extensions: ["keyUsage=keyAgreement"] }), /not for client authentication/],
      [ca.issue(subject, { extensions: ["1.2.3.4=critical,DER:0500"] }), /critical extension 1.2.3.4/],
      [ca.issue(subject, { key: "rsa:1024" }), /under 2048 bits/],
      [rsa.issue(subject, { flags: ["-md", "sha1"] }), /SHA-1/]
    ] as const
    for (const [host, reason] of cases) {
      const answer = await tryProof(api, proofFor(host))
      expect(answer).toMatch(reason)
      expect(answer).toMatch(/^401 /)
    }
    expect((await api.read(web.href)).managed).toBe(false)
    const events = await api.read(`${org}/events?event_type=agent.credential_refused`)
    expect(events.map(({ notifications }) => notifications[0].info.reason)).toContain(
      'The certificate "CN=web-1,O=Acme" is revoked'
    )
  })

  it("refuses a proof that lacks the key, or is for another server, org or time", async () => {
    const { api, ca, host, web } = await arrange()
    const pass = holdClock()
    await otherOrg(api)
    const good = await proofFor(host)
    const borrowed = { ...(await proofFor(ca.issue("/CN=other"))), certificate: host.pem }
    expect(await tryProof(api, borrowed)).toMatch(/^401 The proof is not signed with the key/)
    for (const change of [{ nonce: "0".repeat(32) }, { server: "LOCALHOST" }, { signed_at: "2020-01-01T00:00:00Z" }]) {
      expect(await tryProof(api, { ...good, ...change })).toMatch(/^401 The proof is not signed/)
    }
    expect(await tryProof(api, proofFor(host, { server: "staging" }))).toMatch(/^401 .* for the server staging/)
    for (const orgId of [2, 3]) expect(await tryProof(api, proofFor(host, { orgId }))).toMatch(/^401 .* does not trust/)
    const garbled = host.pem.replace(/\n.{8}/, "\nAAAAAAAA")
    expect(await tryProof(api, { ...good, certificate: garbled })).toBe("401 The certificate cannot be read")
    expect(await tryProof(api, { ...good, kerberos_ticket: "AAAA" })).toMatch(/^406 proof must have exactly one of/)
    expect(await tryProof(api, good, { activation_code: "0" })).toMatch(/^406 proof does not go with/)

    for (const seconds of [301, -602]) {
      pass(seconds)
      expect(await tryProof(api, good)).toMatch(/^401 .* may differ by five minutes/)
    }
    pass(600)
    expect(await tryProof(api, good)).toBe(web.href)
  })

  it("refuses a name that two workloads have, and spends the proof all the same", async () => {
    const { api, host, web } = await arrange()
    const twin = await api.workload("twin", { distinguished_name: subject })
    const proof = await proofFor(host)
    expect(await tryProof(api, proof)).toMatch(/^406 2 workloads have the distinguished_name "CN=web-1,O=Acme"/)
    await api.remove(twin.href)
    expect(await tryProof(api, proof)).toMatch(/^401 .* has been used already/)
    expect(await tryProof(api, proofFor(host))).toBe(web.href)
  })

  it("leaves a workload to its agent, unless the host has that agent's credentials", async () => {
    const { api, host, web } = await arrange()
    const { body } = await sendProof(api, proofFor(host))
    const other = await pairHost(api, hostOf("other"))
    for (const authorization of [undefined, other.authorization]) {
      expect(await outcome(sendProof(api, proofFor(host), { authorization }))).toBe("406 workload_has_agent")
    }
    expect(await tryProof(api, proofFor(host), { authorization: basic(body.auth_username, body.secret) })).toBe(
      web.href
    )
  })

  it("lets no scoped role give a workload such a name", async () => {
    const { api, web } = await arrange()
    const label = await api.label("app", "shop")
    await api.update(web.href, { labels: [label] })
    await addUser(api, "scoped@example.com", "workload_manager", [{ label }])
    await addUser(api, "everywhere@example.com", "workload_manager")
    const [scoped, everywhere] = [await logIn(api, "scoped@example.com"), await logIn(api, "everywhere@example.com")]
    for (const name of [{ distinguished_name: "CN=db-1" }, { service_principal_name: "host/db-1@EXAMPLE.TEST" }]) {
      expect(await outcome(scoped.send("PUT", web.href, name))).toBe("403 forbidden_error")
      const fresh = { name: "new", labels: [label], ...name }
      expect(await outcome(scoped.send("POST", `${org}/workloads`, fresh))).toBe("403 forbidden_error")
      await everywhere.update(web.href, name)
    }
    await scoped.update(web.href, { ...(await scoped.read(web.href)), description: "Sent back whole" })
    await scoped.update(web.href, { distinguished_name: "" })
  })

  it("follows an authority's lists, its expiry, its own revocation and its removal", async () => {
    const api = await start()
    const root = new Authority("/CN=Root")
    const [ca, lapsed] = [new Authority("/CN=Hosts", { parent: root }), new Authority("/CN=Old", { days: [-9, -1] })]
    const certificates = root.own.pem + ca.own.pem + lapsed.own.pem
    const { href } = await api.create(authorities, { name: "Acme", certificates })
    const host = ca.issue(subject)
    const withLists = async (revocation_lists: string) => {
      await api.update(href, { revocation_lists })
      return tryProof(api, proofFor(host))
    }
    expect(await tryProof(api, proofFor(lapsed.issue(subject)))).toMatch(/^401 The authority's .* "CN=Old" expired/)
    expect(await withLists(ca.list(-1))).toMatch(/^401 .* the revocation list of "CN=Hosts" ran out/)
    expect(await withLists(ca.list() + root.list())).toMatch(/^406 No workload/)
    root.revoke(ca.own)
    expect(await withLists(root.list())).toMatch(/^401 The authority's certificate "CN=Hosts" is revoked/)

    ca.revokeMany(20_000)
    ca.revoke(host)
    expect(await withLists(ca.list())).toMatch(/^401 The certificate .* is revoked/)
    const again = await api.create(authorities, { name: "Again", certificates: ca.own.pem })
    await api.update(href, { certificates: ca.own.pem })
    await api.update(href, { ...(await api.read(href)), description: "Sent back whole" })
    expect((await api.read(href)).issuers).toMatchObject([
      { subject: "CN=Hosts", revocation_lists: [{ revoked: 20_001 }] }
    ])
    expect(await tryProof(api, proofFor(host))).toMatch(/is revoked/)
    expect(JSON.stringify(await api.read(`${org}/events?event_type=pairing_authority.update`)).length).toBeLessThan(
      30_000
    )

    expect(await withLists("")).toMatch(/^406 No workload/)
    for (const each of [href, again.href]) await api.remove(each)
    expect(await tryProof(api, proofFor(host))).toMatch(/does not trust/)
  })

  it("takes a list that an issuer has signed with its new key for what it issued with the old", async () => {
    const { api, ca, trusted, host } = await arrange()
    const renewed = new Authority("/CN=Hosts")
    renewed.revoke(host)
    await api.update(trusted.href, { certificates: ca.own.pem + renewed.own.pem, revocation_lists: renewed.list() })
    expect(await tryProof(api, proofFor(host))).toMatch(/is revoked/)
  })

  it("keeps an issuer's revocations when it is given another issuer's list, another part of its own, or an older one", async () => {
    const api = await start()
    const root = new Authority("/CN=Root")
    const ca = new Authority("/CN=Hosts", { parent: root })
    const host = ca.issue(subject)
    const [older, part] = [ca.list(7, "-crl_lastupdate", "20200101000000Z"), ca.list(7, "-crlexts", "authorities_only")]
    ca.revoke(host)
    const certificates = root.own.pem + ca.own.pem
    const { href } = await api.create(authorities, { name: "Acme", certificates, revocation_lists: ca.list() })
    for (const revocation_lists of [root.list(), part, ca.list()]) {
      await api.update(href, { revocation_lists })
      expect(await tryProof(api, proofFor(host))).toMatch(/is revoked/)
    }
    expect(await complaint(api.send("PUT", href, { revocation_lists: older }))).toMatch(/older than the server's/)
    expect(await complaint(api.send("PUT", href, { revocation_lists: root.list().repeat(15) }))).toMatch(
      /than 16 lists/
    )
    expect((await api.read(href)).issuers.map((issuer) => issuer.revocation_lists.length)).toEqual([1, 2])
  })

  it("takes an issuer's certificate that was issued again on the same terms, or with a key on another curve", async () => {
    const { api, ca, trusted, web } = await arrange()
    const again = ca.openssl("x509", "-in", ca.own.file, "-key", ca.own.keyFile, "-set_serial", "7", "-preserve_dates")
    await api.update(trusted.href, { certificates: again })
    expect((await api.read(trusted.href)).certificates).toBe(again)

    const renewed = new Authority("/CN=Hosts", { key: "P-384" })
    await api.update(trusted.href, { certificates: ca.own.pem + renewed.own.pem })
    expect(await tryProof(api, proofFor(renewed.issue(subject)))).toBe(web.href)
  })

  it("does not take a wide character in a subject for the letter in its low half", async () => {
    const { api, ca } = await arrange()
    const host = ca.issue("/O=Acme/CN=xxxxxxxxxxxxxxxxxxxx")
    const wide = Buffer.from([..."web-1"].flatMap((letter) => [0, 1, 0, letter.charCodeAt(0)]))
    const bytes = Buffer.from(new X509Certificate(host.pem).raw)
    bytes.set([0x1c, wide.length, ...wide], bytes.indexOf("x".repeat(20)) - 2)
    writeFileSync(host.file, bytes)
    ca.openssl("x509", "-inform", "DER", "-in", host.file, "-x509toreq", "-key", host.keyFile, "-out", "request")
    ca.openssl("x509", "-req", "-in", "request", "-CA", ca.own.file, "-CAkey", ca.own.keyFile, "-out", host.file)
    expect(await tryProof(api, proofFor(host))).toMatch(/^401 .* has a UniversalString/)
  })

  it("warns in health, those who may read authorities, in the last tenth of a list's life and after it", async () => {
    const { api, ca, trusted } = await arrange()
    await addUser(api, "scoped@example.com", "ruleset_viewer")
    const scoped = await logIn(api, "scoped@example.com")
    const told = async (days: number, client = api) => {
      await api.update(trusted.href, { revocation_lists: ca.list(days) })
      const [{ notifications }] = await client.read("/health")
      return notifications.filter(({ token }) => token.startsWith("revocation_list"))
    }
    const warning = (token: string, text: RegExp) => [
      { status: "warning", token, message: expect.stringMatching(text) }
    ]
    expect(await told(1.2)).toEqual([])
    expect(await told(1.1)).toEqual(warning("revocation_list_expiring", /"CN=Hosts" runs out at .* "Hosts"/))
    expect(await told(-1)).toEqual(warning("revocation_list_expired", /its hosts cannot pair/))
    expect(await told(-1, scoped)).toEqual([])
  })

  it("refuses files that are not what they should be, and keeps no private key", async () => {
    const { api, ca, trusted, host } = await arrange()
    const refusal = (fields: object) => complaint(api.send("PUT", trusted.href, fields))
    expect(await refusal({ certificates: host.pem })).toMatch(/"CN=web-1,O=Acme", which may not sign certificates/)
    expect(await refusal({ certificates: "hello" })).toMatch(/^certificates must hold 1 to 16/)
    expect(await refusal({ certificates: ca.own.pem.replace(/\n.*\n/, "\n") })).toMatch(/cannot be read/)
    expect(await refusal({ certificates: null })).toMatch(/exactly one of certificates, keytab/)
    expect(await refusal({ revocation_lists: ca.own.pem })).toMatch(/^revocation_lists must hold 1 to 16/)
    expect(await refusal({ revocation_lists: ca.list().replace(/\n.*\n/, "\n") })).toMatch(/cannot be read/)
    expect(await refusal({ revocation_lists: new Authority("/CN=Hosts").list() })).toMatch(/none of .* has signed/)
    const [first, second, delta] = ["first", "second", "since_second"].map((name) => ca.list(7, "-crlexts", name))
    for (const full of ["", first])
      expect(await refusal({ revocation_lists: full + delta })).toMatch(/delta list without/)
    await api.update(trusted.href, { revocation_lists: second + delta })
    expect(await refusal({ revocation_lists: second + delta.slice(0, 100) })).toMatch(/PEM block that is cut short/)
    const bytes = [second, delta].map((pem) => Buffer.from(pem.replace(/-----.*/g, ""), "base64"))
    const joined = `-----BEGIN X509 CRL-----${Buffer.concat(bytes).toString("base64")}-----END X509 CRL-----`
    expect(await refusal({ revocation_lists: joined })).toMatch(/DER cannot be joined/)
    expect(await complaint(api.send("POST", authorities, { name: "Empty" }))).toMatch(/exactly one of/)

    const saved = `\uFEFFA title\n${readFileSync(ca.own.keyFile)}${ca.own.pem}`.replaceAll("\n", "\r\n")
    expect((await api.create(authorities, { name: "Saved", certificates: saved })).certificates).toBe(ca.own.pem)
  })

  it("works in the double", async () => {
    const double = await createDouble({ now: new Date() })
    onTestFinished(() => double.close())
    const ca = new Authority("/CN=Hosts")
    await double.client.pairingAuthorities.create({ body: { name: "Hosts", certificates: ca.own.pem } })
    const { href } = await double.client.workloads.create({ body: { name: "web-1", distinguished_name: subject } })
    expect(await tryProof({ handler: double.fetch }, proofFor(ca.issue(subject)))).toBe(href)
  })
})

const expectOneUse = async (storage: () => NonNullable<Parameters<typeof start>[0]>["storage"]) => {
  const { api, host, web } = await arrange({ storage: storage() })
  const second = await start({ storage: storage() })
  const proof = await proofFor(host)
  const answers = await Promise.all([api, second, api, second].map((server) => tryProof(server, proof)))
  const used = expect.stringMatching(/^401 .* has been used already/)
  expect(answers.sort()).toEqual([web.href, used, used, used])
  await unpair(api, web.href)
  expect(await tryProof(second, proof)).toEqual(used)
  expect(await tryProof(second, proofFor(host))).toBe(web.href)
}

describeWith(opensslInstalled, "two servers on SQLite", () => {
  it("take a proof once between them", () => {
    const filename = join(scratchFolder(), "firebreak.db")
    return expectOneUse(() => sqliteStorage({ filename }))
  })
})

describeWith(allOf(opensslInstalled, anyPostgres), "two servers on PostgreSQL", () => {
  const emptyDatabase = usePostgres()

  it("take a proof once between them", async () => {
    const url = await forThisTest(emptyDatabase)
    await expectOneUse(() => pgStorage({ url }))
  })
})
