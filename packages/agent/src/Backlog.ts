import type { FlowReport } from "@firebreak/core/internal"
import { Array as Arrays } from "effect"
import { randomUUID } from "node:crypto"
import { isPeer, isRoutable } from "./addresses.js"

export type Flow = Omit<FlowReport, "timestampRange"> & { readonly numConnections: number }

export const gapReasons = ["set_full", "backlog_full", "not_running", "table_missing"] as const

/** A time in which the host may have had flows that it will never report. */
export interface Gap {
  readonly since: string
  readonly until: string
  readonly reason: (typeof gapReasons)[number]
}

export interface Batch {
  readonly batchId: string
  readonly flows: ReadonlyArray<FlowReport>
  readonly gaps: ReadonlyArray<Gap>
}

export interface BacklogContents {
  /** Batches that the server may have had already. They never change, so that it can tell a retry. */
  readonly sealed: ReadonlyArray<Batch>
  readonly flows: ReadonlyArray<FlowReport>
  readonly gaps: ReadonlyArray<Gap>
}

export const backlogLimits = { flows: 50_000, batch: 2000, gaps: 100 } as const

const earlier = (a: string, b: string): string => (a < b ? a : b)
const later = (a: string, b: string): string => (a < b ? b : a)

/** A broadcast or multicast that the host receives has no address of the host's, and may come from a host that has none. */
const isReportable = ({ src, dst, flowDirection, transmission }: Flow): boolean =>
  flowDirection === "inbound"
    ? Boolean(transmission) || (isRoutable(dst.ip) && isPeer(src.ip))
    : isRoutable(src.ip) && isPeer(dst.ip)

const keyOf = ({ src, dst, service, ...flow }: FlowReport): string =>
  [
    [src.ip, dst.ip, dst.fqdn, service.proto, service.port, flow.icmpType, flow.icmpCode],
    [flow.flowDirection, flow.policyDecision, flow.boundaryDecision, flow.state]
  ].join()

/** The flows and gaps that the server has yet to hear of. Repeats of a flow take no more room. */
export class Backlog {
  /** Adds what the kernel does not note of each flow, and leaves out those that are not the workload's. */
  complete: (flows: ReadonlyArray<Flow>) => ReadonlyArray<Flow> = (flows) => flows
  /** Told whenever the contents have changed. */
  onChange: () => void = () => {}
  /** Flows from before this time have been collected. */
  collectedUntil: string | null = null
  private waiting = new Map<string, FlowReport>()
  private gaps: ReadonlyArray<Gap> = []
  private sealed: ReadonlyArray<Batch> = []

  get contents(): BacklogContents {
    return { sealed: this.sealed, flows: [...this.waiting.values()], gaps: this.gaps }
  }

  restore({ sealed, flows, gaps }: BacklogContents): void {
    this.sealed = sealed
    this.waiting = new Map(flows.map((flow) => [keyOf(flow), flow]))
    this.gaps = gaps
  }

  /** Gives the number of flows for which there was no room. */
  add(flows: ReadonlyArray<Flow>, now: string): number {
    const reportable = flows.length === 0 ? [] : this.complete(flows).filter(isReportable)
    let lost = 0
    for (const flow of reportable) {
      const key = keyOf(flow)
      const known = this.waiting.get(key)
      if (known === undefined && this.waiting.size >= backlogLimits.flows) {
        lost++
        continue
      }
      // The clock may have been set back, and the server refuses a flow that ends before it begins.
      this.waiting.set(key, {
        ...flow,
        numConnections: flow.numConnections + (known?.numConnections ?? 0),
        timestampRange: { firstDetected: earlier(known?.timestampRange?.firstDetected ?? now, now), lastDetected: now }
      })
    }
    if (lost > 0) this.addGap({ since: this.collectedUntil ?? now, until: now, reason: "backlog_full" })
    if (reportable.length > 0) this.onChange()
    return lost
  }

  /** A gap is joined to the last one of its kind when they touch, or when there is no room for another. */
  addGap({ since, until, reason }: Gap): void {
    const last = this.gaps.findLast((gap) => gap.reason === reason)
    const isCrowded = this.gaps.length > backlogLimits.gaps - gapReasons.length
    const joined = last !== undefined && (isCrowded || since <= last.until) ? last : null
    this.gaps = [
      ...this.gaps.filter((gap) => gap !== joined),
      {
        since: earlier(joined?.since ?? since, earlier(since, until)),
        until: later(joined?.until ?? until, until),
        reason
      }
    ]
    this.onChange()
  }

  /** The batch to send. When there is none, all that is waiting is sealed into batches. */
  next(): Batch | null {
    if (this.sealed.length === 0 && (this.waiting.size > 0 || this.gaps.length > 0)) {
      const parts = this.waiting.size === 0 ? [[]] : Arrays.chunksOf(this.waiting.values(), backlogLimits.batch)
      const sealed = parts.map((flows, index) => ({ batchId: randomUUID(), flows, gaps: index === 0 ? this.gaps : [] }))
      this.restore({ sealed, flows: [], gaps: [] })
      this.onChange()
    }
    return this.sealed[0] ?? null
  }

  /** Drops the batch that the server has answered. To send it again does no harm, so only the last one is news. */
  settle(): void {
    this.sealed = this.sealed.slice(1)
    if (this.sealed.length === 0) this.onChange()
  }
}
