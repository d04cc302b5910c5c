// Keeps the host's certificate and its IPsec links. The firewall does not depend on any of this: `rules/ipsec.ts` drops
// what should be in a link and is not, whatever has become of the agent or of charon.
import type { Capability, Fault } from "@firebreak/core/internal"
import { Clock, Effect, Option, Schema } from "effect"
import { existsSync } from "node:fs"
import { rm } from "node:fs/promises"
import { attempt, Failure } from "../Failure.js"
import { readInterfaces } from "../host.js"
import type { Links } from "../protocol.js"
import type { PairedState } from "../state.js"
import { Troubles } from "../Troubles.js"
import { apartFromServer, type Connection, connectionsFor } from "./connections.js"
import { type Credentials, credentialsFileIn, isDue, loadCredentials, renew } from "./credentials.js"
import { Tunnels } from "./Tunnels.js"
import { Charon } from "./vici.js"

/** A link takes a few seconds, when the far end gets its policy later. */
const graceMillis = 10_000

const renewalPauseSeconds = 10

const addressesNamed = 5

/**
 * A host that has had a certificate goes on declaring these while charon is away. If it stopped, it would be no part of
 * the rules that demand IPsec, and a plain rule could let their traffic out in the clear.
 */
export const ipsecCapabilities = (folder: string): Effect.Effect<ReadonlyArray<Capability>> =>
  Effect.suspend(() =>
    existsSync(credentialsFileIn(folder)) ? Effect.succeed(true) : Effect.isSuccess(Effect.scoped(Charon.open))
  ).pipe(Effect.map((isAble) => (isAble ? ["sec_connect", "machine_auth"] : [])))

/** For a host that was unpaired. A charon that is not running holds nothing. */
export const removeLinks = (folder: string): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const own = Option.getOrNull(yield* loadCredentials(folder))
    if (own === null) return
    yield* Effect.scoped(Effect.flatMap(Charon.open, (charon) => new Tunnels().follow(charon, [], own))).pipe(
      Effect.catchAll(({ message }) => Effect.logWarning(message))
    )
    yield* attempt("remove the key for IPsec", () => rm(credentialsFileIn(folder)))
  })

export class SecureConnect {
  private readonly tunnels = new Tunnels()
  private readonly troubles = new Troubles<"certificate" | "charon">()
  private readonly roundDue = Effect.unsafeMakeLatch()
  private readonly renewalDue = Effect.unsafeMakeLatch()
  private roundMillis = 0
  private wanted: ReadonlyArray<Connection> = []

  private constructor(
    private readonly folder: string,
    private readonly state: () => PairedState,
    private own: Credentials | null
  ) {}

  static open(folder: string, state: () => PairedState): Effect.Effect<SecureConnect> {
    return Effect.map(loadCredentials(folder), (own) => new SecureConnect(folder, state, Option.getOrNull(own)))
  }

  get capabilities(): Effect.Effect<ReadonlyArray<Capability>> {
    return ipsecCapabilities(this.folder)
  }

  /** To be called when the policy has changed. */
  notice(): Effect.Effect<void> {
    return this.roundDue.open
  }

  maintain(checkSeconds: number): Effect.Effect<never> {
    const pause = Effect.suspend(() =>
      Effect.timeoutOption(this.roundDue.await, 1000 * Math.min(checkSeconds, this.tunnels.isSettled ? Infinity : 2))
    )
    // A server that is slow to answer must not hold the links up.
    const renewals = Effect.all([this.renewalDue.await, this.renewalDue.close, this.renewIfDue()])
    return Effect.raceFirst(
      Effect.forever(Effect.all([this.roundDue.close, this.round(), pause])),
      Effect.forever(renewals)
    )
  }

  faults(): Array<Fault> {
    const { links, roundMillis: nowMillis } = this
    if (links === undefined) return []
    const works = (each: Connection): boolean => nowMillis - (this.tunnels.downSince(each) ?? nowMillis) < graceMillis
    const reached = new Set(this.wanted.filter(works).map(({ group }) => group))
    const failing = this.troubles.has("charon") ? [] : this.wanted.filter(({ group }) => !reached.has(group))
    const down = [...new Set(failing.flatMap(({ remote, isExpected }) => (isExpected ? remote : [])))]
    const more = down.length > addressesNamed ? ` and ${down.length - addressesNamed} more` : ""
    return [
      ...this.troubles.values(),
      ...(down.length > 0 ? [`No IPsec link is up with ${down.slice(0, addressesNamed).join(", ")}${more}`] : []),
      ...this.apart(links).leftOut.map(
        (network) => `The gateway's network ${network} holds the server's address, so it gets no tunnel. Split it`
      ),
      ...(links.peersLeftOut
        ? [`The rules demand IPsec with more than ${links.peers.length} addresses. The rest get no link`]
        : [])
    ].map((message) => ({ type: "secure_connect", message }))
  }

  /** Such as `2 of 3 links up`, or nothing on a host that should have none. */
  describe(): Array<string> {
    const up = this.troubles.has("charon")
      ? []
      : this.wanted.filter((each) => this.tunnels.downSince(each) === undefined)
    return this.links === undefined ? [] : [`${up.length} of ${this.wanted.length} links up`]
  }

  private get links(): Links | undefined {
    return this.state().policy?.secureConnect
  }

  private apart(links: Links): ReturnType<typeof apartFromServer> {
    return apartFromServer(links, this.state().server.addresses)
  }

  private round(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const { links, own } = this
      this.roundMillis = yield* Clock.currentTimeMillis
      yield* this.renewalDue.open
      if (own === null) return
      const work = Effect.gen(this, function* () {
        const addresses = (yield* attempt("read the interfaces", readInterfaces)).map(({ address }) => address)
        const charon = yield* Charon.open
        const { plugins } = yield* charon.ask("stats", {}, Schema.Struct({ plugins: Schema.Array(Schema.String) }))
        const near = { addresses, own, usesKernel: !plugins.includes("kernel-libipsec") }
        this.wanted = links?.identity === own.identity ? connectionsFor(this.apart(links).links, near) : []
        yield* this.tunnels.follow(charon, this.wanted, own)
      }).pipe(Effect.scoped)
      yield* this.troubles.track("charon", links === undefined ? Effect.ignore(work) : work)
    })
  }

  private renewIfDue(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const { links, own } = this
      if (links === undefined || !isDue(own, links, yield* Clock.currentTimeMillis)) {
        return void this.troubles.delete("certificate")
      }
      const renewal = renew(this.folder, this.state(), own).pipe(
        Effect.map((renewed) => void (this.own = renewed)),
        Effect.mapError(({ message }) => new Failure({ message: `Cannot get a certificate for IPsec. ${message}` }))
      )
      yield* this.troubles.track("certificate", renewal)
      yield* this.roundDue.open
      yield* Effect.sleep(`${renewalPauseSeconds} seconds`)
    })
  }
}
