import { describe, expect, it, vi } from "@effect/vitest"
import { Context, Effect, Either, Layer, Redacted, Stream, TestClock } from "effect"
import { makeMemoryStore } from "../../../src/base/storage/memory.js"
import { SecretKey } from "../../../src/index.js"
import { readAuthority, removeRegion, replaceAuthority } from "../../../src/internal.js"
import { FlowStore, LdapClient, Presence, SyslogDialer, SyslogLayout } from "../../../src/ports.js"
import { Store } from "../../../src/store/catalog/Store.js"
import { org, rule } from "../../fixtures.js"
import { Supercluster } from "./regions.js"

const refusal = (effect) => Effect.map(Effect.flip(effect), ({ code, message }) => `${code}: ${message}`)
const addLabel = (region, value) => region.labels.create(org, { key: "app", value })
const apps = (region) =>
  Effect.map(region.labels.list(org, { key: "app" }), ({ items }) => items.map(({ value }) => value))
const workloadAt = (region, { id }) => region.workloads.get(org, id)
const tokensOf = (region) => Effect.map(region.health.report(), ({ notices }) => notices.map(({ token }) => token))
const eventsOf = (region, type) => Effect.map(region.events.list(org, { type }), ({ items }) => items)
const portsIn = (rows) => rows.map(({ port }) => port)
const realMoment = Effect.promise(() => new Promise((resolve) => setTimeout(resolve, 10)))

describe("a member", () => {
  it.scoped("reads the leader's policy, and refuses a write with the leader's name", () =>
    Effect.gen(function* () {
      const { us, eu } = yield* Supercluster.start()
      yield* addLabel(us, "shop")
      expect(yield* apps(eu)).toEqual(["shop"])
      const named = "not_leader: Only the supercluster's leader takes this change. That is https://us:8443"
      expect(yield* refusal(addLabel(eu, "blog"))).toBe(named)
      expect(yield* refusal(eu.flows.upload(org, []))).toBe(named)
      expect([yield* us.health.isLeader(), yield* eu.health.isLeader()]).toEqual([true, false])
      expect(yield* us.health.report()).toMatchObject({
        type: "leader",
        status: "normal",
        replication: ["eu", "ap"].map((fqdn) => ({ type: "intercluster", fqdn, lagSeconds: 0 }))
      })
      expect(yield* us.health.memberReports()).toMatchObject(["eu", "ap"].map((fqdn) => ({ type: "member", fqdn })))
    })
  )

  it.scoped("refuses a write that would change nothing in its copy, which may be behind", () =>
    Effect.gen(function* () {
      const { all, us, eu } = yield* Supercluster.start()
      yield* all.cut(eu)
      yield* us.pairingKeys.create(org, {})
      expect(yield* refusal(eu.pairingKeys.revoke(org, {}))).toContain("not_leader")
    })
  )

  it.scoped("forgets the uses of sessions that have ended", () =>
    Effect.gen(function* () {
      const { all, eu } = yield* Supercluster.start()
      const { own } = eu.own.parts.presence
      yield* own.write("session_use", new Map([["ended", "1"]]))
      yield* Effect.all([eu.startTimers, all.pass(70, realMoment)])
      expect((yield* own.read("session_use")).size).toBe(0)
    })
  )

  it.scoped("lets a host come back although it can hold no other change", () =>
    Effect.gen(function* () {
      const { all, us, eu } = yield* Supercluster.start()
      yield* us.settings.updateWorkloads(org, { workloadGoodbyeTimeoutSeconds: [{ scope: [], value: 0 }] })
      const host = yield* all.pair(us, eu)
      yield* all.cut(eu)
      yield* host.at(eu).reportStatus({ status: "goodbye" })
      expect((yield* workloadAt(eu, host)).online).toBe(false)
      vi.spyOn(eu.own.parts.held, "count", "get").mockReturnValue(100_000)
      yield* host.at(eu).heartbeat()
      expect((yield* workloadAt(eu, host)).online).toBe(true)
      expect(yield* refusal(host.at(eu).heartbeat({ hostname: "new" }))).toContain("too_many_held_writes")
    })
  )

  it.scoped("does not time an agent whose move its standby has yet to show", () =>
    Effect.gen(function* () {
      const { all, us, eu } = yield* Supercluster.start()
      yield* us.settings.updateWorkloads(org, { workloadDisconnectedTimeoutSeconds: [{ scope: [], value: 60 }] })
      const host = yield* all.pair(us, eu)
      yield* us.vens.update(org, host.id, { targetPceFqdn: "us" })
      eu.database.store = eu.database.store.copy()
      yield* eu.startTimers
      yield* all.pass(200, Effect.all([host.at(us).heartbeat(), realMoment]))
      expect((yield* workloadAt(eu, host)).online).toBe(true)
    })
  )

  it.scoped("gives a host the policy that every other region would, and tells the leader that it is applied", () =>
    Effect.gen(function* () {
      const { all, us, eu, ap } = yield* Supercluster.start()
      const host = yield* all.pair(us, eu, { enforcementMode: "full" })
      const { digest, policy } = yield* host.at(eu).policy()
      expect(yield* host.at(ap).offer()).toEqual({ policyDigest: digest, isCurrent: true })
      expect(JSON.stringify(policy.addressSets)).toMatch(/192.0.2.97.*192.0.2.101.*192.0.2.117/)
      yield* TestClock.adjust("1 second")
      yield* host.at(eu).heartbeat({ appliedDigest: digest })
      yield* all.settle()
      expect((yield* workloadAt(us, host)).agent).toMatchObject({ activePceFqdn: "eu", syncState: "applied" })
      const heardSince = { lastHeartbeatFrom: "2020-01-01T00:00:00Z" }
      expect((yield* eu.workloads.list(org, heardSince)).matched).toBe(1)
      expect((yield* us.workloads.list(org, heardSince)).matched).toBe(0)
    })
  )

  it.scoped("holds what its agents cause while it is cut off, says how stale it is, and hands each over once", () =>
    Effect.gen(function* () {
      const { all, us, eu } = yield* Supercluster.start()
      const [host, foreign] = [yield* all.pair(us, eu), yield* all.pair(us, us)]
      yield* all.cut(eu)
      yield* addLabel(us, "meanwhile")
      yield* all.pass(10)
      yield* host.at(eu).heartbeat({ interfaces: [{ name: "eth0", address: "10.9.9.9" }] })
      expect((yield* host.at(eu).reportStatus({ status: "suspended" })).status).toBe("suspended")
      yield* eu.quarantines.quarantine(org, { workloads: [host.id], reason: "worm" })
      expect((yield* host.at(eu).policy()).policy.quarantined).toBe(true)
      expect(yield* refusal(eu.quarantines.quarantine(org, { workloads: [foreign.id], reason: "worm" }))).toContain(
        "Only the supercluster's leader changes host-2, of another region"
      )
      expect(yield* refusal(all.pair(us, eu))).toBe("region_unanswered: The region us did not respond")
      yield* all.pass(30)
      expect((yield* eu.health.report()).notices.map(({ message }) => message)).toEqual([
        "The link with us is 40 s behind",
        "This member cannot reach a leader at us. It serves policy that is up to 40 s old. Changes that wait for the leader: 3"
      ])
      expect(yield* tokensOf(us)).toEqual(["replication_unknown"])
      expect((yield* workloadAt(us, host)).quarantine).toBeUndefined()

      // The link is back before the standby is, so the writes are both stored and still held.
      yield* all.mend(eu)
      const stored = {
        quarantine: { reason: "worm" },
        agent: { status: "suspended" },
        interfaces: [{ address: "10.9.9.9" }]
      }
      expect([yield* workloadAt(us, host), yield* workloadAt(eu, host)]).toMatchObject([stored, stored])
      const restarted = yield* all.open("eu", eu.database, eu.ownStore).pipe(Effect.fork)
      yield* all.follow(eu, us)
      const again = yield* restarted
      yield* all.settle()
      expect(yield* eventsOf(us, "workload.quarantine")).toMatchObject([{ timestamp: "2025-01-01T00:00:10.000Z" }])
      expect([yield* apps(again), again.own.parts.held.count, yield* tokensOf(again)]).toEqual([["meanwhile"], 0, []])
    })
  )

  it.scoped("does not lift, by a release that it held, a quarantine that the leader began meanwhile", () =>
    Effect.gen(function* () {
      const { all, us, eu } = yield* Supercluster.start()
      const host = yield* all.pair(us, eu)
      yield* all.cut(eu)
      yield* eu.quarantines.quarantine(org, { workloads: [host.id], reason: "a mistake" })
      yield* eu.quarantines.release(org, { workloads: [host.id] })
      expect((yield* workloadAt(eu, host)).quarantine).toBeUndefined()
      yield* all.pass(5)
      yield* us.quarantines.quarantine(org, { workloads: [host.id], reason: "worm" })
      yield* Effect.all([all.mend(eu), all.follow(eu, us)])
      expect((yield* workloadAt(eu, host)).quarantine.reason).toBe("worm")
    })
  )

  it.scoped("times its own agents alone, and ends their trials, so that a cut link takes no host offline", () =>
    Effect.gen(function* () {
      const { all, us, eu } = yield* Supercluster.start()
      yield* us.settings.updateWorkloads(org, { workloadDisconnectedTimeoutSeconds: [{ scope: [], value: 60 }] })
      const [alive, dead, home] = [yield* all.pair(us, eu), yield* all.pair(us, eu), yield* all.pair(us, us)]
      yield* us.enforcement.enforce(org, { workloads: [alive.id], mode: "full", force: true, revertAfterSeconds: 60 })
      yield* all.cut(eu)
      yield* Effect.all([us.startTimers, eu.startTimers])
      yield* all.pass(200, Effect.all([alive.at(eu).heartbeat(), home.at(us).heartbeat(), realMoment]))
      const online = (region) =>
        Effect.forEach([alive, dead, home], (host) => Effect.map(workloadAt(region, host), (found) => found.online))
      expect([yield* online(us), yield* online(eu)]).toEqual([
        [true, true, true],
        [true, false, true]
      ])
      expect((yield* alive.at(eu).policy()).policy.enforcementMode).not.toBe("full")
      yield* all.mend(eu)
      expect(yield* online(us)).toEqual([true, false, true])
      expect(yield* eventsOf(us, "workload.revert_mode")).toHaveLength(1)
    })
  )

  it.scoped("does not take an agent back by a report that it held while the agent moved on", () =>
    Effect.gen(function* () {
      const { all, us, eu, ap } = yield* Supercluster.start()
      const host = yield* all.pair(us, eu)
      expect((yield* Effect.flip(us.vens.update(org, host.id, { targetPceFqdn: "mars" }))).message).toContain(
        "us, eu, ap"
      )
      yield* us.vens.update(org, host.id, { targetPceFqdn: "AP" })
      yield* all.cut(eu)
      expect((yield* host.at(eu).heartbeat({ hostname: "old" })).targetUrl).toBe("https://ap:8443")
      yield* all.pass(5)
      yield* host.at(ap).heartbeat({ hostname: "new" })
      yield* Effect.all([all.settle(), all.mend(eu)])
      expect(yield* workloadAt(us, host)).toMatchObject({ hostname: "new", agent: { activePceFqdn: "ap" } })
      expect(yield* refusal(us.run(removeRegion("ap", { force: false })))).toContain("ap still has agents: 1")
    })
  )

  it.scoped("logs people in against its own directory, and sends its flows to its own collectors", () =>
    Effect.gen(function* () {
      const [asked, sent] = [[], []]
      const adapters = (name) =>
        Layer.mergeAll(
          Layer.succeed(SecretKey, Redacted.make("k".repeat(32))),
          Layer.succeed(LdapClient, {
            connect: ({ address }) =>
              Effect.as(
                Effect.sync(() => asked.push(`${name} asks ${address}`)),
                {
                  bind: () => Effect.succeed(true),
                  search: () => Effect.succeed([{ dn: "uid=ada,dc=example", attributes: new Map([["uid", ["ada"]]]) }])
                }
              )
          }),
          Layer.succeed(SyslogLayout, { flow: () => "flow", event: () => [], nodeStatus: () => "" }),
          Layer.succeed(SyslogDialer, {
            resolve: () => Effect.succeed(["10.0.0.1"]),
            connect: ({ host }) =>
              Effect.succeed({ send: () => Effect.sync(() => sent.push(`${name} to ${host}`)), confirm: Effect.void })
          })
        )
      const { all, us, eu, ap } = yield* Supercluster.start(undefined, adapters)
      const directory = (address, pceFqdn) =>
        us.ldapConfigs.create({
          address,
          pceFqdn,
          authenticationMethod: "LDAPS",
          userBaseDistinguishedName: "dc=example",
          usernameAttribute: "uid"
        })
      for (const address of ["us-1", "us-2", "us-3"]) yield* directory(address, null)
      yield* directory("eu-1", "eu")
      expect(yield* refusal(directory("us-4", "us"))).toContain("at most 3 servers")
      expect((yield* Effect.flip(directory("mars-1", "mars"))).message).toContain("must be a region")
      yield* us.authenticationSettings.update({ authenticationType: "LDAP" })
      const { id: principal } = yield* us.principals.create(org, { type: "user", name: "ada" })
      yield* us.permissions.create(org, { authSecurityPrincipal: principal, role: "read_only", scope: [] })
      for (const region of [eu, ap]) {
        const { authUsername, sessionToken } = yield* region.logins.open(
          yield* region.logins.authenticate({ username: "ada", password: "p" })
        )
        expect((yield* region.authentication.authenticate(authUsername, sessionToken)).name).toBe("ada")
      }
      expect([...new Set(asked)]).toEqual(["eu asks eu-1", "ap asks us-1"])

      yield* us.syslogDestinations.create(org, {
        type: "remote_syslog",
        pceScope: ["eu"],
        description: "",
        auditEventLogger: { configurationEventIncluded: false, systemEventIncluded: false, minSeverity: "error" },
        trafficEventLogger: {
          trafficFlowAllowedEventIncluded: true,
          trafficFlowPotentiallyBlockedEventIncluded: true,
          trafficFlowBlockedEventIncluded: true
        },
        nodeStatusLogger: { nodeStatusIncluded: false },
        remoteSyslog: { address: "siem", port: 514, protocol: 6, tlsEnabled: false, tlsVerifyCert: false }
      })
      for (const region of [us, eu]) yield* (yield* all.pair(us, region)).report(region, "10.1.1.1", 80)
      yield* all.pass(10, realMoment)
      expect(sent).toEqual(["eu to siem"])
    })
  )
})

describe("the flows of a supercluster", () => {
  const query = (region) =>
    Effect.gen(function* () {
      const { id } = yield* region.trafficQueries.submit(org, {})
      while (true) {
        const found = yield* Effect.zipRight(
          Effect.all([TestClock.adjust(250), realMoment]),
          region.trafficQueries.get(org, id)
        )
        if (found.status === "done") return found
      }
    })

  it.scoped(
    "come from every region, the last seen first, and no answer passes for whole without one that matters",
    () =>
      Effect.gen(function* () {
        const { all, us, eu, ap } = yield* Supercluster.start()
        const [here, there] = [yield* all.pair(us, us), yield* all.pair(us, eu)]
        for (const port of [1, 2, 3, 4, 5]) {
          yield* port % 2 ? here.report(us, there.address, port) : there.report(eu, here.address, port)
          yield* all.pass(5)
        }
        expect(portsIn(yield* us.flows.search(org))).toEqual([5, 4, 3, 2, 1])
        expect(portsIn(yield* eu.flows.search(org))).toEqual([4, 2])

        const suppose = [{ workloads: [here.id], enforcementMode: "selective" }]
        const enforce = { workloads: [here.id], mode: "selective", minHours: 0, dryRun: true }
        // No agent has ever reported to this one.
        yield* all.cut(ap)
        expect(yield* us.previews.preview(org, { suppose })).toMatchObject({ outcome: "pass", unansweredRegions: [] })
        expect((yield* us.enforcement.enforce(org, enforce)).counts.changed).toBe(1)
        yield* Effect.all([all.mend(ap), all.cut(eu)])

        const missing = { unansweredRegions: ["eu"] }
        expect(yield* us.previews.preview(org, { suppose })).toMatchObject({ outcome: "inconclusive", ...missing })
        expect(yield* us.trafficMap.draw(org)).toMatchObject(missing)
        expect(yield* us.rollout.report(org)).toMatchObject({ ...missing, rules: null, ready: { total: 0 } })
        expect((yield* us.enforcement.enforce(org, enforce)).hosts).toMatchObject([
          { outcome: "refused", objections: [{ cause: "region_unanswered" }] }
        ])
        for (const asked of [us.suggestions.suggest(org), us.flows.search(org)]) {
          expect(yield* refusal(asked)).toContain("inconclusive: the region eu did not respond")
        }
        yield* us.startTimers
        expect(yield* query(us)).toMatchObject({
          counts: { matches: 3 },
          regions: [true, false, true].map((responded, index) => ({ pceFqdn: ["us", "eu", "ap"][index], responded }))
        })
        yield* there.report(eu, here.address, 6)
        yield* all.mend(eu)
        expect((yield* us.flows.search(org)).length).toBe(6)
      })
  )

  it.scoped("stop a provision that may block some of a region that does not respond, unless it is forced", () =>
    Effect.gen(function* () {
      const { all, us, eu } = yield* Supercluster.start()
      const { id } = yield* us.ruleSets.create(org, { name: "all", scopes: [[]], rules: [rule()] })
      yield* us.changes.provision(org)
      const [here, there] = [yield* all.pair(us, us), yield* all.pair(us, eu, { enforcementMode: "full" })]
      yield* there.report(eu, here.address, 80)
      yield* us.ruleSets.delete(org, id)
      const obstacles = Effect.map(us.changes.provision(org), (review) => review.obstacles.map(({ cause }) => cause))
      expect(yield* obstacles).toEqual(["blocks_flows"])
      yield* all.cut(eu)
      expect(yield* obstacles).toEqual(["region_unanswered"])
      expect((yield* us.changes.provision(org, { force: true })).outcome).toBe("applied")
      expect(yield* eventsOf(us, "sec_policy.force")).toHaveLength(1)
    })
  )

  it.scoped("lack a region from when an agent pairs there or is sent there, before that could say so", () =>
    Effect.gen(function* () {
      const { all, us, eu, ap } = yield* Supercluster.start(["us", "eu", "ap", "sa"])
      const { activationCode } = yield* us.pairingKeys.create(org, {})
      const { workload } = yield* eu.agentProtocol.pair({
        activationCode,
        hostname: "a",
        osId: "debian",
        interfaces: []
      })
      yield* us.vens.update(org, workload, { targetPceFqdn: "AP" })
      yield* Effect.all([all.cut(eu), all.cut(ap)])
      expect((yield* us.trafficMap.draw(org)).unansweredRegions).toEqual(["ap", "eu"])
    })
  )

  it.scoped("lack a lost region whose name has been pointed at another, which does not vote for it either", () =>
    Effect.gen(function* () {
      const { all, us, eu, ap } = yield* Supercluster.start()
      yield* all.pair(us, eu)
      all.pointed.set("eu", "us")
      yield* Effect.all([all.cut(eu), all.cut(ap), all.pass(20)])
      expect(yield* refusal(us.flows.search(org))).toContain("the region eu did not respond")
      expect(yield* refusal(addLabel(us, "split"))).toContain("no_majority")
    })
  )

  it.scoped("lose an import that the first region took over with a traffic database, whoever leads", () =>
    Effect.gen(function* () {
      const { all, us, eu, ap } = yield* Supercluster.start()
      const [shared, { flows }] = [Context.get(us.database.ports, FlowStore), us.own.parts]
      const everything = {
        orgId: org,
        fromSeconds: 0,
        toSeconds: 2e9,
        sources: null,
        destinations: null,
        eitherEnd: false,
        ports: null,
        decisions: null
      }
      const importEarlier = (port) =>
        Effect.gen(function* () {
          const text = `src_ip,dst_ip,dst_port,protocol\n10.0.0.1,10.0.0.2,${port},6\n`
          const { id } = (yield* us.flowImports.importLogs(org, { logs: [{ name: "log.csv", text }] })).imported
          const [[flow]] = yield* Stream.runCollect(shared.read(everything))
          const hour = Math.floor(flow.lastSeconds / 3600)
          yield* shared.forget(org, id)
          yield* flows.record(org, [{ ...flow, hour, span: 0 }], { id: "1", hour, importId: id })
          return id
        })
      const [first, second] = [yield* importEarlier(1), yield* importEarlier(2)]
      yield* us.flowImports.undo(org, first)
      expect(portsIn(yield* us.flows.search(org))).toEqual([2])
      yield* Effect.all([all.cut(us), all.promote(eu), all.follow(ap, eu), all.mend(us), all.follow(us, eu)])
      yield* eu.flowImports.undo(org, second)
      expect(yield* eu.flows.search(org)).toEqual([])
    })
  )
})

describe("a leader", () => {
  it.scoped(
    "starts another server that leads while the one other region is lost, but not after a time without any",
    () =>
      Effect.gen(function* () {
        const { all, us, eu } = yield* Supercluster.start(["us", "eu"])
        yield* Effect.all([all.cut(eu), all.pass(60)])
        expect(yield* (yield* all.open("us", us.database, us.ownStore)).health.isLeader()).toBe(true)
        yield* TestClock.adjust("15 seconds")
        expect(yield* (yield* all.open("us", us.database, us.ownStore)).health.isLeader()).toBe(false)
      })
  )

  it.scoped("stores its part of the certificate authority as it starts, which a member cannot", () =>
    Effect.gen(function* () {
      const { all, us, eu } = yield* Supercluster.start()
      const replace = replaceAuthority({ pem: "new", fingerprint: "f", expiresMillis: 1 })
      yield* all.open("us", us.database, us.ownStore, Layer.empty, replace)
      expect((yield* eu.run(readAuthority)).authority.pem).toBe("new")
      expect(yield* refusal(eu.run(Effect.flatMap(Presence, ({ write }) => write("authority", new Map()))))).toContain(
        "not_leader"
      )
    })
  )

  it.scoped("stores what it has held before any newer write, once it leads again", () =>
    Effect.gen(function* () {
      const { all, us } = yield* Supercluster.start()
      const host = yield* all.pair(us, us)
      yield* Effect.all([all.cut(us), all.pass(20)])
      yield* host.at(us).heartbeat({ hostname: "older" })
      all.cutOff.clear()
      yield* us.run(us.round)
      yield* host.at(us).heartbeat({ hostname: "newer" })
      yield* all.settle()
      expect((yield* workloadAt(us, host)).hostname).toBe("newer")
    })
  )

  it.scoped("does not store a write during which it learned of another's promotion", () =>
    Effect.gen(function* () {
      const { us } = yield* Supercluster.start()
      const write = Effect.flatMap(Store, ({ unchecked }) =>
        unchecked.write(org, (tx) => {
          us.own.leadership.hear({ number: 2, leader: "eu" })
          return Either.right(tx.serial({ name: "late" }))
        })
      )
      expect(yield* refusal(us.run(write))).toContain("That is https://eu:8443")
    })
  )
})

describe("a promotion", () => {
  it.scoped("does not count a region of which the leader has not heard, since the leader does not either", () =>
    Effect.gen(function* () {
      const { all, us } = yield* Supercluster.start(["us", "eu"])
      const ap = yield* all.open("ap", us.database.standby(), makeMemoryStore())
      yield* all.cut(us)
      expect(yield* refusal(all.promote(ap))).toContain("Only 1 of 2 regions")
    })
  )

  it.scoped("gives way to a later one before it promotes its standby", () =>
    Effect.gen(function* () {
      const { all, us, eu, ap } = yield* Supercluster.start()
      yield* all.cut(us)
      const both = [refusal(all.promote(eu)), Effect.delay(all.promote(ap), "5 seconds")]
      const [refused] = yield* Effect.all(both, { concurrency: 2 })
      expect(refused).toBe("promotion_overtaken: ap has been promoted meanwhile")
      expect([eu.database.isPrimary, ap.database.isPrimary]).toEqual([false, true])
    })
  )

  it.scoped("is refused while the leader leads, and to a member that another is ahead of", () =>
    Effect.gen(function* () {
      const { all, us, eu, ap } = yield* Supercluster.start()
      expect(yield* refusal(all.promote(eu, { force: true }))).toContain("us still leads")
      yield* all.cut(eu)
      yield* addLabel(us, "only at ap")
      yield* all.cut(us)
      expect(yield* refusal(all.promote(eu))).toContain("Only 1 of 3 regions can be reached")
      yield* all.mend(eu)
      expect(yield* refusal(all.promote(eu, { force: true }))).toContain("ap has writes that this region lacks")
      expect(yield* all.promote(ap)).toMatchObject({ formerLeader: "us", silent: ["us"] })
      expect(yield* apps(ap)).toEqual(["only at ap"])
    })
  )

  it.scoped("leaves one leader, although the former is only cut off, and keeps every region's held writes", () =>
    Effect.gen(function* () {
      const { all, us, eu, ap } = yield* Supercluster.start()
      const hosts = [yield* all.pair(us, us), yield* all.pair(us, eu), yield* all.pair(us, ap)]
      // The leader takes this write of ap's, and is lost before it has replicated it.
      for (const { database } of [eu, ap]) database.store = database.store.copy()
      yield* hosts[2].at(ap).heartbeat({ hostname: "taken" })
      yield* all.settle()
      expect((yield* workloadAt(us, hosts[2])).hostname).toBe("taken")
      yield* all.cut(us)
      yield* hosts[1].at(eu).heartbeat({ hostname: "held" })

      yield* all.promote(eu)
      expect(yield* refusal(addLabel(us, "split"))).toContain("no_majority: The region us cannot reach a majority")
      expect(yield* tokensOf(us)).toContain("no_majority")
      yield* us.quarantines.quarantine(org, { workloads: [hosts[0].id], reason: "worm" })
      yield* addLabel(eu, "after")
      expect(yield* tokensOf(ap)).toContain("former_leader_followed")
      yield* all.follow(ap, eu)

      yield* all.mend(us)
      const restarted = yield* all.open("us", us.database, us.ownStore)
      for (const former of [us, restarted])
        expect(yield* refusal(addLabel(former, "split"))).toContain("That is https://eu:8443")
      yield* all.follow(us, eu)
      for (const region of [restarted, eu, ap]) {
        expect(yield* Effect.forEach(hosts, (host) => workloadAt(region, host))).toMatchObject([
          { quarantine: { reason: "worm" } },
          { hostname: "held" },
          { hostname: "taken" }
        ])
        expect([yield* apps(region), yield* tokensOf(region)]).toEqual([["after"], []])
      }
    })
  )

  it.scoped("of one of two regions needs force, and the other does not lead again when it comes back alone", () =>
    Effect.gen(function* () {
      const { all, us, eu } = yield* Supercluster.start(["us", "eu"])
      yield* all.cut(eu)
      yield* all.pass(60)
      yield* addLabel(us, "without the member")

      all.regions.delete("us")
      expect(yield* refusal(all.promote(eu))).toContain("no_majority")
      yield* all.promote(eu, { force: true })
      yield* addLabel(eu, "after")
      const back = yield* all.open("us", us.database, us.ownStore)
      yield* all.pass(10)
      expect(yield* refusal(addLabel(back, "split"))).toContain("no_majority")
    })
  )
})
