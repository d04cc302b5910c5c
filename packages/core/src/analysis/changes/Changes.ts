import { Effect, Either } from "effect"
import { shortDigestOf } from "../../base/digests.js"
import type { OrRefusal, Refusal } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { inOneStep, paced } from "../../base/runtime/pacing.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { quoted } from "../../base/yaml/write.js"
import {
  authorizeChanges,
  type Change,
  digestOfChanges,
  mayChange,
  pendingChanges,
  selectChanges,
  visible
} from "../../policy/provisioning/changes.js"
import { dependenciesOf } from "../../policy/provisioning/dependencies.js"
import { discloseChange } from "../../policy/provisioning/disclosure.js"
import { rollBack } from "../../policy/provisioning/rollback.js"
import type { View } from "../../records/catalog/View.js"
import { type Read, Store, withOneRevision, type Write } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { type Version, viewAtVersion } from "../../store/versions/history.js"
import { Previews } from "../preview/Previews.js"
import { changesBetween, diffOf } from "./diff.js"
import { type Diff, DiffQuery, ProvisionRequest, type Review, RollbackRequest } from "./model.js"
import { activeVersionOf, makeReviewer, outdated } from "./review.js"

const parseQuery = parse(DiffQuery)
const parseProvision = parse(ProvisionRequest)
const parseRollback = parse(RollbackRequest)

/** With no subset, the changes are all that the caller may provision. */
const chosenBy = (reading: Reading, { subset }: typeof ProvisionRequest.Type): OrRefusal<Array<Change>> =>
  Either.gen(function* () {
    const selected = yield* selectChanges(reading.view, subset)
    const changes = selected.filter((change) => subset !== undefined || mayChange(reading, "provision", change))
    yield* authorizeChanges(reading, ["provision"], changes)
    const lacking = dependenciesOf(reading.view, "commit", changes).map(({ needed }) => {
      const { name } = discloseChange(reading, needed)
      return name === "" ? "an object outside your scope" : quoted(name)
    })
    if (lacking.length === 0) return changes
    return yield* illegal(
      "missing_dependencies",
      `These changes also need the pending changes to ${lacking.join(", ")}`
    )
  })

/** Shows changes of the policy by name and rule by rule, and makes them only after a preview. */
export class Changes extends Effect.Service<Changes>()("firebreak/Changes", {
  dependencies: [Previews.Default],
  effect: Effect.gen(function* () {
    const [store, previews] = [yield* Store, yield* Previews]
    const { trialOn, review } = yield* makeReviewer

    const viewAt = (view: View, version: Version): Read<View> => {
      if (typeof version === "number") return viewAtVersion(store, view, version)
      return Effect.succeed(version === "draft" ? view : view.provisioned)
    }

    const diff = (orgId: OrgId, input: DiffQuery = {}): Read<Diff, Refusal> =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, ["policy", "read"])
        const { from = "active", to = "draft", preview = false } = yield* parseQuery(input)
        const isPending = from === "active" && to === "draft"
        if (preview && !isPending) return yield* invalid("preview", "goes only from the active policy to the draft")
        const views = [yield* viewAt(reading.view, from), yield* viewAt(reading.view, to)] as const
        const changes = isPending
          ? visible(reading, pendingChanges(reading.view))
          : yield* paced(() => changesBetween(...views))
        const diffs = yield* paced(() => diffOf(reading, changes, views))
        return {
          activeVersion: activeVersionOf(reading.view),
          // A pending change that says nothing new still waits to be provisioned.
          changes: diffs.filter(
            ({ action, differences }) => isPending || action !== "update" || differences.length > 0
          ),
          digest: isPending ? digestOfChanges(changes) : null,
          preview: preview ? yield* previews.preview(orgId) : null
        }
      }).pipe(withOneRevision)

    const provision = (orgId: OrgId, input: ProvisionRequest = {}): Write<Review, Refusal> =>
      Effect.gen(function* () {
        const permission = ["policy", "provision"] as const
        const reading = yield* store.read(orgId, permission)
        const { view } = reading
        const request = yield* parseProvision(input)
        const changes = yield* chosenBy(reading, request)
        const digest = digestOfChanges(changes)
        const repeat = (tx: Reading): OrRefusal<Array<Change>> =>
          Either.flatMap(chosenBy(tx, request), (again) =>
            digestOfChanges(again) === digest ? Either.right(again) : outdated("The draft was edited meanwhile")
          )
        const shown = yield* paced(() => diffOf(reading, changes, [view.provisioned, view]))
        return yield* review(
          reading,
          permission,
          { drafted: view, changes, diff: shown, digest, repeat: inOneStep(repeat) },
          request
        )
      })

    const rollback = (orgId: OrgId, input: RollbackRequest): Write<Review, Refusal> =>
      Effect.gen(function* () {
        const permission = ["policy_restore", "write"] as const
        const reading = yield* store.read(orgId, permission)
        const { view } = reading
        const { version, ...options } = yield* parseRollback(input)
        const older = yield* viewAtVersion(store, view, version)
        const trial = yield* trialOn(view)
        const changes = yield* rollBack(trial, older, version)
        const shown = yield* paced(() => diffOf(reading, changes, [view.provisioned, trial.view]))
        const proposal = {
          drafted: trial.view,
          changes,
          diff: shown.map((object) => ({ ...object, edited: null })),
          digest: shortDigestOf([activeVersionOf(view), version]),
          repeat: inOneStep((tx: typeof trial) => rollBack(tx, older, version))
        }
        const message = options.message ?? `Rolled back to version ${version}`
        return yield* review(reading, permission, proposal, { ...options, message })
      })

    return {
      /** Says what differs between two versions of the policy, by default the active one and the draft. */
      diff,
      /** Provisions pending changes unless their preview breaks. */
      provision,
      /** Brings back an older version as a new one, unless its preview breaks. Unrelated pending changes stay pending. */
      rollback
    }
  })
}) {}
