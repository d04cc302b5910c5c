import { Dice } from "../../packages/testing/src/estate/Dice.js"

export class Chance extends Dice {
  between(least: number, most: number): number {
    return least + this.below(most - least + 1)
  }

  /** Small values are as likely as large ones, for each power of ten. */
  spread(least: number, most: number): number {
    return Math.floor(least * ((most + 1) / least) ** (this.below(1000) / 1000))
  }

  /** So many different items, or all that there are. */
  some<A>(items: ReadonlyArray<A>, count: number): Array<A> {
    if (count >= items.length) return [...items]
    const places = new Set<number>()
    while (places.size < count) places.add(this.below(items.length))
    return [...places].flatMap((place) => items.slice(place, place + 1))
  }
}
