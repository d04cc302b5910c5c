import { Effect, Exit, Option, Scope } from "effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { families, type Family, familyOf, parseAddress } from "../addresses.js"
import { attempt, type Failure } from "../Failure.js"
import { readInterfaces } from "../host.js"
import { transact } from "../nft.js"
import { protocols } from "../services.js"
import { type Diverted, loopback, noDiversion, renderDiversion } from "./diversion-rules.js"
import { datagramSocket, type Hear, openRelay, type Relay } from "./relay.js"
import type { Resolver } from "./resolvers.js"

const renewalMillis = 500

/** A shell that removes the tables as soon as the agent has died, which ends its input. */
const watchdog: Effect.Effect<unknown, never, Scope.Scope> = Effect.acquireRelease(
  Effect.sync(() =>
    spawn("/bin/sh", ["-c", 'read -r _; printf %s "$1" | nft --file -', "firebreak-dns-watchdog", noDiversion], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"]
      // Without it the diversion still times out.
    }).on("error", () => {})
  ),
  (child) => Effect.sync(() => child.kill())
)

/** Sends renewals, and gives their port. The table swallows each, so one that arrives shows that the table is gone. */
const renew = (family: Family, onMissing: () => void): Effect.Effect<number, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const socket = yield* Effect.acquireRelease(
      Effect.sync(() => datagramSocket(family)),
      (socket) => Effect.sync(() => socket.close())
    )
    yield* attempt(`listen on ${loopback[family]}`, () => once(socket.bind(0, loopback[family]), "listening"))
    const { port } = socket.address()
    socket.on("message", (_, from) => from.port === port && onMissing())
    const renewal = Effect.sync(() => socket.send("", port, loopback[family]))
    yield* renewal.pipe(Effect.delay(renewalMillis), Effect.forever, Effect.interruptible, Effect.forkScoped)
    return port
  })

export interface Wanted {
  readonly resolvers: ReadonlyArray<Resolver>
  readonly takesForwarded: boolean
}

const firstAddressOf = (family: Family): Diverted["addressForContainers"] =>
  Option.getOrNull(parseAddress(readInterfaces().find(({ address }) => familyOf(address) === family)?.address))

/** The relays, and the tables that lead to them. Calls must not overlap. */
export class Diversion {
  private current: {
    readonly key: string
    readonly scope: Scope.CloseableScope
    readonly relays: ReadonlyArray<Relay>
    readonly renewalPorts: ReadonlyMap<Family, number>
    installed: string | null
  } | null = null

  constructor(private readonly hear: Hear) {}

  get relays(): ReadonlyArray<Relay> {
    return this.current?.relays ?? []
  }

  /** The ports that the agent listens on for all this, each as protocol and number. */
  get ports(): ReadonlySet<string> {
    return new Set([
      ...this.relays.flatMap(({ ports }) => [`${protocols.udp}/${ports.udp}`, `${protocols.tcp}/${ports.tcp}`]),
      ...Array.from(this.current?.renewalPorts.values() ?? [], (port) => `${protocols.udp}/${port}`)
    ])
  }

  /** Diverts the queries to these resolvers and no others, and puts back a table that has gone. */
  ensure({ resolvers, takesForwarded }: Wanted): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const former = this.current
      const key = resolvers.map(({ host }) => host).join()
      const current = former?.key === key ? former : { key, ...(yield* this.open(resolvers)), installed: null }
      this.current = current
      const diverted = Array.from(current.renewalPorts, ([family, renewalPort]) => ({
        family,
        renewalPort,
        relays: current.relays.filter(({ resolver }) => familyOf(resolver.address) === family),
        addressForContainers: takesForwarded ? firstAddressOf(family) : null
      }))
      const text = renderDiversion(diverted)
      if (text === current.installed) return
      // The former relays serve until the new table is in force.
      const closeFormer = former === null || former === current ? Effect.void : Scope.close(former.scope, Exit.void)
      yield* Effect.ensuring(transact(text), closeFormer)
      current.installed = text
    })
  }

  stop(): Effect.Effect<void, Failure> {
    return Effect.suspend(() => {
      const { current } = this
      this.current = null
      return current === null
        ? Effect.void
        : Effect.ensuring(transact(noDiversion), Scope.close(current.scope, Exit.void))
    })
  }

  private open(resolvers: ReadonlyArray<Resolver>) {
    const onMissing = (): void => void (this.current && (this.current.installed = null))
    return Effect.gen(this, function* () {
      const scope = yield* Scope.make()
      const opened = Effect.gen(this, function* () {
        yield* watchdog
        const renewalPorts = new Map<Family, number>()
        for (const family of families.filter((each) => resolvers.some(({ address }) => familyOf(address) === each))) {
          // A host may list an IPv6 resolver although it has IPv6 turned off.
          const port = yield* family === 6 ? Effect.option(renew(6, onMissing)) : Effect.asSome(renew(4, onMissing))
          if (Option.isSome(port)) renewalPorts.set(family, port.value)
        }
        const usable = resolvers.filter(({ address }) => renewalPorts.has(familyOf(address)))
        return { scope, renewalPorts, relays: yield* Effect.forEach(usable, (each) => openRelay(each, this.hear)) }
      })
      return yield* opened.pipe(
        Scope.extend(scope),
        Effect.onError(() => Scope.close(scope, Exit.void))
      )
    })
  }
}
