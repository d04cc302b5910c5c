import { Effect, Either } from "effect"
import type { Refusal, OrRefusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { under } from "../../base/schema/parse.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import { scanKind, VulnerabilityId, VulnerabilityInput, vulnerabilityKind } from "../../records/vulnerabilities.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { checkBulkSize } from "../../store/resources/bulk.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { asGiven, noDetails, Resource } from "../../store/resources/Resource.js"
import { checkRevision, type Conditions, unstored } from "../../store/resources/revise.js"

/** Takes a vulnerability out of every report, and leaves their other detections. */
const forget = (tx: Transaction, id: VulnerabilityId): void => {
  for (const scan of tx.view.table(scanKind).find(referenceKey({ kind: vulnerabilityKind.name, id }))) {
    const detections = scan.detections.filter(({ vulnerability }) => vulnerability !== id)
    if (detections.length === 0) tx.remove(scanKind, scan.id)
    else tx.put(scanKind, { ...scan, ...tx.updated(scan), detections })
  }
}

const vulnerabilities = new Resource({
  kind: vulnerabilityKind,
  capability: "objects",
  input: VulnerabilityInput,
  id: (_, { referenceId }) => VulnerabilityId.make(referenceId),
  build: asGiven,
  filters: {},
  details: noDetails,
  onDelete: ({ id }, tx) => Either.right(forget(tx, id))
})

export interface Upserted {
  readonly id: VulnerabilityId
  readonly status: "created" | "updated"
}

const upsert = (
  tx: Transaction,
  input: VulnerabilityInput,
  fields: typeof VulnerabilityInput.Type,
  conditions: Conditions | undefined
): OrRefusal<Upserted> => {
  const id = VulnerabilityId.make(fields.referenceId)
  return tx.view.table(vulnerabilityKind).get(id) === undefined
    ? checkRevision(unstored, conditions).pipe(
        Either.flatMap(() => vulnerabilities.insert(tx, fields)),
        Either.map(() => ({ id, status: "created" }))
      )
    : Either.map(vulnerabilities.update(tx, id, input, conditions), () => ({ id, status: "updated" }))
}

export interface ShownVulnerability extends ShownBy<typeof vulnerabilities> {}
export interface VulnerabilityQuery extends QueryOf<typeof vulnerabilities> {}

type Operations = Crud<VulnerabilityId, ShownVulnerability, VulnerabilityQuery, VulnerabilityInput>

/** The flaws that scanners know, each under the scanner's own id. */
export class Vulnerabilities extends Effect.Service<Vulnerabilities>()("firebreak/Vulnerabilities", {
  effect: Effect.map(Store, (store) => {
    const { list, get, delete: remove }: Operations = crud(store, vulnerabilities)
    const put = (tx: Transaction, input: VulnerabilityInput, conditions?: Conditions): OrRefusal<Upserted> =>
      Either.flatMap(vulnerabilities.parse(input), (fields) => upsert(tx, input, fields, conditions))
    return {
      /** Lists the vulnerabilities that the org's scanners know. */
      list,
      /** Gives one vulnerability. */
      get,
      /** Deletes a vulnerability. Its detections go with it. */
      delete: remove,

      /** Creates the vulnerability, or changes those of its fields that the input gives. */
      put: (orgId: OrgId, input: VulnerabilityInput, conditions?: Conditions): Write<Upserted, Refusal> =>
        store.write(orgId, vulnerabilities.operation("update"), (tx) => put(tx, input, conditions)),

      /** Like `put`, for all of the inputs or none. */
      putAll: (orgId: OrgId, inputs: ReadonlyArray<VulnerabilityInput>): Write<ReadonlyArray<Upserted>, Refusal> =>
        store.write(orgId, vulnerabilities.operation("create"), (tx) =>
          Either.flatMap(checkBulkSize(inputs), () =>
            Either.all(Array.from(inputs, (input, index) => Either.mapLeft(put(tx, input), under(index))))
          )
        )
    }
  })
}) {}
