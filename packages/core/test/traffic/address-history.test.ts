import { Effect, Stream } from "effect"
import fc from "fast-check"
import { describe, expect, it } from "vitest"
import { agentClientOf, hostOf } from "../../../../test-support/agents.js"
import { basic } from "../../../../test-support/api.js"
import { mostRemembered } from "../../src/store/handovers/next-history.js"
import { org } from "../fixtures.js"
import { database, lastWeek, startEstate, x, y, z } from "./estate.js"

describe("a flow's workload", () => {
  it("is the address's first holder for traffic from before it had any, at the cost of no record", async () => {
    const { add, talk, sources, histories, engine, scoped } = await startEstate()
    await talk(x, 5432, lastWeek)
    const id = await add("old", "web", x)
    await engine.workloads.update(org, id, { description: "edited" })
    await talk(x)
    expect(await sources()).toEqual(["old 5432 ×2"])
    expect(await sources({}, scoped("web"))).toEqual(["old 5432 ×2"])
    expect(await histories()).toEqual([])
  })

  it.each(["moved", "deleted"])("keeps its past when it is %s, even within one second", async (how) => {
    const { add, move, remove, talk, sources, from, label, scoped, rows } = await startEstate()
    const old = await add("old", "web", x)
    await talk(x, 5432, lastWeek)
    await talk(x)
    await (how === "moved" ? move(old, y) : remove(old))
    await talk(x)
    const next = await add("new", "mail", x)
    await talk(x)

    expect(await sources()).toEqual([`${x} 5432 ×1`, "new 5432 ×1", "old 5432 ×2"])
    expect(await from({ label: label("web") })).toEqual(["old 5432 ×2"])
    expect(await from({ label: label("mail") })).toEqual(["new 5432 ×1"])
    expect(await from({ workload: next })).toEqual(["new 5432 ×1"])
    if (how === "moved") expect(await from({ workload: old })).toEqual(["old 5432 ×2"])
    expect(await sources({}, scoped("web"))).toEqual(["old 5432 ×2"])
    expect(await sources({}, scoped("mail"))).toEqual(["new 5432 ×1"])
    const [{ source }] = await rows({ sources: { include: [[{ label: label("web") }]] } })
    expect(source).toMatchObject({ ip: x, workload: how === "moved" ? { id: old } : { id: old, deleted: true } })
  })

  it("is the holder of its own time when a log is uploaded late", async () => {
    const { add, move, talk, sources, advance } = await startEstate()
    const old = await add("old", "web", x)
    await advance("2 hours")
    await move(old, y)
    await advance("10 minutes")
    await add("new", "mail", x)
    await advance("10 minutes")
    for (const [port, time] of ["01:59:59", "02:00:00", "02:09:59", "02:10:00"].entries()) {
      await talk(x, port, `2025-01-01T${time}Z`)
    }
    expect(await sources()).toEqual([`${x} 1 ×1`, `${x} 2 ×1`, "new 3 ×1", "old 0 ×1"])
  })

  it("has one row for both of its terms when it comes back to an address", async () => {
    const { add, move, talk, sources } = await startEstate()
    const old = await add("old", "web", x)
    await talk(x)
    await move(old, y)
    const guest = await add("guest", "mail", x)
    await talk(x)
    await move(guest, z)
    await move(old, x)
    await talk(x)
    expect(await sources()).toEqual(["guest 5432 ×1", "old 5432 ×2"])
  })

  it("is the longest claimant of a shared address, and the other only from when it takes over", async () => {
    const { add, remove, talk, sources, histories } = await startEstate()
    const first = await add("first", "web", x)
    await add("second", "mail", x)
    await talk(x)
    expect(await histories()).toEqual([])
    await remove(first)
    await talk(x)
    expect(await sources()).toEqual(["first 5432 ×1", "second 5432 ×1"])
  })

  it("is an unpaired record until a host with an agent takes its address", async () => {
    const { engine, ids, talk, sources } = await startEstate()
    await talk("10.0.0.1")
    await engine.agents.unpair(org, { workloads: [ids.workload("web")], firewallRestore: "saved" })
    await talk("10.0.0.1")
    await engine.workloads.update(org, ids.workload("mail"), { interfaces: [{ name: "eth0", address: "10.0.0.1" }] })
    await talk("10.0.0.1")
    expect(await sources()).toEqual(["mail 5432 ×1", "web 5432 ×2"])
  })

  it("is the reporter at its own end, though the flow is older than the heartbeat that told of the address", async () => {
    const { add, move, advance, report, sources, engine, ids } = await startEstate()
    const old = await add("old", "mail", x)
    await advance("2 hours")
    await move(old, y)
    await engine.workloads.update(org, ids.workload("web"), { interfaces: [{ name: "eth0", address: x }] })
    const timestamp_range = { last_detected: "2025-01-01T01:59:50Z" }
    await report("web", {
      flows: [{ src: { ip: x }, dst: { ip: database }, service: { proto: 6, port: 1 }, timestamp_range }]
    })
    expect(await sources()).toEqual(["web 1 ×1"])
  })

  it("agrees with a diary of holders, whatever moves are made", async () => {
    const step = fc.tuple(
      fc.constantFrom("move", "move", "talk", "talk", "delete"),
      fc.nat(2),
      fc.constantFrom(x, y, z)
    )
    for (const steps of fc.sample(fc.array(step, { minLength: 25, maxLength: 40 }), { seed: 19, numRuns: 4 })) {
      const { add, move, remove, talk, sources, from } = await startEstate()
      const hosts = []
      for (const [index, address] of [x, y, z].entries()) {
        hosts.push({ name: `h${index}`, id: await add(`h${index}`, "web", address), address, since: -1 })
      }
      // An upload confirms the first claims, which would otherwise count as mistakes.
      await talk("192.0.2.1")
      const counts = new Map([["192.0.2.1", 1]])
      for (const [turn, [action, index, address]] of steps.entries()) {
        const one = hosts[index]
        if (action === "talk") {
          const [holder] = hosts.filter((each) => each.address === address).sort((a, b) => a.since - b.since)
          const key = holder ? `${holder.name}@${address}` : address
          counts.set(key, (counts.get(key) ?? 0) + 1)
          await talk(address)
        } else if (action === "delete") {
          await remove(one.id)
          hosts[index] = { name: `n${turn}`, id: await add(`n${turn}`, "web", address), address, since: turn }
        } else if (one.address !== address) {
          await move(one.id, address)
          Object.assign(one, { address, since: turn })
        }
      }
      const expected = [...counts].map(([key, count]) => `${key.split("@")[0]} 5432 ×${count}`).sort()
      expect(await sources()).toEqual(expected)
      for (const { id, name } of hosts) {
        expect(await from({ workload: id })).toEqual(expected.filter((line) => line.startsWith(`${name} `)))
      }
    }
  })
})

describe("a claim that no unscoped user vouches for", () => {
  const pair = async (double, caller, address) => {
    const profile = await double.engine.pairingProfiles.create(org, {
      name: "p",
      enabled: true,
      labels: [double.label("web")]
    })
    const { activationCode } = await caller.pairingProfiles.createKey(org, profile.id)
    const paired = await agentClientOf(double.fetch).create("/pair", {
      activation_code: activationCode,
      ...hostOf("mine", address)
    })
    return agentClientOf(double.fetch, basic(paired.auth_username, paired.secret))
  }

  it.each([
    ["a scoped user's workload", (double) => double.add("mine", "web", x, double.scoped("web"))],
    ["a scoped user's pairing key", (double) => pair(double, double.scoped("web"), x)],
    [
      "a host's heartbeat",
      async (double) => (await pair(double, double.engine, y)).send("POST", "/heartbeat", hostOf("mine", y, x))
    ],
    [
      "a scoped user's claim behind another",
      async (double) => {
        const first = await double.add("first", "mail", x)
        await double.add("mine", "web", x, double.scoped("web"))
        await double.move(first, y)
      }
    ]
  ])("opens no past to the scope: %s", async (_, claim) => {
    const double = await startEstate()
    await double.talk(x, 1, lastWeek)
    await claim(double)
    await double.advance("1 minutes")
    await double.talk(x, 2)
    await double.talk(x, 3, lastWeek)
    const ports = async (caller?) =>
      (await double.rows({}, caller)).map(({ port, source }) => [port, source.workload !== null]).sort()
    expect(await ports(double.scoped("web"))).toEqual([[2, true]])
    expect(await ports()).toEqual([1, 2, 3].map((port) => [port, true]))
  })

  it("is not what a pairing with an owner's key makes", async () => {
    const double = await startEstate()
    await double.talk(x, 1, lastWeek)
    await pair(double, double.engine, x)
    expect(await double.rows({}, double.scoped("web"))).toHaveLength(1)
    expect(await double.histories()).toEqual([])
  })
})

describe("a mistake", () => {
  it("in an address leaves its past to the real holder, when it is corrected within the hour", async () => {
    const { add, move, talk, sources, advance, report, scoped } = await startEstate()
    await talk(x, 1, lastWeek)
    const typo = await add("typo", "web", x)
    await report("db", { flows: [{ src: { ip: x }, dst: { ip: database }, service: { proto: 6, port: 2 } }] })
    await advance("1 minutes")
    await move(typo, y)
    expect(await sources()).toEqual([`${x} 1 ×1`, "typo 2 ×1"])
    await add("real", "mail", x)
    await talk(x, 3)
    expect(await sources()).toEqual(["real 1 ×1", "real 3 ×1", "typo 2 ×1"])
    expect(await sources({}, scoped("mail"))).toEqual(["real 1 ×1", "real 3 ×1"])
  })

  it("is not what a later change of address is", async () => {
    const { add, move, talk, sources, advance } = await startEstate()
    await talk(x, 1, lastWeek)
    const old = await add("old", "web", x)
    await advance("61 minutes")
    await move(old, y)
    await add("new", "mail", x)
    expect(await sources()).toEqual(["old 1 ×1"])
  })

  it.each([
    ["1 hours", "mail"],
    ["25 hours", "web"]
  ])("for which a workload is deleted after %s and entered again leaves its past with %s", async (wait, role) => {
    const { add, remove, talk, from, label, advance } = await startEstate()
    const id = await add("same", "web", x)
    await talk(x, 1, lastWeek)
    await advance(wait, { step: "1 hours" })
    await remove(id)
    await add("same", "mail", x)
    expect(await from({ label: label(role) })).toEqual(["same 1 ×1"])
  })
})

describe("a past flow under a policy", () => {
  const blocked = async ({ previewMode }) => {
    const { judgedFlows, newlyBlocked } = await previewMode("db")
    return [judgedFlows, ...newlyBlocked.groups.map(({ example }) => example.source)]
  }

  const draft = async ({ engine, advance }) => {
    const { id } = await engine.trafficQueries.submit(org, { startDate: "2001-01-01" })
    await advance("5 seconds")
    await engine.trafficQueries.judgeDraft(org, id)
    await advance("5 seconds")
    const batches = await Effect.runPromise(Stream.runCollect((await engine.trafficQueries.download(org, id)).rows))
    const rows = [...batches].flat()
    return rows.map(({ source, draft }) => `${source.workload?.name} ${draft.decision}`)
  }

  it("is not blocked for the labels of its address's next holder", async () => {
    const double = await startEstate()
    const old = await double.add("old", "web", x)
    await double.talk(x)
    await double.move(old, y)
    await double.add("new", "mail", x)
    expect(await blocked(double)).toEqual([1])
    expect(await draft(double)).toEqual(["old allowed"])
  })

  it("is not allowed for them either, and names the workload at its address of today", async () => {
    const double = await startEstate()
    const old = await double.add("old", "mail", x)
    await double.talk(x)
    await double.move(old, y)
    await double.add("new", "web", x)
    expect(await blocked(double)).toMatchObject([1, { address: y, workload: { name: "old" } }])
    expect(await draft(double)).toEqual(["old potentially_blocked"])
  })

  it("is from a plain address once its workload is deleted, and is not judged once another has that", async () => {
    const double = await startEstate()
    const old = await double.add("old", "web", x)
    await double.talk(x)
    await double.remove(old)
    expect(await blocked(double)).toMatchObject([1, { address: x, workload: null }])
    expect(await double.previewMode("db")).toMatchObject({ displacedFlows: 0 })
    await double.add("new", "mail", x)
    expect(await blocked(double)).toEqual([0])
    expect(await double.previewMode("db")).toMatchObject({ displacedFlows: 1 })
    expect(await draft(double)).toEqual(["old unknown"])
  })
})

describe("an address's history", () => {
  it("expires after its flows", async () => {
    const { add, move, remove, talk, histories, advance, sources } = await startEstate()
    const [old, gone] = [await add("old", "web", x), await add("gone", "web", z)]
    await talk(x)
    await move(old, y)
    await remove(gone)
    const next = await add("new", "mail", x)
    await advance("89 days", { step: "89 days" })
    await talk(x)
    expect(await sources()).toEqual(["new 5432 ×1", "old 5432 ×1"])
    await advance("4 days", { step: "2 days" })
    expect(await histories()).toMatchObject([{ id: x, holders: [{ workload: next }], terms: [{}] }])
    await talk(x)
    expect(await sources()).toEqual(["new 5432 ×2"])
  })

  it("stays small when the address flaps, and keeps each holder's flows", async () => {
    const { add, move, talk, histories, advance, sources } = await startEstate()
    const old = await add("old", "web", x)
    await talk(x)
    await move(old, y)
    const flapping = await add("flapping", "mail", x)
    for (let turn = 0; turn <= mostRemembered + 1; turn++) {
      await advance("1 seconds")
      await move(flapping, turn % 2 === 0 ? null : x)
    }
    await talk(x)
    expect((await histories()).map(({ terms, holders }) => [terms.length, holders.length])).toEqual([
      [mostRemembered, 2]
    ])
    expect(await sources()).toEqual(["flapping 5432 ×1", "old 5432 ×1"])
  })
})
