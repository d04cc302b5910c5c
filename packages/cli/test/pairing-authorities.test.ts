import { Effect } from "effect"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { kerberosInstalled, Realm } from "../../../test-support/kerberos.js"
import { Authority, opensslInstalled } from "../../../test-support/openssl.js"
import { allOf, describeWith } from "../../../test-support/requirement.js"
import { ticketSigner } from "../../agent/src/credentials/kerberos.js"
import { proofBy, proofFor, tryProof } from "../../http/test/agents/proofs.js"

describeWith(allOf(opensslInstalled, kerberosInstalled), "pairing authorities", () => {
  it("let hosts in after a restore, with their keys and their revocations", async () => {
    const [cwd, realm, ca] = [scratchFolder(), await Realm.start(), new Authority("/CN=Hosts")]
    const [first, second] = ["first.db", "second.db"].map((name) => ["--database", join(cwd, name)])
    const succeed = async (...args: Array<string>) => expect(await firebreak(args, { cwd })).toMatchObject({ code: 0 })
    const original = await Server.start(["--no-tls", ...first], { cwd })
    const [own, stolen] = [ca.issue("/CN=web"), ca.issue("/CN=web")]
    ca.revoke(stolen)
    writeFileSync(join(cwd, "list.crl"), `\uFEFF${ca.list().replaceAll("\n", "\r\n")}`)
    const set = ["pairing-authority", "set", "--url", original.url]
    await succeed(...set, "Hosts", "--issuer", ca.own.file, "--crl", "list.crl")
    writeFileSync(join(cwd, "short.crl"), ca.list() + ca.list().slice(0, 100))
    expect((await firebreak([...set, "Hosts", "--crl", "short.crl"], { cwd })).stderr).toMatch(/is cut short/)
    await succeed(...set, "Realm", "--keytab", realm.add("HTTP/127.0.0.1"))
    const web = await original.ok("POST", "/orgs/1/workloads", { name: "web", distinguished_name: "CN=web" })
    const principal = "host/db@EXAMPLE.TEST"
    const db = await original.ok("POST", "/orgs/1/workloads", { name: "db", service_principal_name: principal })

    await succeed("backup", "backup", ...first)
    await succeed("restore", "backup", ...second)
    const { url } = await Server.start(["--no-tls", ...second], { cwd })
    const restored = {
      handler: async (request: Request) =>
        fetch(`${url}/agent/v1/pair`, { method: "POST", headers: request.headers, body: await request.text() })
    }
    const server = "127.0.0.1"
    vi.stubEnv("KRB5_CONFIG", realm.env.KRB5_CONFIG)
    onTestFinished(() => void vi.unstubAllEnvs())
    const ticket = await Effect.runPromise(ticketSigner({ principal, keytab: realm.add(principal) }, server))
    expect(await tryProof(restored, proofBy(ticket, { server }))).toBe(db.href)
    expect(await tryProof(restored, proofFor(stolen, { server }))).toMatch(/is revoked/)

    // This one is signed as the protocol's description says, without the agent's code.
    const [signed_at, nonce] = [new Date().toISOString(), "0123456789abcdef"]
    writeFileSync(join(ca.folder, "text"), `Firebreak pairing proof\n1\n${server}\n${signed_at}\n${nonce}`)
    ca.openssl("dgst", "-sha256", "-sign", own.keyFile, "-out", "signature", "text")
    const signature = ca.openssl("base64", "-A", "-in", "signature").trim()
    expect(await tryProof(restored, { certificate: own.pem, server, signed_at, nonce, signature })).toBe(web.href)
  })
})
