/** Checking or writing this many values takes a few milliseconds. */
const largeFrom = 4000

/** A long text costs as much as one value for each so many characters. */
const charactersEach = 64

/** What is left of `allowance` once the value is counted. It stops counting when nothing is. */
export const leftAfter = (value: unknown, allowance: number = largeFrom): number => {
  if (typeof value === "string") return allowance - 1 - value.length / charactersEach
  let left = allowance - 1
  if (typeof value !== "object" || value === null) return left
  for (const part of Array.isArray(value) ? value : Object.values(value)) {
    if (left < 0) break
    left = leftAfter(part, left)
  }
  return left
}

/** Whether plain data is too large to deal with in one go. The answer takes a bounded time. */
export const isLarge = (value: unknown): boolean => leftAfter(value) < 0
