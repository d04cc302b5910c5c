import { Effect, type Scope } from "effect"
import type { Busy, Refusal } from "../../base/errors.js"
import { paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { activateChanges } from "../../policy/provisioning/commit.js"
import { prepareWorkloadNames } from "../../records/notation/Names.js"
import { forbidden } from "../../store/access/Access.js"
import { type CurrentCaller, systemCaller } from "../../store/access/Caller.js"
import { holdMemory } from "../../store/access/MemoryBudget.js"
import type { Permission } from "../../store/access/roles.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { readAtVersion } from "../../store/versions/at-version.js"
import { activeVersionOf, makeReviewer } from "../changes/review.js"
import { Previews } from "../preview/Previews.js"
import { runTests } from "./expectations.js"
import { exportPolicy } from "./export.js"
import { inventoryNames } from "./file-names.js"
import {
  ApplyFilesRequest,
  ExportQuery,
  FilesRequest,
  type PolicyPlan,
  PlanRequest,
  type PolicyExport,
  type PolicyFile,
  policyFileLimits,
  type Problem,
  type TestReport
} from "./model.js"
import { unenforceableIn } from "./problems.js"
import { proposalOf } from "./proposal.js"
import { type Findings, Reconciliation } from "./Reconciliation.js"
import { lengthOf, readSource, type Source } from "./source.js"
import { labelsOfHosts, TestHosts } from "./test-hosts.js"

const parseExport = parse(ExportQuery)
const parseFiles = parse(FilesRequest)
const parsePlan = parse(PlanRequest)
const parseApply = parse(ApplyFilesRequest)

const mayRead = ["policy", "read"] as const
const mayProvision = ["policy", "provision"] as const

/** Parsed YAML takes far more memory than its text. At the most that is counted, a caller has one large call at a time. */
const bytesPerCharacter = 100
const mostHeldBytes = 96 * 2 ** 20

const sourceOf = (files: ReadonlyArray<PolicyFile>): Effect.Effect<Source, Busy, CurrentCaller | Scope.Scope> =>
  Effect.zipRight(
    holdMemory(Math.min(bytesPerCharacter * lengthOf(files), mostHeldBytes)),
    paced(() => readSource(files))
  )

const noOwner: Problem = {
  file: null,
  line: null,
  reason:
    "No file says whose objects these are, so this may be the wrong folder. If it is right, add a line such as `owner: main` to one file"
}

const noFindings = (): Findings => ({ unchanged: new Set(), ids: new Map() })

const listed = (problems: ReadonlyArray<Problem>): ReadonlyArray<Problem> => {
  const rest = problems.length - policyFileLimits.problems
  const more = { file: null, line: null, reason: `There are ${rest} more problems` }
  return rest <= 0 ? problems : [...problems.slice(0, policyFileLimits.problems), more]
}

/** Keeps policy in YAML files that refer to everything by name. */
export class PolicyFiles extends Effect.Service<PolicyFiles>()("firebreak/PolicyFiles", {
  dependencies: [Previews.Default],
  effect: Effect.gen(function* () {
    const [store, server] = [yield* Store, yield* ServerIdentity]
    const { trialOn, review } = yield* makeReviewer

    const reconcile = (
      orgId: OrgId,
      permission: Permission,
      request: typeof ApplyFilesRequest.Type
    ): Write<PolicyPlan, Refusal | Busy> =>
      Effect.gen(function* () {
        const source = yield* sourceOf(request.files)
        const caller = yield* store.read(orgId, permission)
        const { view } = caller
        const refusal = (problems: ReadonlyArray<Problem>): PolicyPlan => ({
          outcome: "invalid",
          problems: listed(problems),
          notes: [],
          changes: [],
          preview: null,
          obstacles: [],
          digest: null,
          activeVersion: activeVersionOf(view),
          numLeftPending: 0
        })
        const { owner, problems } = source
        if (problems.length > 0 || owner === undefined) return refusal(problems.length > 0 ? problems : [noOwner])
        if (request.files.some(({ content }) => content.includes("workload:")))
          yield* paced(() => prepareWorkloadNames(view))

        const trial = yield* trialOn(view)
        const tx = permission === mayRead ? trial.within(orgId, systemCaller) : trial
        const task = {
          source,
          owner,
          caller,
          takeOver: request.takeOver,
          inventory: inventoryNames(caller),
          findings: noFindings()
        }
        const done = yield* paced(() => new Reconciliation(tx, task).run())
        if (done.problems.length > 0) return refusal(done.problems)
        const activated = yield* trialOn(tx.view)
        yield* Effect.flatten(paced(() => activateChanges(activated, done.changes)))
        const unenforceable = unenforceableIn(view, activated, done.places)
        if (unenforceable.length > 0) return refusal(unenforceable)
        const proposal = yield* paced(() => proposalOf(task, done, tx.view, request))
        return { ...(yield* review(caller, permission, proposal, request)), problems: [], notes: done.notes }
      }).pipe(Effect.scoped)

    const test = (orgId: OrgId, input: FilesRequest): Read<TestReport, Refusal | Busy> =>
      Effect.gen(function* () {
        const { view, access } = yield* store.read(orgId, mayRead)
        // Test hosts can carry any labels, and so would show a caller the rules of every scope.
        if (!access.reach(mayRead)?.unlimited) return yield* forbidden(mayRead)
        const files = yield* sourceOf((yield* parseFiles(input)).files)
        const refusal = (problems: ReadonlyArray<Problem>): TestReport => ({
          outcome: "invalid",
          problems: listed(problems),
          results: []
        })
        if (files.problems.length > 0) return refusal(files.problems)

        const tx = (yield* trialOn(view)).within(orgId, systemCaller)
        const hosts = new TestHosts(tx)
        const source = { entries: files.entries, labels: [...files.labels, ...labelsOfHosts(files)] }
        const task = {
          source,
          owner: files.owner ?? "",
          caller: { view, access },
          takeOver: true,
          inventory: hosts.inventory,
          findings: noFindings()
        }
        const { problems, changes, places } = yield* paced(() => new Reconciliation(tx, task).run())
        if (problems.length > 0) return refusal(problems)
        yield* Effect.flatten(paced(() => activateChanges(tx, changes)))
        const unenforceable = unenforceableIn(view, tx, places)
        if (unenforceable.length > 0) return refusal(unenforceable)
        const world = yield* paced(() => hosts.world(files))
        if (hosts.problems.length > 0) return refusal(hosts.problems)
        const report = yield* paced(() =>
          runTests({ view: world.view, access: tx.access }, { server, source: files, hosts: world.hosts, places })
        )
        return { ...report, problems: listed(report.problems) }
      }).pipe(Effect.scoped)

    return {
      /** The active policy, or another version, as files. What cannot be written by name refuses the call. */
      export: (orgId: OrgId, input: ExportQuery = {}): Read<PolicyExport, Refusal> =>
        Effect.gen(function* () {
          yield* store.read(orgId, mayRead)
          const { version = "active", owner } = yield* parseExport(input)
          const reading = yield* readAtVersion(store, orgId, mayRead, { version })
          return yield* Effect.flatten(paced(() => exportPolicy(reading, owner)))
        }),

      /** What an apply would do, for anybody who may read policy. It does not check that the caller may do that. */
      plan: (orgId: OrgId, input: PlanRequest): Write<PolicyPlan, Refusal | Busy> =>
        Effect.gen(function* () {
          yield* store.read(orgId, mayRead)
          const request = yield* parseApply({ ...(yield* parsePlan(input)), dryRun: true })
          return yield* reconcile(orgId, mayRead, request)
        }),

      /** Makes the active policy say what the files say, in one transaction and as one version. */
      apply: (orgId: OrgId, input: ApplyFilesRequest): Write<PolicyPlan, Refusal | Busy> =>
        Effect.gen(function* () {
          yield* store.read(orgId, mayProvision)
          return yield* reconcile(orgId, mayProvision, yield* parseApply(input))
        }),

      /** Checks the files' expectations and assertions, with the files laid over the active policy. It stores nothing. */
      test
    }
  })
}) {}
