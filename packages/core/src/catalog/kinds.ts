import { agentCredentialKind } from "../agents/model.js"
import { apiKeyKind, serviceAccountKind } from "../api-keys/model.js"
import { assertionKind, breachKind } from "../assertions/model.js"
import { listenOnlyKind } from "../catalog/listen-only.js"
import {
  clusterTokenKind,
  containerClusterKind,
  containerProfileKind,
  containerWorkloadKind,
  serviceBackendKind
} from "../containers/model.js"
import { eventSettingsKind } from "../events/settings.js"
import { syslogDestinationKind } from "../events/syslog/model.js"
import { ldapConfigKind } from "../external-login/ldap/model.js"
import { authenticationSettingsKind } from "../external-login/model.js"
import { radiusConfigKind } from "../external-login/radius/model.js"
import { samlConfigKind } from "../external-login/saml/model.js"
import { thresholdsKind } from "../health/thresholds.js"
import { appliedRulesKind } from "../host-policy/model.js"
import { labelDimensionKind, labelKind } from "../labels/model.js"
import { orgSettingsKind } from "../org-settings/model.js"
import { networkKind, orgKind } from "../orgs/model.js"
import { pairingKeyKind, pairingProfileKind } from "../pairing/model.js"
import { permissionKind, principalKind } from "../permissions/model.js"
import { policyVersionKind } from "../provisioning/model.js"
import { policyKinds } from "../provisioning/policy-kinds.js"
import { sampleKind } from "../ransomware/model.js"
import { keyFingerprintKind, sealedSecretKind } from "../secrets/vault.js"
import { securityPrincipalKind } from "../security-principals/model.js"
import { workloadSettingsKind } from "../settings/model.js"
import { collectorFilterKind } from "../traffic/collector.js"
import { sessionKind, userKind } from "../users/model.js"
import { passwordPolicyKind } from "../users/password-policy.js"
import { discoveredVirtualServerKind } from "../virtual-servers/model.js"
import { serviceBindingKind } from "../virtual-services/model.js"
import { scanKind, vulnerabilityKind, vulnerabilityReportKind } from "../vulnerabilities/model.js"
import { workloadKind } from "../workloads/model.js"
import { counterKind, serverCounterKind } from "./counters.js"
import type { Kind } from "./Kind.js"

const all: ReadonlyArray<Kind> = [
  counterKind,
  serverCounterKind,
  orgKind,
  networkKind,

  userKind,
  sessionKind,
  passwordPolicyKind,
  apiKeyKind,
  serviceAccountKind,
  principalKind,
  permissionKind,

  authenticationSettingsKind,
  ldapConfigKind,
  radiusConfigKind,
  samlConfigKind,
  sealedSecretKind,
  keyFingerprintKind,

  pairingProfileKind,
  pairingKeyKind,
  agentCredentialKind,
  appliedRulesKind,

  containerClusterKind,
  clusterTokenKind,
  containerProfileKind,
  containerWorkloadKind,
  serviceBackendKind,

  collectorFilterKind,

  eventSettingsKind,
  syslogDestinationKind,
  listenOnlyKind,
  thresholdsKind,

  orgSettingsKind,
  sampleKind,
  vulnerabilityKind,
  vulnerabilityReportKind,
  scanKind,

  labelDimensionKind,
  labelKind,
  securityPrincipalKind,
  workloadKind,
  workloadSettingsKind,

  ...Object.values(policyKinds).flatMap((kind) => [kind, kind.active]),
  policyVersionKind,
  serviceBindingKind,
  discoveredVirtualServerKind,
  assertionKind,
  breachKind
]

/** Every kind of record, by the name under which it is stored. Those names are part of the stored format. */
export const kinds: ReadonlyMap<string, Kind> = new Map(all.map((kind) => [kind.name, kind]))
