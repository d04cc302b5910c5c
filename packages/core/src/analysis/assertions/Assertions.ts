import { Effect, Either } from "effect"
import { IllegalState, type Refusal } from "../../base/errors.js"
import { paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid } from "../../base/schema/parse.js"
import { compileAhead } from "../../evaluator/decisions/Policy.js"
import { EssentialTraffic } from "../../evaluator/meaning/essential.js"
import type { ServicePort } from "../../records/services.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import { crud, type Crud, extending, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { describedFilters, equals, externalDataFilters } from "../../store/resources/filters.js"
import { noDetails, Resource } from "../../store/resources/Resource.js"
import { readAtVersion } from "../../store/versions/at-version.js"
import type { AtVersion } from "../../store/versions/history.js"
import { type CounterExample, showCounterExample } from "./breaches.js"
import { Checker } from "./check.js"
import {
  type Assertion,
  AssertionId,
  AssertionInput,
  assertionKind,
  assertionLimit,
  type AssertionStatus
} from "./model.js"

export interface AssertionResult {
  readonly status: AssertionStatus
  readonly counterExample: CounterExample | null
}

const isNeighbourDiscovery = ({ proto, icmpType }: ServicePort): boolean =>
  icmpType !== null && EssentialTraffic.withoutServer.has("inbound", { proto, icmpType }, null)

export const assertions = new Resource({
  kind: assertionKind,
  capability: "assertions",
  input: AssertionInput,
  id: (tx) => AssertionId.make(tx.serial(assertionKind)),
  build: (fields, { tx, stored, previous }) => {
    const index = fields.reaches === "never" ? fields.services.findIndex(isNeighbourDiscovery) : -1
    if (index >= 0) return invalid(["services", index], "is neighbour discovery, which no policy can stop")
    return previous === undefined && tx.view.table(assertionKind).size >= assertionLimit
      ? Either.left(
          new IllegalState({
            code: "too_many_assertions",
            message: `An org holds at most ${assertionLimit} assertions`
          })
        )
      : Either.right({ ...fields, ...stored })
  },
  filters: {
    ...describedFilters,
    ...externalDataFilters,
    reaches: equals(AssertionInput.fields.reaches.from, ({ reaches }: Assertion) => reaches)
  },
  details: noDetails
})

export interface ShownAssertion extends ShownBy<typeof assertions> {}
export interface AssertionQuery extends QueryOf<typeof assertions> {}

type Operations = Crud<AssertionId, ShownAssertion, AssertionQuery, AssertionInput>

/** Statements about what can and cannot be reached. A provision that would break one is refused. */
export class Assertions extends Effect.Service<Assertions>()("firebreak/Assertions", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity

    const check = (orgId: OrgId, id: AssertionId, at?: AtVersion): Read<AssertionResult, Refusal> =>
      Effect.gen(function* () {
        const reading = yield* readAtVersion(store, orgId, ["assertions", "read"], at, "active")
        const assertion = yield* assertions.find(reading, id)
        yield* compileAhead(reading.view)
        const checker = new Checker(reading.view, server)
        const finding = yield* paced(() => checker.check(assertion))
        const { evaluator } = checker
        return {
          status: finding.status,
          counterExample: finding.status === "broken" ? showCounterExample(reading, { ...finding, evaluator }) : null
        }
      })

    return extending<Operations>(crud(store, assertions))({
      /** Checks an assertion, enabled or not, against the active policy or another version. */
      check
    })
  })
}) {}
