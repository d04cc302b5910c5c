import { createFleet } from "@firebreak/testing"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { Firebreak, firebreak, Server } from "../../../test-support/command.js"
import { eventually, until } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { newSqliteFile, on } from "./support/databases.js"
import { expectRefusal } from "./support/refusal.js"
import { forThisTest } from "./support/resources.js"

const serve = async (database) => {
  const server = await Server.start(on(database))
  const ask = (...args) => firebreak([...args, "--url", server.url])
  const pair = async (hostname, address) => {
    const activationCode = (await server.ok("POST", "/orgs/1/pairing_keys", {})).activation_code
    return createFleet({ url: server.url, activationCode }).pair({ hostname, address })
  }
  return { server, ask, pair }
}

describe("firebreak enforce", () => {
  it("says what it refuses and why, waits for the hosts, and confirms", async () => {
    const { server, ask, pair } = await serve("memory")
    const web = await pair("web", "198.18.0.1")
    const flow = { src: { ip: "198.18.0.7" }, dst: { ip: "198.18.0.1" }, service: { proto: 6, port: 22 } }
    await web.report([{ ...flow, flow_direction: "inbound", policy_decision: "potentially_blocked" }])

    expectRefusal(await ask("enforce", "web"), /Give HOSTS and a --mode/)
    expectRefusal(await ask("enforce", "web", "--mode", "full", "--revert-after", "10"), /with its unit/)
    expectRefusal(await ask("enforce", "--confirm", "--mode", "full"), /does not go with --mode/)
    expectRefusal(await ask("enforce", "--confirm"), /You have no mode on trial/)
    expect(await ask("enforce", "all", "--mode", "full", "--dry-run")).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(
        /^Would refuse 1 host:\n +web +It was observed for 0 of the 24 hours[^]*tcp\/22 from 198\.18\.0\.7: 1 connection/
      )
    })

    const trial = ["enforce", "198.18.0.1", "--mode", "selective", "--min-hours", "0", "--revert-after", "1h"]
    expect(await ask(...trial, "--wait", "0")).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/^Put 1 host in selective:[^]*Not yet on web\./)
    })
    expect((await ask("enforce", "--confirm")).code).toBe(3)
    const waiting = new Firebreak([...trial, "--wait", "60", "--url", server.url])
    await until(() => waiting.stdout.includes("returns to visibility_only"))
    await web.sync()
    expect(await waiting.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("In force on 1 of 1 host.") })
    expect(JSON.parse((await ask("enforce", "--confirm", "--json")).stdout).hosts).toMatchObject([
      { is_confirmed: true, revert: null }
    ])
    expect((await ask("events", "web")).stdout).toMatch(
      /workload\.confirm_mode[^]*workload\.enforce +owner@example\.com +web +enforcement_mode: visibility_only -> selective/
    )
  })

  it("does not say that nothing was changed when it loses the server while it waits", async () => {
    const { server, pair } = await serve("memory")
    await pair("web", "198.18.0.1")
    const waiting = new Firebreak(["enforce", "web", "--mode", "full", "--force", "--wait", "60", "--url", server.url])
    await until(() => waiting.stdout.includes("Forced 1 host"))
    await server.stop("SIGKILL")
    expect(await waiting.ended).toMatchObject({ code: 3, stderr: expect.stringContaining("It is stored, but whether") })
  })
})

const outlastsItsServer = (newDatabase) =>
  it("is reverted once by the servers that start after it, and in a restored backup too", async () => {
    const [database, restored] = [await newDatabase(), newSqliteFile()]
    const { server, ask, pair } = await serve(database)
    await Promise.all([pair("web", "198.18.0.1"), pair("db", "198.18.0.2")])
    const trial = ["--mode", "full", "--force", "--wait", "0", "--revert-after"]
    await ask("enforce", "db", ...trial, "1h")
    await ask("enforce", "web", ...trial, "10s")
    await server.stop("SIGKILL")
    const file = join(scratchFolder(), "backup")
    expect((await firebreak(["backup", file, "--database", database])).code).toBe(0)
    expect((await firebreak(["restore", file, "--database", restored])).code).toBe(0)

    const servers = await Promise.all([database, database, restored].map((each) => Server.start(on(each))))
    for (const each of servers) {
      const resource = await eventually(async () => {
        const [{ href, enforcement_mode: mode }] = await each.get("/orgs/1/workloads?hostname=web")
        expect(mode).toBe("visibility_only")
        return href
      })
      const types = (await each.get(`/orgs/1/events?resource=${resource}`)).map((event) => event.event_type)
      expect(types.filter((type) => /enforce|revert/.test(type))).toEqual(["workload.revert_mode", "workload.enforce"])
    }
    const confirmed = await firebreak(["enforce", "--confirm", "--force", "--url", servers[0].url])
    expect(confirmed).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Confirmed 1 host:\n +db +full/) })
  })

describe("a mode on trial whose server dies, on SQLite", () => void outlastsItsServer(newSqliteFile))

describeWith(anyPostgres, "a mode on trial whose server dies, on PostgreSQL", () => {
  const emptyDatabase = usePostgres()
  outlastsItsServer(() => forThisTest(emptyDatabase))
})
