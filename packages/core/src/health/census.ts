import { deletedKey } from "../catalog/Kind.js"
import type { Snapshot } from "../catalog/Snapshot.js"
import { View } from "../catalog/View.js"
import { firstOrg, orgKind } from "../orgs/model.js"
import { policyVersionKind } from "../provisioning/model.js"
import type { OrgId } from "../schema/ids.js"
import { workloadKind } from "../workloads/model.js"

/** The size of what the whole server holds. */
export interface Census {
  readonly revision: number
  readonly orgs: ReadonlyArray<{ readonly id: OrgId; readonly workloads: number; readonly policyVersion: number }>
}

/** Every figure is one that a table already knows, so a scrape scans nothing. */
export const censusOf = (snapshot: Snapshot): Census => ({
  revision: snapshot.head.revision,
  orgs: Array.from(new View(snapshot, firstOrg).table(orgKind).values(), ({ id }) => {
    const view = new View(snapshot, id)
    const workloads = view.table(workloadKind)
    const policyVersion = view.table(policyVersionKind).last()?.id ?? 0
    return { id, workloads: workloads.size - workloads.count(deletedKey), policyVersion }
  })
})
