import { Either } from "effect"
import { forbidden } from "../access/Access.js"
import type { Reach } from "../access/Reach.js"
import { coveringRules } from "../decisions/answers.js"
import type { CompiledRule } from "../decisions/compile.js"
import type { Evaluator } from "../decisions/Evaluator.js"
import { referenceToRule } from "../decisions/matched-rules.js"
import { askedEntries } from "../decisions/questions.js"
import type { Ruled } from "../resources/Resource.js"
import { invalid, under } from "../schema/parse.js"
import { type Asked, CoverageEnds, type Probe } from "./CoverageEnds.js"
import type { Coverage, CoverageRequest, CoverageService } from "./model.js"

const coverageOf = (evaluator: Evaluator, from: Asked, to: Asked, service: CoverageService): Ruled<Coverage> =>
  Either.map(askedEntries(evaluator, { source: {}, destination: {}, ...service }), (asked) => {
    const between = (sources: ReadonlyArray<Probe>, destinations: ReadonlyArray<Probe>): Array<CompiledRule> => {
      let common: Array<CompiledRule> | undefined
      for (const source of sources) {
        for (const destination of destinations) {
          const details = { ...service, fqdn: destination.fqdn }
          const rules = new Set(coveringRules(evaluator, [[source, destination]], asked, details))
          common = (common ?? [...rules]).filter((rule) => rules.has(rule))
          if (common.length === 0) return common
        }
      }
      return common ?? []
    }
    const ways = to.ways(service.osType)
    const found = from.ways(undefined).flatMap((sources) => ways.flatMap((targets) => between(sources, targets)))
    const covering = evaluator.policy.inOrder(new Set(found))
    const doing = (action: CompiledRule["action"]): Coverage["rules"] =>
      covering.filter((rule) => rule.action === action).map(referenceToRule)
    return { rules: doing("allow"), denyRules: doing("deny"), overrideDenyRules: doing("override_deny") }
  })

/** Answers coverage requests. A caller with a limited scope may ask only those with an end inside it. */
export const coverer = (
  evaluator: Evaluator,
  reach: Reach
): ((request: typeof CoverageRequest.Type) => Ruled<ReadonlyArray<Coverage>>) => {
  const ends = new CoverageEnds(evaluator)
  return ({ source, destination, services, resolveLabelsAs }) =>
    Either.gen(function* () {
      if (source.virtualServer !== undefined) return yield* invalid("source", "cannot be a `virtualServer`")
      const from = yield* Either.mapLeft(ends.of(source, resolveLabelsAs.source), under("source"))
      const to = yield* Either.mapLeft(ends.of(destination, resolveLabelsAs.destination), under("destination"))
      if (!reach.coversLabels(from.labels) && !reach.coversLabels(to.labels))
        return yield* forbidden(["policy", "read"])
      return yield* Either.all(
        services.map((service, index) =>
          Either.mapLeft(coverageOf(evaluator, from, to, service), under("services", index))
        )
      )
    })
}
