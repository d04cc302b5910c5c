/**
 * Finds the rules that match every connection between two ends, each of which may be a set of hosts or addresses.
 *
 * 1. `CoverageEnds` turns an end into a few sample ends, called probes, that stand for all of it.
 * 2. The evaluator matches each probe of the source with each of the destination.
 * 3. A rule covers the request if it matched in every one of those pairs.
 */
import { Either } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { derived } from "../../base/runtime/derived.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { invalid, under } from "../../base/schema/parse.js"
import { coveringRules } from "../../evaluator/decisions/answers.js"
import { type CompiledRule, referenceToRule } from "../../evaluator/decisions/compile.js"
import type { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { askedEntries } from "../../evaluator/decisions/questions.js"
import type { View } from "../../records/catalog/View.js"
import { serviceKind } from "../../records/services.js"
import { forbidden } from "../../store/access/Access.js"
import type { Reach } from "../../store/access/Reach.js"
import { type Asked, CoverageEnds, type Probe } from "./CoverageEnds.js"
import type { Coverage, CoverageRequest, CoverageService } from "./model.js"

/** An answer names a rule once for each service that it covers, so it could be far larger than the policy. */
const mostMentions = 2_000_000

const referenceTo = derived(referenceToRule)

function* coverageOf(evaluator: Evaluator, [from, to]: Ends, service: CoverageService): Paced<OrRefusal<Coverage>> {
  const asked = askedEntries(evaluator, { source: {}, destination: {}, ...service })
  if (Either.isLeft(asked)) return Either.left(asked.left)
  const entries = asked.right

  function* between(sources: ReadonlyArray<Probe>, destinations: ReadonlyArray<Probe>): Paced<Array<CompiledRule>> {
    let common: Array<CompiledRule> | undefined
    for (const source of sources) {
      for (const destination of destinations) {
        const details = { ...service, fqdn: destination.fqdn }
        const rules = new Set(coveringRules(evaluator, [[source, destination]], entries, details))
        common = (common ?? [...rules]).filter((rule) => rules.has(rule))
        if (common.length === 0) return common
        yield
      }
    }
    return common ?? []
  }

  const found = new Set<CompiledRule>()
  for (const sources of from.ways(undefined)) {
    for (const targets of to.ways(service.osType)) for (const rule of yield* between(sources, targets)) found.add(rule)
  }
  const covering = evaluator.policy.inOrder(found)
  const doing = (action: CompiledRule["action"]): Coverage["rules"] =>
    covering.filter((rule) => rule.action === action).map((rule) => referenceTo(rule))
  return Either.right({ rules: doing("allow"), denyRules: doing("deny"), overrideDenyRules: doing("override_deny") })
}

/** Gives two services one key if the policy cannot tell them apart. All programs that it does not name are alike to it. */
const serviceKeys = (view: View): ((service: CoverageService) => string) => {
  const programs = [...view.table(serviceKind).values()].flatMap(({ windowsServices }) => windowsServices)
  const named = new Set(
    programs.flatMap((entry) => [entry.processName?.toLowerCase(), entry.serviceName?.toLowerCase()])
  )
  const keyOf = (name: string | undefined): string | boolean =>
    name !== undefined && (named.has(name.toLowerCase()) ? name.toLowerCase() : true)
  return ({ processName, windowsServiceName, ...rest }) =>
    JSON.stringify([rest, keyOf(processName), keyOf(windowsServiceName)])
}

type Ends = readonly [from: Asked, to: Asked]
type Request = typeof CoverageRequest.Type

/** A caller with a limited scope may ask only about connections with an end inside it. */
const endsOf = (ends: CoverageEnds, reach: Reach, request: Request): OrRefusal<Ends> =>
  Either.gen(function* () {
    const { source, destination, resolveLabelsAs } = request
    if (source.virtualServer !== undefined) return yield* invalid("source", "cannot be a `virtualServer`")
    const from = yield* Either.mapLeft(ends.of(source, resolveLabelsAs.source), under("source"))
    const to = yield* Either.mapLeft(ends.of(destination, resolveLabelsAs.destination), under("destination"))
    const isInside = reach.coversLabels(from.labels) || reach.coversLabels(to.labels)
    return isInside ? ([from, to] as const) : yield* forbidden(["policy", "read"])
  })

/** Answers each service of each request, or gives the first refusal. */
export function* cover(
  evaluator: Evaluator,
  reach: Reach,
  requests: ReadonlyArray<Request>
): Paced<OrRefusal<ReadonlyArray<ReadonlyArray<Coverage>>>> {
  const ends = new CoverageEnds(evaluator)
  const keyOf = serviceKeys(evaluator.view)
  const answers: Array<Array<Coverage>> = []
  let mentions = 0
  for (const [index, request] of requests.entries()) {
    yield
    const asked = endsOf(ends, reach, request)
    if (Either.isLeft(asked)) return Either.left(under(index)(asked.left))
    const known = new Map<string, OrRefusal<Coverage>>()
    const row: Array<Coverage> = []
    for (const [place, service] of request.services.entries()) {
      const key = keyOf(service)
      const coverage = known.get(key) ?? (yield* coverageOf(evaluator, asked.right, service))
      known.set(key, coverage)
      if (Either.isLeft(coverage)) return Either.left(under(index, "services", place)(coverage.left))
      const { rules, denyRules, overrideDenyRules } = coverage.right
      mentions += rules.length + denyRules.length + overrideDenyRules.length
      if (mentions > mostMentions)
        return invalid([], `must ask about fewer services, since rules cover them over ${mostMentions} times`)
      row.push(coverage.right)
      yield
    }
    answers.push(row)
  }
  return Either.right(answers)
}
