import { Context, Effect, Fiber, Layer, Record, Stream, TestClock } from "effect"
import { makeMemoryStore } from "../../../src/base/storage/memory.js"
import { publicServices } from "../../../src/engine/services.js"
import { backgroundLayer, engineLayer, onBehalfOf, ServerIdentity, systemCaller } from "../../../src/index.js"
import { CurrentRegion, joinSupercluster, promoteRegion, regionStorage } from "../../../src/internal.js"
import { enterRegion } from "../../../src/operations/supercluster/start.js"
import { Catalog, EventLog, FlowStore, Presence } from "../../../src/ports.js"
import { org } from "../../fixtures.js"

const portsOf = (store) => Effect.runSync(Effect.scoped(Layer.build(store.layer)))
const writes = new Set(["transact", "write", "update", "record", "prune", "forget"])

/** A policy database. A standby reads its primary's store, or a copy of that once it is cut off, and takes no write. */
class PolicyDatabase {
  constructor(
    public store,
    public isPrimary: boolean
  ) {}

  readonly ports = [Catalog, EventLog, FlowStore, Presence].reduce((context, tag) => {
    const port = Record.map(Context.get(portsOf(makeMemoryStore()), tag), (_, name) => (...given) => {
      const call = () => Context.get(portsOf(this.store), tag)[name](...given)
      if (tag === FlowStore && name === "read") return Stream.suspend(call)
      return Effect.suspend(() =>
        writes.has(name) && !this.isPrimary ? Effect.dieMessage(`${name} on a standby`) : call()
      )
    })
    return Context.add(context, tag, port)
  }, Context.empty())

  standby() {
    return new PolicyDatabase(this.store, false)
  }
}

/** Regions in one process, whose rounds run only when a test lets time pass. */
export class Supercluster {
  readonly regions = new Map()
  /** Names that lead to the servers of another region. */
  readonly pointed = new Map<string, string>()
  readonly cutOff = new Set<string>()
  private hosts = 0

  /** The first name leads. `provide` gives adapters to each region. */
  static start(names = ["us", "eu", "ap"], provide = (_name: string) => Layer.empty) {
    return Effect.gen(function* () {
      const all = new Supercluster()
      const primary = makeMemoryStore()
      yield* TestClock.setTime(Date.parse("2025-01-01T00:00:00Z"))
      for (const [index, name] of names.entries()) {
        yield* all.open(name, new PolicyDatabase(primary, index === 0), makeMemoryStore(), provide(name))
      }
      yield* all.settle()
      return { all, ...Object.fromEntries(all.regions) }
    })
  }

  /** Starts a server of a region, which takes the place of any that it had. `first` runs before its first round. */
  open(name: string, database, ownStore, provide = Layer.empty, first = Effect.void) {
    return Effect.gen(this, function* () {
      const link = (url, question, body) => {
        const { hostname } = new URL(url)
        const to = this.pointed.get(hostname) ?? hostname
        const isCut = this.cutOff.has(name) || this.cutOff.has(to)
        return isCut ? Stream.fail({ message: "cut" }) : this.regions.get(to).answer(question, body)
      }
      const endpoints = [{ address: `192.0.2.${name.charCodeAt(0)}`, port: 8443 }]
      const storage = regionStorage({
        url: `https://${name}:8443`,
        policy: database.ports,
        own: portsOf(ownStore),
        link
      })
      const context = yield* Layer.build(
        engineLayer.pipe(
          Layer.provideMerge(storage),
          Layer.provideMerge(Layer.merge(provide, Layer.succeed(ServerIdentity, { fqdn: name, endpoints })))
        )
      )
      const run = (effect, caller = systemCaller) => Effect.provide(onBehalfOf(caller)(effect), context)
      const as = (caller) =>
        Record.map(publicServices, ({ tag }) =>
          Record.map(
            { ...Context.get(context, tag) },
            (member) =>
              (...given) =>
                run(member(...given), caller)
          )
        )
      const own = Context.get(context, CurrentRegion)
      const clock = yield* Effect.clock
      const answer = (question, body) =>
        Stream.fromIterableEffect(
          Effect.withClock(run(Stream.runCollect(own.parts.exchange.answer(question, body))), clock)
        )
      const region = { ...as(systemCaller), name, as, run, own, answer, database, ownStore }
      this.regions.set(name, region)
      yield* run(first)
      yield* database.isPrimary ? region.orgs.bootstrap({ name: "Test" }) : run(joinSupercluster(own))
      return Object.assign(region, yield* run(enterRegion(own)), { startTimers: run(Layer.build(backgroundLayer)) })
    })
  }

  /** Enough rounds and deliveries for all regions that are linked to agree. */
  settle(times = 3) {
    const once = Effect.forEach([...this.regions.values()], ({ run, round, delivery }) =>
      Effect.zipRight(run(round), Effect.ignore(run(delivery)))
    )
    return Effect.repeatN(once, times - 1)
  }

  /** Lets time pass, with a round every five seconds, and with whatever else should happen that often. */
  pass(seconds: number, meanwhile = Effect.void) {
    return Effect.repeatN(Effect.all([TestClock.adjust("5 seconds"), meanwhile, this.settle(1)]), seconds / 5 - 1)
  }

  /** Cuts a region's links. Standbys stop at what they have. */
  cut({ name, database }) {
    return this.after(() => {
      this.cutOff.add(name)
      const stopped = database.isPrimary ? [...this.regions.values()].map((each) => each.database) : [database]
      for (const each of stopped) if (!each.isPrimary) each.store = each.store.copy()
    })
  }

  mend({ name }) {
    return this.after(() => this.cutOff.delete(name))
  }

  /** Makes a region's policy database a standby of another's. */
  follow({ database }, leader) {
    return this.after(() => Object.assign(database, { store: leader.database.store, isPrimary: false }))
  }

  private after(change) {
    return Effect.andThen(Effect.sync(change), () => this.settle())
  }

  promote(region, { force = false } = {}) {
    const promoteDatabase = Effect.sync(() => void (region.database.isPrimary = true))
    const terms = { force, dryRun: false, checkDatabase: Effect.void, promoteDatabase }
    return Effect.gen(this, function* () {
      const promotion = yield* Effect.fork(region.run(promoteRegion(region.own, terms)))
      while (promotion.unsafePoll() === null)
        yield* Effect.all([Effect.promise(() => new Promise(setImmediate)), this.pass(5)])
      return yield* Effect.zipLeft(Fiber.join(promotion), this.settle())
    })
  }

  /** Pairs a host at a region, with a key from the leader. */
  pair(leader, at, profile = {}) {
    return Effect.gen(this, function* () {
      const { id: profileId } = yield* leader.pairingProfiles.create(org, { enabled: true, ...profile })
      const { activationCode } = yield* leader.pairingProfiles.createKey(org, profileId)
      const address = `10.0.0.${++this.hosts}`
      const facts = {
        hostname: `host-${this.hosts}`,
        osId: "debian",
        agentVersion: "0.2.0",
        interfaces: [{ name: "eth0", address }]
      }
      const { workload: id, ...credentials } = yield* at.agentProtocol.pair({ activationCode, ...facts })
      const caller = yield* at.agentProtocol.authenticate(credentials)
      const host = {
        id,
        address,
        at: (region) => region.as(caller).agentProtocol,
        report: (region, from, port) =>
          region.as(caller).flows.report({
            batchId: `${from}/${port}`,
            flows: [
              {
                src: { ip: from },
                dst: { ip: address },
                service: { proto: 6, port },
                flowDirection: "inbound",
                policyDecision: "allowed"
              }
            ]
          })
      }
      yield* host.at(at).heartbeat()
      yield* this.settle()
      return host
    })
  }
}
