import { Array as Arrays, Order } from "effect"
import type { Address } from "../addresses.js"

/** A name stands for an address until a time on `performance.now`, which like the kernel's timeouts is never set back. */
export interface Learned {
  readonly name: string
  readonly address: Address
  readonly untilMillis: number
}

export const learnedLimits = { pairs: 50_000, namesPerAddress: 200 } as const

/** What the host's look-ups have taught. A pair outlives its lifetime until it is forgotten, for the sake of open connections. */
export class LearnedNames {
  private readonly byAddress = new Map<Address, Map<string, Learned>>()
  private count = 0

  /** At a limit, the pairs that are not needed go first, and then those that end soonest. */
  constructor(private readonly isNeeded: (learned: Learned) => boolean) {}

  get size(): number {
    return this.count
  }

  all(): Array<Learned> {
    return [...this.byAddress.values()].flatMap((names) => [...names.values()])
  }

  has(address: Address): boolean {
    return this.byAddress.has(address)
  }

  /** The names of an address, with the one that was heard last at the end. */
  namesOf(address: Address): Array<Learned> {
    return [...(this.byAddress.get(address)?.values() ?? [])]
  }

  /** A shorter lifetime does not end a longer one, since the program that was given that may still hold it. */
  learn(learned: Learned): void {
    const { name, address, untilMillis } = learned
    const names = this.byAddress.get(address) ?? new Map<string, Learned>()
    const known = names.get(name)
    if (!names.delete(name)) this.count++
    names.set(name, known !== undefined && known.untilMillis > untilMillis ? known : learned)
    this.byAddress.set(address, names)
    if (names.size > learnedLimits.namesPerAddress) this.forgetTenthOf([...names.values()])
    if (this.count > learnedLimits.pairs) this.forgetTenthOf(this.all())
  }

  forget(pairs: ReadonlyArray<Learned>): void {
    for (const { name, address } of pairs) {
      const names = this.byAddress.get(address)
      if (names?.delete(name)) this.count--
      if (names?.size === 0) this.byAddress.delete(address)
    }
  }

  private forgetTenthOf(pairs: ReadonlyArray<Learned>): void {
    const worth = (pair: Learned) => [this.isNeeded(pair), pair.untilMillis] as const
    this.forget(Arrays.sortWith(pairs, worth, Order.tuple(Order.boolean, Order.number)).slice(0, pairs.length / 10))
  }
}
