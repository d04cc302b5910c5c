// Moves the agent to another region of its supercluster, and back. Its table stays in force throughout, and every
// policy lets a host reach all regions. The agent leaves one server only once the other has answered.
import type { Fault, RegionOffer } from "@firebreak/core/internal"
import { Clock, Deferred, Effect, FiberId, Option, Random } from "effect"
import { type Call, fetchOffer } from "./client.js"
import type { Enforcer } from "./Enforcer.js"
import { Failure } from "./Failure.js"
import { resolveServer } from "./lookup.js"
import type { Orders } from "./protocol.js"

/** After this many checks without an answer, a minute by default, an agent that was moved goes back. */
const checksOfPatience = 12

/** Why the agent must not move to a region that has answered, or null if it may. */
export const objectionTo = (
  { policyDigest, isCurrent }: RegionOffer,
  host: { readonly knownDigest: string | null; readonly isQuarantined: boolean; readonly isOrdered: boolean }
): string | null => {
  // It may not know of the order, and would send the agent straight back on an earlier one.
  if (host.isOrdered && !isCurrent) return "That region is cut off from its leader, or behind it"
  // A region that is behind would take the host back to older rules, and any may not know of a quarantine yet.
  const mayBeOlder = policyDigest !== host.knownDigest && (!isCurrent || host.isQuarantined)
  return mayBeOlder ? "That region does not have the host's present policy" : null
}

export class Mover {
  private target: string | null = null
  private trouble: string | null = null
  private silentSinceMillis: number | null = null
  private nextMove = Deferred.unsafeMake<void>(FiberId.none)

  constructor(
    private readonly enforcer: Enforcer,
    private readonly onMoved: Effect.Effect<unknown>
  ) {}

  /** Starts a call to the server again whenever the agent moves, so that it sits out no wait for the former one. */
  atPresentServer<A>(call: Effect.Effect<A>): Effect.Effect<A> {
    return Effect.suspend(() =>
      Effect.raceFirst(Effect.asSome(call), Effect.as(Deferred.await(this.nextMove), Option.none<A>()))
    ).pipe(Effect.flatMap(Option.match({ onSome: Effect.succeed, onNone: () => this.atPresentServer(call) })))
  }

  faults(): Array<Fault> {
    return this.trouble === null ? [] : [{ type: "other", message: this.trouble }]
  }

  /** A move that no longer stands is not gone back on either. */
  takeOrders({ targetUrl }: Orders): Effect.Effect<void> {
    return Effect.suspend(() => {
      this.target = targetUrl
      const { server, formerServer } = this.enforcer.state
      if (targetUrl === null || targetUrl === server.url) this.trouble = null
      return targetUrl === null && formerServer !== null
        ? Effect.ignore(this.enforcer.useServer(server, null))
        : Effect.void
    })
  }

  /** Notes how a call to the server went. */
  noteContact(isAnswered: boolean): Effect.Effect<void> {
    return Effect.map(Clock.currentTimeMillis, (now) => {
      this.silentSinceMillis = isAnswered ? null : (this.silentSinceMillis ?? now)
    })
  }

  /** One look at whether to move, with the pause after it. */
  follow(checkSeconds: number): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const { server, formerServer } = this.enforcer.state
      const silentMillis = (yield* Clock.currentTimeMillis) - (this.silentSinceMillis ?? Infinity)
      const back = silentMillis > 1000 * checksOfPatience * checkSeconds ? formerServer : null
      const url = this.target !== null && this.target !== server.url ? this.target : back?.url
      const hasFailed = url !== undefined && !(yield* this.tryToMove(url, url === this.target))
      yield* Effect.sleep(1000 * checkSeconds * (hasFailed ? yield* Random.nextRange(3, 9) : 1))
    })
  }

  private tryToMove(url: string, isOrdered: boolean): Effect.Effect<boolean> {
    return Effect.matchEffect(this.moveTo(url, isOrdered), {
      onSuccess: () => {
        const move = this.nextMove
        this.nextMove = Deferred.unsafeMake(FiberId.none)
        return Effect.as(
          Effect.all([Effect.logInfo(`Moved to ${url}`), Deferred.succeed(move, undefined), this.onMoved]),
          true
        )
      },
      onFailure: ({ message }) => {
        const trouble = `The agent cannot move to ${url}, and stays where it is. ${message}`
        const isNews = trouble !== this.trouble
        this.trouble = trouble
        return Effect.as(isNews ? Effect.logWarning(trouble) : Effect.void, false)
      }
    })
  }

  private moveTo(url: string, isOrdered: boolean): Call<void> {
    return Effect.gen(this, function* () {
      const { state } = this.enforcer
      // A quarantine may have taken DNS away, and the addresses that served before are then all that there is.
      const known = state.formerServer?.url === url ? state.formerServer.addresses : null
      const addresses = yield* Effect.catchAll(resolveServer(url), (error) => (known ? Effect.succeed(known) : error))
      const server = { ...state.server, url, addresses }
      const offer = yield* fetchOffer({ ...state, server })
      const { knownDigest } = this.enforcer
      const message = objectionTo(offer, { knownDigest, isQuarantined: state.policy?.quarantined === true, isOrdered })
      if (message !== null) return yield* new Failure({ message })
      yield* this.enforcer.useServer(server, isOrdered ? state.server : null)
      this.trouble = this.silentSinceMillis = null
    })
  }
}
