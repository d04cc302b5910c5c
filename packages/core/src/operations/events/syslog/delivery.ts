// Sends records to syslog destinations. Every server runs this, and a record takes one of two ways:
//
// 1. An audit event is already stored. One server holds the destination's lease, reads on from the stored position, and
//    moves that position once the collector has confirmed. So events outlast an outage, and may arrive twice.
// 2. A flow, or the server's status each minute, goes into that server's `SendBuffer` for the destination. It is sent
//    at most once, and is lost if the buffer is full or the server stops.
//
// Each destination has one fiber that runs both senders, and `supervise` keeps those in step with the catalog.
import { Clock, Effect, Fiber, Layer, Schedule } from "effect"
import { ensure } from "../../../base/runtime/ensure.js"
import { ServerIdentity } from "../../../base/runtime/ServerIdentity.js"
import type { Snapshot } from "../../../records/catalog/Snapshot.js"
import { orgViews } from "../../../records/org-views.js"
import { Store } from "../../../store/catalog/Store.js"
import { FlowFeed } from "../../../traffic/FlowFeed.js"
import { Monitor } from "../../health/Monitor.js"
import { SyslogDialer, SyslogLayout } from "./adapters.js"
import type { DeliveryTarget } from "./link.js"
import { isInScope, type SyslogDestination, syslogDestinationKind, takesFlow } from "./model.js"
import { forgetProgress } from "./progress.js"
import { SendBuffer } from "./SendBuffer.js"
import { deliverBuffered, deliverEvents } from "./senders.js"

const destinationsIn = (snapshot: Snapshot) =>
  orgViews(snapshot).flatMap((view) =>
    Array.from(view.table(syslogDestinationKind).allLive(), (destination) => ({ view, orgId: view.orgId, destination }))
  )

const start = Effect.gen(function* () {
  const [transport, writer] = [yield* SyslogDialer, yield* SyslogLayout]
  if (transport === null || writer === null) return
  const store = yield* Store
  const { fqdn } = yield* ServerIdentity
  const buffers = new Map<string, SendBuffer>()
  const bufferOf = ({ id }: SyslogDestination): SendBuffer => ensure(buffers, id, () => new SendBuffer())

  /** Keeps a fiber running for each destination, and replaces it when the destination is edited. */
  const supervise = Effect.gen(function* () {
    const running = new Map<string, Readonly<{ destination: SyslogDestination; fiber: Fiber.Fiber<unknown> }>>()
    while (true) {
      const snapshot = yield* store.unchecked.lastKnown
      const wanted = new Map<string, DeliveryTarget>(
        destinationsIn(snapshot).map(({ orgId, destination }) => [
          destination.id,
          { orgId, destination, transport, writer }
        ])
      )
      for (const id of buffers.keys()) if (!wanted.has(id)) buffers.delete(id)
      for (const [id, { destination, fiber }] of running) {
        if (wanted.get(id)?.destination.revision === destination.revision) continue
        yield* Fiber.interrupt(fiber)
        running.delete(id)
        if (!wanted.has(id)) yield* Effect.ignore(forgetProgress(destination))
      }
      for (const [id, target] of wanted) {
        if (running.has(id)) continue
        const { destination } = target
        const senders = [deliverEvents(target), deliverBuffered(target, bufferOf(destination))]
        running.set(id, { destination, fiber: yield* Effect.fork(Effect.all(senders, { concurrency: 2 })) })
      }
      yield* store.unchecked.after(snapshot)
      // A burst of writes is looked at once.
      yield* Effect.sleep("100 millis")
    }
  })

  /** Each server speaks for itself, also while storage is down, so this takes no lease. */
  const reportStatus = Effect.gen(function* () {
    const snapshot = yield* store.unchecked.lastKnown
    const takers = destinationsIn(snapshot).filter(
      ({ view, destination }) => destination.nodeStatusLogger.nodeStatusIncluded && isInScope(view, destination, fqdn)
    )
    if (takers.length === 0) return
    const { status, nodes } = yield* (yield* Monitor).observe(snapshot, [])
    const [{ cpu, memory, disk }] = nodes
    const usage = { cpuPercent: cpu.percent, memoryPercent: memory.percent, diskPercent: disk.percent }
    const timestampMillis = yield* Clock.currentTimeMillis
    for (const { destination } of takers) bufferOf(destination).addStatus({ timestampMillis, status, ...usage })
  })

  yield* (yield* FlowFeed).follow((view, flows) =>
    Effect.sync(() => {
      for (const destination of view.table(syslogDestinationKind).values()) {
        if (!Object.values(destination.trafficEventLogger).includes(true) || !isInScope(view, destination, fqdn))
          continue
        const taken = flows().filter(({ decision }) => takesFlow(destination, decision))
        bufferOf(destination).addFlows(view, taken)
      }
    })
  )
  const statuses = Effect.schedule(reportStatus, Schedule.spaced("1 minute"))
  yield* Effect.all([supervise, statuses], { concurrency: 2 }).pipe(Effect.interruptible, Effect.forkScoped)
})

/** Sends to every syslog destination, if the engine has the adapters for it. While there is none, it makes no query. */
export const syslogDelivery = Layer.scopedDiscard(start)
