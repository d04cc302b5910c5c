import type { FlowReport } from "@firebreak/core/internal"
import { Iterable } from "effect"
import { randomUUID } from "node:crypto"
import { isPeer, isRoutable } from "./addresses.js"

export type Flow = Omit<FlowReport, "timestampRange"> & { readonly numConnections: number }

export interface Batch {
  readonly batchId: string
  readonly flows: ReadonlyArray<FlowReport>
}

export const backlogLimits = { flows: 50_000, batch: 2000 } as const

/** The flows that the server has yet to hear of. Repeats of a flow take no more room. */
export class Backlog {
  private readonly waiting = new Map<string, FlowReport>()
  private sending: Batch | null = null

  /** Gives the number of flows for which there was no room. */
  add(flows: ReadonlyArray<Flow>, now: string): number {
    let lost = 0
    for (const { numConnections, ...flow } of flows) {
      const [own, peer] = flow.flowDirection === "inbound" ? [flow.dst, flow.src] : [flow.src, flow.dst]
      if (!isRoutable(own.ip) || !isPeer(peer.ip)) continue
      const key = JSON.stringify(flow)
      const known = this.waiting.get(key)
      if (known === undefined && this.waiting.size >= backlogLimits.flows) {
        lost++
        continue
      }
      // The clock may have been set back, and the server refuses a flow that ends before it begins.
      const first = known?.timestampRange?.firstDetected ?? now
      this.waiting.set(key, {
        ...flow,
        numConnections: numConnections + (known?.numConnections ?? 0),
        timestampRange: { firstDetected: first < now ? first : now, lastDetected: now }
      })
    }
    return lost
  }

  /** The batch to send. It stays the same until it is settled, so that the server can tell a retry. */
  next(): Batch | null {
    if (this.sending === null && this.waiting.size > 0) {
      const oldest = [...Iterable.take(this.waiting, backlogLimits.batch)]
      for (const [key] of oldest) this.waiting.delete(key)
      this.sending = { batchId: randomUUID(), flows: oldest.map(([, flow]) => flow) }
    }
    return this.sending
  }

  settle(): void {
    this.sending = null
  }
}
