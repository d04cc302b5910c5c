import { readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { firebreak } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { kerberosInstalled, Realm } from "../../../test-support/kerberos.js"
import { Authority, opensslInstalled } from "../../../test-support/openssl.js"
import { allOf, describeWith } from "../../../test-support/requirement.js"
import { expectPort, Lab, org, PairedHost } from "./support/lab.js"
import { namespaces } from "./support/network.js"

describeWith(allOf(namespaces, kerberosInstalled, opensslInstalled), "real agents without a key", () => {
  it("pair by certificate and by Kerberos, as an operator's commands allow", async () => {
    const lab = await Lab.start()
    const command = async (...args: Array<string>) => {
      const { stdout, stderr } = await firebreak([...args, "--url", lab.server.url, "--ca", lab.caFile])
      return stdout + stderr
    }
    const [web, db] = [new PairedHost(lab, await lab.host([22])), new PairedHost(lab, await lab.host())]
    web.href = (await lab.create(`${org}/workloads`, { name: "web-1", enforcement_mode: "full" })).href
    db.href = (await lab.create(`${org}/workloads`, { name: "db-1" })).href
    const realm = await Realm.start("EXAMPLE.TEST", lab.bridge)
    const env = { ...realm.env, KRB5_KTNAME: realm.add("host/db-1"), TMPDIR: scratchFolder() }
    const asDb = ["unshare", "--uts", "sh", "-c", 'hostname db-1 && exec "$@"', "sh"]
    const pair = async (agent: PairedHost, ...flags: Array<string>) => {
      const args = ["pair", "--server", lab.url, "--ca", lab.caFile, ...flags]
      const { stdout, stderr } = await agent.command(args, { env, prefix: agent === db ? asDb : [] }).ended
      return stdout + stderr
    }

    const ca = new Authority("/CN=Hosts")
    const [stolen, own] = [ca.issue("/O=Acme/CN=web-1"), ca.issue("/O=Acme/CN=web-1")]
    const showing = ({ file, keyFile }) => ["--certificate", file, "--private-key", keyFile]
    ca.revoke(stolen)
    writeFileSync(join(ca.folder, "list.pem"), ca.list())
    ca.openssl("crl", "-in", "list.pem", "-outform", "DER", "-out", "list.crl")
    const set = (...args: Array<string>) => command("pairing-authority", "set", ...args)
    expect(await set("Hosts", "--issuer", ca.own.file)).toMatch(/Hosts +CN=Hosts +until .* no list/)
    expect(await set("Hosts", "--crl", join(ca.folder, "list.crl"))).toMatch(/1 certificate, until/)
    expect(await command("pairing-name", "web-1", "--subject", "CN=web-1,O=Acme")).toMatch(/Subject +CN=web-1,O=Acme/)
    expect(await pair(web, ...showing(stolen))).toMatch(/401: The certificate "CN=web-1,O=Acme" is revoked/)
    expect(await pair(web, ...showing({ ...stolen, file: own.file }))).toMatch(/is not that of the certificate/)
    expect(await pair(web, ...showing(own), "--kerberos")).toMatch(/--certificate and --kerberos cannot both/)
    expect(await pair(web, ...showing(own))).toContain(`Paired as ${web.href}`)
    expect(await pair(db, ...showing(own))).toMatch(/has an agent already/)
    expect(await pair(web, ...showing(own), "--force")).toContain(`Paired as ${web.href}`)

    const kerberos = ["--kerberos", "--principal", "host/other", "--keytab", realm.add("host/other")]
    expect(await pair(db, ...kerberos)).toMatch(/Cannot get a Kerberos ticket: .*not found in Kerberos database/)
    expect(await set("Realm", "--keytab", realm.add("HTTP/10.77.0.1"))).toMatch(
      /HTTP\/10.77.0.1@EXAMPLE.TEST +key version 2/
    )
    expect(await command("pairing-name", "db-1", "--principal", "host/db-1@EXAMPLE.TEST")).toMatch(/Principal +host/)
    expect(await pair(db, ...kerberos)).toMatch(/No workload has the service_principal_name "host\/other@EXAMPLE.TEST"/)
    expect(await pair(db, "--kerberos")).toContain(`Paired as ${db.href}`)
    expect(readdirSync(env.TMPDIR)).toEqual([])
    const vens = await lab.server.get(`${org}/vens`)
    expect(vens.map(({ activation_type }) => activation_type).sort()).toEqual(["certificate", "kerberos"])

    expect(await command("pairing-authority", "remove", "Hosts")).toMatch(/^Removed/)
    expect(await command("pairing-authority", "list")).toMatch(/REVOKED\n +Realm .*\n$/)
    web.run()
    await web.inStep()
    await expectPort(db.host, web.host, 22, "closed")
  })
})
