import { Record, Schema } from "effect"
import { integer } from "../../base/schema/fields.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"

const percent = Schema.Struct({ enabled: Schema.Boolean, threshold: integer(1, 100) })
const seconds = Schema.Struct({ enabled: Schema.Boolean, threshold: integer(0, 86_400) })

export const Thresholds = Schema.Struct({ cpu: percent, memory: percent, disk: percent, replicationLag: seconds })
export interface Thresholds extends Schema.Schema.Type<typeof Thresholds> {}

/** Each metric that it names keeps what the patch leaves out. */
export const ThresholdsPatch = Schema.partial(
  Schema.Struct(Record.map(Thresholds.fields, (metric) => Schema.partial(metric)))
)
export interface ThresholdsPatch extends Schema.Schema.Type<typeof ThresholdsPatch> {}

export const defaultThresholds: Thresholds = {
  cpu: { enabled: true, threshold: 95 },
  memory: { enabled: true, threshold: 95 },
  disk: { enabled: true, threshold: 95 },
  replicationLag: { enabled: true, threshold: 30 }
}

export const thresholdsId = "server"

/** There is no record until a threshold is first changed. */
export const thresholdsKind = defineKind({
  name: "health_thresholds",
  schema: Schema.Struct({ id: Schema.Literal(thresholdsId), ...Thresholds.fields, ...stamps }),
  serverWide: true
})

export const thresholdsOf = (view: View): Thresholds => {
  const { cpu, memory, disk, replicationLag } = view.table(thresholdsKind).get(thresholdsId) ?? defaultThresholds
  return { cpu, memory, disk, replicationLag }
}
