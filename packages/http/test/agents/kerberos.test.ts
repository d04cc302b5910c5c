import { Effect } from "effect"
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { scratchFolder } from "../../../../test-support/folder.js"
import { kerberosInstalled, Realm } from "../../../../test-support/kerberos.js"
import { describeWith } from "../../../../test-support/requirement.js"
import { readCache } from "../../../agent/src/credentials/ccache.js"
import { signerIn, ticketSigner } from "../../../agent/src/credentials/kerberos.js"
import { holdClock } from "../access/support.js"
import { complaint, org, outcome, start } from "../support.js"
import { authorities, proofBy, startWithKey, tryProof, unpair } from "./proofs.js"

const [service, principal] = ["HTTP/localhost", "host/web-1"]

const base64Of = (file: string) => readFileSync(file, "base64")

const logIn = (realm: Realm, keytab: string, name = principal, server = "localhost") => {
  vi.stubEnv("KRB5_CONFIG", realm.env.KRB5_CONFIG)
  onTestFinished(() => void vi.unstubAllEnvs())
  return Effect.runPromise(ticketSigner({ principal: name, keytab }, server))
}

const arrange = async () => {
  const [api, realm] = await Promise.all([startWithKey(), Realm.start()])
  const [serviceKeytab, keytab] = [realm.add(service), realm.add(principal)]
  const trusted = await api.create(authorities, { name: "Realm", keytab: base64Of(serviceKeytab) })
  const web = await api.workload("web-1", { service_principal_name: "host/web-1@EXAMPLE.TEST" })
  return { api, realm, trusted, web, keytab, serviceKeytab }
}

describeWith(kerberosInstalled, "pairing by Kerberos", () => {
  it("opens tickets of each AES type and of any length, under the keys that were last given", async () => {
    const { api, realm, trusted, web, keytab } = await arrange()
    const types = ["aes128-cts-hmac-sha1-96", "aes256-cts-hmac-sha1-96", "aes128-cts-hmac-sha256-128"]
    for (const type of [...types, "aes256-cts-hmac-sha384-192"]) {
      const renewed = base64Of(realm.rekey(service, "-e", `${type}:normal`))
      const signer = await logIn(realm, keytab)
      expect(await tryProof(api, proofBy(signer))).toMatch(new RegExp(`^401 The org has no key .*, ${type}`))
      await api.update(trusted.href, { keytab: renewed })
      expect(await tryProof(api, proofBy(signer)), type).toBe(web.href)
      expect(await api.found(`${org}/vens`, { activation_type: "kerberos" }, "activation_type")).toEqual(["kerberos"])
      await unpair(api, web.href)
    }
    // A ticket's last block is cut short by as much as its length decides.
    realm.admin("modprinc", "+no_auth_data_required", service)
    for (let length = 1; length <= 16; length++) {
      const name = `host/${"x".repeat(length)}`
      expect(await tryProof(api, proofBy(await logIn(realm, realm.add(name), name)))).toBe(
        `406 No workload has the service_principal_name "${name}@EXAMPLE.TEST"`
      )
    }
  })

  it("refuses a ticket that is foreign, changed, borrowed or replayed", async () => {
    const { api, realm, web, keytab } = await arrange()
    const namesake = await Realm.start()
    namesake.add(service)
    expect(await tryProof(api, proofBy(await logIn(namesake, namesake.add(principal))))).toMatch(
      /^401 The org has no key that opens the ticket for HTTP\/localhost@EXAMPLE.TEST/
    )
    const signer = await logIn(realm, keytab)
    const proof = proofBy(signer)
    const ticket = Buffer.from(proof.kerberos_ticket, "base64")
    const showing = (bytes: Buffer) => tryProof(api, { ...proof, kerberos_ticket: bytes.toString("base64") })
    expect(await showing(Buffer.from(ticket).fill(7, 150, 160))).toMatch(/^401 The org has no key/)
    expect(await showing(ticket.subarray(0, 100))).toBe("401 The ticket cannot be read")
    const other = await logIn(realm, realm.add("host/other"), "host/other")
    expect(await tryProof(api, proofBy({ ...other, shown: signer.shown }))).toMatch(/^401 .* the ticket's session key/)

    expect(await tryProof(api, proof)).toBe(web.href)
    await unpair(api, web.href)
    expect(await tryProof(api, proof)).toMatch(/^401 .* has been used already/)
  })

  it("refuses a ticket for another service in the keytab, and a principal that only looks like the workload's", async () => {
    const { api, realm, trusted, keytab, serviceKeytab } = await arrange()
    realm.add("HTTP/wiki")
    realm.admin("ktadd", "-k", serviceKeytab, "HTTP/wiki")
    await api.update(trusted.href, { keytab: base64Of(serviceKeytab) })
    const forWiki = await logIn(realm, keytab, principal, "wiki")
    expect(await tryProof(api, proofBy(forWiki))).toBe("401 The ticket is not for HTTP/localhost")
    for (const name of ["host/\uFEFFweb-1", "\u00A0host/web-1"]) {
      expect(await tryProof(api, proofBy(await logIn(realm, realm.add(name), name)))).toMatch(/^406 No workload/)
    }
  })

  it("believes a KDC only about its own realm", async () => {
    const { api, realm, web } = await arrange()
    const partner = await Realm.start("PARTNER.TEST")
    for (const each of [realm, partner]) each.admin("addprinc", "-pw", "shared", "krbtgt/EXAMPLE.TEST@PARTNER.TEST")
    await api.update(web.href, { service_principal_name: "host/web-1@PARTNER.TEST" })
    const cache = join(scratchFolder(), "cache")
    const env = {
      ...process.env,
      KRB5CCNAME: cache,
      KRB5_CONFIG: `${partner.env.KRB5_CONFIG}:${realm.env.KRB5_CONFIG}`
    }
    execFileSync("kinit", ["-k", "-t", partner.add(principal), principal], { env })
    execFileSync("kvno", [`${service}@EXAMPLE.TEST`], { env })
    expect(await tryProof(api, proofBy(signerIn(readCache(readFileSync(cache)), service)))).toBe(
      "401 The ticket of host/web-1@PARTNER.TEST is from another realm than the server's key"
    )
  })

  it("refuses a ticket that has expired or is not valid yet, and a principal that is disabled", async () => {
    const { api, realm, keytab } = await arrange()
    const earlier = await logIn(realm, keytab)
    realm.admin("modprinc", "-maxlife", "1 minute", service)
    const brief = await logIn(realm, keytab)
    realm.admin("modprinc", "-allow_tix", principal)
    await expect(logIn(realm, keytab)).rejects.toThrow(/credentials have been revoked/)

    const pass = holdClock()
    pass(120)
    expect(await tryProof(api, proofBy(brief))).toMatch(/^401 The ticket of host\/web-1@EXAMPLE.TEST expired at/)
    pass(540)
    expect(await tryProof(api, proofBy(earlier))).toMatch(/^401 .* a login of more than ten minutes ago/)
    pass(-1200)
    expect(await tryProof(api, proofBy(earlier))).toMatch(/^401 .* is not valid until/)
  })

  it("keeps only a keytab's AES keys for HTTP, and shows none", async () => {
    const { api, realm, trusted, keytab, serviceKeytab } = await arrange()
    const refusal = (text: string) => complaint(api.send("PUT", trusted.href, { keytab: text }))
    expect(await refusal(base64Of(keytab))).toMatch(/^keytab holds no AES key of a principal HTTP/)
    const camellia = realm.add("HTTP/other", "-e", "camellia128-cts-cmac:normal")
    expect(await refusal(base64Of(camellia))).toMatch(/^keytab holds no AES key/)
    for (const text of ["hello", base64Of(serviceKeytab).slice(0, 60)])
      expect(await refusal(text)).toMatch(/cannot be read/)
    const keyless = (await start()).send("POST", authorities, { name: "Realm", keytab: base64Of(serviceKeytab) })
    expect(await outcome(keyless)).toBe("406 secret_key_missing")

    realm.admin("ktadd", "-k", keytab, "-e", "aes256-cts:normal", service)
    realm.admin("ktadd", "-k", keytab, "-e", "aes256-cts:normal", service)
    realm.admin("ktremove", "-k", keytab, service, "old")
    await api.update(trusted.href, { keytab: base64Of(keytab) })
    await api.update(trusted.href, { ...(await api.read(trusted.href)), description: "Sent back whole" })
    const record = await api.read(trusted.href)
    expect(record).toMatchObject({
      type: "kerberos",
      is_keytab_set: true,
      service_keys: [
        { principal: "HTTP/localhost@EXAMPLE.TEST", version: 4, encryption_type: "aes256-cts-hmac-sha1-96" }
      ]
    })
    const shown = [record, await api.read(`${org}/events`), await api.engine.pairingAuthorities.list(1 as never)]
    expect(JSON.stringify(shown)).not.toContain(readFileSync(keytab).subarray(-36, -4).toString("hex"))
    expect(JSON.stringify(shown)).not.toContain(base64Of(keytab))
  })
})
