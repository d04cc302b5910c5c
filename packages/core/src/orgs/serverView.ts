import { Effect } from "effect"
import type { Store } from "../catalog/Store.js"
import { View } from "../catalog/View.js"
import type { StorageError } from "../errors.js"
import { firstOrg } from "./model.js"

/** What the whole server shares, such as users and login settings, for finding out who is calling. It checks no permission. */
export const serverViewOf = (store: Store): Effect.Effect<View, StorageError> =>
  Effect.map(store.snapshot, (snapshot) => new View(snapshot, firstOrg))
