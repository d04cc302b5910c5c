import type { Notification, ResourceChange } from "../store/audit/events.js"
import type { EventType } from "../store/audit/types.js"
import type { Transaction } from "../store/catalog/Transaction.js"

/** Raises a warning with one notification of the same type. */
export const raiseWarning = (
  tx: Transaction,
  type: EventType,
  info: Notification["info"],
  changes: ReadonlyArray<ResourceChange> = []
): void => tx.raise({ type, severity: "warning", changes, notifications: [{ type, info }] })
