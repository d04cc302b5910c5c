import { Effect, Either } from "effect"
import { formatAddress } from "../../base/addresses/address.js"
import type { Refusal, OrRefusal } from "../../base/errors.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { coveringRules, decidingRules, judgeAll, type Pair, pairsOf } from "../../evaluator/decisions/answers.js"
import { type RuleReference, referenceToRule } from "../../evaluator/decisions/compile.js"
import { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { occupantOf } from "../../evaluator/decisions/matching.js"
import { compileAhead } from "../../evaluator/decisions/Policy.js"
import { askedEntries, distinctEnds, endsOf, Question } from "../../evaluator/decisions/questions.js"
import { appliedRulesKind } from "../../evaluator/host-policy/model.js"
import { prepareRules } from "../../evaluator/host-policy/resolve.js"
import type { BoundaryDecision, Verdict } from "../../evaluator/meaning/precedence.js"
import type { Direction, Entry } from "../../evaluator/meaning/traffic.js"
import { isStaged } from "../../inventory/host-policy/staging.js"
import { forbidden } from "../../store/access/Access.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { readAtVersion } from "../../store/versions/at-version.js"
import { type AtVersion, withoutVersion } from "../../store/versions/history.js"
import { caveatsFor } from "./caveats.js"
import { type Decide, decider } from "./decider.js"
import { disclosureFor } from "./disclosure.js"
import { isByNameAlone, ruleOnAddresses, standInsFor } from "./domain-names.js"
import { type MatchedRules, matchedRules } from "./matched-rules.js"
import { reasonFor, ruleName } from "./reasons.js"

export interface EndExplanation {
  /** Null for an end that gives none: a plain address, an unmanaged workload or a suspended one. */
  readonly verdict: Verdict | null
  readonly reason: string
  /** The rules that settle the connection at this end. */
  readonly rules: ReadonlyArray<RuleReference>
  /** The address that was judged. Of a workload outside the caller's scope, it is null unless the caller gave it. */
  readonly address: string | null
}

export interface Explanation {
  readonly decision: Verdict
  readonly boundary: BoundaryDecision | null
  /** The allow rules that match on paper. That there are some does not prove that packets pass. */
  readonly allowingRules: ReadonlyArray<RuleReference>
  readonly outbound: EndExplanation
  readonly inbound: EndExplanation
}

const permission = ["policy", "read"] as const
const parseQuestion = parse(Question)

interface Inquiry {
  readonly reading: Reading
  readonly evaluator: Evaluator
  readonly question: Question
  readonly pairs: ReadonlyArray<Pair>
  readonly asked: ReadonlyArray<Entry> | null
}

const pairsBetween = (evaluator: Evaluator, question: Question): OrRefusal<Array<Pair>> =>
  Either.zipWith(
    endsOf(evaluator, "source", question.source),
    isByNameAlone(question)
      ? Either.right(standInsFor(evaluator))
      : endsOf(evaluator, "destination", question.destination),
    (from, to) => pairsOf(distinctEnds(evaluator, from), distinctEnds(evaluator, to))
  )

const stagedNote = "The host has static policy, and keeps its former rules until what is staged for it is applied."

const holderNote =
  "Another workload or a pod holds the other end's address, so this end applies its rules for that one."

const addressNote = (rule: string): string =>
  `That depends on where the name leads, since ${rule} goes by address. Give the address too, to be sure.`

/** Only static hosts need the rules resolved, to tell whether any are staged. */
const prepareStaging = ({ reading: { view } }: Inquiry): Effect.Effect<void> =>
  view.table(appliedRulesKind).size === 0 ? Effect.void : prepareRules(view)

const explain = ({ reading, evaluator, question, pairs, asked }: Inquiry): OrRefusal<Explanation> => {
  if (asked === null) return invalid("proto", "is required, unless a `service` is given")
  const judgement = judgeAll(evaluator, pairs, asked, question)
  const domain = isByNameAlone(question) ? question.fqdn : undefined
  const byAddress = domain === undefined ? undefined : ruleOnAddresses(evaluator, judgement, asked)
  const disclosure = disclosureFor(reading, [
    [judgement.source, question.source],
    [judgement.destination, { ...question.destination, domain }]
  ])
  const about = (direction: Direction): EndExplanation => {
    const end = direction === "outbound" ? judgement.source : judgement.destination
    const { identity, workload, mode } = end
    const address = disclosure.addressOf(end)
    const rules = identity === null ? [] : decidingRules(evaluator, judgement, direction)
    const { holder } = direction === "outbound" ? judgement.destination : judgement.source
    const reason = [
      reasonFor(disclosure, judgement, direction, rules),
      ...caveatsFor(evaluator, disclosure, judgement, direction),
      ...(holder && identity ? [holderNote] : []),
      ...(byAddress && direction === "outbound" ? [addressNote(ruleName(disclosure, byAddress))] : [])
    ].join(" ")
    const isBehind = workload !== null && mode !== null && mode !== "idle" && isStaged(reading.view, workload)
    return {
      verdict: judgement[direction],
      reason: isBehind && disclosure.showsEnd(end) ? `${reason} ${stagedNote}` : reason,
      rules: rules.map(referenceToRule),
      address: address === null ? null : formatAddress(address)
    }
  }
  return Either.right({
    decision: judgement.decision,
    boundary: judgement.boundary,
    allowingRules: coveringRules(evaluator, pairs, asked, question)
      .filter(({ action }) => action === "allow")
      .map(referenceToRule),
    outbound: about("outbound"),
    inbound: about("inbound")
  })
}

/** Answers whether connections are allowed, and why. Each method reads the active policy unless it is given a version. */
export class Decisions extends Effect.Service<Decisions>()("firebreak/Decisions", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    const read = (orgId: OrgId, at: AtVersion | undefined): Read<Reading, Refusal> =>
      Effect.tap(readAtVersion(store, orgId, permission, at, "active"), ({ view }) => compileAhead(view))

    /** A caller with a limited scope may ask only about connections with an end inside it. */
    const inquire = (orgId: OrgId, input: Question & AtVersion): Read<Inquiry, Refusal> =>
      Effect.flatMap(read(orgId, { version: input?.version }), (reading) =>
        Either.gen(function* () {
          const question = yield* parseQuestion(withoutVersion(input))
          const evaluator = new Evaluator(reading.view, server)
          const pairs = yield* pairsBetween(evaluator, question)
          const reach = yield* reading.access.require(permission)
          const isInReach = pairs.flat().some((end) => reach.coversLabels(occupantOf(end)?.labels ?? []))
          if (!isInReach) return yield* forbidden(permission)
          return { reading, evaluator, question, pairs, asked: yield* askedEntries(evaluator, question) }
        })
      )

    return {
      /** The verdict of each end and of the whole, with the reasons. Of a service, the part that fares worst is judged. */
      explain: (orgId: OrgId, question: Question & AtVersion): Read<Explanation, Refusal> =>
        Effect.flatMap(Effect.tap(inquire(orgId, question), prepareStaging), explain),

      /** The rules that match on paper, whatever the hosts' modes and states. Traffic that is left open is not tested. */
      matchingRules: (orgId: OrgId, input: Question & AtVersion): Read<MatchedRules, Refusal> =>
        Effect.map(inquire(orgId, input), ({ reading, evaluator, pairs, asked, question }) =>
          matchedRules(
            reading,
            coveringRules(evaluator, pairs, asked, question).map(({ origin }) => origin)
          )
        ),

      /** A function for deciding many connections. It keeps to the revision at which it was made. */
      decider: (orgId: OrgId, at?: AtVersion): Read<Decide, Refusal> =>
        Effect.flatMap(read(orgId, at), ({ view, access }) =>
          access.reach(permission)?.unlimited
            ? Either.right(decider(new Evaluator(view, server)))
            : forbidden(permission)
        )
    }
  })
}) {}
