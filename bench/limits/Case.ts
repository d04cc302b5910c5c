/** Some input near a limit, and the work that it causes. */
export type Case = (share: number) => Promise<{
  /** What is measured. Each runs once, in this order. */
  readonly steps: Readonly<Record<string, () => Promise<unknown>>>
}>
