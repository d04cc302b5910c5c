import { vi } from "vitest"

/** Waits until a check stops throwing. The limit is only for a check that never will, so it suits a loaded machine. */
export const eventually = <A>(check: () => A | Promise<A>) => vi.waitFor(check, { timeout: 60_000, interval: 100 })
