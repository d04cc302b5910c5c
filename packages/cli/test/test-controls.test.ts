import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { describe, expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"

const estate = fileURLToPath(new URL("../../../examples/estate.json", import.meta.url))
const inMemory = ["--no-tls", "--database", "memory"]
const controlled = [...inMemory, "--test-controls"]

const controlsOf =
  (server) =>
  async (method, path, body?, auth = server.auth) => {
    const init = { method, headers: { authorization: `Basic ${btoa(auth)}` }, body: JSON.stringify(body) }
    const response = await fetch(`${server.url}/test/${path}`, init)
    return { status: response.status, body: response.status === 204 ? null : await response.json() }
  }

describe("firebreak serve --test-controls", () => {
  it("puts the estate, snapshots, the clock, faults and the fleet on HTTP", async () => {
    const server = await Server.start([
      ...controlled,
      "--seed",
      "7",
      "--estate",
      estate,
      "--clock",
      "2030-06-01T00:00:00Z"
    ])
    const call = controlsOf(server)
    const post = async (path, body?) => {
      const answer = await call("POST", path, body)
      expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300)
      return answer.body
    }
    const hosts = async () => (await server.get("/orgs/1/workloads")).map(({ hostname }) => hostname)
    const postgres = { from: "web-1", to: "db-1", service: "tcp/5432" }

    expect((await call("POST", "reset", {}, "api_0:wrong")).status).toBe(401)
    expect(await post("fleet/connect", postgres)).toEqual({ connected: true, outbound: "allowed", inbound: "allowed" })
    await post("fleet/agent", { hostname: "web-1", action: "fallSilent" })
    expect(await post("advance", { by: "2 hours" })).toEqual({ now: "2030-06-01T02:00:00.000Z" })
    expect((await post("fleet/connect", postgres)).inbound).toBe("blocked")

    const { users } = await post("load", { users: { "admin@example.com": { roles: "admin" } } })
    expect(users).toEqual([await post("user", { username: "admin@example.com" })])
    await post("snapshot", { name: "later" })
    const paired = await post("fleet/pair", { hostname: "web-2", address: "10.0.0.3" })
    await post("faults", { type: "unavailable", times: "always" })
    expect((await server.call("GET", "/orgs/1/workloads")).status).toBe(503)
    await call("DELETE", "faults")
    expect(await hosts()).toContain("web-2")
    await post("faults", [{ type: "request_dropped" }, { type: "throttled", times: "always" }])
    await expect(hosts()).rejects.toMatchObject({ code: "ECONNRESET" })

    await post("reset", { name: "later" })
    expect(await hosts()).toEqual(["web-1", "db-1", "printer"])
    expect(await post("fleet/pair", { hostname: "web-2", address: "10.0.0.3" })).toEqual(paired)

    await server.ok("DELETE", `/users/1/api_keys/${server.auth.split(":")[0].slice(4)}`)
    expect((await server.call("GET", "/health")).status).toBe(401)
    await post("reset")
    expect(await hosts()).toHaveLength(3)
    expect((await call("GET", "clock")).body).toEqual({ now: "2030-06-01T00:00:00.000Z" })
    expect((await call("GET", "fleet")).body).toMatchObject([
      { hostname: "web-1", isSilent: false },
      { hostname: "db-1" }
    ])

    for (const [path, body, cause] of [
      ["reset", { name: "earlier" }, "name is not that of a snapshot"],
      ["advance", { by: "a while" }, '"2 hours"'],
      ["faults", { type: "fire" }, "type"],
      ["load", { workloads: { printer: {} } }, "workloads.printer is already"],
      ["fleet/sync", { hostname: "web-1" }, "hostname"],
      ["fleet/pair", { hostname: "x", address: "nowhere" }, "address"],
      ["fleet/connect", { ...postgres, to: "db-9" }, '"db-9"']
    ]) {
      expect(await call("POST", path, body)).toMatchObject({
        status: 406,
        body: [{ message: expect.stringContaining(cause) }]
      })
    }
    expect(await server.stop()).toMatchObject({ code: 0 })
  })

  it("has no such routes without the flag", async () => {
    expect((await controlsOf(await Server.start(inMemory))("POST", "reset")).status).toBe(404)
  })

  it.each([
    [["--test-controls"], "--test-controls needs --database memory"],
    [[...controlled, "--host", "192.0.2.1"], "needs a loopback --host"],
    [[...controlled, "--traffic-database", "flows.db"], "--traffic-database cannot go with --test-controls"],
    [[...inMemory, "--seed", "1"], "--seed needs --test-controls"]
  ])("refuses %j", async (flags, message) => {
    expect(await firebreak(["serve", "--port", "0", ...flags])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message)
    })
  })

  it("names the mistake in an estate's file", async () => {
    const file = join(scratchFolder(), "estate.json")
    writeFileSync(file, '\uFEFF{"workloads": {\r\n"web": {},\r\n"web": {}}}')
    const { code, stderr } = await firebreak(["serve", "--port", "0", ...controlled, "--estate", file])
    expect([code, stderr]).toEqual([1, expect.stringContaining('has the name "web" twice, the second time on line 3')])
  })
})
