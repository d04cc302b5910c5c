import type { Id } from "../../base/schema/ids.js"
import { quoted } from "../../base/yaml/write.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { claimKey, type Kind, type Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { ipListKind } from "../../records/ip-lists.js"
import { labelGroupKind } from "../../records/label-groups.js"
import { type Label, labelKind, valueClaim } from "../../records/labels.js"
import { mistake } from "../../records/notation/mistakes.js"
import { type Names, namesIn, Register } from "../../records/notation/Names.js"
import { serviceKind } from "../../records/services.js"
import { virtualServerKind } from "../../records/virtual-servers.js"
import { virtualServiceKind } from "../../records/virtual-services.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Matching } from "./matching.js"
import { nameOf } from "./sections.js"

export const findLabel = (view: View, label: Pick<Label, "key" | "value">): Label | undefined =>
  view.table(labelKind).first(claimKey(valueClaim(label)))

/** What the org has beside its policy, and a rule may name. */
export type InventoryNames = Pick<Names, "workload" | "userGroup" | "network">

/** A workload that the caller may not read looks the same as one that does not exist. */
export const inventoryNames = (reading: Reading): InventoryNames => {
  const names = namesIn(reading.view)
  const find = (name: string) => {
    const id = names.workload.get(name)
    const workload = id && reading.view.table(workloads.kind).get(id)
    if (workload && workloads.may(reading, "read", workload)) return names.workload.find(name)
    throw mistake(`names the workload ${quoted(name)}, which does not exist`)
  }
  return { ...names, workload: { ...names.workload, find } }
}

/**
 * What names mean in the files: their own objects as they are written, and else the active policy's that stay. Nobody's
 * pending rename or new object counts, since an apply provisions neither.
 */
export class FileNames {
  private readonly own = new Map<string, Id>()

  constructor(
    /** The org before the files, as the caller may read it. */
    private readonly before: Reading,
    private readonly matchings: ReadonlyArray<Matching>
  ) {}

  add(kind: Kind, name: string, id: Id): void {
    this.own.set(`${kind.name} ${name}`, id)
  }

  /** `current` gives the org as far as the files have been written. */
  names(current: () => View, inventory: InventoryNames): Names {
    const labelOf = (name: string): Label | undefined => {
      const [, key = "", value = ""] = /^([^=]*)=(.*)$/s.exec(name) ?? []
      return findLabel(current(), { key, value })
    }
    const findLabelId = (name: string): Label["id"] => {
      const label = labelOf(name)
      if (label !== undefined) return label.id
      throw mistake(`names the label ${quoted(name)}, which does not exist. To create it, list it under \`labels\``)
    }
    return {
      workload: inventory.workload,
      userGroup: inventory.userGroup,
      network: inventory.network,
      label: { find: findLabelId, get: (name) => labelOf(name)?.id },
      labelGroup: this.finder(labelGroupKind),
      service: this.finder(serviceKind),
      ipList: this.finder(ipListKind),
      virtualService: this.finder(virtualServiceKind),
      virtualServer: this.finder(virtualServerKind),
      keyOfGroup: (id) => current().table(labelGroupKind).get(id)?.key
    }
  }

  private finder<A extends Stored>(
    kind: Kind<A>
  ): { find: (name: string) => A["id"]; get: (name: string) => A["id"] | undefined } {
    const matching = this.matchings.find(({ section }) => section.kind === kind)
    if (matching === undefined) throw new Error(`No section holds the kind ${kind.name}`)
    const { section, others, left, matches } = matching
    const isReadable = (record: Stored): boolean => section.resource.may(this.before, "read", record)
    const staying = new Register<Id>(
      section.noun,
      others.filter(isReadable).map((record) => [nameOf(record), record.id])
    )
    const whyNot = (name: string): string | undefined => {
      if (matches.some(({ entry }) => entry.name === name)) return "which would then contain itself"
      if (left.some(({ objectName }) => objectName === name)) return "which has left the files"
      const isPending = this.before.view
        .table(kind)
        .allLive()
        .some((record) => nameOf(record) === name && isReadable(record))
      return isPending ? "which is only in the draft. Provision it, or put it in the files" : undefined
    }
    const own = (name: string): Id | undefined => this.own.get(`${kind.name} ${name}`)
    return {
      get: (name) => own(name) ?? staying.get(name),
      find: (name) => {
        const why = own(name) !== undefined || staying.has(name) ? undefined : whyNot(name)
        if (why !== undefined) throw mistake(`names the ${section.noun} ${quoted(name)}, ${why}`)
        return own(name) ?? staying.find(name)
      }
    }
  }
}
