import { Effect, Either } from "effect"
import { type Read, Store, type Write } from "../catalog/Store.js"
import type { InvalidInput } from "../errors.js"
import { changeOf } from "../events/model.js"
import type { OrgId } from "../schema/ids.js"
import { parse } from "../schema/parse.js"
import { type OrgSettingsFields, orgSettingsId as id, OrgSettingsInput, orgSettingsKind } from "./model.js"

const parseInput = parse(OrgSettingsInput)

/** The settings of an org as a whole. */
export class OrgSettings extends Effect.Service<OrgSettings>()("firebreak/OrgSettings", {
  dependencies: [Store.Default],
  effect: Effect.map(Store, (store) => ({
    get: (orgId: OrgId): Read<typeof OrgSettingsFields.Type> =>
      Effect.map(store.read(orgId, ["settings", "read"]), ({ view }) => ({
        numAssetsRequiringRansomwareProtection:
          view.table(orgSettingsKind).get(id)?.numAssetsRequiringRansomwareProtection ?? null
      })),

    update: (orgId: OrgId, input: OrgSettingsInput): Write<void, InvalidInput> =>
      store.write(orgId, { permission: ["settings", "write"], event: "org.update" }, (tx) =>
        Either.map(parseInput(input), ({ numAssetsRequiringRansomwareProtection: target }) => {
          if (target === undefined) return
          const before = tx.view.table(orgSettingsKind).get(id) ?? {
            ...tx.created<typeof id>(id),
            numAssetsRequiringRansomwareProtection: null
          }
          const after = { ...tx.updated(before), numAssetsRequiringRansomwareProtection: target }
          tx.put(orgSettingsKind, after)
          tx.audit(changeOf(orgSettingsKind.name, [before, after]))
        })
      )
  }))
}) {}
