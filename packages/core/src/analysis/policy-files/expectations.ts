/** Judges the sentences and the assertions of the files, over their test hosts alone and with each in full enforcement. */
import { Either } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { quoted } from "../../base/yaml/write.js"
import { bestWay, decidingRules, pairsOf, routable } from "../../evaluator/decisions/answers.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import type { Evaluator, Judgement } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import { entriesBetween, samplesOf } from "../../evaluator/decisions/samples.js"
import { type Entry, entryOf } from "../../evaluator/meaning/traffic.js"
import { boundaryKind } from "../../records/boundaries.js"
import { caught, mistake } from "../../records/notation/mistakes.js"
import { readPacket, refuseBareNumber } from "../../records/notation/terms.js"
import { ruleSetKind } from "../../records/rule-sets.js"
import type { Workload } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { showCounterExample } from "../assertions/breaches.js"
import { Checker, enabledAssertions } from "../assertions/check.js"
import { assertionKind } from "../assertions/model.js"
import { disclosureFor } from "../decisions/disclosure.js"
import { endName, reasonFor } from "../decisions/reasons.js"
import type { Problem, TestReport, TestResult } from "./model.js"
import type { Places } from "./Places.js"
import type { Source } from "./source.js"

/** The test hosts by name. */
export type Hosts = ReadonlyMap<string, Workload>

interface Expectation {
  /** Each party is a host or an address, with the ends at which it can be. */
  readonly sources: ReadonlyArray<ReadonlyArray<End>>
  readonly destinations: ReadonlyArray<ReadonlyArray<End>>
  readonly reaches: boolean
  readonly entries: ReadonlyArray<Entry>
}

const partiesOf = (evaluator: Evaluator, source: Source, hosts: Hosts, text: string): Expectation["sources"] => {
  const [named, address] = [hosts.get(text), parseAddress(text)]
  if (named !== undefined) return [evaluator.endsOf(named.id)]
  if (address !== undefined) return [[evaluator.endOf(address)]]
  const wanted = text === "all" ? [] : text.split(",").map((label) => label.trim())
  const chosen = [...source.hosts].filter(([, { labels = {} }]) => {
    const carried = Object.entries(labels).map(([key, value]) => `${key}=${value}`)
    return wanted.every((label) => carried.includes(label))
  })
  if (chosen.length === 0)
    throw mistake(`has ${quoted(text)}, which is neither an address nor the name or the labels of a test host`)
  return chosen.flatMap(([name]) => hosts.get(name) ?? []).map(({ id }) => evaluator.endsOf(id))
}

const readExpectation = (evaluator: Evaluator, source: Source, hosts: Hosts, text: string): Expectation => {
  const [verb, on] = [/ (never )?reaches /.exec(text), text.lastIndexOf(" on ")]
  const end = verb === null ? Infinity : verb.index + verb[0].length
  if (verb === null || on <= end) throw mistake('must read "A reaches B on PORT" or "A never reaches B on PORT"')
  return {
    sources: partiesOf(evaluator, source, hosts, text.slice(0, verb.index).trim()),
    destinations: partiesOf(evaluator, source, hosts, text.slice(end, on).trim()),
    reaches: verb[1] === undefined,
    entries: text
      .slice(on + " on ".length)
      .split(",")
      .map((port) => {
        refuseBareNumber(port.trim())
        const packet = readPacket(port.trim())
        return entryOf({ ...packet, port: packet.port ?? null, toPort: null })
      })
  }
}

/** A rule of the files goes by its line, since they do not show its id. */
const ruleText = ({ view }: Reading, places: Places, { origin }: CompiledRule): string | undefined => {
  const place =
    origin.ruleSet === null
      ? places.of(view, { kind: boundaryKind.name, id: origin.rule.id })
      : places.of(
          view,
          { kind: ruleSetKind.name, id: origin.ruleSet.id },
          { field: origin.kind === "deny_rule" ? "denyRules" : "rules", id: origin.rule.id }
        )
  return place && `the ${origin.ruleSet === null ? "boundary" : "rule"} at ${place.file}:${place.line}`
}

const explained = (reading: Reading, places: Places, evaluator: Evaluator, judgement: Judgement): string => {
  const disclosure = disclosureFor(reading, [])
  const direction = judgement.inbound === judgement.decision ? "inbound" : "outbound"
  const rules = decidingRules(evaluator, judgement, direction)
  const by = rules[0] && ruleText(reading, places, rules[0])
  const [from, to] = [judgement.source, judgement.destination].map((end) => endName(disclosure, end))
  const fact = `${from} ${judgement.decision === "blocked" ? "cannot reach" : "reaches"} ${to}`
  return by === undefined ? `${fact}. ${reasonFor(disclosure, judgement, direction, rules)}` : `${fact}, by ${by}.`
}

/** Why an expectation does not hold, or null if it does. One that judges no connection must not pass. */
function* failureOf(
  reading: Reading,
  places: Places,
  evaluator: Evaluator,
  expectation: Expectation
): Paced<string | null> {
  const { sources, destinations, reaches, entries } = expectation
  let isJudged = false
  for (const from of sources) {
    for (const to of destinations) {
      // No host stands between two plain addresses, and none filters what it sends to itself.
      if (from[0]?.workload === to[0]?.workload) continue
      // ICMP of no stated type or code stands for each that a rule singles out, too.
      const others = entries.every(({ ports }) => ports !== null) ? [] : entriesBetween(from, to)
      for (const packet of entries.flatMap((entry) => samplesOf(entry, others))) {
        const judgement = bestWay(routable(pairsOf(from, to)), (a, b) => evaluator.judge(a, b, packet))
        if ((judgement.decision !== "blocked") !== reaches) return explained(reading, places, evaluator, judgement)
        yield void (isJudged = true)
      }
    }
  }
  return isJudged ? null : "It needs two different ends, of which one is a test host."
}

interface Setting {
  readonly server: ServerFacts
  readonly source: Source
  readonly hosts: Hosts
  readonly places: Places
}

/** The reading's view is the policy of the files, over the test hosts. */
export function* runTests(reading: Reading, { server, source, hosts, places }: Setting): Paced<TestReport> {
  const checker = new Checker(reading.view, server)
  const { evaluator } = checker
  const [results, problems] = [new Array<TestResult>(), new Array<Problem>()]
  for (const { text, place } of source.expectations) {
    const expectation = caught(() => readExpectation(evaluator, source, hosts, text))
    if (Either.isLeft(expectation)) problems.push({ ...place, reason: `The expectation ${expectation.left.reason}` })
    else {
      const reason = yield* failureOf(reading, places, evaluator, expectation.right)
      results.push({ ...place, name: text, status: reason === null ? "passed" : "failed", reason })
    }
  }
  for (const assertion of enabledAssertions(reading.view)) {
    const entry = source.entries.find(({ section, name }) => section.kind === assertionKind && name === assertion.name)
    if (entry === undefined) continue
    const finding = yield* checker.check(assertion)
    const about = { ...entry.placeOf([]), name: `the assertion ${quoted(assertion.name)}` }
    if (finding.status === "broken") {
      results.push({
        ...about,
        status: "failed",
        reason: `${showCounterExample(reading, { ...finding, evaluator }).summary}.`
      })
    } else if (finding.status === "holds") results.push({ ...about, status: "passed", reason: null })
    else results.push({ ...about, status: "untested", reason: "No two test hosts have its labels." })
  }
  if (problems.length === 0 && results.every(({ status }) => status === "untested")) {
    const reason = "There is nothing to test. Add `tests` with `hosts`, and with sentences under `expect`"
    problems.push({ file: null, line: null, reason })
  }
  if (problems.length > 0) return { outcome: "invalid", problems, results: [] }
  return { outcome: results.some(({ status }) => status === "failed") ? "failed" : "passed", problems, results }
}
