/**
 * Sends one destination's records in rounds. Each round opens a link, writes what is waiting, and has the link confirm it.
 *
 * Audit events are read from the log by whichever server holds the destination's lease, and the position moves only after
 * a confirmation. Flows and health are not stored, so each server sends its own from a buffer, once.
 */
import { Cause, Effect, Either, Iterable, Metric, Schedule, type Scope } from "effect"
import { LeaseLost } from "../../../base/errors.js"
import { CurrentLease, exclusively } from "../../../base/runtime/exclusive.js"
import { yieldToEventLoop } from "../../../base/runtime/pacing.js"
import { ServerIdentity } from "../../../base/runtime/ServerIdentity.js"
import { EventLog } from "../../../base/storage/EventLog.js"
import { Leases } from "../../../base/storage/Leases.js"
import type { Presence } from "../../../base/storage/Presence.js"
import { View } from "../../../records/catalog/View.js"
import { eventSettingsOf } from "../../../store/audit/settings.js"
import { Store } from "../../../store/catalog/Store.js"
import { CurrentRegion, whileLeading } from "../../../store/regions/OwnRegion.js"
import { followInterval, readPage } from "../pages.js"
import { showEvent } from "../shown.js"
import { type Sender, type SyslogLink, Undelivered } from "./adapters.js"
import { type DeliveryTarget, openLink } from "./link.js"
import { takesEvent } from "./model.js"
import { type Channel, storedPosition, storeFault, storePosition } from "./progress.js"
import type { SendBuffer } from "./SendBuffer.js"

/** A failure repeats at most this many pages of events. */
const pagesPerRound = 25
const recordsPerWrite = 500
const maxPauseSeconds = 30

const sent = Metric.counter("firebreak_syslog_sent_records_total", {
  description: "Records that were written to collectors, repeats included",
  incremental: true
})

const send = (link: SyslogLink, records: Iterable<string>): Effect.Effect<void, Undelivered> =>
  Effect.gen(function* () {
    for (const batch of Iterable.chunksOf(records, recordsPerWrite)) {
      yield* link.send(batch)
      yield* Metric.incrementBy(sent, batch.length)
      yield* yieldToEventLoop
    }
  })

const senderOf = (view: View): Effect.Effect<Sender> =>
  Effect.map(ServerIdentity, ({ fqdn }) => ({ orgId: view.orgId, fqdn, format: eventSettingsOf(view).format }))

/**
 * Runs round after round, each of which says whether it reached the collector. A round that fails to is tried again
 * ever more slowly, and its fault is stored for the health report.
 */
const repeatRounds = <E, R>(
  { destination }: DeliveryTarget,
  channel: Channel,
  round: Effect.Effect<boolean, E | Undelivered, R>
): Effect.Effect<never, E, Exclude<R, Scope.Scope> | Presence> =>
  Effect.gen(function* () {
    let storedFault: string | null | undefined
    const report = (fault: string | null) =>
      Effect.gen(function* () {
        if (fault === storedFault) return
        if (fault !== null) yield* Effect.logWarning(`Syslog destination ${destination.id}: ${fault}`)
        if (yield* Effect.isSuccess(storeFault(destination, channel, fault))) storedFault = fault
      })
    let failures = 0
    while (true) {
      const outcome = yield* Effect.either(Effect.scoped(round))
      if (Either.isRight(outcome)) {
        failures = 0
        if (outcome.right) yield* report(null)
      } else if (outcome.left instanceof Undelivered) {
        yield* report(outcome.left.message)
        yield* Effect.sleep(1000 * Math.min(2 ** failures++, maxPauseSeconds))
      } else return yield* Effect.fail(outcome.left)
    }
  })

/** Starts a sender again whenever it stops, as when storage is down or another server has its lease. */
const keepRunning = <E, R>(sender: Effect.Effect<unknown, E, R>): Effect.Effect<void, never, R> =>
  sender.pipe(
    Effect.catchAllCause((cause) =>
      Cause.isDie(cause) ? Effect.logError("Syslog delivery failed", cause) : Effect.void
    ),
    Effect.repeat(Schedule.spaced("5 seconds")),
    Effect.asVoid
  )

/** A server that was cut off for long may have lost its lease, and would otherwise send beside its successor. */
const requireLease = Effect.gen(function* () {
  yield* (yield* CurrentRegion)?.requireLeader ?? Effect.void
  const lease = yield* CurrentLease
  if (lease !== null && !(yield* (yield* Leases).renew(lease, 30_000))) yield* new LeaseLost({ lease: lease.name })
})

const eventRounds = (target: DeliveryTarget) =>
  Effect.gen(function* () {
    const { orgId, destination, writer } = target
    const store = yield* Store
    const log = yield* EventLog
    let confirmed = yield* storedPosition(destination)
    let caughtUpToken: string | undefined

    const fromMillis = Date.parse(destination.createdAt)
    const pageAfter = (afterPosition: number | null) =>
      readPage(log, afterPosition === null ? { orgId, fromMillis } : { orgId, afterPosition }, "oldest_first")

    const round = Effect.gen(function* () {
      const snapshot = yield* store.unchecked.latest
      let page = snapshot.head.token === caughtUpToken ? [] : yield* pageAfter(confirmed)
      if (page.length === 0) {
        caughtUpToken = snapshot.head.token
        return yield* Effect.as(Effect.timeoutOption(store.unchecked.after(snapshot), followInterval), false)
      }
      yield* requireLease
      let link: SyslogLink | undefined
      let position = confirmed ?? 0
      for (let pages = 1; page.length > 0; pages++) {
        // The view is taken after each page is read, so that it knows the labels and the format of its events.
        const view = new View(yield* store.unchecked.latest, orgId)
        const sender = yield* senderOf(view)
        const events = page.map((stored) => showEvent(view, stored)).filter((event) => takesEvent(destination, event))
        if (events.length > 0) {
          link ??= yield* openLink(target)
          const records = Iterable.flatMap(events, (event) => writer.event(event, sender))
          yield* send(link, records)
        }
        position = page.at(-1)?.position ?? position
        page = pages < pagesPerRound ? yield* Effect.zipRight(yieldToEventLoop, pageAfter(position)) : []
      }
      if (link !== undefined) yield* link.confirm
      yield* storePosition(destination, position)
      confirmed = position
      return link !== undefined
    })
    return yield* repeatRounds(target, "events", round)
  })

/**
 * Sends the org's audit events, from one of the leader's servers. The stored position moves only past events that the collector
 * is known to have, so an event may arrive twice and is never skipped.
 */
export const deliverEvents = (
  target: DeliveryTarget
): Effect.Effect<void, never, Store | EventLog | Leases | Presence> =>
  keepRunning(
    whileLeading(
      exclusively({ lease: `syslog/${target.destination.id}`, work: "syslog delivery" }, eventRounds(target))
    )
  )

/** Sends this server's flows and health. They wait while there is no link, but a repeat would count a flow twice. */
export const deliverBuffered = (
  target: DeliveryTarget,
  buffer: SendBuffer
): Effect.Effect<void, never, Store | Presence> => {
  const round = Effect.gen(function* () {
    yield* buffer.filled
    const link = yield* openLink(target)
    const sender = yield* senderOf(new View(yield* (yield* Store).unchecked.lastKnown, target.orgId))
    yield* send(link, buffer.take(target.writer, sender))
    yield* link.confirm
    return true
  })
  return keepRunning(repeatRounds(target, "buffered", round))
}
