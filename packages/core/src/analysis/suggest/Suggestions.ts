import { Clock, Effect, Either } from "effect"
import type { OrRefusal, Refusal } from "../../base/errors.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid, parse, under } from "../../base/schema/parse.js"
import { FlowStore } from "../../base/storage/FlowStore.js"
import type { Kind } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { policyKinds } from "../../records/policy-kinds.js"
import type { Caller } from "../../store/access/Caller.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { type Reading, Transaction } from "../../store/catalog/Transaction.js"
import { assertionKind } from "../assertions/model.js"
import { connectionsIn, takingTurns } from "../connections/fold.js"
import { checkKeys, chooserOf } from "../connections/selection.js"
import { changedMeanwhile, chosenAmong, writeProposals } from "./apply.js"
import { coverageWith } from "./coverage.js"
import { roleKey } from "./Estate.js"
import { type AppliedSuggestions, ApplyRequest, type Question, type SuggestionReport, SuggestRequest } from "./model.js"
import { type Inquiry, propose, reportOf, shownAll } from "./propose.js"

const [parseSuggest, parseApply] = [parse(SuggestRequest), parse(ApplyRequest)]

const checkQuestion = (view: View, { by, link, ransomware, workloads, address }: Question): OrRefusal<void> =>
  Either.gen(function* () {
    yield* checkKeys(view, by)
    if (link !== undefined) yield* Either.mapLeft(checkKeys(view, link.by), under("link"))
    if (by.includes(roleKey)) yield* invalid("by", `cannot have "${roleKey}", which rules go by within an application`)
    if (ransomware && (workloads ?? address ?? link) !== undefined) {
      yield* invalid("ransomware", "takes labels or every host, since a boundary cannot name a workload")
    }
  })

/** Suggestions are made to fit these, and must not be laid over a later form of them. */
const basis: ReadonlyArray<Kind> = [...Object.values(policyKinds), assertionKind]

/**
 * Rules for the traffic that no rule allows, and the narrowing of rules that nothing uses. It fails while a region of a
 * supercluster does not respond, since a rule that only that region's traffic uses would look unused.
 */
export class Suggestions extends Effect.Service<Suggestions>()("firebreak/Suggestions", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    const entropy = yield* Entropy
    const flowStore = yield* FlowStore
    const inTurn = takingTurns()

    const inquire = (reading: Reading, question: Question) =>
      Effect.gen(function* () {
        yield* checkQuestion(reading.view, question)
        const inquiry: Inquiry = { reading, server, question, isChosen: yield* chooserOf(reading, question) }
        const hosts = yield* connectionsIn(reading, question)
        return { inquiry, findings: yield* paced(() => propose(hosts, inquiry)) }
      }).pipe(Effect.provideService(FlowStore, flowStore))

    /** A transaction that is never committed. */
    const trial = ({ snapshot, orgId }: View, caller: Caller): Effect.Effect<Transaction> =>
      Effect.map(Clock.currentTimeMillis, (nowMillis) =>
        Transaction.begin(snapshot, orgId, { caller, entropy, nowMillis })
      )

    const suggest = (orgId: OrgId, input: SuggestRequest = {}): Read<SuggestionReport, Refusal> =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, ["policy", "read"])
        const request = yield* parseSuggest(input)
        const { inquiry, findings } = yield* inquire(reading, request)
        const report = yield* paced(() => reportOf(inquiry, findings, request.limit))
        if (!request.ransomware || reading.access.reach(["reports", "read"]) === null)
          return { ...report, coverage: null }
        const tx = yield* trial(reading.view, { ...reading.access.caller, grants: "all" })
        const recommended = findings.proposals.filter(({ isRecommended }) => isRecommended)
        return { ...report, coverage: yield* coverageWith(tx, recommended) }
      }).pipe((work) => inTurn(orgId, work))

    const apply = (orgId: OrgId, input: ApplyRequest): Write<AppliedSuggestions, Refusal> =>
      Effect.gen(function* () {
        const permission = ["rule_sets", "write"] as const
        const reading = yield* store.read(orgId, permission)
        const request = yield* parseApply(input)
        const { findings } = yield* inquire(reading, request)
        const chosen = yield* chosenAmong(findings.proposals, request.ids)
        const write = function* (tx: Transaction): Paced<OrRefusal<void>> {
          return basis.every((kind) => tx.view.table(kind) === reading.view.table(kind))
            ? yield* writeProposals(tx, chosen)
            : changedMeanwhile(
                "The draft was changed while the suggestions were worked out, so nothing is applied. Try again"
              )
        }
        if (request.dryRun) {
          const tx = yield* trial(reading.view, reading.access.caller)
          yield* Effect.flatten(paced(() => write(tx)))
        } else yield* store.writeInSlices(orgId, { permission, event: "suggestions.apply" }, write)
        return { applied: yield* paced(() => shownAll(chosen)) }
      }).pipe((work) => inTurn(orgId, work))

    return {
      /** Suggests rules from recorded traffic. It changes nothing. */
      suggest,
      /** Writes the chosen suggestions to the draft, all or none. It refuses an id that is no longer suggested as it was. */
      apply
    }
  })
}) {}
