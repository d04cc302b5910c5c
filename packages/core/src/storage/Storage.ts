import type { Catalog } from "./Catalog.js"
import type { EventLog } from "./EventLog.js"
import type { Leases } from "./Leases.js"
import type { Presence } from "./Presence.js"

/** All the ports that a storage layer provides. */
export type Storage = Catalog | EventLog | Leases | Presence
