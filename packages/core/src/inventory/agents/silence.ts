/**
 * Measures how long an agent or a cluster has been silent, leaving out the time in which nobody could have heard it.
 *
 * An offline host loses its access, so an outage of the servers must not count against the hosts. A timer therefore
 * keeps a `Watch`, which it stores at each check:
 *
 * 1. If the last check was too long ago, no server was storing heartbeats since, and that time becomes a gap.
 * 2. While most of a large fleet is silent, the timer is on hold, and that time becomes a gap too.
 * 3. `secondsSince` gives the length of a silence without the gaps.
 */
import { Effect, Option, Schema } from "effect"
import type { StorageError } from "../../base/errors.js"
import { OrgId } from "../../base/schema/ids.js"
import { Presence } from "../../base/storage/Presence.js"

export const checkMillis = 60_000

/** A check that comes later than this shows that no server could store a heartbeat in between. */
const lateMillis = 2.5 * checkMillis

const maxGaps = 100

/** A fleet below this size can fall half silent by chance. */
const largeFleet = 50

const Gap = Schema.Struct({ from: Schema.Number, to: Schema.Number, cause: Schema.Literal("outage", "hold") })
type Gap = typeof Gap.Type

const Hold = Schema.Struct({ since: Schema.String, silent: Schema.Number, fleet: Schema.Number })
export type Hold = typeof Hold.Type

/** What the offline timer remembers of one org from check to check. */
const Watch = Schema.Struct({
  checkedMillis: Schema.Number,
  /** The stretches of time that count towards no timeout, in order and without overlap. */
  gaps: Schema.Array(Gap),
  hold: Schema.NullOr(Hold)
})
export type Watch = typeof Watch.Type

/** The watch of a new or restored store, which has listened to nobody yet. */
export const unwatched: Watch = { checkedMillis: -Infinity, gaps: [], hold: null }

const withGap = (gaps: ReadonlyArray<Gap>, gap: Gap): ReadonlyArray<Gap> => {
  const last = gaps.at(-1)
  if (last?.cause === gap.cause && last.to >= gap.from) return gaps.with(-1, { ...last, to: gap.to })
  const [first, second, ...rest] = gaps
  // Joining the two oldest can only shorten a silence.
  const isFull = gaps.length >= maxGaps && first !== undefined && second !== undefined
  return isFull ? [{ ...first, to: second.to }, ...rest, gap] : [...gaps, gap]
}

/**
 * Accounts for the time since the last check. What a simulated clock has skipped is no outage, and nor is the time before
 * its first check, since a simulated server has been listening from the start.
 */
export const advance = (watch: Watch, nowMillis: number, skippedMillis = 0): Watch => {
  const { checkedMillis, gaps, hold } = watch
  if (nowMillis <= checkedMillis) return watch
  if (skippedMillis > 0 && checkedMillis === unwatched.checkedMillis) return { ...watch, checkedMillis: nowMillis }
  const cause = nowMillis - checkedMillis > lateMillis + skippedMillis ? "outage" : hold && "hold"
  const from = Math.max(checkedMillis, 0)
  return { checkedMillis: nowMillis, gaps: cause ? withGap(gaps, { from, to: nowMillis, cause }) : gaps, hold }
}

/** The seconds from an instant to the last check, less the gaps: all of them, or those of one cause. */
export const secondsSince = ({ checkedMillis, gaps }: Watch, sinceMillis: number, less?: Gap["cause"]): number => {
  let millis = checkedMillis - sinceMillis
  for (const { from, to, cause } of gaps) {
    if (to > sinceMillis && (less ?? cause) === cause) millis -= to - Math.max(from, sinceMillis)
  }
  return millis / 1000
}

export const isMassSilence = ({ silent, fleet }: Omit<Hold, "since">): boolean =>
  fleet >= largeFleet && silent * 2 > fleet

export const watchSpace = "agent-watches"
const decode = Schema.decodeUnknownOption(Schema.parseJson(Watch))

/** A watch that was never stored, or that cannot be read, starts anew. */
export const decodeWatch = (text: string | undefined): Watch => Option.getOrElse(decode(text), () => unwatched)

export const readWatches: Effect.Effect<ReadonlyMap<OrgId, Watch>, StorageError, Presence> = Effect.map(
  Effect.flatMap(Presence, (presence) => presence.read(watchSpace)),
  (texts) => new Map([...texts].map(([id, text]) => [OrgId.make(Number(id)), decodeWatch(text)]))
)

export const writeWatch = (orgId: OrgId, watch: Watch): Effect.Effect<void, StorageError, Presence> =>
  Effect.flatMap(Presence, (presence) => presence.write(watchSpace, new Map([[String(orgId), JSON.stringify(watch)]])))

/** The orgs whose offline timer is held, because over half of a large fleet fell silent together. */
export const heldTimers: Effect.Effect<
  ReadonlyArray<Hold & { readonly orgId: OrgId }>,
  StorageError,
  Presence
> = Effect.map(readWatches, (watches) => [...watches].flatMap(([orgId, { hold }]) => (hold ? { orgId, ...hold } : [])))
