import { Either } from "effect"
import { type OrRefusal, type Refusal, Unavailable } from "../../../base/errors.js"
import { illegal } from "../../../base/illegal.js"
import { sameData } from "../../../base/runtime/sameData.js"
import type { View } from "../../../records/catalog/View.js"
import { type Workload, workloadKind } from "../../../records/workloads.js"
import { Reach } from "../../../store/access/Reach.js"
import { type Admission, oneTimeTerms } from "../model.js"
import { type Identity, type PairingAuthority, pairingAuthorityKind } from "./model.js"

/** A host's identity, and the authorities against which it was checked. */
export interface Proven {
  readonly identity: Identity
  readonly authorities: ReadonlyArray<PairingAuthority>
}

const fields = { certificate: "distinguished_name", kerberos: "service_principal_name" }

const workloadNamed = (view: View, { type, name, indexKey }: Identity): OrRefusal<Workload> => {
  const [only, ...others] = view.table(workloadKind).find(indexKey)
  if (only === undefined) return illegal("workload_not_named", `No workload has the ${fields[type]} "${name}"`)
  if (others.length === 0) return Either.right(only)
  const some = [only, ...others.slice(0, 4)].map(({ id }) => id).join(", ")
  return illegal(
    "workload_named_twice",
    `${others.length + 1} workloads have the ${fields[type]} "${name}", such as ${some}`
  )
}

const revisionsOf = (authorities: ReadonlyArray<PairingAuthority>): Array<string> =>
  authorities.map(({ id, revision }) => `${id} ${revision}`)

/**
 * Lets a host in as the workload that names it, with that workload's own labels and settings. `former` is the workload
 * whose agent's credentials the host has shown. Without those, a copy of a certificate cannot displace a paired host.
 */
export const admitByName = (
  view: View,
  { identity, authorities }: Proven,
  former: Workload | undefined
): Either.Either<Admission, Refusal | Unavailable> =>
  Either.gen(function* () {
    if (!sameData(revisionsOf(authorities), revisionsOf(view.table(pairingAuthorityKind).allLive()))) {
      const message = "The org's authorities changed while the host was being checked. Try again"
      return yield* Either.left(new Unavailable({ code: "authorities_changed", message }))
    }
    const { type, name, authority, serial } = identity
    const workload = yield* workloadNamed(view, identity)
    if (workload.agent !== null && workload.id !== former?.id) {
      const remedy = "Unpair it first, or pair with a key for that workload"
      return yield* illegal("workload_has_agent", `The workload of "${name}" has an agent already. ${remedy}`)
    }
    const { enforcementMode, visibilityLevel, logTraffic } = workload
    const info = { workload: workload.id, activationType: type, name, authority: authority.name, serial }
    const event = "agent.credential_accepted"
    return {
      activationType: type,
      profile: { ...oneTimeTerms, enforcementMode, visibilityLevel, logTraffic },
      reach: Reach.everything,
      workload,
      record: (tx) => tx.raise({ type: event, notifications: [{ type: event, info }] })
    } satisfies Admission
  })
