/**
 * Works out what to suggest, from the connections of a window and the draft. It does no I/O.
 *
 * 1. Hosts are grouped by their labels (`Estate.ts`), and the window's days are counted (`Rhythm.ts`).
 * 2. Scans, failed attempts and forbidden traffic are set apart, and what the draft allows is left out (`triage.ts`).
 * 3. The rest gets allow rules (`allow-rules.ts`).
 * 4. Then come either the boundaries against ransomware, or the narrowing of the rules that there are.
 */
import type { Paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { preparePolicy } from "../../evaluator/decisions/Policy.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Connection, Host } from "../connections/Connection.js"
import { type IsChosen, isChosenAt, touchesChosen } from "../connections/selection.js"
import { compareText } from "../connections/shown.js"
import { isOnLink } from "../map/nodes.js"
import { RuleMaker } from "./allow-rules.js"
import { apartTraffic } from "./apart.js"
import { boundaryProposals, riskFinder } from "./boundaries.js"
import { Estate } from "./Estate.js"
import { unlabelledHosts } from "./label-proposals.js"
import type { Question, Suggestion, SuggestionReport } from "./model.js"
import { narrowingProposals } from "./narrowing.js"
import { Outside } from "./Outside.js"
import { Prohibitions } from "./Prohibitions.js"
import type { Proposal } from "./Proposal.js"
import { Rhythm } from "../connections/Rhythm.js"
import { type RiskyService, riskyServicesOf } from "./risky.js"
import { type Triage, triage } from "./triage.js"

export interface Inquiry {
  readonly reading: Reading
  readonly server: ServerFacts
  readonly question: Question
  readonly isChosen: IsChosen
}

export interface Findings extends Triage {
  readonly estate: Estate
  readonly numDays: number
  /** In the order in which they are shown. */
  readonly proposals: ReadonlyArray<Proposal>
}

const askedOf = (
  { reading, question, isChosen }: Inquiry,
  risky: ReadonlyArray<RiskyService>
): ((each: Connection) => boolean) => {
  if (question.ransomware) {
    const risksOf = riskFinder(risky)
    return (each) =>
      each.destination.host.occupant !== null && isChosenAt(isChosen, each.destination) && risksOf(each).length > 0
  }
  const isOn = question.link && isOnLink(reading, question.link)
  return (each) => touchesChosen(isChosen, each) && (isOn?.(each) ?? true)
}

const rankOf = ({ isRecommended, change }: Proposal): number =>
  (isRecommended ? 0 : 3) + ["allow", "boundary", "edit"].indexOf(change.kind)

export function* propose(hosts: ReadonlyArray<Host>, inquiry: Inquiry): Paced<Findings> {
  const { reading, server, question, isChosen } = inquiry
  const { view } = reading
  yield* preparePolicy(view)
  const evaluator = new Evaluator(view, server, "intended")
  const [estate, rhythm] = [yield* Estate.of(view, question.by), yield* Rhythm.of(hosts)]
  const judges = { evaluator, estate, rhythm, prohibitions: yield* Prohibitions.of(evaluator) }
  const risky = riskyServicesOf(view)
  const sorted = yield* triage(hosts, askedOf(inquiry, risky), judges)
  const context = { ...judges, risky, outside: yield* Outside.of(view, estate, rhythm) }
  const rules = yield* new RuleMaker(reading, context, !question.ransomware).proposals(sorted)

  const { numDays } = rhythm
  const { real, swept, allowed, apart } = sorted
  const hasTraffic = real.some((each) => each.isVisible && touchesChosen(isChosen, each))
  const further = question.ransomware
    ? yield* boundaryProposals(reading, { labels: question.labels ?? [], risky, rules, allowed, apart, hasTraffic })
    : yield* narrowingProposals(reading, evaluator, {
        real: question.link ? [] : real.concat(swept),
        isChosen,
        numDays
      })
  const proposals = [...rules, ...further].sort(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      compareText(a.heading, b.heading) ||
      b.connections.length - a.connections.length ||
      compareText(a.id, b.id)
  )
  return { ...sorted, estate, numDays, proposals }
}

export function* shownAll(proposals: ReadonlyArray<Proposal>): Paced<Array<Suggestion>> {
  const shown: Array<Suggestion> = []
  for (const { show } of proposals) shown.push(yield* show())
  return shown
}

export function* reportOf(
  { reading, isChosen, question }: Inquiry,
  { proposals, estate, numDays, allowed, apart, real }: Findings,
  limit: number
): Paced<Omit<SuggestionReport, "coverage">> {
  const recommended = proposals.filter(({ isRecommended }) => isRecommended)
  const countOf = (some: ReadonlyArray<Proposal>): number =>
    some.reduce((sum, each) => sum + each.connections.length, 0)
  return {
    numDays,
    flows: {
      allowed: allowed.length,
      recommended: countOf(recommended),
      forReview: countOf(proposals) - countOf(recommended),
      apart: apart.length
    },
    numRecommended: recommended.length,
    numForReview: proposals.length - recommended.length,
    suggestions: yield* shownAll(proposals.slice(0, limit)),
    ...(yield* apartTraffic(reading, estate, { apart, limit })),
    ...(yield* unlabelledHosts(reading, estate, { real, isChosen: question.link ? () => false : isChosen, limit }))
  }
}
