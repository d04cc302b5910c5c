import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { freePort } from "../../../test-support/port.js"
import { newSqliteFile, on } from "./support/databases.js"
import { expectRefusal } from "./support/refusal.js"

const servers = "/authentication_settings/radius_configs"
const secret = "a-shared-secret-for-tests"

const serve = (flags: Array<string>, cwd = scratchFolder()) => firebreak(["serve", "--port", "0", ...flags], { cwd })

const keyFile = (content: string | Buffer) => {
  const file = join(scratchFolder(), "key")
  writeFileSync(file, content)
  return ["--secret-key-file", file]
}

/** Nothing listens, so a test that gets as far as the network has opened the secret. */
const outcomeOfTest = async (server: Server, { href }) =>
  (await server.ok("POST", `${href}/verify_connection`, {})).errors[0].token

describe("the secret key", () => {
  it("is made once, shared by all servers, needed after a restore, and replaceable when lost", async () => {
    const [cwd, database] = [scratchFolder(), newSqliteFile()]
    const first = await Server.start(on(database), { cwd })
    const made = join(cwd, ".firebreak", "secret.key")
    const key = readFileSync(made, "utf8").trim()
    expect(statSync(made).mode & 0o777).toBe(0o600)
    expect(await first.get("/authentication_settings/saml_configs")).toMatchObject([{ issuer: `${first.url}/login` }])
    expectRefusal(await serve([...on(database), ...keyFile("x".repeat(32))]), /key is not this database's/)

    const radius = { address: "127.0.0.1", port: await freePort("udp"), secret }
    const keyless = await Server.start(on(database))
    expect(keyless.stderr).toMatch(/secret.key does not exist/)
    expect(await keyless.call("POST", servers, radius)).toMatchObject({ body: [{ token: "secret_key_missing" }] })

    const config = await first.ok("POST", servers, radius)
    const [backup, restored] = [join(cwd, "backup"), newSqliteFile()]
    await firebreak(["backup", backup, "--database", database])
    await firebreak(["restore", backup, "--database", restored])
    const events = JSON.stringify(await first.get("/orgs/1/events"))
    expect(events).toContain("radius_config.create")
    for (const text of [readFileSync(backup, "utf8"), events, first.stdout + first.stderr]) {
      for (const hidden of [key, secret, Buffer.from(secret).toString("hex")]) expect(text).not.toContain(hidden)
    }

    const elsewhere = scratchFolder()
    expectRefusal(await serve(on(restored), elsewhere), /has a secret key, and .*secret.key does not exist/)
    expect(existsSync(join(elsewhere, ".firebreak", "secret.key"))).toBe(false)
    const withCopy = await Server.start([...on(restored), ...keyFile(`\uFEFF${key}\r\n`)])
    expect(await outcomeOfTest(withCopy, config)).toBe("connection_failed")

    const replaced = await firebreak(["secret-key", "replace", "--database", restored], { cwd: elsewhere })
    expect(replaced).toMatchObject({ code: 0, stdout: expect.stringContaining("Credentials to set again: 1.") })
    const stale = await withCopy.call("PUT", config.href, { secret })
    expect(stale).toMatchObject({ status: 406, body: [{ token: "secret_key_mismatch" }] })
    const renewed = await Server.start(on(restored), { cwd: elsewhere })
    expect(await outcomeOfTest(renewed, config)).toBe("secret_not_set")
    await renewed.ok("PUT", config.href, { secret })
    expect(await outcomeOfTest(renewed, config)).toBe("connection_failed")
  }, 180_000)

  it("must be in a file that exists and holds enough text", async () => {
    const flags = on("memory")
    expectRefusal(await serve([...flags, "--secret-key-file", "absent"]), /Cannot read the secret key in .*absent/)
    expectRefusal(await serve([...flags, ...keyFile("x".repeat(31))]), /at least 32 characters/)
    expectRefusal(await serve([...flags, ...keyFile(Buffer.alloc(64, 0xff))]), /ASCII text/)
  })
})
