import { createFleet } from "@firebreak/testing"
import { networkInterfaces } from "node:os"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { hostOf } from "../../../test-support/agents.js"
import { Firebreak, firebreak, Server } from "../../../test-support/command.js"
import { until } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { newSqliteFile, on } from "./support/databases.js"
import { expectRefusal } from "./support/refusal.js"
import { forThisTest } from "./support/resources.js"

const because = ["--reason", "Beaconing"]

const serve = async (...flags) => {
  const server = await Server.start(flags)
  return {
    server,
    ask: (...args) => firebreak([...args, "--url", server.url]),
    imported: (name, address) => server.ok("POST", "/orgs/1/workloads", hostOf(name, address))
  }
}

describe("the commands of quarantine", () => {
  it("wait for the hosts, say who has not applied it, and end with a status that tells the cases apart", async () => {
    const { server, ask, imported } = await serve(...on("memory"))
    const { href } = await server.ok("POST", "/orgs/1/pairing_profiles", { enabled: true })
    const activationCode = (await server.ok("POST", `${href}/pairing_key`, {})).activation_code
    const fleet = createFleet({ url: server.url, activationCode })
    await fleet.pair({ hostname: "web", address: "198.18.0.1" })
    const db = await fleet.pair({ hostname: "db", address: "198.18.0.2" })
    await imported("printer", "198.18.0.3")

    expectRefusal(await ask("quarantine", "web"), /Say why with --reason/)
    expectRefusal(await ask("quarantine", "wbe", ...because), /Did you mean web/)
    expect(await ask("quarantine", "all", ...because, "--dry-run")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Would quarantine 3 hosts\.\n +web +198\.18\.0\.1\n/)
    })

    const waiting = new Firebreak(["quarantine", "web", ...because, "--wait", "60", "--url", server.url])
    await until(() => waiting.stdout.includes("Quarantined 1 host."))
    await fleet.sync()
    expect(await waiting.ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Applied by 1 of 1 host\.\n +web +applied\nApplied by 1 of 1 peer\.\n$/)
    })

    const unmanaged = await ask("quarantine", "198.18.0.3", "--reason", "Odd\u001b[2J", "--wait", "0")
    expect(unmanaged.code).toBe(3)
    expect(unmanaged.stdout).toMatch(/printer +unmanaged: only its peers block it\n[^]* db +pending/)

    await fleet.agent("web").sync()
    await db.goodbye()
    const repeated = await ask("quarantine", "web", ...because, "--json")
    expect(repeated.code).toBe(2)
    expect(JSON.parse(repeated.stdout)).toMatchObject({
      hosts: [{ name: "web", is_changed: false }],
      status: { hosts: { is_done: true }, peers: { listed: [{ name: "db", state: "offline" }] } }
    })
    expect((await ask("quarantined")).stdout).toMatch(/printer +unmanaged +\S+ +198\.18\.0\.3 +Odd\uFFFD\[2J\n/)

    await imported("web", "198.18.0.4")
    expect(await ask("release", "web,printer", "--wait", "0")).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("Released 2 hosts.")
    })
    expect((await ask("quarantined")).stdout).toBe("No host is quarantined.\n")
  })

  it("show and set the responders", async () => {
    const { server, ask } = await serve(...on("memory"))
    expect((await ask("responders", "--set", "192.0.2.0/24,fd00::9")).stdout).toBe(
      "These may reach a quarantined host:\n  192.0.2.0/24\n  fd00::9\n"
    )
    await ask("responders", "--set", "none", "--dry-run")
    expect(await server.get("/orgs/1/quarantine/settings")).toEqual({ responders: ["192.0.2.0/24", "fd00::9"] })
    expect((await ask("responders", "--set", "none")).stdout).toBe("No responder may reach a quarantined host.\n")
  })
})

const [ownAddress] = Object.entries(networkInterfaces()).flatMap(([name, entries]) =>
  entries.flatMap(({ family, address }) => (/^[ew]/.test(name) && family === "IPv4" ? address : []))
)
const network = {
  isMet: ownAddress !== undefined,
  advice: "It needs a wired or wireless interface with an IPv4 address."
}

describeWith(network, "the machine that a server runs on", () => {
  it("is refused a quarantine", async () => {
    const { ask, imported } = await serve(...on("memory"))
    await imported("own", ownAddress)
    expectRefusal(await ask("quarantine", "all", ...because), /own cannot be quarantined.* the server that runs on/)
  })
})

describeWith(anyPostgres, "a quarantine on PostgreSQL", () => {
  const emptyDatabase = usePostgres()

  it("is in a backup with its responders, and no older backup is restored over it", async () => {
    const database = await forThisTest(emptyDatabase)
    const [before, during] = ["before", "during"].map((name) => join(scratchFolder(), name))
    const { server, ask, imported } = await serve(...on(database))
    await imported("web", "198.18.0.1")
    await firebreak(["backup", before, "--database", database])
    await ask("quarantine", "web", ...because)
    await server.ok("PUT", "/orgs/1/quarantine/settings", { responders: ["192.0.2.9"] })
    await firebreak(["backup", during, "--database", database])
    expect((await firebreak(["restore", before, "--database", database])).stderr).toContain("is not empty")

    const file = newSqliteFile()
    await firebreak(["restore", during, "--database", file])
    const restored = await Server.start(on(file))
    const status = await server.get("/orgs/1/quarantine")
    expect(status.hosts.listed).toMatchObject([{ name: "web", quarantine: { addresses: ["198.18.0.1"] } }])
    expect(await restored.get("/orgs/1/quarantine")).toEqual(status)
    expect(await restored.get("/orgs/1/quarantine/settings")).toEqual({ responders: ["192.0.2.9"] })
  })
})
