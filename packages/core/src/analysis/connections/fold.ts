/**
 * Folds the flows of a window into connections. The map and the suggestions both start from these.
 *
 * The store has one flow for each reporter, verdict and program, so one connection may come several times. Each flow is
 * filed under its source as it is read. Sorting each source's few flows then brings the repeats together, and leaves its
 * connections in the order in which a search for sweeps wants them.
 */
import { Effect, type Scope, Stream } from "effect"
import type { InvalidInput, Refusal, StorageError } from "../../base/errors.js"
import { ensure } from "../../base/runtime/ensure.js"
import { groupInSlices } from "../../base/runtime/groupBy.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import { type WaitingLine, waitingLine } from "../../base/runtime/waitingLine.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid } from "../../base/schema/parse.js"
import type { FlowStore } from "../../base/storage/FlowStore.js"
import type { View } from "../../records/catalog/View.js"
import { containerAt, type Occupant } from "../../records/container-addresses.js"
import { onBehalfOf } from "../../store/access/Caller.js"
import { holdMemory } from "../../store/access/MemoryBudget.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Flow, FlowEnd, TimeWindow } from "../../traffic/model.js"
import { allFlowsIn } from "../../traffic/read.js"
import { currentSeconds } from "../../traffic/time.js"
import { Connection, type Endpoint, type Host } from "./Connection.js"
import { daysOf } from "./days.js"
import { type TrafficSelection, windowFor } from "./selection.js"

/** The most flows that one window may hold. */
export const mostFlows = 5_000_000

const bytesForEachFlow = 150

const compare = (a: Connection, b: Connection): number =>
  a.service - b.service ||
  a.destination.number - b.destination.number ||
  a.source.number - b.source.number ||
  Number(a.isVisible) - Number(b.isVisible)

const withoutRepeats = (reports: Array<Connection>): Array<Connection> => {
  reports.sort(compare)
  const connections: Array<Connection> = []
  let repeats: Array<Connection> = []
  for (const [index, report] of reports.entries()) {
    const next = reports[index + 1]
    if (next !== undefined && compare(report, next) === 0) repeats.push(report)
    else if (repeats.length === 0) connections.push(report)
    else {
      connections.push(Connection.of([report, ...repeats]))
      repeats = []
    }
  }
  return connections
}

/** A monitor's connections are too many to sort in one step, so they are first filed in parts that follow each other. */
function* withoutRepeatsInParts(reports: ReadonlyArray<Connection>): Paced<Array<Connection>> {
  const parts = yield* groupInSlices(
    reports,
    ({ service, destination }) => service * 2 ** 12 + (destination.number >> 12)
  )
  const connections: Array<Connection> = []
  for (const key of Float64Array.from(parts.keys()).sort()) {
    for (const each of withoutRepeats(parts.get(key) ?? [])) connections.push(each)
    yield
  }
  return connections
}

export class ConnectionFolder {
  numFlows = 0
  private readonly hosts: Array<Host> = []
  private readonly byOccupant = new Map<Occupant["id"], Host>()
  private readonly endpoints = new Map<string, Endpoint>()

  constructor(
    private readonly view: View,
    private readonly window: TimeWindow
  ) {}

  add(flow: Flow, isVisible: boolean): void {
    this.numFlows++
    const [source, destination] = [this.endpointOf(flow.source), this.endpointOf(flow.destination)]
    if (source.host === destination.host) return
    source.host.outgoing.push(new Connection(source, destination, flow, daysOf(flow, this.window), isVisible))
  }

  *finish(): Paced<ReadonlyArray<Host>> {
    for (const host of this.hosts) {
      const { outgoing } = host
      host.outgoing = outgoing.length > 4096 ? yield* withoutRepeatsInParts(outgoing) : withoutRepeats(outgoing)
      if (host.number % 16 === 0) yield
    }
    return this.hosts
  }

  private endpointOf(end: FlowEnd): Endpoint {
    const key = end.isReceiver ? `${end.ip} ${end.workload?.id}` : end.ip
    let endpoint = this.endpoints.get(key)
    if (endpoint === undefined) {
      const host = this.hostOf(end.workload ?? containerAt(this.view, end.ip, undefined) ?? null)
      this.endpoints.set(key, (endpoint = { number: this.endpoints.size, host, end }))
    }
    return endpoint
  }

  private hostOf(occupant: Occupant | null): Host {
    const known = occupant && this.byOccupant.get(occupant.id)
    if (known) return known
    const host = { number: this.hosts.length, occupant, outgoing: [] }
    this.hosts.push(host)
    if (occupant !== null) this.byOccupant.set(occupant.id, host)
    return host
  }
}

/** Gives a function that makes one org's work on connections take turns, since each turn holds all of them in memory. */
export const takingTurns = (): (<A, E, R>(
  orgId: OrgId,
  work: Effect.Effect<A, E, R>
) => Effect.Effect<A, E, Exclude<R, Scope.Scope>>) => {
  const lines = new Map<OrgId, WaitingLine>()
  return (orgId, work) => ensure(lines, orgId, () => waitingLine())(Effect.scoped(work))
}

/** Every host at an end of the window's flows, each with the connections that it opened. Their memory is held for the scope. */
export const connectionsIn = (
  reading: Reading,
  selection: TrafficSelection
): Effect.Effect<ReadonlyArray<Host>, Refusal | StorageError, FlowStore | Scope.Scope> =>
  Effect.gen(function* () {
    const window = yield* windowFor(selection, yield* currentSeconds)
    const folder = new ConnectionFolder(reading.view, window)
    const memory = yield* Effect.orDie(onBehalfOf(reading.access.caller)(holdMemory(0, "exceed")))
    yield* Stream.runForEach(allFlowsIn(reading, window), ({ visible, hidden }): Effect.Effect<void, InvalidInput> => {
      for (const flow of visible) folder.add(flow, true)
      for (const flow of hidden) folder.add(flow, false)
      return folder.numFlows > mostFlows
        ? invalid("startDate", `takes in more than ${mostFlows} flows. Choose a shorter window`)
        : Effect.sync(() => memory.resize(folder.numFlows * bytesForEachFlow))
    })
    return yield* paced(() => folder.finish())
  })
