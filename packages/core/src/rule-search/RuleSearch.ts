import { Effect, Either } from "effect"
import { type Read, Store } from "../catalog/Store.js"
import { Evaluator } from "../decisions/Evaluator.js"
import type { Refusal } from "../errors.js"
import { type AtVersion, readAt, withoutVersion } from "../provisioning/history.js"
import { breathe } from "../runtime/breathe.js"
import { ServerIdentity } from "../runtime/ServerIdentity.js"
import type { OrgId } from "../schema/ids.js"
import { parse, under } from "../schema/parse.js"
import { coverer } from "./coverage.js"
import { type Coverage, type CoverageRequest, CoverageRequests, type FoundRules, RuleQuery } from "./model.js"
import { searchRules } from "./search.js"

const permission = ["policy", "read"] as const
const parseQuery = parse(RuleQuery)
const parseRequests = parse(CoverageRequests)
const servicesPerBatch = 500

/** Finds rules by what they say and by what they cover. Each method reads the draft unless it is given a version. */
export class RuleSearch extends Effect.Service<RuleSearch>()("firebreak/RuleSearch", {
  dependencies: [Store.Default],
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity

    return {
      search: (orgId: OrgId, input: RuleQuery & AtVersion = {}): Read<FoundRules, Refusal> =>
        Effect.flatMap(readAt(store, orgId, permission, input), (reading) =>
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
          const { view, access } = yield* readAt(store, orgId, permission, at)
          const requests = yield* parseRequests(inputs)
          const cover = coverer(new Evaluator(view, server), yield* access.require(permission))
          const answers: Array<ReadonlyArray<Coverage>> = []
          let batch = 0
          for (const [index, request] of requests.entries()) {
            answers.push(yield* Either.mapLeft(cover(request), under(index)))
            batch += request.services.length
            if (batch < servicesPerBatch) continue
            batch = 0
            yield* breathe
          }
          return answers
        })
    }
  })
}) {}
