import { Schema } from "effect"
import { limits } from "../../base/limits.js"
import { explained } from "../../base/schema/descriptions.js"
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

const Timeout = Schema.Struct({
  scope: explained(
    scope,
    "The labels of the hosts that it is for; the scope with most labels wins, and then the longer period."
  ),
  value: Period,
  venType
})

export const WorkloadSettingsInput = Schema.Struct({
  workloadDisconnectedTimeoutSeconds: explained(
    byScope(Timeout, { scope: [], value: 3600, venType: "server" }),
    "The silence after which a host is offline and leaves its peers' allow rules, 3600 by default and -1 for never."
  ),
  workloadGoodbyeTimeoutSeconds: explained(
    byScope(Timeout, { scope: [], value: 900, venType: "server" }),
    "How long after its agent says goodbye a host is offline, 900 by default and -1 for never."
  ),
  workloadDisconnectedNotificationSeconds: explained(
    byScope(Schema.Struct({ scope, warning: Period, venType }), {
      scope: [],
      warning: 900,
      venType: "server"
    }),
    "The silence after which a warning is raised, which changes no policy, 900 by default and -1 for never."
  ),
  venUninstallTimeoutHours: explained(
    byScope(Schema.Struct({ scope, value: Period }), { scope: [], value: -1 }),
    "How long an unpaired agent's credentials still serve to learn what to leave behind, where -1, the default, is no limit."
  )
})
export interface WorkloadSettingsInput extends Schema.Schema.Encoded<typeof WorkloadSettingsInput> {}

export const WorkloadSettings = Schema.Struct({ id: WorkloadSettingsId, ...WorkloadSettingsInput.fields, ...stamps })
export type WorkloadSettings = typeof WorkloadSettings.Type

export const workloadSettingsKind = defineKind({ name: "workload_settings", schema: WorkloadSettings })
