import { Effect } from "effect"
import { type Address, families, familyOf } from "../addresses.js"
import type { Failure } from "../Failure.js"
import type { NameSets } from "../name-sets.js"
import { transact } from "../nft.js"
import { table } from "../table.js"
import type { Learned, LearnedNames } from "./LearnedNames.js"
import { matcherOf } from "./patterns.js"

/** A cache repeats an answer with a lifetime that is rounded to seconds. That is not worth a transaction. */
const slackMillis = 1500

type Lifetimes = Map<Address, number>

/** One list of names, and until when the kernel holds each of its addresses. */
interface List {
  readonly sets: NameSets
  readonly matches: (name: string) => boolean
  readonly written: Lifetimes
}

const listOf = (sets: NameSets): List => ({ sets, matches: matcherOf(sets.fqdns), written: new Map() })

const keyOf = ({ live }: NameSets): string => live[4]

/** The addresses of these pairs that the kernel lacks, or holds for too short a time. */
const lacking = ({ matches, written }: List, pairs: ReadonlyArray<Learned>): Lifetimes => {
  const lifetimes: Lifetimes = new Map()
  for (const { name, address, untilMillis } of pairs) {
    const held = lifetimes.get(address) ?? (written.get(address) ?? -Infinity) + slackMillis
    if (untilMillis > held && matches(name)) lifetimes.set(address, untilMillis)
  }
  return lifetimes
}

const command = (verb: "add" | "delete", set: string, elements: ReadonlyArray<string>): string =>
  elements.length === 0 ? "" : `${verb} element ${table} ${set} { ${elements.join(", ")} }\n`

/** Deleting an element fails unless it is there, and adding one that is there leaves its timeout as it was. */
const removal = (set: string, addresses: ReadonlyArray<string>): string =>
  command("add", set, addresses) + command("delete", set, addresses)

/** Some releases of nft refuse a long time that is given in seconds. */
const timeoutOf = (millis: number): string => {
  const seconds = Math.ceil(millis / 1000)
  return `${Math.floor(seconds / 3600)}h${seconds % 3600}s`
}

const commandsFor = ({ live, open }: NameSets, added: Lifetimes, removed: ReadonlyArray<Address>): string => {
  const now = performance.now()
  const commands = families.map((family) => {
    const isOwn = (address: Address): boolean => familyOf(address) === family
    const [addresses, gone] = [[...added.keys()].filter(isOwn), removed.filter(isOwn)]
    const current = [...added].filter(([address, until]) => isOwn(address) && until > now)
    const timed = current.map(([address, until]) => `${address} timeout ${timeoutOf(until - now)}`)
    return [
      removal(open[family], gone),
      command("add", open[family], addresses),
      removal(live[family], [...gone, ...current.map(([address]) => address)]),
      command("add", live[family], timed)
    ]
  })
  return commands.flat().join("")
}

/** Keeps the kernel's sets of names in step with what has been learned. */
export class SetFiller {
  private lists = new Map<string, List>()
  /** Lists whose sets are being made by a transaction that has yet to end. */
  private readonly coming = new Map<string, List>()
  private readonly applied = Effect.unsafeMakeLatch(true)
  private readonly turn = Effect.unsafeMakeSemaphore(1)
  private readonly queued: Array<Learned> = []

  constructor(private readonly learned: LearnedNames) {}

  fill(all: ReadonlyArray<NameSets>): string {
    this.coming.clear()
    const pairs = all.length === 0 ? [] : this.learned.all()
    const commands = all.map((sets) => {
      const list = listOf(sets)
      const written = lacking(list, pairs)
      this.coming.set(keyOf(sets), { ...list, written })
      return commandsFor(sets, written, [])
    })
    if (all.length > 0) this.applied.unsafeClose()
    return commands.join("")
  }

  onApplied(all: ReadonlyArray<NameSets>): Effect.Effect<void, Failure> {
    return Effect.suspend(() => {
      const known = new Map([...this.lists, ...this.coming])
      this.lists = new Map(all.map((sets) => [keyOf(sets), known.get(keyOf(sets)) ?? listOf(sets)]))
      this.coming.clear()
      return Effect.ensuring(this.catchUp(), this.applied.open)
    })
  }

  /** Ends once the kernel has these pairs. Answers that come during one transaction share the next. */
  add(pairs: ReadonlyArray<Learned>): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const isLackedBy = (lists: Map<string, List>): boolean =>
        [...lists.values()].some((list) => lacking(list, pairs).size > 0)
      if (isLackedBy(this.coming)) yield* Effect.timeoutOption(this.applied.await, "1 second")
      if (!isLackedBy(this.lists)) return
      for (const pair of pairs) this.queued.push(pair)
      yield* this.write(() => (this.queued.length === 0 ? null : this.queued.splice(0)))
    })
  }

  /** Adds whatever the kernel lacks, and removes the addresses that have been forgotten. */
  catchUp(): Effect.Effect<void, Failure> {
    return this.write(() => (this.lists.size === 0 ? null : this.learned.all()))
  }

  private write(take: () => ReadonlyArray<Learned> | null): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const pairs = take()
      if (pairs === null) return
      const changes = Array.from(this.lists.values(), (list) => ({
        list,
        added: lacking(list, pairs),
        removed: [...list.written.keys()].filter((address) => !this.learned.has(address))
      }))
      const commands = changes.map(({ list, added, removed }) => commandsFor(list.sets, added, removed)).join("")
      if (commands !== "") yield* transact(commands)
      for (const { list, added, removed } of changes) {
        for (const address of removed) list.written.delete(address)
        for (const [address, until] of added) list.written.set(address, until)
      }
    }).pipe(Effect.uninterruptible, this.turn.withPermits(1))
  }
}
