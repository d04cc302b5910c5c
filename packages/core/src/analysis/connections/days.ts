import { dayOf } from "../../base/storage/buckets.js"
import type { Flow, TimeWindow } from "../../traffic/model.js"

/** A set of days. Bit n stands for the day that lies n days before the window's last. */
export type Days = bigint

/** As many bits as a small integer holds. */
const wordBits = 30

/**
 * The days on which a flow was seen. A row of another product's export may sum up weeks, and tells only when it began and
 * ended. It counts for each day between, if it has a connection for each.
 */
export const daysOf = ({ days = [], firstSeconds, lastSeconds, connections }: Flow, window: TimeWindow): Days => {
  const end = dayOf(window.toSeconds)
  const [first, last] = [dayOf(Math.max(firstSeconds, window.fromSeconds)), Math.min(dayOf(lastSeconds), end)]
  if (days.length <= 1 && first < last && connections > last - dayOf(firstSeconds)) {
    return ((1n << BigInt(last - first + 1)) - 1n) << BigInt(end - last)
  }
  let [recent, older] = [0, 0n]
  for (let index = -1; index < days.length; index++) {
    const age = Math.max(0, end - (index < 0 ? first : (days[index] ?? first)))
    if (age < wordBits) recent |= 1 << age
    else older |= 1n << BigInt(age)
  }
  return older | BigInt(recent)
}

/** Calls `visit` with the bit of each day of the set. */
export const forEachDay = (days: Days, visit: (age: number) => void): void => {
  for (let [rest, base] = [days, 0]; rest > 0n; rest >>= BigInt(wordBits), base += wordBits) {
    for (let word = Number(BigInt.asUintN(wordBits, rest)); word !== 0; word &= word - 1) {
      visit(base + 31 - Math.clz32(word & -word))
    }
  }
}

export const countDays = (days: Days): number => {
  let count = 0
  for (let rest = days; rest > 0n; rest >>= BigInt(wordBits)) {
    for (let word = Number(BigInt.asUintN(wordBits, rest)); word !== 0; word &= word - 1) count++
  }
  return count
}
