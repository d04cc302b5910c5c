import { Effect } from "effect"
import type { Refusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { firewallSettingsId, FirewallSettingsInput, firewallSettingsKind } from "../../records/firewall-settings.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { ShownBy } from "../../store/resources/crud.js"
import { asGiven, noDetails, type Patch } from "../../store/resources/Resource.js"
import type { Conditions } from "../../store/resources/revise.js"
import { draftCrud, policyResource } from "../../store/versions/drafts.js"
import type { AtVersion } from "../../store/versions/history.js"

export const firewallSettings = policyResource({
  kind: firewallSettingsKind,
  capability: "firewall",
  input: FirewallSettingsInput,
  id: () => firewallSettingsId,
  build: asGiven,
  filters: {},
  details: noDetails
})

export interface ShownFirewallSettings extends ShownBy<typeof firewallSettings> {}

/** The org's firewall settings, which are provisioned like any other policy object. */
export class Firewall extends Effect.Service<Firewall>()("firebreak/Firewall", {
  effect: Effect.map(Store, (store) => {
    const { get, update } = draftCrud(store, firewallSettings)
    return {
      /** Gives the org's firewall settings, as they are in the draft unless a `version` is given. */
      get: (orgId: OrgId, at?: AtVersion): Read<ShownFirewallSettings, Refusal> => get(orgId, firewallSettingsId, at),
      /** Changes the firewall settings that the patch gives, in the draft. */
      update: (
        orgId: OrgId,
        patch: Patch<FirewallSettingsInput>,
        conditions?: Conditions
      ): Write<ShownFirewallSettings, Refusal> => update(orgId, firewallSettingsId, patch, conditions)
    }
  })
}) {}
