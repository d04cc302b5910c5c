import type { Engine } from "@firebreak/core"
import type { Client, HttpOptions } from "@firebreak/http"
import type { Layer } from "effect"
import type { Fleet } from "../agents/Fleet.js"
import type { Estate } from "../estate/model.js"
import type { Account, EstateIds } from "../estate/Names.js"
import type { Span } from "../input.js"
import type { Faults } from "./faults.js"
import type { DoubleClock } from "./LentClock.js"
import type { Requests } from "./RequestLog.js"

export interface DoubleOptions extends Pick<HttpOptions, "clientCompat" | "strictSpec" | "rateLimit"> {
  /** The same seed and the same calls give the same ids, secrets and responses. The default is 1. */
  readonly seed?: number | string
  /** Where the clock starts. The default is the start of 2025, in UTC. */
  readonly now?: Date | string
  /** What org 1 holds from the start. */
  readonly estate?: Estate
  /** The owner's credentials, in the place of those that follow from the seed. */
  readonly owner?: Partial<Account>
  /** Adapters and settings in the place of the defaults, as for `createEngine`. */
  readonly provide?: Layer.Layer<never>
}

export interface AdvanceOptions {
  /**
   * How far the clock moves at a time. What falls due is dated at the end of its step, and each step costs a heartbeat
   * of every agent that is due. The default is a minute for two hours, and then a quarter of the time that has passed.
   */
  readonly step?: Span | undefined
}

/** A whole policy server in this process: the real engine and API on the memory store, under a test's control. */
export interface Double extends AsyncDisposable {
  /** Answers without a socket, whatever the URL's host. It also takes a bare path, and adds no credentials. */
  readonly fetch: typeof fetch
  /** Serves plain HTTP on 127.0.0.1 until the double is closed, and gives the URL. The default is any free port. */
  readonly listen: (port?: number) => Promise<string>
  /** The owner of org 1. */
  readonly owner: Account
  /** The REST API, called with the owner's key. */
  readonly client: Client
  /** The engine's own operations, which pass by HTTP and its faults. */
  readonly engine: Engine

  /** Adds an estate to org 1 and provisions it. */
  readonly load: (estate: Estate) => Promise<void>
  /** Finds what the loaded estates have named. */
  readonly ids: EstateIds
  readonly fleet: Fleet
  readonly faults: Faults
  /** The requests that have come in, but for those of its own fleet. */
  readonly requests: Requests

  /** Timers that go by the double's clock, to hand to the code under test. */
  readonly clock: DoubleClock
  readonly now: () => Date
  /** Moves the clock, which otherwise stands still. Timers that fall due run, and agents send their heartbeats. */
  readonly advance: (by: Span, options?: AdvanceOptions) => Promise<void>

  /** Keeps the present state: the store, the clock, the place in the seed's sequence and the fleet, but no faults, timers or requests. */
  readonly snapshot: () => Promise<DoubleSnapshot>
  readonly close: () => Promise<void>
}

/** It holds no resource, and outlives its double. */
export interface DoubleSnapshot {
  /** A new double in that state. No call on it changes any other. */
  readonly fork: () => Promise<Double>
}
