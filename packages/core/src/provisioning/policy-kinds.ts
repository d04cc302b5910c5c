import { boundaryKind } from "../boundaries/model.js"
import type { PolicyKind } from "../catalog/Kind.js"
import { firewallSettingsKind } from "../firewall-settings/model.js"
import { ipListKind } from "../ip-lists/model.js"
import { labelGroupKind } from "../label-groups/model.js"
import { ruleSetKind } from "../rule-sets/model.js"
import { serviceKind } from "../services/model.js"
import { virtualServerKind } from "../virtual-servers/model.js"
import { virtualServiceKind } from "../virtual-services/model.js"
import type { Collection } from "./model.js"

export const policyKinds: Readonly<Record<Collection, PolicyKind>> = {
  labelGroups: labelGroupKind,
  services: serviceKind,
  ruleSets: ruleSetKind,
  ipLists: ipListKind,
  virtualServices: virtualServiceKind,
  firewallSettings: firewallSettingsKind,
  virtualServers: virtualServerKind,
  enforcementBoundaries: boundaryKind
}
