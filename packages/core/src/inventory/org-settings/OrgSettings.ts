import { Effect, Either, type Schema } from "effect"
import type { Refusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import type { View } from "../../records/catalog/View.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Conditions } from "../../store/resources/revise.js"
import { settingsRecord } from "../../store/resources/settings.js"
import { type OrgSettingsFields, orgSettingsId as id, OrgSettingsInput, orgSettingsKind } from "./model.js"

const parseInput = parse(OrgSettingsInput)

const settingsIn = (view: View): typeof OrgSettingsFields.Type => ({
  numAssetsRequiringRansomwareProtection:
    view.table(orgSettingsKind).get(id)?.numAssetsRequiringRansomwareProtection ?? null
})

const record = settingsRecord(orgSettingsKind, id, settingsIn)

export interface ShownOrgSettings extends Schema.Schema.Type<typeof OrgSettingsFields> {}

/** The settings of an org as a whole. */
export class OrgSettings extends Effect.Service<OrgSettings>()("firebreak/OrgSettings", {
  effect: Effect.map(Store, (store) => ({
    /** Gives the org's own settings. */
    get: (orgId: OrgId): Read<ShownOrgSettings> =>
      Effect.map(store.read(orgId, ["settings", "read"]), ({ view }) => settingsIn(view)),

    /** What an update's `ifRevision` is held against. */
    revision: (orgId: OrgId): Read<number> =>
      Effect.map(store.read(orgId, ["settings", "read"]), ({ view }) => record.revision(view)),

    /** Changes those of the org's settings that the input gives. */
    update: (orgId: OrgId, input: OrgSettingsInput, conditions?: Conditions): Write<void, Refusal> =>
      store.write(orgId, { permission: ["settings", "write"], event: "org.update" }, (tx) =>
        Either.flatMap(parseInput(input), ({ numAssetsRequiringRansomwareProtection: target }) => {
          const fields = target === undefined ? settingsIn(tx.view) : { numAssetsRequiringRansomwareProtection: target }
          return record.change(tx, fields, conditions)
        })
      )
  }))
}) {}
