import { Effect, Either, Record } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import { firstOrg } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { Presence } from "../../base/storage/Presence.js"
import { type Caller, CurrentCaller, onBehalfOf } from "../../store/access/Caller.js"
import { changeOf } from "../../store/audit/events.js"
import { listenOnlyId, listenOnlyKind, listenOnlySince } from "../../store/catalog/listen-only.js"
import { type Read, Store, withLastKnownRevision, type Write } from "../../store/catalog/Store.js"
import type { Question } from "../../store/regions/Exchange.js"
import { CurrentRegion } from "../../store/regions/OwnRegion.js"
import { patched } from "../../store/resources/Resource.js"
import type { HealthReport } from "./model.js"
import { Monitor, answerInTime } from "./Monitor.js"
import { noticesFor, pinnedNotices } from "./notices.js"
import { type ServerSize, serverSizeOf } from "./server-size.js"
import { Thresholds, thresholdsId, thresholdsKind, thresholdsOf, ThresholdsPatch } from "./thresholds.js"

const parsePatch = parse(ThresholdsPatch)
const parseThresholds = parse(Thresholds)

/** The first org's owners govern what the whole server shares. */
const serverWidePermission = ["authentication", "write"] as const

const askHealth: Question<Caller, HealthReport> = { name: "health", patience: "6 seconds" }

/** The state of the servers on this storage, and the operator's switches for them. */
export class Health extends Effect.Service<Health>()("firebreak/Health", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const monitor = yield* Monitor
    const presence = yield* Presence
    const region = yield* CurrentRegion

    const reading = Effect.flatMap(CurrentCaller, ({ homeOrg }) =>
      withLastKnownRevision(store.read(homeOrg, ["basics", "read"]))
    )

    const report = (): Read<HealthReport> =>
      Effect.gen(function* () {
        const own = yield* reading
        const gathered = Effect.all([noticesFor(own), pinnedNotices(own)])
        const notices = yield* answerInTime(Effect.provideService(gathered, Presence, presence))
        return yield* monitor.observe(own.view.snapshot, notices?.flat() ?? [])
      })

    region?.parts.exchange.offer(askHealth, (caller) => onBehalfOf(caller)(report()))

    /** On a supercluster's leader, the reports of those members that answer. Anywhere else there are none. */
    const memberReports = (): Read<ReadonlyArray<HealthReport>> =>
      Effect.gen(function* () {
        const { view, access } = yield* reading
        if (region === null || region.leaderIn(view)?.id !== region.name) return []
        const members = region.others(view).filter(({ id }) => region.leadership.statuses.has(id))
        return [...(yield* region.parts.exchange.askAll(members, askHealth, access.caller)).values()]
      })

    /** Whether this server takes writes of policy, as a standalone one does. It needs no caller. */
    const isLeader = (): Effect.Effect<boolean> => region?.leads ?? Effect.succeed(true)

    const isAvailable = (): Effect.Effect<boolean> => Effect.isSuccess(store.unchecked.latest)

    const serverSize = (): Read<ServerSize> =>
      Effect.map(withLastKnownRevision(store.read(firstOrg, ["events", "read"])), ({ view }) =>
        serverSizeOf(view.snapshot)
      )

    const thresholds = (): Read<Thresholds> =>
      Effect.map(store.read(firstOrg, ["event_settings", "read"]), ({ view }) => thresholdsOf(view))

    // This and the next go past `store.write`, since they must work in listen-only mode.
    const updateThresholds = (input: ThresholdsPatch): Write<Thresholds, InvalidInput> =>
      store.unchecked.write(firstOrg, (tx) =>
        Either.gen(function* () {
          yield* tx.access.require(serverWidePermission)
          const patch = yield* parsePatch(input)
          const former = thresholdsOf(tx.view)
          const next = yield* parseThresholds(Record.map(former, (metric, name) => patched(metric, patch[name] ?? {})))
          const before = tx.view.table(thresholdsKind).get(thresholdsId) ?? { ...former, ...tx.created(thresholdsId) }
          const after = { ...next, ...tx.updated(before) }
          tx.put(thresholdsKind, after)
          tx.audit(changeOf(thresholdsKind.name, [before, after]))
          tx.conclude("health_thresholds.update")
          return next
        })
      )

    const setListenOnly = (isOn: boolean): Write<string | null> =>
      store.unchecked.write(firstOrg, (tx) =>
        Either.map(tx.access.require(serverWidePermission), () => {
          if (isOn !== (listenOnlySince(tx.view) !== null)) {
            if (isOn) tx.put(listenOnlyKind, tx.created(listenOnlyId))
            else tx.remove(listenOnlyKind, listenOnlyId)
            tx.raise({ type: `listen_only_mode.${isOn ? "enable" : "disable"}`, severity: "warning" })
          }
          return listenOnlySince(tx.view)
        })
      )

    return {
      /**
       * Reports the health of the servers and of the storage. It answers while storage is down too, to a caller who was
       * allowed to ask before.
       */
      report,
      memberReports,
      isLeader,
      /** Whether requests can be served, which they can while storage answers. It needs no caller. */
      isAvailable,
      /**
       * Says how much the server holds. It covers every org, so it is for the first org's global roles. Like `report`,
       * it outlasts storage.
       */
      serverSize,
      /** Gives the levels at which the health report warns. */
      thresholds,
      /** Changes the levels at which the health report warns, and gives them all. */
      updateThresholds,
      /** Switches the mode for every server on the storage, and says since when it is on. */
      setListenOnly
    }
  })
}) {}
