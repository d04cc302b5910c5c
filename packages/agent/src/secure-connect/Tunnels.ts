// Brings charon in step with the connections that the host should have. Each round:
//
// 1. Unloads those of the agent's connections that are no longer wanted, and ends their links.
// 2. Loads what charon lacks, as after its restart, or after an operator's `swanctl --load-all`.
// 3. Ends links whose far end has stopped answering. Charon would wait for minutes, and lose all traffic meanwhile.
// 4. Starts the links that are down, each less and less often.
//
// Connections under other names are the operator's, and are never touched.
import { Clock, Effect, Option, Schema } from "effect"
import { createHash, createPublicKey } from "node:crypto"
import { Failure } from "../Failure.js"
import { type Connection, isOwnConnection } from "./connections.js"
import type { Credentials } from "./credentials.js"
import type { Charon } from "./vici.js"

const silenceMillis = 15_000
const yieldingMillis = 2000
const longestPauseMillis = 30_000

const Names = Schema.Array(Schema.String)

const readAssociation = Schema.decodeUnknownOption(
  Schema.Struct({
    uniqueid: Schema.String,
    "tasks-active": Schema.optional(Names),
    "child-sas": Schema.Record({ key: Schema.String, value: Schema.Struct({ state: Schema.String }) })
  })
)

const listOwn = (charon: Charon) =>
  Effect.map(charon.list("list-sas", "list-sa", {}), (events) =>
    events
      .flatMap((event) => Object.entries(event))
      .flatMap(([name, fields]) =>
        Option.toArray(isOwnConnection(name) ? readAssociation(fields) : Option.none()).map((association) => ({
          name,
          id: association.uniqueid,
          isUp: Object.values(association["child-sas"]).some(({ state }) => /^(INSTALLED|REKEY)/.test(state)),
          isWaiting: association["tasks-active"] !== undefined
        }))
      )
  )

/** Charon knows a key by the SHA-1 of its public point, with which the DER form ends. */
const keyIdOf = ({ publicKey }: Credentials): string =>
  createHash("sha1")
    .update(createPublicKey(publicKey).export({ type: "spki", format: "der" }).subarray(-65))
    .digest("hex")

interface Outage {
  readonly sinceMillis: number
  nextTryMillis: number
}

export class Tunnels {
  /** The settings with which each connection was loaded in this run. */
  private readonly loaded = new Map<string, string>()
  private keyId: string | null = null
  private outages = new Map<string, Outage>()
  /** Since when each association has been without a tunnel, or waiting for an answer. */
  private unsettled = new Map<string, number>()

  get isSettled(): boolean {
    return this.outages.size + this.unsettled.size === 0
  }

  /** Since when a connection has had no link, or undefined while it has one. */
  downSince({ name }: Connection): number | undefined {
    return this.outages.get(name)?.sinceMillis
  }

  /** A connection that charon refuses keeps no other from working, and fails the round at its end. */
  follow(charon: Charon, wanted: ReadonlyArray<Connection>, own: Credentials | null): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const names = new Set(wanted.map(({ name }) => name))
      const present = new Set((yield* charon.ask("get-conns", {}, Schema.Struct({ conns: Names }))).conns)
      for (const name of present) {
        if (isOwnConnection(name) && !names.has(name)) yield* charon.order("unload-conn", { name })
      }
      for (const name of this.loaded.keys()) if (!present.has(name) || !names.has(name)) this.loaded.delete(name)
      const { up, busy } = yield* this.prune(charon, names)
      yield* this.holdKey(charon, own, wanted.length > 0)
      const refusal = yield* this.load(charon, wanted)
      yield* this.start(
        charon,
        wanted.filter(({ name }) => !up.has(name)),
        busy
      )
      if (refusal !== null) return yield* new Failure({ message: refusal })
    })
  }

  private holdKey(charon: Charon, own: Credentials | null, isNeeded: boolean): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const id = own && keyIdOf(own)
      const { keys } = yield* charon.ask("get-keys", {}, Schema.Struct({ keys: Names }))
      for (const key of keys) {
        if (key === id ? !isNeeded : key === this.keyId) yield* charon.order("unload-key", { id: key })
      }
      this.keyId = id
      if (own === null || !isNeeded || keys.includes(keyIdOf(own))) return
      yield* charon.ask("load-key", { type: "ecdsa", data: own.privateKey }, Schema.Struct({ id: Schema.String }))
    })
  }

  private load(charon: Charon, wanted: ReadonlyArray<Connection>): Effect.Effect<string | null, Failure> {
    return Effect.gen(this, function* () {
      let refusal: string | null = null
      for (const { name, remote, settings } of wanted) {
        const text = JSON.stringify(settings)
        if (this.loaded.get(name) === text) continue
        const reason = yield* charon.order("load-conn", { [name]: settings })
        if (reason === null) this.loaded.set(name, text)
        else refusal ??= `strongSwan refused the connection to ${remote}: ${reason}`
      }
      return refusal
    })
  }

  /** Ends the associations that are unwanted or stuck. Gives the connections that are up, and those being worked on. */
  private prune(charon: Charon, wanted: ReadonlySet<string>) {
    return Effect.gen(this, function* () {
      const [up, busy, unsettled] = [new Set<string>(), new Set<string>(), new Map<string, number>()]
      const now = yield* Clock.currentTimeMillis
      for (const { name, id, isUp, isWaiting } of yield* listOwn(charon)) {
        const since = isUp && !isWaiting ? undefined : (this.unsettled.get(id) ?? now)
        if (!wanted.has(name) || now - (since ?? now) >= silenceMillis) {
          yield* charon.order("terminate", { "ike-id": id, force: "yes", timeout: "-1" })
          continue
        }
        if (since !== undefined) unsettled.set(id, since)
        if (isUp) up.add(name)
        if (isWaiting) busy.add(name)
      }
      this.unsettled = unsettled
      return { up, busy }
    })
  }

  private start(
    charon: Charon,
    down: ReadonlyArray<Connection>,
    busy: ReadonlySet<string>
  ): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const now = yield* Clock.currentTimeMillis
      const begun = ({ goesFirst }: Connection): Outage => ({
        sinceMillis: now,
        nextTryMillis: now + (goesFirst ? 0 : yieldingMillis)
      })
      this.outages = new Map(down.map((each) => [each.name, this.outages.get(each.name) ?? begun(each)]))
      for (const [name, outage] of this.outages) {
        if (busy.has(name) || now < outage.nextTryMillis) continue
        outage.nextTryMillis = now + Math.min(longestPauseMillis, 1000 + (now - outage.sinceMillis) / 2)
        yield* charon.order("initiate", { ike: name, child: name, timeout: "-1" })
      }
    })
  }
}
