import {
  type BoundaryId,
  type DenyRuleId,
  InvalidInput,
  type IpListId,
  type LabelGroupId,
  type LabelId,
  type RuleId,
  type RuleSetId,
  type ServiceId,
  type VirtualServerId,
  type VirtualServiceId,
  type WorkloadId
} from "@firebreak/core"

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
}

export const mistake = (reason: string): InvalidInput => new InvalidInput({ path: [], reason })

/** The ids of one kind of record, by name. */
export class Register<Id> extends Map<string, Id> {
  constructor(
    private readonly kind: string,
    entries: ReadonlyArray<readonly [string, Id]>
  ) {
    super(entries)
  }

  readonly find = (name: string): Id => {
    const id = this.get(name)
    if (id === undefined) throw mistake(`names the ${this.kind} "${name}", which does not exist`)
    return id
  }
}

export type Names = { readonly [K in keyof EstateIds]: Register<ReturnType<EstateIds[K]>> }

export const idsOf = (names: Names): EstateIds => ({
  label: names.label.find,
  labelGroup: names.labelGroup.find,
  workload: names.workload.find,
  service: names.service.find,
  ipList: names.ipList.find,
  virtualService: names.virtualService.find,
  virtualServer: names.virtualServer.find,
  ruleSet: names.ruleSet.find,
  rule: names.rule.find,
  denyRule: names.denyRule.find,
  boundary: names.boundary.find
})
