import { accessRestrictionKind } from "../accounts/access-restrictions/model.js"
import { apiKeyKind, serviceAccountKind } from "../accounts/api-keys/model.js"
import { ldapConfigKind } from "../accounts/external-login/ldap/model.js"
import { authenticationSettingsKind } from "../accounts/external-login/model.js"
import { radiusConfigKind } from "../accounts/external-login/radius/model.js"
import { samlConfigKind } from "../accounts/external-login/saml/model.js"
import { permissionKind, principalKind } from "../accounts/permissions/model.js"
import { sessionKind, userKind } from "../accounts/users/model.js"
import { passwordPolicyKind } from "../accounts/users/password-policy.js"
import { assertionKind, breachKind } from "../analysis/assertions/model.js"
import { ownershipKind } from "../analysis/policy-files/ownership.js"
import { acceptanceKind } from "../analysis/preview/acceptance.js"
import { sampleKind } from "../analysis/ransomware/model.js"
import { appliedRulesKind } from "../evaluator/host-policy/model.js"
import { orgSettingsKind } from "../inventory/org-settings/model.js"
import { pairingAuthorityKind } from "../inventory/pairing/credentials/model.js"
import { pairingKeyKind, pairingProfileKind } from "../inventory/pairing/model.js"
import { workloadSettingsKind } from "../inventory/settings/model.js"
import { syslogDestinationKind } from "../operations/events/syslog/model.js"
import { thresholdsKind } from "../operations/health/thresholds.js"
import { addressHistoryKind } from "../records/address-history.js"
import { agentCredentialKind } from "../records/agents.js"
import { counterKind, serverCounterKind } from "../records/catalog/counters.js"
import type { Kind } from "../records/catalog/Kind.js"
import {
  clusterTokenKind,
  containerClusterKind,
  containerProfileKind,
  containerWorkloadKind,
  serviceBackendKind
} from "../records/containers.js"
import { labelDimensionKind, labelKind } from "../records/labels.js"
import { networkKind, orgKind } from "../records/orgs.js"
import { policyKinds } from "../records/policy-kinds.js"
import { policyVersionKind } from "../records/policy-versions.js"
import { quarantineSettingsKind } from "../records/quarantine-settings.js"
import { regionKind, regionProgressKind, regionUseKind } from "../records/regions.js"
import { secureConnectAuthorityKind } from "../records/secure-connect.js"
import { securityPrincipalKind } from "../records/security-principals.js"
import { discoveredVirtualServerKind } from "../records/virtual-servers.js"
import { serviceBindingKind } from "../records/virtual-services.js"
import { scanKind, vulnerabilityKind, vulnerabilityReportKind } from "../records/vulnerabilities.js"
import { workloadKind } from "../records/workloads.js"
import { eventSettingsKind } from "../store/audit/settings.js"
import { listenOnlyKind } from "../store/catalog/listen-only.js"
import { keyFingerprintKind, sealedSecretKind } from "../store/secrets/vault.js"
import { collectorFilterKind } from "../traffic/collector.js"
import { flowImportKind } from "../traffic/imports/model.js"

const all: ReadonlyArray<Kind> = [
  counterKind,
  serverCounterKind,
  orgKind,
  networkKind,
  regionKind,
  regionProgressKind,
  regionUseKind,

  userKind,
  sessionKind,
  passwordPolicyKind,
  apiKeyKind,
  serviceAccountKind,
  principalKind,
  permissionKind,
  accessRestrictionKind,

  authenticationSettingsKind,
  ldapConfigKind,
  radiusConfigKind,
  samlConfigKind,
  sealedSecretKind,
  keyFingerprintKind,

  pairingProfileKind,
  pairingKeyKind,
  pairingAuthorityKind,
  agentCredentialKind,
  appliedRulesKind,
  secureConnectAuthorityKind,

  containerClusterKind,
  clusterTokenKind,
  containerProfileKind,
  containerWorkloadKind,
  serviceBackendKind,

  collectorFilterKind,
  addressHistoryKind,
  flowImportKind,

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
  quarantineSettingsKind,

  ...Object.values(policyKinds).flatMap((kind) => [kind, kind.active]),
  policyVersionKind,
  serviceBindingKind,
  discoveredVirtualServerKind,
  assertionKind,
  breachKind,
  ownershipKind,
  acceptanceKind
]

/** Every kind of record, by the name under which it is stored. Those names are part of the stored format. */
export const kinds: ReadonlyMap<string, Kind> = new Map(all.map((kind) => [kind.name, kind]))
