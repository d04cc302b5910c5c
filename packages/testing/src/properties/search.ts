export interface Search {
  readonly seed: number
  /** The factor by which a property's usual number of runs is multiplied. */
  readonly effort: number
}

const wholeNumber = (name: string, least: number): number => {
  const text = process.env[name] || "1"
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text)
  throw new RangeError(`${name} must be a whole number from ${least} to 999999999, but is "${text}"`)
}

/** Reads `FIREBREAK_SEED` and `FIREBREAK_EFFORT`. Both default to 1, so that CI always runs the same cases. */
export const searchSettings = (): Search => ({
  seed: wholeNumber("FIREBREAK_SEED", 0),
  effort: wholeNumber("FIREBREAK_EFFORT", 1)
})
