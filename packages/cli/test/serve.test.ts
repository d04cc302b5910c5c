import { execFileSync, execSync } from "node:child_process"
import { once } from "node:events"
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { cleanEnvironment, firebreak, owner, Server } from "../../../test-support/command.js"
import { until } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { describeWith, installed } from "../../../test-support/requirement.js"
import { newSqliteFile, on } from "./support/databases.js"
import { labelValues } from "./support/Load.js"
import { expectRefusal } from "./support/refusal.js"

const curlLines = ({ stdout }) => stdout.match(/^ *curl .*/gm)
const shell = (line, env = {}) =>
  execSync(line, { encoding: "utf8", env: { ...cleanEnvironment, ...env }, stdio: "pipe" })
const keyIn = ({ stdout }) => [/API key +(\S+)/, /API secret +(\S+)/].map((pattern) => pattern.exec(stdout)[1])

describeWith(installed("curl openssl", "curl", "openssl"), "firebreak serve and the curl lines that it prints", () => {
  it("starts from nothing on HTTPS, shows its credentials once, and has its data after a restart", async () => {
    const cwd = scratchFolder()
    const dataDir = join(cwd, "my data")
    const first = await Server.start(["--data-dir", dataDir], { env: {} })
    const [key, secret] = keyIn(first)
    first.auth = `${key}:${secret}`
    expect(first.url).toMatch(/^https:\/\/127\.0\.0\.1:\d+$/)
    const [health] = JSON.parse(shell(curlLines(first)[0].replace("127.0.0.1", "localhost")))
    expect(health.nodes[0].disk[0].value.percent).toBeGreaterThan(0)
    await first.ok("POST", "/orgs/1/labels", { key: "env", value: "Production" })

    expect(statSync(dataDir).mode & 0o777).toBe(0o700)
    const readable = readdirSync(dataDir).filter((file) => statSync(join(dataDir, file)).mode & 0o077)
    expect(readable).toEqual(["certificate.pem"])
    const { code, stderr } = await first.stop()
    expect(code).toBe(0)
    expect(stderr).toContain("POST /api/v2/orgs/1/labels 201")
    expect(stderr).not.toContain(secret)

    const second = await Server.start(["--data-dir", dataDir, "--demo"])
    second.auth = first.auth
    expect(second.stdout).not.toMatch(/Password|API secret/)
    expect(second.stdout).toContain("--demo adds nothing")
    expect(second.ca).toEqual(first.ca)
    expect(await labelValues(second)).toEqual(["Production"])
    const [open, withKey] = curlLines(second)
    expect(shell(open)).toContain("200 OK")
    expect(shell(withKey, { FIREBREAK_API_KEY: key, FIREBREAK_API_SECRET: secret })).toContain(health.fqdn)
  })

  it("takes its settings and credentials from variables, and prints no secret that it was given", async () => {
    const cwd = scratchFolder()
    const settings = { FIREBREAK_DATABASE: "memory", FIREBREAK_NO_TLS: "true", FIREBREAK_STRICT_SPEC: "true" }
    const server = await Server.start(["--demo", "--public-url", "https://127.0.0.2"], {
      cwd,
      env: { ...owner, ...settings }
    })
    expect(JSON.parse(shell(curlLines(server)[0], owner))[0].fqdn).toBe("127.0.0.2")
    expect((await server.get("/orgs/1/workloads?managed=true")).length).toBeGreaterThan(10)
    // Only with --strict-spec is a hostname not enough.
    expect((await server.call("POST", "/orgs/1/workloads", { hostname: "alone" })).status).toBe(406)
    const { stdout, stderr } = await server.stop()
    expect(stdout + stderr).not.toContain(owner.FIREBREAK_API_SECRET)
    expect(stdout + stderr).not.toContain(owner.FIREBREAK_OWNER_PASSWORD)
    expect(readdirSync(cwd)).toEqual([])
  })

  it("serves an operator's certificate, with a curl line that trusts it", async () => {
    const cwd = scratchFolder()
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=firebreak.example.com -keyout key.pem -out cert.pem"
    execFileSync("openssl", request.split(" "), { cwd, stdio: "pipe" })
    const server = await Server.start(["--database", "memory", "--tls-cert", "cert.pem", "--tls-key", "key.pem"], {
      cwd
    })
    expect(JSON.parse(shell(curlLines(server)[0], owner))).toHaveLength(1)
  })
})

describe("firebreak serve", () => {
  it("finishes a request in flight when it is told to stop, even twice", async () => {
    const server = await Server.start(on(newSqliteFile()))
    const { request, answer } = server.open("POST", "/orgs/1/labels", { expect: "100-continue" })
    await once(request, "continue")
    void server.stop("SIGINT")
    await until(() => server.stderr.includes("Stopping"))
    const ended = server.stop("SIGINT")
    request.end(JSON.stringify({ key: "env", value: "Late" }))
    expect(await answer).toMatchObject({ status: 201, headers: { connection: "close" } })
    expect((await ended).code).toBe(0)
  })

  it("refuses a busy port before it has made any credentials", async () => {
    const rival = createServer().listen(0, "127.0.0.1")
    onTestFinished(() => void rival.close())
    await once(rival, "listening")
    const cwd = scratchFolder()
    const busy = await firebreak(["serve", "--port", String(rival.address().port)], { cwd, env: {} })
    expectRefusal(busy, /port \d+: address already in use/)
    expect(keyIn(await Server.start([], { cwd, env: {} }))[1]).toMatch(/^[0-9a-f]{64}$/)
  })

  it.each([
    [["--data-dir", "notes.txt/data"], {}, /Cannot make the data folder .*: not a directory/],
    [["--database", "notes.txt"], {}, /notes.txt: file is not a database/],
    [["--tls-cert", "notes.txt", "--tls-key", "notes.txt"], {}, /notes.txt is not a PEM certificate/],
    [[], { FIREBREAK_API_SECRET: "hunter2" }, /^firebreak: FIREBREAK_API_SECRET must(?!.*hunter2)/]
  ])("refuses %j %j in one line", async (flags, env, reason) => {
    const cwd = scratchFolder()
    const notes = "These are notes.\n".repeat(100)
    writeFileSync(join(cwd, "notes.txt"), notes)
    expectRefusal(await firebreak(["serve", "--port", "0", ...flags], { cwd, env }), reason)
    expect(readFileSync(join(cwd, "notes.txt"), "utf8")).toBe(notes)
  })

  it("explains itself", async () => {
    expect(await firebreak(["serve", "--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("--public-url URL")
    })
    expectRefusal(await firebreak(["server"]), /must be one of: serve, backup, restore, org create, /)
  })
})

describe("firebreak org create", () => {
  it("adds an org that a running server sees at once, and keeps apart", async () => {
    const database = newSqliteFile()
    const server = await Server.start(on(database))
    const create = (username) => firebreak(["org", "create", "Second", "--owner", username, "--database", database])
    expectRefusal(await create(owner.FIREBREAK_OWNER_USERNAME), /username must be unique/)

    const created = await create("second@example.com")
    expect(created).toMatchObject({ code: 0, stdout: expect.stringContaining("Created org 2") })
    expect((await server.call("GET", "/orgs/2/labels")).status).toBe(403)
    server.auth = keyIn(created).join(":")
    expect((await server.call("GET", "/orgs/2/labels")).status).toBe(200)
    expect((await server.call("GET", "/orgs/1/labels")).status).toBe(403)
  })
})
