import { boundaryKind } from "./boundaries.js"
import type { PolicyKind } from "./catalog/Kind.js"
import { firewallSettingsKind } from "./firewall-settings.js"
import { ipListKind } from "./ip-lists.js"
import { labelGroupKind } from "./label-groups.js"
import type { Collection } from "./policy-versions.js"
import { ruleSetKind } from "./rule-sets.js"
import { secureConnectGatewayKind } from "./secure-connect.js"
import { serviceKind } from "./services.js"
import { virtualServerKind } from "./virtual-servers.js"
import { virtualServiceKind } from "./virtual-services.js"

export const policyKinds: Readonly<Record<Collection, PolicyKind>> = {
  labelGroups: labelGroupKind,
  services: serviceKind,
  ruleSets: ruleSetKind,
  ipLists: ipListKind,
  virtualServices: virtualServiceKind,
  firewallSettings: firewallSettingsKind,
  virtualServers: virtualServerKind,
  enforcementBoundaries: boundaryKind,
  secureConnectGateways: secureConnectGatewayKind
}
