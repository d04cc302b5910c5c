import { Schema } from "effect"
import { limits } from "../../base/limits.js"
import { defaulted, integer, list } from "../../base/schema/fields.js"
import { idOf, Serial } from "../../base/schema/ids.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import { LabelId } from "../../records/labels.js"

const WorkloadSettingsId = idOf("workload_settings", Serial)
export const workloadSettingsId = WorkloadSettingsId.make(1)

const scope = list(LabelId, { max: limits.labelDimensions })
const venType = defaulted(Schema.Literal("server", "endpoint"), "server")

/** -1 stands for never. */
const Period = integer(-1, 2_147_483_647)

/** Values by label scope. The entry with an empty scope holds for every workload that no other entry takes in. */
const byScope = <A extends { readonly scope: ReadonlyArray<unknown> }, I>(
  entry: Schema.Schema<A, I>,
  initial: NoInfer<A>
): ReturnType<typeof defaulted<ReadonlyArray<A>, ReadonlyArray<I>>> =>
  defaulted(
    list(entry, { max: 1000 }).pipe(
      Schema.filter(
        (entries) => entries.some(({ scope }) => scope.length === 0) || "needs an entry with an empty `scope`"
      )
    ),
    [initial]
  )

const Timeout = Schema.Struct({ scope, value: Period, venType })

export const WorkloadSettingsInput = Schema.Struct({
  workloadDisconnectedTimeoutSeconds: byScope(Timeout, { scope: [], value: 3600, venType: "server" }),
  workloadGoodbyeTimeoutSeconds: byScope(Timeout, { scope: [], value: 900, venType: "server" }),
  workloadDisconnectedNotificationSeconds: byScope(Schema.Struct({ scope, warning: Period, venType }), {
    scope: [],
    warning: 900,
    venType: "server"
  }),
  venUninstallTimeoutHours: byScope(Schema.Struct({ scope, value: Period }), { scope: [], value: -1 })
})
export interface WorkloadSettingsInput extends Schema.Schema.Encoded<typeof WorkloadSettingsInput> {}

export const WorkloadSettings = Schema.Struct({ id: WorkloadSettingsId, ...WorkloadSettingsInput.fields, ...stamps })
export type WorkloadSettings = typeof WorkloadSettings.Type

export const workloadSettingsKind = defineKind({ name: "workload_settings", schema: WorkloadSettings })
