import { describe, it } from "vitest"
import { checks, runCheck } from "./checks.js"
import type { MakeStore } from "./harness.js"

export type { MakeStore }

const timeoutMillis = 180_000

/**
 * Declares, as Vitest tests, what every storage adapter must do. Each test gets a store of its own, and is named after the
 * rule that it checks. The rules are in the comments of the ports, and docs/library/stores.md is the guide.
 */
export const describeStorage = (name: string, makeStore: MakeStore): void => {
  describe(name, () => {
    for (const check of checks) {
      it(`${check.rule}: ${check.name}`, ({ signal }) => runCheck(check, makeStore, signal), timeoutMillis)
    }
  })
}
