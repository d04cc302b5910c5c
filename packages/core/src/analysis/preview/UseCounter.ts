import type { Flow, FlowEnd } from "../../traffic/model.js"

export interface Use {
  /** Connections. One that both its ends reported counts once. */
  readonly hits: number
  /** Null if nothing used it. */
  readonly lastSeconds: number | null
}

/** Adds up the connections of flows. */
export class UseCounter {
  private lastSeconds: number | null = null
  /** Two hosts each report the connections between them, so those two sums are not added to each other. */
  private readonly connections = { inbound: 0, outbound: 0, alone: 0 }

  add({ source, destination, traits, connections, lastSeconds }: Flow): void {
    const reports = ({ workload }: FlowEnd): boolean => Boolean(traits.isUploaded ? workload : workload?.agent)
    this.connections[reports(source) && reports(destination) ? traits.direction : "alone"] += connections
    this.lastSeconds = Math.max(this.lastSeconds ?? lastSeconds, lastSeconds)
  }

  get use(): Use {
    const { inbound, outbound, alone } = this.connections
    return { hits: Math.max(inbound, outbound) + alone, lastSeconds: this.lastSeconds }
  }
}
