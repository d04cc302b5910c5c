import { Effect } from "effect"
import type { Refusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { crud, type ShownBy } from "../../store/resources/crud.js"
import { asGiven, noDetails, type Patch, Resource } from "../../store/resources/Resource.js"
import type { Conditions } from "../../store/resources/revise.js"
import { workloadSettingsId, WorkloadSettingsInput, workloadSettingsKind } from "./model.js"

export const workloadSettings = new Resource({
  kind: workloadSettingsKind,
  capability: "settings",
  input: WorkloadSettingsInput,
  id: () => workloadSettingsId,
  build: asGiven,
  filters: {},
  details: noDetails
})

export interface ShownWorkloadSettings extends ShownBy<typeof workloadSettings> {}

/** An org's settings that take effect at once. */
export class Settings extends Effect.Service<Settings>()("firebreak/Settings", {
  effect: Effect.map(Store, (store) => {
    const workloads = crud(store, workloadSettings)
    return {
      /** How long an agent may be silent before its workload goes offline. */
      workloads: (orgId: OrgId): Read<ShownWorkloadSettings, Refusal> => workloads.get(orgId, workloadSettingsId),
      /** Changes the org's settings for workloads, such as the offline timers. */
      updateWorkloads: (
        orgId: OrgId,
        patch: Patch<WorkloadSettingsInput>,
        conditions?: Conditions
      ): Write<ShownWorkloadSettings, Refusal> => workloads.update(orgId, workloadSettingsId, patch, conditions)
    }
  })
}) {}
