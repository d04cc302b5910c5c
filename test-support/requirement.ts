import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { describe, it } from "vitest"

export interface Requirement {
  readonly isMet: boolean
  /** What is missing and how to get it. */
  readonly advice: string
}

const isThere = (name: string): boolean =>
  name.startsWith("/")
    ? existsSync(name)
    : (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, name)))

/** Programs on the PATH, or files by their whole paths, with the Debian packages that have them. */
export const installed = (packages: string, ...names: Array<string>): Requirement => {
  const missing = names.filter((name) => !isThere(name))
  return {
    isMet: missing.length === 0,
    advice: `They need ${missing.join(", ")} (on Debian: apt install ${packages}).`
  }
}

export const allOf = (...requirements: Array<Requirement>): Requirement => {
  const unmet = requirements.filter(({ isMet }) => !isMet)
  return { isMet: unmet.length === 0, advice: unmet.map(({ advice }) => advice).join(" ") }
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
