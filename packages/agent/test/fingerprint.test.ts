import { Effect } from "effect"
import { X509Certificate } from "node:crypto"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { createServer } from "node:tls"
import { expect, it, onTestFinished } from "vitest"
import { describeWith } from "../../../test-support/requirement.js"
import { issue, newAuthority } from "../../cli/src/certificates/x509.js"
import { Lab, org, PairedHost } from "./support/lab.js"
import { namespaces } from "./support/network.js"

describeWith(namespaces, "pairing by the authority's fingerprint", () => {
  it("sends the key to no impostor, not even one that shows the real authority, and then trusts only that", async () => {
    const lab = await Lab.start()
    const agent = new PairedHost(lab, await lab.host())
    const key = await lab.server.ok("POST", `${org}/pairing_keys`, {})
    const pair = (url, fingerprint = key.ca_fingerprint, ...more) =>
      agent.command(["pair", "--server", url, "--ca-fingerprint", fingerprint, ...more], {
        env: { FIREBREAK_ACTIVATION_CODE: key.activation_code }
      }).ended

    const real = new X509Certificate(lab.server.ca)
    const own = await Effect.runPromise(newAuthority)
    const heard = []
    const impostors = [
      [own, /shows no certificate with that fingerprint/],
      [{ ...own, cert: real.toString() }, /certificate signature failure/]
    ] as const
    for (const [index, [issuer, reason]] of impostors.entries()) {
      const leaf = await Effect.runPromise(issue(issuer, [lab.bridge.address]))
      const server = createServer({ key: leaf.key, cert: leaf.cert + issuer.cert }, (socket) =>
        socket.on("data", (data) => heard.push(data)).on("error", () => {})
      )
      const [path, port] = [join(lab.folder, `impostor-${index}.sock`), 9000 + index]
      await once(server.listen(path), "listening")
      onTestFinished(() => void server.close())
      await lab.bridge.order("relay", { address: lab.bridge.address, port, path })
      expect(await pair(`https://${lab.bridge.address}:${port}`)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(reason)
      })
    }
    expect(heard).toEqual([])
    expect((await pair(lab.url, "abc")).stderr).toMatch(/64 hexadecimal digits/)
    expect((await pair(lab.url, key.ca_fingerprint, "--ca", lab.caFile)).stderr).toMatch(/cannot both be given/)

    expect(await pair(key.server_url, real.fingerprint256)).toMatchObject({ code: 0 })
    expect(JSON.parse(readFileSync(join(agent.folder, "state.json"), "utf8")).server.ca).toBe(real.toString())
  })
})
