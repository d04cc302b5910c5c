import { Effect, Either } from "effect"
import type { Refusal } from "../../base/errors.js"
import { paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { parseInSlices } from "../../base/schema/slices.js"
import { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { compileAhead } from "../../evaluator/decisions/Policy.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import { readAtVersion } from "../../store/versions/at-version.js"
import { type AtVersion, onlyVersion, withoutVersion } from "../../store/versions/history.js"
import { cover } from "./coverage.js"
import { type Coverage, type CoverageRequest, CoverageRequests, type FoundRules, RuleQuery } from "./model.js"
import { searchRules } from "./search.js"

const permission = ["policy", "read"] as const
const parseQuery = parse(RuleQuery)
const parseRequests = parseInSlices(CoverageRequests)

/** Finds rules by what they say and by what they cover. Each method reads the draft unless it is given a version. */
export class RuleSearch extends Effect.Service<RuleSearch>()("firebreak/RuleSearch", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity

    return {
      /** Finds the rules that match a query, across all rulesets. */
      search: (orgId: OrgId, input: RuleQuery & AtVersion = {}): Read<FoundRules, Refusal> =>
        Effect.flatMap(readAtVersion(store, orgId, permission, onlyVersion(input)), (reading) =>
          Either.flatMap(parseQuery(withoutVersion(input)), (query) => searchRules(reading, query))
        ),

      /**
       * For each service of each request, the rules that match all of it between all of the two ends. They match on
       * paper, whatever the hosts' modes and states.
       */
      coverage: (
        orgId: OrgId,
        inputs: ReadonlyArray<CoverageRequest>,
        at?: AtVersion
      ): Read<ReadonlyArray<ReadonlyArray<Coverage>>, Refusal> =>
        Effect.gen(function* () {
          const { view, access } = yield* readAtVersion(store, orgId, permission, at)
          const requests = yield* yield* paced(() => parseRequests(inputs))
          const reach = yield* access.require(permission)
          yield* compileAhead(view)
          return yield* Effect.flatten(paced(() => cover(new Evaluator(view, server), reach, requests)))
        })
    }
  })
}) {}
