import type { Catalog } from "./Catalog.js"
import type { EventLog } from "./EventLog.js"
import type { FlowStore } from "./FlowStore.js"
import type { JobStore } from "./JobStore.js"
import type { Leases } from "./Leases.js"
import type { Presence } from "./Presence.js"

/**
 * All the ports that a storage layer provides. Each `@rule` in their comments is checked by the conformance suite.
 *
 * @rule storage/shared Each build of the layer is a connection to the same data. Once a write has returned, every
 *   connection reads it.
 * @rule storage/text Text comes back exactly as it was given, JSON included, and is compared exactly. Any string may be
 *   an id, key, name or value: empty, with NUL or a lone surrogate, or differing from another only in case, a trailing
 *   space or Unicode form. A key may have 512 characters.
 * @rule storage/no-deadlock Calls of `Presence.write` or `FlowStore.record` that touch the same rows at once, in
 *   opposite orders, all succeed.
 */
export type Storage = Catalog | EventLog | FlowStore | JobStore | Leases | Presence
