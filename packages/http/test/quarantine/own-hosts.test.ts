import { memoryStorage, ServerIdentity } from "@firebreak/core"
import { DatabaseProbe, HostProbe } from "@firebreak/core/ports"
import { Effect, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { hostOf } from "../../../../test-support/agents.js"
import { problem } from "../access/support.js"
import { org, start } from "../support.js"
import { arrange, path, reason } from "./support.js"

const figures = { uptimeSeconds: null, cpuPercent: null, memoryPercent: null, diskPercent: null }

const machine = (hostname, ...addresses) =>
  Layer.succeed(HostProbe, {
    node: hostname,
    read: Effect.succeed({ hostname, ipAddress: addresses[0], addresses, ...figures })
  })

const database = (name, address) => ({
  name,
  read: Effect.succeed({ upgradePending: false, standbys: [] }),
  addresses: Effect.succeed([address])
})

/** Two servers on one store, behind a public name, with two databases. */
const withCluster = async () => {
  const storage = Layer.succeedContext(Effect.runSync(Effect.scoped(Layer.build(memoryStorage))))
  const provide = Layer.mergeAll(
    machine("first", "10.1.0.1"),
    Layer.succeed(ServerIdentity, { fqdn: "pce.example", endpoints: [{ address: "10.1.0.9", port: 443 }] }),
    Layer.succeed(DatabaseProbe, [database("agent", "10.1.0.5"), database("traffic", "10.1.0.6")])
  )
  const arranged = await arrange({ storage, provide })
  await start({ storage, provide: machine("second", "10.1.0.2", "fd00:0::2") })
  return arranged
}

describe("the machines of the servers and their databases", () => {
  it.each([
    ["10.1.0.1", "the server that runs on first"],
    ["fd00::2", "the server that runs on second"],
    ["10.1.0.9", "the server's public name, pce.example"],
    ["10.1.0.5", "the database"],
    ["10.1.0.6", "the traffic database"]
  ])("cannot be quarantined at %s, however they are chosen", async (address, what) => {
    const { api, imported, quarantined } = await withCluster()
    const labels = [await api.label("env", "prod")]
    await imported("web", ["10.0.0.1"], { labels })
    const own = await imported("own", ["10.0.0.2", address], { labels })
    const message = `own cannot be quarantined, because its address ${address} is that of ${what}`
    for (const hosts of [{ workloads: [own] }, { labels }, { address: "10.0.0.2" }, { all: true, dry_run: true }]) {
      const answer = await api.send("POST", path, { ...hosts, reason })
      expect(problem(answer)).toEqual([406, "quarantine_of_own_host", message])
    }
    expect(await quarantined()).toEqual([])
  })

  it("are refused although an imported record holds their address", async () => {
    const { api, imported, pair } = await withCluster()
    await imported("inventory", ["10.1.0.5"])
    const { href } = await pair("db", ["10.1.0.5"])
    expect((await api.send("POST", path, { workloads: [{ href }], reason })).status).toBe(406)
  })

  it("give no shelter to a host that claims their address after their own agent", async () => {
    const { pair, quarantine, quarantineOf } = await withCluster()
    await pair("db", ["10.1.0.5"])
    const impostor = await pair("impostor", ["10.0.0.1", "10.1.0.5"])
    await quarantine(impostor)
    expect((await quarantineOf(impostor)).addresses).toEqual(["10.0.0.1"])
  })

  it("never become addresses of a quarantined host, and are not shown with it", async () => {
    const { api, pair, quarantine, quarantineOf } = await withCluster()
    const web = await pair("web", ["10.0.0.1"])
    await quarantine(web)
    const shown = [await api.engine.workloads.list(1), await api.engine.vens.list(1), await api.read(`${org}/events`)]
    expect(JSON.stringify(shown)).not.toContain("10.1.0.5")

    await web.beat({ interfaces: hostOf("web", "10.0.0.1", "10.0.0.7", "10.1.0.5").interfaces })
    const { addresses } = await api.engine.workloads.get(1, web.href.split("/").at(-1))
    expect(addresses.map(({ address }) => address)).toEqual(["10.0.0.1", "10.0.0.7"])
    const disguised = await pair("innocent", ["10.0.0.8", "10.1.0.6"], { from: "10.0.0.1" })
    expect((await quarantineOf(disguised)).addresses).toEqual(["10.0.0.8"])
  })
})
