import { firstOrg } from "../../base/schema/ids.js"
import { type Region, regionKind } from "../../records/regions.js"
import { changeOf } from "../../store/audit/events.js"
import type { EventType } from "../../store/audit/types.js"
import type { Transaction } from "../../store/catalog/Transaction.js"

/** Stores a region's next form with an event. Where its machines are is not for every reader of events to know. */
export const storeRegion = (tx: Transaction, type: EventType, before: Region | undefined, after: Region): void => {
  tx.put(regionKind, after)
  const change = changeOf(regionKind.name, before ? [before, after] : [null, after], { hidden: ["machines"] })
  tx.within(firstOrg).raise({ type, changes: [change] })
}
