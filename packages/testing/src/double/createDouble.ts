import { createEngine, firstOrg, InvalidInput } from "@firebreak/core"
import { checkOptions, randomHex, randomUuid, shareReadModel } from "@firebreak/core/internal"
import { createClient, createHandler } from "@firebreak/http"
import { Effect, Layer } from "effect"
import { Fleet } from "../agents/Fleet.js"
import { newActivationCode } from "../agents/keys.js"
import type { AgentState } from "../agents/SimulatedAgent.js"
import { simulatedSource } from "../agents/sources.js"
import { buildNames, runOn } from "../estate/build.js"
import type { Estate } from "../estate/model.js"
import { type Account, idsOf, type Names } from "../estate/Names.js"
import { readNames } from "../estate/readNames.js"
import { millisOf, type Span } from "../input.js"
import type { AdvanceOptions, Double, DoubleOptions, DoubleSnapshot } from "./Double.js"
import { FaultScript } from "./faults.js"
import { faultyHandler, type Handler } from "./faultyHandler.js"
import { faultyStorage } from "./faultyStorage.js"
import { LentClock } from "./LentClock.js"
import { type Listening, listenOnLoopback } from "./listen.js"
import { RequestLog } from "./RequestLog.js"
import { takingTurns } from "./turns.js"
import { World } from "./World.js"

/** What a double starts from. */
interface Origin {
  readonly options: DoubleOptions
  readonly owner: Account
  readonly world: World
  readonly readModel: Layer.Layer<never>
  readonly names: Names | null
  readonly agents: ReadonlyArray<AgentState>
}

const url = "http://localhost"

const maxSteps = 200_000

const start = async (origin: Origin): Promise<Double> => {
  const { options, owner, world } = origin
  const { timeline } = world
  const faults = new FaultScript()
  const engine = await createEngine({
    storage: faultyStorage(world.store.layer, faults),
    provide: Layer.mergeAll(world.adapters, origin.readModel, options.provide ?? Layer.empty),
    firstOrg: { name: "Firebreak", owner }
  })
  const { clientCompat, strictSpec, rateLimit } = options
  const api = createHandler(engine, {
    clientCompat,
    strictSpec,
    rateLimit,
    remoteAddress: simulatedSource,
    newRequestId: () => randomUuid(world.requestEntropy)
  })
  let isClosed = false
  const ifOpen = <A>(work: () => Promise<A>): Promise<A> =>
    isClosed ? Promise.reject(new Error("The double has been closed")) : work()
  const serve: Handler = (request) => ifOpen(() => api(request))
  const timers = new LentClock(timeline)
  const log = new RequestLog(timers.clock.now)
  const handle: Handler = (request) => log.record(request, (copy, note) => faultyHandler(serve, faults, note)(copy))
  const link = { url, fetch: faultyHandler(serve, faults), nowMillis: timers.clock.now }
  const fleet = new Fleet(link, () => runOn(engine, newActivationCode(firstOrg)), origin.agents)
  const servers: Array<Listening> = []
  let names = origin.names ?? (await runOn(engine, readNames(firstOrg)))

  // Each of these takes many steps, and another in between would see half of it.
  const turn = takingTurns()
  const inTurn = <A>(work: () => Promise<A>): Promise<A> => turn(() => ifOpen(work))

  const learn = (found: Names): void => {
    for (const [username, account] of names.user) found.user.set(username, account)
    names = found
  }

  const load = async (estate: Estate): Promise<void> => {
    try {
      learn(await runOn(engine, buildNames(firstOrg, estate, fleet)))
    } catch (mistake) {
      // What was built before the mistake stays, so it can be found by name.
      learn(await runOn(engine, readNames(firstOrg)))
      throw mistake
    }
    await fleet.sync()
  }

  const advance = async (by: Span, pace: AdvanceOptions = {}): Promise<void> => {
    checkOptions(pace, { step: true })
    const { step } = pace
    const [millis, stepMillis] = [millisOf(by), step === undefined ? undefined : millisOf(step)]
    if (stepMillis !== undefined && millis > stepMillis * maxSteps) {
      throw new InvalidInput({ path: ["step"], reason: `is too short: one call takes at most ${maxSteps} steps` })
    }
    await timeline.advance(millis, { stepMillis, beforeTimers: () => fleet.tick(), exact: timers })
  }

  const listen = async (port: number): Promise<string> => {
    const server = await listenOnLoopback(handle, port)
    servers.push(server)
    return server.url
  }

  const snapshot = async (): Promise<DoubleSnapshot> => {
    timeline.settle()
    const agents = fleet.agents.map(({ state }) => state)
    const kept = await runOn(
      engine,
      Effect.map(shareReadModel, (readModel) => ({ options, owner, readModel, names, agents, world: world.copy() }))
    )
    return { fork: () => start({ ...kept, world: kept.world.copy() }) }
  }

  return {
    fetch: async (input, init) => handle(new Request(input instanceof Request ? input : new URL(input, url), init)),
    listen: (port = 0) => ifOpen(() => listen(port)),
    owner,
    client: createClient({ url, fetch: handle, credentials: owner.apiKey }),
    engine,
    load: (estate) => inTurn(() => load(estate)),
    ids: idsOf(() => names),
    fleet,
    faults: { add: faults.add, list: faults.list, clear: faults.clear },
    requests: { list: log.list, clear: log.clear },
    clock: timers.clock,
    now: () => new Date(timeline.nowMillis),
    advance: (by, pace) => inTurn(() => advance(by, pace)),
    snapshot: () => inTurn(snapshot),
    close: async () => {
      if (isClosed) return
      isClosed = true
      await Promise.all(servers.splice(0).map((server) => server.close()))
      await engine.close()
    },
    [Symbol.asyncDispose](this: Double) {
      return this.close()
    }
  }
}

const knownOptions = {
  seed: true,
  now: true,
  estate: true,
  owner: true,
  provide: true,
  clientCompat: true,
  strictSpec: true,
  rateLimit: true
} as const

/** Starts a double with org 1 and its owner. Close it when the test ends. */
export const createDouble = async (options: DoubleOptions = {}): Promise<Double> => {
  checkOptions(options, knownOptions)
  const { seed = 1, now = "2025-01-01T00:00:00Z", estate } = options
  const startMillis = new Date(now).getTime()
  if (!(startMillis > 0)) throw new RangeError("`now` must be a date after the start of 1970")
  const world = World.make(seed, startMillis)
  const hex = (characters: number): string => randomHex(world.entropy, characters)
  const generated = { password: `Fb1-Ok2-${hex(24)}`, apiKey: { authUsername: `api_${hex(17)}`, secret: hex(64) } }
  const {
    username = "owner@example.com",
    password = generated.password,
    apiKey = generated.apiKey
  } = options.owner ?? {}
  const owner = { username, password, apiKey }
  const double = await start({ options, owner, world, readModel: Layer.empty, names: null, agents: [] })
  try {
    if (estate !== undefined) await double.load(estate)
    return double
  } catch (mistake) {
    await double.close()
    throw mistake
  }
}
