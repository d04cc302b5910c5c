import { agentCredentialKind } from "../agents/model.js"
import type { Kind } from "../catalog/Kind.js"
import { appliedRulesKind } from "../host-policy/model.js"
import { pairingKeyKind, pairingProfileKind } from "../pairing/model.js"

export const agentsKinds: ReadonlyArray<Kind> = [
  pairingProfileKind,
  pairingKeyKind,
  agentCredentialKind,
  appliedRulesKind
]
