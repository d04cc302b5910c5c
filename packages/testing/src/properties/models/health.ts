import { FastCheck as fc } from "effect"
import { pick, weighted } from "../arbitraries/choices.js"
import type { Model } from "./Model.js"

type Metric = "cpu" | "memory" | "disk" | "replicationLag"

interface Gauge {
  /** A percentage, or the standby's lag in seconds. It is null when it cannot be measured. */
  readonly reading: number | null
  readonly threshold: number
  readonly enabled: boolean
}

export interface Health {
  readonly gauges: Readonly<Record<Metric, Gauge>>
  readonly isStorageUp: boolean
}

export type HealthCommand =
  | "loseStorage"
  | "regainStorage"
  | { readonly measure: { readonly metric: Metric; readonly reading: number | null } }
  | { readonly configure: { readonly metric: Metric; readonly threshold: number; readonly enabled: boolean } }

const metrics = ["cpu", "memory", "disk", "replicationLag"] as const

const calm = (threshold: number): Gauge => ({ reading: 0, threshold, enabled: true })

// Usage warns from exactly its threshold. Lag must exceed its own, and also warns when it is unknown.
const warns = (metric: Metric, { reading, threshold, enabled }: Gauge): boolean => {
  if (!enabled) return false
  return metric === "replicationLag"
    ? reading === null || reading > threshold
    : reading !== null && reading >= threshold
}

const withGauge = (state: Health, metric: Metric, change: Partial<Gauge>): Health => ({
  ...state,
  gauges: { ...state.gauges, [metric]: { ...state.gauges[metric], ...change } }
})

/** The status of one server whose database has one standby. All readings start at zero. */
export const health: Model<Health, HealthCommand, "normal" | "warning" | "critical"> = {
  initial: { gauges: { cpu: calm(95), memory: calm(95), disk: calm(95), replicationLag: calm(30) }, isStorageUp: true },
  command: weighted<HealthCommand>(
    [6, fc.record({ measure: fc.record({ metric: pick(...metrics), reading: pick(0, 29, 30, 31, 94, 95, null) }) })],
    [
      3,
      fc.record({
        configure: fc.record({ metric: pick(...metrics), threshold: pick(30, 95, 101), enabled: fc.boolean() })
      })
    ],
    [2, pick("loseStorage", "regainStorage", "regainStorage")]
  ),
  step: (state, command) => {
    if (typeof command === "string") return { ...state, isStorageUp: command === "regainStorage" }
    if ("measure" in command) return withGauge(state, command.measure.metric, { reading: command.measure.reading })
    const { metric, threshold, enabled } = command.configure
    const isInRange = metric === "replicationLag" || threshold <= 100
    return state.isStorageUp && isInRange ? withGauge(state, metric, { threshold, enabled }) : null
  },
  show: ({ gauges, isStorageUp }) => {
    if (!isStorageUp) return "critical"
    return metrics.some((metric) => warns(metric, gauges[metric])) ? "warning" : "normal"
  }
}
