import { Either } from "effect"
import { Forbidden, Unauthenticated } from "../../base/errors.js"
import { hashSecret } from "../../base/hashing.js"
import { randomHex } from "../../base/runtime/Entropy.js"
import { OrgId } from "../../base/schema/ids.js"
import type { Snapshot } from "../../records/catalog/Snapshot.js"
import { View } from "../../records/catalog/View.js"
import {
  type ClusterId,
  clusterTokenKind,
  type ContainerCluster,
  containerClusterKind,
  tokenIndex
} from "../../records/containers.js"
import type { Caller } from "../../store/access/Caller.js"
import type { Transaction } from "../../store/catalog/Transaction.js"

/** Makes the cluster's token, in the place of any that it had. The token names its org, as the protocol's path does not. */
export const issueToken = (tx: Transaction, id: ClusterId): string => {
  const token = `${tx.orgId}_${randomHex(tx.circumstances.entropy, 64)}`
  tx.put(clusterTokenKind, { ...tx.created(id), hash: hashSecret(token) })
  return token
}

/** A cluster holds no grant, so all it can do is report on itself. */
export const authenticateCluster = (snapshot: Snapshot, token: string): Either.Either<Caller, Unauthenticated> => {
  if (typeof token !== "string") return Either.left(new Unauthenticated())
  const [, org = "1"] = /^([1-9]\d{0,14})_/.exec(token) ?? []
  const view = new View(snapshot, OrgId.make(Number(org)))
  const issued = view.table(clusterTokenKind).first(tokenIndex(hashSecret(token)))
  const cluster = issued && view.table(containerClusterKind).get(issued.id)
  return cluster === undefined
    ? Either.left(new Unauthenticated())
    : Either.right({ type: "container_cluster", id: cluster.id, name: cluster.name, homeOrg: view.orgId, grants: [] })
}

export const callingCluster = (view: View, { type, id }: Caller): Either.Either<ContainerCluster, Forbidden> =>
  Either.fromNullable(
    type === "container_cluster" && id !== null ? view.table(containerClusterKind).get(id) : undefined,
    () => new Forbidden({ permission: "container_cluster" })
  )
