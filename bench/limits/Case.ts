/** Some input near a limit, and the work that it causes. */
export type Case = (share: number) => Promise<{
  /** What is measured. Each runs once, in this order. */
  readonly steps: Readonly<Record<string, () => Promise<unknown>>>
}>

/** No two addresses touch, so no set of them shrinks to a range. */
export const addressOf = (n: number): string => `10.${n >> 14}.${(n >> 6) & 255}.${(n & 63) * 4 + 1}`
