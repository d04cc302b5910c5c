import {
  anyIpList,
  type BoundaryId,
  type DenyRuleId,
  type IpListId,
  type LabelGroupId,
  type LabelId,
  type RuleId,
  type RuleSetId,
  type ServiceId,
  type UserId,
  type VirtualServerId,
  type VirtualServiceId,
  type WorkloadId
} from "@firebreak/core"
import type { Names as NotationNames, Register } from "@firebreak/core/internal"

export interface Account {
  readonly username: string
  readonly password: string
  readonly apiKey: { readonly authUsername: string; readonly secret: string }
}

export interface EstateUser extends Account {
  readonly id: UserId
}

/** Finds the id of what has that name in the org. An unknown name throws `InvalidInput`. */
export interface EstateIds {
  /** Takes `key=value`. */
  readonly label: (name: string) => LabelId
  readonly labelGroup: (name: string) => LabelGroupId
  readonly workload: (name: string) => WorkloadId
  readonly service: (name: string) => ServiceId
  readonly ipList: (name: string) => IpListId
  readonly virtualService: (name: string) => VirtualServiceId
  readonly virtualServer: (name: string) => VirtualServerId
  readonly ruleSet: (name: string) => RuleSetId
  readonly rule: (name: string) => RuleId
  readonly denyRule: (name: string) => DenyRuleId
  readonly boundary: (name: string) => BoundaryId
  /** A user that the estate has made, with its credentials. */
  readonly user: (username: string) => EstateUser
}

type Registers = { readonly [K in keyof EstateIds]: Register<ReturnType<EstateIds[K]>> }

/** What the notation's readers need, with registers that grow as the estate is built. */
export type Names = Registers & Omit<NotationNames, keyof Registers> & { readonly groupKeys: Map<LabelGroupId, string> }

export const idsOf = (names: () => Names): EstateIds => ({
  label: (name) => names().label.find(name),
  labelGroup: (name) => names().labelGroup.find(name),
  workload: (name) => names().workload.find(name),
  service: (name) => names().service.find(name),
  ipList: (name) => (name === "any" && !names().ipList.has(name) ? anyIpList : names().ipList.find(name)),
  virtualService: (name) => names().virtualService.find(name),
  virtualServer: (name) => names().virtualServer.find(name),
  ruleSet: (name) => names().ruleSet.find(name),
  rule: (name) => names().rule.find(name),
  denyRule: (name) => names().denyRule.find(name),
  boundary: (name) => names().boundary.find(name),
  user: (name) => names().user.find(name)
})
