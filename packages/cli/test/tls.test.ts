import { Effect } from "effect"
import { statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { temporaryFolder } from "../../../test-support/folder.js"
import { loadTls } from "../src/serve/tls.js"
import { forThisTest } from "./support/resources.js"

const defaults = { host: "127.0.0.1", tlsCert: null, tlsKey: null, noTls: false, publicUrl: null }
const load = (flags) => Effect.runPromise(loadTls({ ...defaults, ...flags }))

const skipDays = (days) => {
  vi.setSystemTime(Date.now() + days * 86_400_000)
  onTestFinished(() => void vi.useRealTimers())
}

const madeIn = async () => {
  const dataDir = await forThisTest(temporaryFolder)
  const { cert } = await load({ dataDir })
  return { dataDir, cert, tlsCert: join(dataDir, "certificate.pem"), tlsKey: join(dataDir, "certificate-key.pem") }
}

describe("the self-signed certificate", () => {
  it("is kept from one start to the next, with a private key", async () => {
    const { dataDir, cert, tlsKey } = await madeIn()
    expect((await load({ dataDir })).cert).toBe(cert)
    expect(statSync(tlsKey).mode & 0o777).toBe(0o600)
  })

  it("is replaced by one that names a new public URL", async () => {
    const { dataDir } = await madeIn()
    const { certificate } = await load({ dataDir, publicUrl: new URL("https://firebreak.example.com") })
    expect(certificate.subjectAltName).toContain("DNS:firebreak.example.com, IP Address:127.0.0.1, DNS:localhost")
  })

  it("is replaced shortly before it expires", async () => {
    const { dataDir, cert } = await madeIn()
    skipDays(800)
    expect((await load({ dataDir })).cert).not.toBe(cert)
  })
})

describe("an operator's certificate", () => {
  it("is refused, with the cause, when it cannot serve", async () => {
    const [ours, other] = [await madeIn(), await madeIn()]
    const junk = join(ours.dataDir, "junk")
    writeFileSync(junk, "junk")
    await expect(load({ ...ours, tlsKey: null })).rejects.toThrow("go together")
    await expect(load({ ...ours, noTls: true })).rejects.toThrow("--no-tls cannot go with")
    await expect(load({ ...ours, tlsCert: `${junk}.pem` })).rejects.toThrow("no such file")
    await expect(load({ ...ours, tlsCert: junk })).rejects.toThrow("is not a PEM certificate")
    await expect(load({ ...ours, tlsKey: junk })).rejects.toThrow("is not an unencrypted PEM private key")
    await expect(load({ ...ours, tlsKey: other.tlsKey })).rejects.toThrow("does not belong to")
    skipDays(900)
    await expect(load(ours)).rejects.toThrow("expired on")
  })
})
