import { describe, it } from "vitest"

export interface Requirement {
  readonly isMet: boolean
  /** What is missing and how to get it. */
  readonly advice: string
}

/** Tests that need a real program. Without it they are skipped with a notice, except in CI, where they fail. */
export const describeWith = ({ isMet, advice }: Requirement, name: string, body: () => void): void => {
  if (isMet) return void describe(name, body)
  if (process.env.CI === "true") {
    return it(name, () => {
      throw new Error(`CI may not skip these tests. ${advice}`)
    })
  }
  process.stderr.write(`Skipped "${name}". ${advice}\n`)
  it.skip(name)
}
