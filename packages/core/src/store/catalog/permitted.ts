import { Effect } from "effect"
import type { Forbidden, NotFound, StorageError } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import type { CurrentCaller } from "../access/Caller.js"
import type { Permission } from "../access/roles.js"
import { Store } from "./Store.js"

/** Refuses a caller who holds the permission nowhere in the org, as any operation that needs it would. */
export const requirePermission = (
  orgId: OrgId,
  permission: Permission
): Effect.Effect<void, Forbidden | NotFound | StorageError, Store | CurrentCaller> =>
  Effect.flatMap(Store, (store) => Effect.asVoid(store.read(orgId, permission)))
