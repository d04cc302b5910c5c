import { vi } from "vitest"

// The limit is only for a wait that would never end, so it suits a loaded machine.
const patience = { timeout: 60_000, interval: 40 }

/** Waits until a check stops throwing. */
export const eventually = <A>(check: () => A | Promise<A>) => vi.waitFor(check, patience)

/** Waits until a condition holds. */
export const until = (condition: () => boolean | Promise<boolean>) => vi.waitUntil(condition, patience)
