import { type Array as Arr, Utils } from "effect"

/** Random numbers that a seed repeats. Each stream of one seed is independent of the others. */
export class Dice {
  private readonly random: Utils.PCGRandom

  constructor(seed: number, stream: number) {
    this.random = new Utils.PCGRandom(0, seed, 0, 2 * stream + 1)
  }

  below(bound: number): number {
    return Math.floor(this.random.number() * bound)
  }

  chance(share: number): boolean {
    return this.random.number() < share
  }

  pick<A>(choices: Arr.NonEmptyReadonlyArray<A>): A {
    return choices[this.below(choices.length)] ?? choices[0]
  }
}
