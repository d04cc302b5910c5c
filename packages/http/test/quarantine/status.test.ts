import { describe, expect, it } from "vitest"
import { addUser, logIn } from "../access/support.js"
import { ref } from "../support.js"
import { arrange, path } from "./support.js"

const firstRelease = { capabilities: undefined, agent_version: "0.1.0" }

const statesIn = ({ listed }) => Object.fromEntries(listed.map(({ name, state }) => [name, state]))

describe("the status of a quarantine", () => {
  it("is done only once the host and its peers report the policy that has it, and so is that of a release", async () => {
    const { api, post, pair, quarantine, release } = await arrange()
    const [web, db] = [await pair("web", ["10.0.0.1"]), await pair("db", ["10.0.0.2"])]
    const progress = async () => {
      const { hosts, peers } = await post("/status", { workloads: [ref(web)] })
      return [hosts.is_done, peers.is_done]
    }
    await Promise.all([web.apply(), db.apply()])
    for (const change of [quarantine, release]) {
      await change(web)
      const seen = [await progress()]
      for (const host of [web, db]) seen.push(await host.apply().then(progress))
      expect(seen).toEqual([
        [false, false],
        [true, false],
        [true, true]
      ])
    }
    expect(await api.read(path)).toMatchObject({ hosts: { total: 0 }, peers: { total: 0 } })
  })

  it.each([
    ["quarantined hosts", "hosts", { suspended: "applied", unpaired: "unpaired", imported: "unmanaged" }],
    ["peers", "peers", { suspended: "suspended" }]
  ])("says why %s have not applied it", async (_, side, own) => {
    const { api, pair, imported, quarantine, unpair } = await arrange()
    const facts = { old: firstRelease, unable: { capabilities: ["fqdns"] } }
    const hosts = {}
    for (const [index, name] of ["slow", "failing", "gone", "suspended", "old", "unable", "unpaired"].entries()) {
      hosts[name] = await pair(name, [`10.0.0.${index + 1}`], facts[name])
      await hosts[name].apply()
    }
    await hosts.gone.announce("goodbye")
    await hosts.suspended.announce("suspended")
    await unpair(hosts.unpaired)
    await quarantine(await imported("imported", ["10.0.1.1"]), ...(side === "hosts" ? Object.values(hosts) : []))
    await hosts.failing.beat({ faults: [{ type: "policy_failed" }] })
    for (const name of ["suspended", "old", "unable"]) await hosts[name].apply()

    const progress = (await api.read(path))[side]
    const common = { slow: "pending", failing: "failed", gone: "offline", old: "limited", unable: "limited" }
    expect(statesIn(progress)).toEqual({ ...common, ...own })
    expect(progress).toMatchObject({ is_done: false, counts: { pending: 1, failed: 1, offline: 1, limited: 2 } })
  })

  it("asks no capability of anybody after a release", async () => {
    const { post, pair, imported, quarantine, release } = await arrange()
    const [old, peer] = [await pair("old", ["10.0.0.1"], firstRelease), await pair("peer", ["10.0.0.2"], firstRelease)]
    const workloads = [ref(old), await imported("imported", ["10.0.0.3"])]
    await quarantine(...workloads)
    await release(...workloads)
    await Promise.all([old.apply(), peer.apply()])
    expect(await post("/status", { workloads })).toMatchObject({ hosts: { is_done: true }, peers: { is_done: true } })
  })

  it.each([[[]], [["10.0.0.9", "10.0.0.2"]]])(
    "is not done at peers that cannot block the host at %j",
    async (claimed) => {
      const { api, pair, imported, quarantine } = await arrange()
      const db = await pair("db", ["10.0.0.2"])
      await quarantine(await imported("web", claimed))
      await db.apply()
      expect((await api.read(path)).peers).toMatchObject({ is_done: false, total: 1, counts: { applied: 1 } })
    }
  )

  it("counts all and lists few, those that are behind first", async () => {
    const { api, pair, quarantine } = await arrange()
    const hosts = []
    for (let index = 1; index <= 6; index++) hosts.push(await pair(`host-${index}`, [`10.0.0.${index}`]))
    await quarantine(...hosts.slice(0, 3))
    for (const host of hosts.slice(0, 2)) await host.apply()
    const status = await api.read(`${path}?max_results=2`)
    expect(status.hosts).toMatchObject({ total: 3, listed: [{ name: "host-3" }, { state: "applied" }] })
    expect(status.peers).toMatchObject({ total: 3, counts: { pending: 3 }, listed: [{}, {}] })
  })

  it("shows a scoped caller no host, peer or count from outside the scope", async () => {
    const { api, pair, quarantine } = await arrange()
    const profile = { labels: [await api.label("app", "shop")] }
    const [ours, theirs] = [await pair("ours", ["10.0.0.1"], { profile }), await pair("theirs", ["10.0.1.1"])]
    await pair("our-peer", ["10.0.0.2"], { profile })
    await pair("their-peer", ["10.0.1.2"])
    await quarantine(ours, theirs)
    await addUser(api, "viewer@example.com", "ruleset_viewer", profile.labels)
    const { body, text } = await (await logIn(api, "viewer@example.com")).send("GET", path)
    expect(body).toMatchObject({ hosts: { total: 1 }, peers: { total: 1, counts: { pending: 1 } } })
    expect(text).not.toMatch(/their|10\.0\.1\./)
  })
})
