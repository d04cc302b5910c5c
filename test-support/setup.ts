import { setTimeout } from "node:timers/promises"
import { beforeEach } from "vitest"

// Tests on the memory store may never leave the microtask queue, and Vitest fails a run whose worker has not read its
// messages for a minute.
beforeEach(() => setTimeout(2))
