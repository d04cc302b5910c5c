import type { Fault } from "@firebreak/core/internal"
import { Clock, Effect, Schedule, type Scope } from "effect"
import { uptime } from "node:os"
import { followAuthority } from "./authority.js"
import { awaitPolicy, type Call, fetchPolicy, sendHeartbeat, sendStatus } from "./client.js"
import { Enforcer } from "./Enforcer.js"
import { attempt, Failure } from "./Failure.js"
import { ownCapabilities, readFacts, readReportedInterfaces, readIsForwarding } from "./host.js"
import { hasFirewallCopy } from "./host-firewall/restore.js"
import { CustomRules } from "./iptables/CustomRules.js"
import { resolveServer } from "./lookup.js"
import { Mover } from "./Mover.js"
import { Names } from "./names/Names.js"
import { isInOwnGroup } from "./own-group.js"
import type { Orders } from "./protocol.js"
import { Reporter } from "./Reporter.js"
import { SecureConnect } from "./secure-connect/SecureConnect.js"
import { type OpenPorts, openPortsReader, readSockets } from "./sockets.js"
import type { PairedState } from "./state.js"

export interface Pace {
  readonly checkSeconds: number
  readonly reportSeconds: number
}

/** From a second to a minute, each spread widely, so that a fleet does not return to its server all at once. */
const backoff = Schedule.exponential("1 second").pipe(
  Schedule.union(Schedule.spaced("1 minute")),
  Schedule.jitteredWith({ min: 0.5, max: 1.5 })
)

/** What this agent leaves to the host's operator. */
const faultsIn = (orders: Orders | null, url: string): Array<Fault> => {
  const target = orders?.targetPceFqdn?.toLowerCase()
  const messages = [
    target &&
      !orders?.targetUrl &&
      target !== new URL(url).hostname &&
      `The agent moves only between the regions of a supercluster, and ${target} is none. Pair it there`,
    orders?.upgrade && `The agent does not upgrade itself to ${orders.upgrade.release}. Install that release`,
    !isInOwnGroup() && "The agent lacks CAP_SETGID, so it cannot follow DNS. Install its present systemd unit"
  ]
  return messages.flatMap((message) => (message ? [{ type: "other", message }] : []))
}

/** The conversation with the server. Enforcement never waits for it. */
export class Agent {
  /** How the last call to the server went. */
  contact = "not yet tried"
  private orders: Orders | null = null
  private openPorts: OpenPorts = []
  private lastTold = ""
  private readonly readOpenPorts = openPortsReader()
  private readonly heartbeatDue = Effect.unsafeMakeLatch()
  private readonly waitIsStale = Effect.unsafeMakeLatch()
  private readonly mover: Mover
  private readonly suspension = Effect.unsafeMakeSemaphore(1)

  private constructor(
    readonly enforcer: Enforcer,
    readonly names: Names,
    readonly secureConnect: SecureConnect,
    private readonly reporter: Reporter,
    private readonly customRules: CustomRules,
    private readonly ipTablesSaved: boolean
  ) {
    this.mover = new Mover(enforcer, this.heartbeatDue.open)
  }

  /** Takes up the names and flows that an earlier run left in the folder, and leaves its own there when the scope ends. */
  static open(folder: string, state: PairedState, allowsIptables?: boolean): Effect.Effect<Agent, never, Scope.Scope> {
    return Effect.gen(function* () {
      const names = yield* Names.open(folder)
      const enforcer = new Enforcer(folder, state, names)
      const reporter = yield* Reporter.open(folder, enforcer, (flow) => names.nameOn(flow))
      const customRules = yield* CustomRules.open(folder, () => enforcer.state, allowsIptables)
      const secureConnect = yield* SecureConnect.open(folder, () => enforcer.state)
      return new Agent(enforcer, names, secureConnect, reporter, customRules, hasFirewallCopy(folder))
    })
  }

  /** Enforces and reports until the host is unpaired, and then gives the server's last orders. */
  run({ checkSeconds, reportSeconds }: Pace): Effect.Effect<Orders> {
    const untilReport = Effect.gen(this, function* () {
      for (let waited = 0; waited < reportSeconds; waited += checkSeconds) {
        yield* Effect.sleep(`${Math.min(checkSeconds, reportSeconds - waited)} seconds`)
        if (Date.parse(this.orders?.rapidFlowsUntil ?? "") > (yield* Clock.currentTimeMillis)) return
      }
    })
    const loops: Array<Effect.Effect<unknown>> = [
      Effect.zipRight(Effect.sleep(`${checkSeconds} seconds`), this.check()),
      Effect.all([untilReport, this.reporter.survey(), this.readPorts()]),
      Effect.zipRight(untilReport, this.persist(this.reporter.send())),
      this.enforcer.watch(),
      this.reporter.keepSaved(),
      this.names.maintain(() => this.enforcer.state),
      this.customRules.maintain(checkSeconds, () => this.contact === "in touch"),
      this.secureConnect.maintain(checkSeconds),
      followAuthority(this.enforcer),
      this.mover.follow(checkSeconds),
      this.persist(this.followPolicy())
    ]
    return Effect.gen(this, function* () {
      // The open connections are read first, since the table may cut some of them.
      yield* Effect.all([
        this.names.follow(this.enforcer.state),
        this.reporter.survey(),
        this.reporter.check(),
        this.readPorts()
      ])
      return yield* Effect.raceFirst(
        this.beatUntilUnpaired(),
        Effect.zipRight(Effect.all(loops.map(Effect.forever), { concurrency: "unbounded" }), Effect.never)
      )
    })
  }

  /** All that is wrong now, and what to call once the server has heard it. */
  faults(): ReturnType<Enforcer["faults"]> {
    return Effect.map(this.enforcer.faults(), ({ faults, onReported }) => ({
      faults: [
        ...faults,
        ...this.names.faults(),
        ...this.reporter.faults(),
        ...this.customRules.faults(),
        ...this.secureConnect.faults(),
        ...this.mover.faults()
      ],
      onReported
    }))
  }

  /** Hands over the last flows and says goodbye, if the server answers soon. */
  leave(): Effect.Effect<void> {
    return this.reporter
      .check()
      .pipe(
        Effect.zipRight(this.reporter.send()),
        Effect.zipRight(Effect.suspend(() => sendStatus(this.enforcer.state, "goodbye"))),
        Effect.timeout("5 seconds"),
        Effect.ignore
      )
  }

  /** Opens the host first, since whoever asks may be mending the very network that leads to the server. */
  suspend(): Effect.Effect<string, Failure> {
    const told = this.tell("suspended").pipe(
      Effect.as("Suspended. The agent's rules are removed."),
      Effect.catchAll(({ message }) =>
        Effect.succeed(`Suspended. The agent's rules are removed, and it will tell the server when it can. ${message}`)
      )
    )
    return this.enforcer.suspendLocally(true).pipe(
      Effect.tap(() => this.followState()),
      Effect.zipRight(this.customRules.follow()),
      Effect.zipRight(this.suspension.withPermits(1)(told))
    )
  }

  unsuspend(): Effect.Effect<string, Failure> {
    return this.enforcer.suspendLocally(false).pipe(
      Effect.zipRight(this.tell("active")),
      Effect.as("Unsuspended."),
      Effect.catchAll(({ message }) => {
        const { policy, isSuspendedLocally } = this.enforcer.state
        return isSuspendedLocally || policy?.suspended
          ? new Failure({ message: `The host stays suspended. ${message}` })
          : Effect.succeed(`Unsuspended, with the last policy. ${message}`)
      }),
      Effect.tap(() => this.customRules.follow()),
      this.suspension.withPermits(1)
    )
  }

  private followState(): Effect.Effect<void> {
    return Effect.all([
      this.customRules.notice(),
      this.secureConnect.notice(),
      this.names.follow(this.enforcer.state),
      this.reporter.followMode()
    ])
  }

  private tell(status: "suspended" | "active"): Call<void> {
    return Effect.gen(this, function* () {
      yield* sendStatus(this.enforcer.state, status)
      const offer = yield* fetchPolicy(this.enforcer.state)
      yield* this.enforcer.take(offer)
      yield* Effect.all([this.waitIsStale.open, this.heartbeatDue.open])
      if (this.enforcer.applied?.digest !== offer.digest) {
        return yield* new Failure({ message: "The server's policy could not be applied. See firebreak-agent status" })
      }
    })
  }

  /** Tries until the call succeeds. A server that does not answer may have moved, so its name is resolved again. */
  private persist<A>(call: Call<A>): Effect.Effect<A> {
    return call.pipe(
      Effect.tapError((error) => {
        const advice = error._tag === "Refused" && error.status === 401 ? ". The host must pair again" : ""
        const isNews = this.contact !== error.message + advice
        this.contact = error.message + advice
        const noted = this.mover.noteContact(error._tag === "Refused" && error.status < 500)
        return Effect.all([noted, isNews ? Effect.logWarning(this.contact) : Effect.void, this.findServer()])
      }),
      Effect.retry(backoff),
      // The schedule never ends.
      Effect.orDie,
      (retried) => this.mover.atPresentServer(retried)
    )
  }

  /** While the name does not resolve, the last addresses serve. */
  private findServer(): Effect.Effect<void> {
    const { url } = this.enforcer.state.server
    return resolveServer(url).pipe(
      Effect.flatMap((addresses) => this.enforcer.followServer(addresses, url)),
      Effect.ignore
    )
  }

  private inTouch(): Effect.Effect<void> {
    return Effect.suspend(() => {
      const isNews = this.contact !== "in touch"
      this.contact = "in touch"
      const logged = isNews ? Effect.logInfo(`In touch with ${this.enforcer.state.server.url}`) : Effect.void
      return Effect.zipRight(this.mover.noteContact(true), logged)
    })
  }

  private followPolicy(): Call<void> {
    return Effect.gen(this, function* () {
      yield* this.waitIsStale.close
      const { state, knownDigest } = this.enforcer
      const offer = yield* Effect.raceFirst(
        knownDigest === null ? fetchPolicy(state) : Effect.tap(awaitPolicy(state, knownDigest), this.inTouch()),
        Effect.as(this.waitIsStale.await, null)
      )
      if (offer === null) return
      yield* this.enforcer.take(offer)
      yield* this.heartbeatDue.open
      yield* this.followState()
      // Something between here and the server ignores the wait, and must not make this loop spin.
      if (offer.digest === knownDigest) yield* Effect.sleep("10 seconds")
    }).pipe(
      // An unpaired agent is refused its policy, and a heartbeat tells it what to leave behind.
      Effect.tapErrorTag("Refused", ({ status }) => (status === 406 ? this.heartbeatDue.open : Effect.void))
    )
  }

  /** What the server should hear of at once when it changes. */
  private news() {
    return Effect.gen(this, function* () {
      const { faults, onReported } = yield* this.faults()
      const { applied, state } = this.enforcer
      const news = {
        interfaces: yield* attempt("read the interfaces", readReportedInterfaces),
        isForwarding: yield* Effect.promise(readIsForwarding),
        capabilities: [
          ...ownCapabilities(),
          ...this.customRules.capabilities,
          ...(yield* this.secureConnect.capabilities)
        ],
        openServicePorts: this.openPorts,
        appliedDigest: applied?.digest ?? null,
        firewallRuleCount: applied?.ruleCount ?? 0,
        faults: [...faults, ...faultsIn(this.orders, state.server.url)].map(({ type, message }) => ({
          type,
          message: message.replace(/\p{C}+/gu, " ").slice(0, 1024)
        }))
      }
      return { news, onReported }
    })
  }

  private check(): Effect.Effect<void> {
    return this.reporter.check().pipe(
      Effect.zipRight(this.news()),
      Effect.flatMap(({ news }) => (JSON.stringify(news) === this.lastTold ? Effect.void : this.heartbeatDue.open)),
      Effect.catchAll(({ message }) => Effect.logWarning(message))
    )
  }

  private readPorts(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const sockets = yield* attempt("read the sockets", readSockets)
      const { ports } = this.names
      const others = sockets.filter(({ proto, local }) => !ports.has(`${proto}/${local.port}`))
      this.openPorts = yield* attempt("read the listening ports", () => this.readOpenPorts(others))
    }).pipe(Effect.catchAll(({ message }) => Effect.logWarning(message)))
  }

  private beat(): Call<Orders> {
    return Effect.gen(this, function* () {
      yield* this.heartbeatDue.close
      const { news, onReported } = yield* this.news()
      const facts = yield* attempt("read the host's facts", readFacts)
      const orders = yield* sendHeartbeat(this.enforcer.state, {
        ...facts,
        ...news,
        ipTablesSaved: this.ipTablesSaved,
        uptimeSeconds: Math.floor(uptime())
      })
      onReported()
      this.lastTold = JSON.stringify(news)
      this.orders = orders
      yield* this.mover.takeOrders(orders)
      yield* this.inTouch()
      if (orders.status === "uninstalled") return orders
      const untold = Effect.when(this.tell("suspended"), () => this.enforcer.state.isSuspendedLocally)
      yield* this.suspension.withPermits(1)(untold)
      // The wait may be on a connection that died unnoticed.
      if (orders.policyDigest !== this.enforcer.knownDigest) yield* this.waitIsStale.open
      return orders
    })
  }

  private beatUntilUnpaired(): Effect.Effect<Orders> {
    return Effect.gen(this, function* () {
      while (true) {
        const orders = yield* this.persist(this.beat())
        if (orders.status === "uninstalled") return orders
        const isDue = yield* Effect.isSuccess(
          Effect.timeout(this.heartbeatDue.await, `${orders.heartbeatSeconds ?? 300} seconds`)
        )
        if (!isDue) yield* this.findServer()
      }
    })
  }
}
