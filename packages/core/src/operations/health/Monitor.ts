// How one server knows the health of all that share its storage:
//
// 1. Every 15 seconds each server measures its machine, databases and certificate, and writes that to `Presence`.
// 2. A server that is asked measures itself afresh, reads the others' reports, and has `assess` judge them together.
// 3. A report that is a minute old shows its server as unreachable, and one that is a day old is removed.
import { Clock, Effect, Option, Schedule, Schema } from "effect"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { dayMillis, timestampOf } from "../../base/runtime/time.js"
import { firstOrg } from "../../base/schema/ids.js"
import { Presence } from "../../base/storage/Presence.js"
import { Snapshot } from "../../records/catalog/Snapshot.js"
import { View } from "../../records/catalog/View.js"
import { listenOnlySince } from "../../store/catalog/listen-only.js"
import { Store } from "../../store/catalog/Store.js"
import { CurrentRegion } from "../../store/regions/OwnRegion.js"
import { regionHealth, standalone } from "../supercluster/health.js"
import { lagSecondsOf } from "../supercluster/rounds.js"
import { assess, reportIntervalMillis, warning } from "./assess.js"
import { CertificateProbe } from "./CertificateProbe.js"
import { dataNodes } from "./data-nodes.js"
import { DatabaseProbe, type DatabaseReading } from "./DatabaseProbe.js"
import { HostProbe } from "./HostProbe.js"
import { type HealthNotice, type HealthReport, ObservedNode, type ObservedService, runlevels } from "./model.js"
import { thresholdsOf } from "./thresholds.js"

export const monitorSpaces = { nodes: "nodes", writeProbe: "write_probe" }
const space = monitorSpaces.nodes

/** A server that stops in good order leaves the list at once. One that died leaves it after this long. */
const forgetNodeMillis = dayMillis

/** Another release may have written a report, so one that cannot be read is passed over. */
const decodeReport = Schema.decodeUnknownOption(Schema.parseJson(ObservedNode))

/** The answer to a query, or undefined if it fails or takes longer than a health check can wait. */
export const answerInTime = <A, E, R>(query: Effect.Effect<A, E, R>): Effect.Effect<A | undefined, never, R> =>
  Effect.disconnect(Effect.interruptible(query)).pipe(
    Effect.timeout("5 seconds"),
    Effect.orElseSucceed(() => undefined),
    Effect.interruptible
  )

const stateOf = (answer: object | undefined, losesWrites: boolean): ObservedService["state"] =>
  answer === undefined ? "not_running" : losesWrites ? "partial" : "running"

/** Measures this server and gathers the reports of the others. It checks no permission, and never fails. */
export class Monitor extends Effect.Service<Monitor>()("firebreak/Monitor", {
  scoped: Effect.gen(function* () {
    const store = yield* Store
    const presence = yield* Presence
    const host = yield* HostProbe
    const databases = yield* DatabaseProbe
    const { fqdn } = yield* ServerIdentity
    const startedMillis = yield* Clock.currentTimeMillis
    const certificateNotices = yield* CertificateProbe
    const region = yield* CurrentRegion

    /** The standbys of other regions are shown by those. */
    const withOwnStandbys = (reading: DatabaseReading): Effect.Effect<DatabaseReading> =>
      Effect.map(store.unchecked.lastKnown, (snapshot) => {
        const foreign = region?.others(new View(snapshot, firstOrg)).flatMap(({ machines }) => machines) ?? []
        return { ...reading, standbys: reading.standbys.filter(({ replicaFqdn }) => !foreign.includes(replicaFqdn)) }
      })

    const measure = Effect.gen(function* () {
      const askedMillis = yield* Clock.currentTimeMillis
      const [reports, canWrite, readings] = yield* Effect.all(
        [
          answerInTime(presence.read(space)),
          answerInTime(
            Effect.as(presence.write(monitorSpaces.writeProbe, new Map([["last", `${askedMillis}`]])), true)
          ),
          Effect.forEach(databases, ({ read }) => answerInTime(Effect.flatMap(read, withOwnStandbys)), {
            concurrency: 2
          })
        ],
        { concurrency: 3 }
      )
      const losesFlows = store.failedWrites.isFailing("flows", askedMillis)
      const traffic = databases.findIndex(({ name }) => name === "traffic")
      const losesWrites =
        !canWrite || store.failedWrites.isFailing("catalog", askedMillis) || (losesFlows && traffic < 0)
      const upgradePending = readings.some((reading) => reading?.upgradePending)
      const isLoaded = (yield* store.unchecked.lastKnown) !== Snapshot.empty
      const policy = region === null ? undefined : yield* answerInTime(region.parts.policy.latest)
      const services: Array<ObservedService> = [
        { name: "api", required: true, state: "running" },
        { name: "database", required: true, state: stateOf(region ? policy : reports, losesWrites) }
      ]
      if (region !== null) {
        services.push({ name: "region_database", required: true, state: stateOf(reports, losesFlows || !canWrite) })
      } else if (traffic >= 0) {
        services.push({ name: "traffic_database", required: false, state: stateOf(readings[traffic], losesFlows) })
      }
      const own: ObservedNode = {
        ...(yield* host.read),
        runlevel: runlevels[upgradePending ? "upgradePending" : isLoaded ? "serving" : "starting"],
        services,
        notices: yield* certificateNotices,
        reportedAtMillis: yield* Clock.currentTimeMillis
      }
      const others: Array<ObservedNode> = []
      const forgotten: Array<string> = []
      for (const [node, text] of [...(reports ?? [])].sort(([a], [b]) => a.localeCompare(b))) {
        const report = Option.getOrNull(decodeReport(text))
        if (node === host.node || report === null) continue
        if (own.reportedAtMillis - report.reportedAtMillis > forgetNodeMillis) forgotten.push(node)
        else others.push(report)
      }
      return {
        own,
        others,
        forgotten,
        upgradePending,
        readings,
        replication: databases.flatMap(({ name: databaseName }, index) =>
          (readings[index]?.standbys ?? []).map((standby) => ({
            type: "intracluster" as const,
            databaseName,
            ...standby
          }))
        )
      }
    })

    const announce = (node: string): Effect.Effect<void> =>
      Effect.flatMap(measure, ({ own, forgotten }) => {
        const entries = new Map([[node, JSON.stringify(own)], ...forgotten.map((gone) => [gone, null] as const)])
        return Effect.ignore(presence.write(space, entries))
      })

    const ofRegion =
      region === null
        ? Effect.succeed(standalone)
        : Effect.flatMap(answerInTime(lagSecondsOf(region)), (lagSeconds) => regionHealth(region, lagSeconds ?? null))

    const observe = (snapshot: Snapshot, notices: ReadonlyArray<HealthNotice>): Effect.Effect<HealthReport> =>
      Effect.zipWith(measure, ofRegion, ({ own, others, upgradePending, readings, replication }, regional) => {
        const view = new View(snapshot, firstOrg)
        const nowMillis = own.reportedAtMillis
        const upgrade = warning("upgrade_pending", "The database has another release's format. Upgrade this server")
        const observation = {
          type: regional.type,
          nowMillis,
          nodes: [own, ...others],
          replication: [...replication, ...regional.replication],
          notices: [...(upgradePending ? [upgrade] : []), ...regional.notices, ...notices]
        } as const
        const assessment = assess(observation, thresholdsOf(view))
        return {
          ...assessment,
          nodes: [...assessment.nodes, ...dataNodes(databases, readings, timestampOf(nowMillis))],
          fqdn,
          availableSeconds: Math.floor((nowMillis - startedMillis) / 1000),
          upgradePending,
          listenOnlySince: listenOnlySince(view),
          generatedAt: timestampOf(nowMillis)
        }
      })

    // Each server speaks for itself, so this takes no lease. The first report goes out before the catalog is loaded.
    const { node } = host
    if (node !== null) {
      const withdraw = answerInTime(presence.write(space, new Map([[node, null]])))
      yield* Effect.acquireRelease(announce(node), () => withdraw)
      // Catching up also tells a server that gets no requests of new syslog destinations.
      const report = Effect.zipRight(Effect.ignore(store.unchecked.latest), announce(node))
      yield* store.unchecked
        .after(Snapshot.empty)
        .pipe(
          Effect.zipRight(Effect.repeat(report, Schedule.spaced(reportIntervalMillis))),
          Effect.interruptible,
          Effect.forkScoped
        )
    }

    /** The machines of this server and of all that have not withdrawn from the list. */
    const machines = Effect.zipWith(host.read, presence.read(space), (own, reports) => [
      own,
      ...[...reports].flatMap(([name, text]) => (name === node ? [] : Option.toArray(decodeReport(text))))
    ])

    return { observe, machines }
  })
}) {}
