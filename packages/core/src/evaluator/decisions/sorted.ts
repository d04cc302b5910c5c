/** A set of numbers in ascending order. It takes far less memory than a `Set`, and so is quicker to search when cold. */
export type Sorted = ReadonlyArray<number>

export const sorted = (numbers: ReadonlyArray<number>): Sorted => [...new Set(numbers)].sort((a, b) => a - b)

/** Among rows of `width` numbers from row `start` on, sorted by their first, where the first not below `value` begins. */
export const firstAtLeast = (rows: ReadonlyArray<number>, value: number, start: number, width: number): number => {
  let low = start
  let high = (rows.length / width) | 0
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((rows[middle * width] ?? value) < value) low = middle + 1
    else high = middle
  }
  return low * width
}

export const holds = (numbers: Sorted, value: number): boolean => {
  const index = firstAtLeast(numbers, value, 0, 1)
  return index < numbers.length && numbers[index] === value
}

/** Whether two sets have a number in common. */
export const meet = (a: Sorted, b: Sorted): boolean => {
  if (a.length > b.length) return meet(b, a)
  if (8 * a.length < b.length) return a.some((value) => holds(b, value))
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    const difference = (a[i] ?? 0) - (b[j] ?? 0)
    if (difference === 0) return true
    if (difference < 0) i++
    else j++
  }
  return false
}
