// In a supercluster, each space of `Presence` is kept in one of three ways:
//
// - `own`: in the region's database, for its own servers.
// - `relayed`: there too, and passed on to the leader in batches, so that all regions come to see it. Each value begins with
//   a time, and the later of two counts.
// - `shared`: in the policy database, which only the leader writes. That takes no lease, since a server has to store its
//   part of the certificate authority before it can hear from any other region.
import { Effect } from "effect"
import type { StorageError } from "../../base/errors.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Presence } from "../../base/storage/Presence.js"
import type { OwnRegion } from "./OwnRegion.js"

export type Keeping = "own" | "relayed" | "shared"

type Entries = Iterable<readonly [key: string, value: string | null]>

const timeOf = (value: string | undefined): number => Number(/\d+/.exec(value ?? "")?.[0] ?? -1)

const isNews = (value: string | null, known: string | undefined): boolean =>
  value === null || timeOf(value) >= timeOf(known)

/** What the leader does with a batch. */
export const storeRelayed = (
  shared: Presence["Type"],
  space: string,
  entries: ReadonlyMap<string, string | null>
): Effect.Effect<void, StorageError> =>
  Effect.flatMap(shared.read(space, [...entries.keys()]), (known) =>
    shared.write(space, new Map([...entries].filter(([key, value]) => isNews(value, known.get(key)))))
  )

export const regionalPresence = (region: OwnRegion, keepingOf: (space: string) => Keeping): Presence["Type"] => {
  const { own, shared } = region.parts.presence
  const relay = (space: string, entries: Entries): void => {
    if (keepingOf(space) !== "relayed") return
    const waiting = ensure(region.outbox, space, () => new Map())
    for (const [key, value] of entries) waiting.set(key, value)
  }

  const requireNamed = Effect.flatMap(region.view, (view) =>
    region.leadership.isNamed(view) ? Effect.void : region.requireLeader
  )

  return {
    read: (space, keys) => {
      const keeping = keepingOf(space)
      if (keeping !== "relayed") return (keeping === "own" ? own : shared).read(space, keys)
      return Effect.zipWith(shared.read(space, keys), own.read(space, keys), (all, here) => {
        const latest = new Map(all)
        for (const [key, value] of here) if (isNews(value, all.get(key))) latest.set(key, value)
        return latest
      })
    },

    write: (space, entries) =>
      keepingOf(space) === "shared"
        ? Effect.zipRight(requireNamed, shared.write(space, entries))
        : Effect.map(own.write(space, entries), () => relay(space, entries)),

    update: (space, key, change) =>
      keepingOf(space) === "shared"
        ? Effect.zipRight(requireNamed, shared.update(space, key, change))
        : Effect.tap(own.update(space, key, change), (former) => relay(space, [[key, change(former)]]))
  }
}
