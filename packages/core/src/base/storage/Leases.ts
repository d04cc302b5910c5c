import { Context, type Effect, type Option } from "effect"
import type { StorageError } from "../errors.js"

/**
 * The right to do one piece of work.
 *
 * @rule leases/fence Each grant of a name has a higher fence than the grant before it, even after a release.
 */
export interface Lease {
  readonly name: string
  readonly fence: number
}

/** The port that decides which server runs a job, a bulk call or a timer. Expiry goes by the store's own clock. */
export class Leases extends Context.Tag("firebreak/Leases")<
  Leases,
  {
    /**
     * @rule leases/one-holder `acquire` grants a name to one of any number of rivals, and gives none while it is held.
     *   Other names are free.
     */
    readonly acquire: (name: string, ttlMillis: number) => Effect.Effect<Option.Option<Lease>, StorageError>

    /**
     * @rule leases/expiry A lease expires `ttlMillis` after its grant or its last renewal, which may shorten it. That
     *   may be a fraction. Then the name is free, and `renew` gives false.
     */
    readonly renew: (lease: Lease, ttlMillis: number) => Effect.Effect<boolean, StorageError>

    /**
     * @rule leases/release `release` frees the name at once. A former holder's `renew` gives false, and its `release`
     *   does nothing.
     */
    readonly release: (lease: Lease) => Effect.Effect<void, StorageError>
  }
>() {}
