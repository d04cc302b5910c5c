import { Either } from "effect"
import type { NotFound, OrRefusal } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { timestampOf } from "../../base/runtime/time.js"
import { notFound, type View } from "../../records/catalog/View.js"
import { checkRegion } from "../../records/regions.js"
import { type Managed, type WorkloadId, workloadKind } from "../../records/workloads.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { type Conditions, reviseInSteps } from "../../store/resources/revise.js"
import { noteRegionUse } from "../agents/region-use.js"
import { amend, requireManaged, setAgentStatus } from "../agents/transitions.js"
import { workloads } from "../workloads/resource.js"
import { type Upgrade, type Ven, venOf, type VenPatch } from "./model.js"

export const requireVen = (view: View, id: WorkloadId): Either.Either<Ven, NotFound> =>
  Either.fromNullable(Either.getOrUndefined(Either.map(view.require(workloadKind, id), venOf)), () =>
    notFound("ven", id)
  )

/** The workload of a VEN that is installed, if the caller may change it. */
const findInstalled = (tx: Transaction, id: WorkloadId): OrRefusal<Managed> =>
  requireVen(tx.view, id).pipe(
    Either.flatMap(({ workload }) => workloads.authorize(tx, "write", workload)),
    Either.flatMap(requireManaged)
  )

export const updateVen = (
  tx: Transaction,
  id: WorkloadId,
  patch: VenPatch,
  conditions?: Conditions
): OrRefusal<Managed> =>
  Either.flatMap(findInstalled(tx, id), (workload) =>
    reviseInSteps(tx, [workloadKind, workload], conditions, (): OrRefusal<Managed> => {
      const { agent } = workload
      const { name = agent.name, description = agent.description, targetPceFqdn = agent.targetPceFqdn, status } = patch
      const { forwardedTraffic = agent.forwardedTraffic } = patch
      const isNewTarget = targetPceFqdn && targetPceFqdn !== agent.targetPceFqdn
      const known = isNewTarget ? checkRegion(tx.view, "targetPceFqdn", targetPceFqdn) : Either.void
      if (Either.isLeft(known)) return Either.left(known.left)
      if (isNewTarget) noteRegionUse(tx, targetPceFqdn)
      const amended = amend(tx, workload, { name, description, targetPceFqdn: targetPceFqdn || null, forwardedTraffic })
      return status === undefined ? Either.right(amended) : setAgentStatus(tx, amended, status)
    })
  )

export const upgradeVen = (
  tx: Transaction,
  id: WorkloadId,
  order: Omit<typeof Upgrade.Type, "vens">
): OrRefusal<WorkloadId> =>
  Either.flatMap(findInstalled(tx, id), (workload) => {
    const { release, upgradeTimeoutSeconds, dryRun } = order
    const { version, venType } = workload.agent
    if (version === release) return illegal("ven_already_at_release", `VEN ${id} runs ${release} already`)
    if (venType === "containerized")
      return illegal("ven_containerized", `VEN ${id} is upgraded with its container image`)
    const expiresAt = timestampOf(tx.circumstances.nowMillis + upgradeTimeoutSeconds * 1000)
    if (!dryRun) amend(tx, workload, { upgrade: { release, expiresAt } })
    return Either.right(id)
  })
