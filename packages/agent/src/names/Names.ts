// How a rule on a domain name comes to match packets.
//
// 1. While the policy has names, queries to the host's resolvers are diverted to relays in the agent (Diversion.ts).
// 2. A relay asks the resolver, and the addresses in the answer are learned (answers.ts, LearnedNames.ts).
// 3. Those of names that an entry lists are added to that entry's sets, with a timeout (SetFiller.ts).
// 4. Only then does the program get its answer, so its first packet meets the rule.
import type { Fault } from "@firebreak/core/internal"
import { Effect, FiberSet, Option, type Scope } from "effect"
import { setTimeout as sleep } from "node:timers/promises"
import { parseAddress } from "../addresses.js"
import type { Flow } from "../Backlog.js"
import { readPeersInUse } from "../connections.js"
import type { NameSets, NameSource } from "../name-sets.js"
import { isInOwnGroup } from "../own-group.js"
import type { Policy } from "../protocol.js"
import type { PairedState } from "../state.js"
import { Troubles } from "../Troubles.js"
import { resolutionsIn } from "./answers.js"
import { Diversion } from "./Diversion.js"
import { type NamedEntry, namedEntriesOf, nameOnFlow } from "./flow-names.js"
import { type Learned, LearnedNames } from "./LearnedNames.js"
import { NewNames } from "./NewNames.js"
import { readResolvers } from "./resolvers.js"
import { loadNames, saveNames } from "./saved-names.js"
import { SetFiller } from "./SetFiller.js"

/** A program needs a moment to connect, even when its answer came with no lifetime left. */
const graceMillis = 5000

/** An ended name is kept this long, for the flows that the kernel has noted and the agent has yet to collect. */
const keptMillis = 60_000

/** A slow nft must not cost the host its DNS. */
const longestHoldMillis = 2000

interface Known {
  readonly policy: Policy | null
  readonly entries: ReadonlyArray<NamedEntry>
}

const knownOf = (policy: Policy | null): Known => ({ policy, entries: namedEntriesOf(policy) })

export class Names implements NameSource {
  private inForce = knownOf(null)
  /** The newest policy, while it is being applied. */
  private coming = knownOf(null)
  private isSuspended = false
  private peersInUse: ReadonlySet<string> | null = new Set()
  private isSaved = true
  private readonly learned = new LearnedNames((pair) => this.isListed(pair) || this.isInUse(pair))
  private readonly filler = new SetFiller(this.learned)
  private readonly diversion = new Diversion((answer) => this.hear(answer))
  private readonly newNames = new NewNames((answer) => this.hear(answer))
  private readonly turn = Effect.unsafeMakeSemaphore(1)
  private readonly troubles = new Troubles<"diversion" | "sets" | "disk">()

  private constructor(
    private readonly folder: string,
    private readonly start: (work: Effect.Effect<unknown>) => Promise<unknown>
  ) {}

  /** Takes up what an earlier run had learned. When the scope ends, the host's queries go straight to its resolvers again. */
  static open(folder: string): Effect.Effect<Names, never, Scope.Scope> {
    return Effect.gen(function* () {
      const fork = yield* FiberSet.makeRuntime()
      const names = new Names(folder, (work) => new Promise((resolve) => fork(work).addObserver(resolve)))
      for (const pair of yield* loadNames(folder)) names.learned.learn(pair)
      yield* Effect.addFinalizer(() => Effect.zipRight(names.stop(), names.save()))
      return names
    })
  }

  prepare(policy: Policy): Effect.Effect<void> {
    return Effect.suspend(() => {
      this.coming = knownOf(policy)
      return this.divert()
    })
  }

  fill(sets: ReadonlyArray<NameSets>): string {
    return this.filler.fill(sets)
  }

  onApplied(sets: ReadonlyArray<NameSets>): Effect.Effect<void> {
    return this.troubles.track("sets", this.filler.onApplied(sets))
  }

  /** Follows the policy that is in force, and the host's resolvers. */
  follow({ policy, isSuspendedLocally }: PairedState): Effect.Effect<void> {
    return Effect.suspend(() => {
      if (policy !== this.inForce.policy) this.inForce = knownOf(policy)
      if (policy?.digest === this.coming.policy?.digest) this.coming = knownOf(null)
      this.isSuspended = isSuspendedLocally
      return this.divert()
    })
  }

  /** Keeps the diversion, the sets and the saved names up to date. */
  maintain(stateNow: () => PairedState): Effect.Effect<never> {
    const retry = Effect.when(this.catchUp(), () => this.troubles.has("sets"))
    const loops = [
      Effect.suspend(() => this.follow(stateNow())).pipe(Effect.zipRight(retry), Effect.delay("500 millis")),
      // The more there is to write, the less often it is written.
      Effect.suspend(() => Effect.delay(this.save(), 500 + this.learned.size)),
      Effect.delay(this.forgetEnded(), keptMillis)
    ]
    return Effect.zipRight(Effect.all(loops.map(Effect.forever), { concurrency: "unbounded" }), Effect.never)
  }

  nameOn(flow: Flow): string | undefined {
    if (this.learned.size === 0 || flow.flowDirection !== "outbound") return undefined
    const names = Option.match(parseAddress(flow.dst.ip), {
      onNone: () => [],
      onSome: (ip) => this.learned.namesOf(ip)
    })
    return names.length === 0 ? undefined : nameOnFlow(flow, names, this.inForce.entries, performance.now())
  }

  /** The agent's own listening ports, each as protocol and number. */
  get ports(): ReadonlySet<string> {
    return this.diversion.ports
  }

  faults(): Array<Fault> {
    return Array.from(this.troubles, ([source, message]) =>
      source === "disk"
        ? { type: "other", message }
        : { type: "unenforced", message: `Rules on domain names learn no addresses. ${message}` }
    )
  }

  /** A line for each name of the policy that has addresses, after one for the resolvers. */
  describe(): Array<string> {
    if (this.inForce.entries.length === 0) return []
    const resolvers = this.diversion.relays.map(({ resolver }) => resolver.host).join(", ")
    const addresses = new Map<string, Array<string>>()
    for (const pair of this.learned.all()) {
      if (pair.untilMillis <= performance.now() || !this.isListed(pair)) continue
      addresses.set(pair.name, [...(addresses.get(pair.name) ?? []), pair.address])
    }
    const lines = Array.from(addresses, ([name, each]) => `${name} is ${each.toSorted().join(", ")}`).toSorted()
    return [resolvers === "" ? "not being learned" : `learned from ${resolvers}`, ...lines]
  }

  private get entries(): Array<NamedEntry> {
    return [...this.inForce.entries, ...this.coming.entries]
  }

  private isListed({ name }: Learned): boolean {
    return [this.inForce, this.coming].some(({ entries }) => entries.some(({ matches }) => matches(name)))
  }

  private isInUse({ address }: Learned): boolean {
    return this.peersInUse?.has(address) ?? true
  }

  private divert(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      if (this.isSuspended || this.entries.length === 0) {
        this.newNames.clear()
        return yield* this.troubles.track("diversion", this.diversion.stop())
      }
      // Outside its group, the agent's own queries would be diverted to itself without end.
      if (!isInOwnGroup()) return
      const { configured, upstream } = yield* Effect.promise(readResolvers)
      // What a router forwards is none of policy's business.
      const takesForwarded = !(this.coming.policy ?? this.inForce.policy)?.ipForwarding
      yield* this.troubles.track(
        "diversion",
        this.diversion.ensure({ resolvers: [...configured, ...upstream], takesForwarded })
      )
      const patterns = this.entries.flatMap(({ fqdns }) => fqdns)
      yield* Effect.promise(() => this.newNames.catchUpWith(patterns, configured))
    }).pipe(Effect.uninterruptible, this.turn.withPermits(1))
  }

  private stop(): Effect.Effect<void> {
    return Effect.suspend(() => {
      this.isSuspended = true
      return this.divert()
    })
  }

  private async hear(answer: Buffer): Promise<void> {
    const now = performance.now()
    const pairs = resolutionsIn(answer).map(({ name, address, seconds }) => ({
      name,
      address,
      untilMillis: now + 1000 * seconds + graceMillis
    }))
    for (const pair of pairs) this.learned.learn(pair)
    if (!pairs.some((pair) => this.isListed(pair))) return
    this.isSaved = false
    const added = this.filler.add(pairs).pipe(Effect.catchAll((failure) => this.troubles.track("sets", failure)))
    await Promise.race([this.start(added), sleep(longestHoldMillis, null, { ref: false })])
  }

  private catchUp(): Effect.Effect<void> {
    return this.troubles.track("sets", this.filler.catchUp())
  }

  private forgetEnded(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const ended = () => this.learned.all().filter(({ untilMillis }) => untilMillis + keptMillis < performance.now())
      if (ended().length === 0) return
      this.peersInUse = yield* Effect.promise(readPeersInUse)
      this.learned.forget(ended().filter((pair) => !this.isInUse(pair)))
      this.isSaved = false
      yield* this.catchUp()
    })
  }

  /** Only the policy's names are written down. The rest are the host's own business. */
  private save(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      if (this.isSaved && !this.troubles.has("disk")) return
      this.isSaved = true
      const listed = this.learned.all().filter((pair) => this.isListed(pair))
      yield* this.troubles.track("disk", saveNames(this.folder, listed))
    })
  }
}
