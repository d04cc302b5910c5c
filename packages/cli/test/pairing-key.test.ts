import { execFileSync } from "node:child_process"
import { X509Certificate } from "node:crypto"
import { describe, expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { on } from "./support/databases.js"
import { expectRefusal } from "./support/refusal.js"

describe("firebreak pairing-key", () => {
  it("prints one line, which holds the authority's fingerprint", async () => {
    const cwd = scratchFolder()
    const server = await Server.start(["--database", "memory", "--demo"], { cwd })
    const ask = (...args) => firebreak(["pairing-key", ...args, "--url", server.url], { cwd })
    const fingerprint = new X509Certificate(server.ca).fingerprint256.replaceAll(":", "").toLowerCase()
    const { stdout, stderr } = await ask("--for", "infra-dns-prod-1")
    expect(stdout.replace(/=\w{81} /, "=KEY ")).toBe(
      `FIREBREAK_ACTIVATION_CODE=KEY firebreak-agent pair --server ${server.url} --ca-fingerprint ${fingerprint}\n`
    )
    expect(stderr).toMatch(/on infra-dns-prod-1 \(app=infra,[^]*only on the server's own machine/)
    expectRefusal(await ask("--labels", "app=shpo"), /Did you mean app=shop/)
    expect((await ask("--labels", "app=shop", "--dry-run")).stdout).toMatch(/^FIREBREAK_ACTIVATION_CODE=KEY /)
    expect((await ask("--revoke")).stdout).toBe("Voided 1 key.\n")
  })

  it("names no authority behind a proxy", async () => {
    const server = await Server.start([...on("memory"), "--public-url", "https://[::1]:8443"])
    const { stdout, stderr } = await firebreak(["pairing-key", "--url", server.url])
    expect(stderr).toMatch(/Add --ca FILE unless/)
    const words = execFileSync("/bin/sh", ["-c", `printf '%s\\n' ${stdout}`], { encoding: "utf8" })
    expect(words.split("\n").slice(1)).toEqual(["firebreak-agent", "pair", "--server", "https://[::1]:8443", ""])
  })
})
