import { FastCheck as fc } from "effect"

export type Arbitrary<A> = fc.Arbitrary<A>

/** One of the values. A value that is given twice comes up twice as often, and the first is the simplest. */
export const pick = <const Values extends ReadonlyArray<unknown>>(...values: Values): Arbitrary<Values[number]> =>
  fc.constantFrom<Values[number]>(...values)

export const some = <A>(item: Arbitrary<A>, minLength: number, maxLength: number): Arbitrary<Array<A>> =>
  fc.array(item, { minLength, maxLength })

export type Weighted<A> = readonly [weight: number, arbitrary: Arbitrary<A>]

export const weighted = <A>(...pairs: ReadonlyArray<Weighted<A>>): Arbitrary<A> =>
  fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })))

/** Gives `otherwise` `odds` times for each value of the arbitrary. */
export const rarely = <A, const B>(arbitrary: Arbitrary<A>, otherwise: B, odds = 4): Arbitrary<A | B> =>
  weighted<A | B>([odds, fc.constant(otherwise)], [1, arbitrary])

/** A record with a value for each of the names. */
export const each = <A>(names: ReadonlyArray<string>, value: Arbitrary<A>): Arbitrary<Record<string, A>> =>
  fc.record(Object.fromEntries(names.map((name) => [name, value])))
