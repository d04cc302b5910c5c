import { concatBytes } from "@noble/hashes/utils"
import { Clock, Effect } from "effect"
import type { Busy, EngineError, Refusal } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { exclusively } from "../../base/runtime/exclusive.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { Leases } from "../../base/storage/Leases.js"
import { type Applied, applyEdits, importOperation } from "../../inventory/sheets/apply.js"
import type { LabelName } from "../../inventory/sheets/edits.js"
import { exportSheet } from "../../inventory/sheets/export.js"
import {
  type RowNote,
  type RowProblem,
  type SheetChange,
  SheetExportQuery,
  SheetImportRequest,
  type SheetReading
} from "../../inventory/sheets/model.js"
import { missingLabels, type Plan, planImport } from "../../inventory/sheets/plan.js"
import { sizeOf } from "../../inventory/sheets/tables.js"
import { bulkLease } from "../../inventory/workloads/Workloads.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import { holdMemory } from "../../store/access/MemoryBudget.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { readTraffic } from "../../traffic/read.js"
import { lacksRegion } from "../changes/review.js"
import { type Preview, Previews } from "../preview/Previews.js"

export interface SheetImport {
  /**
   * A dry run is `planned`. Rows with problems make either kind `refused`, with nothing changed, unless they are to be
   * skipped. So is an import that needs `force` and lacks it. One that is `stopped` made the changes that say so, and makes the others when it is run again.
   */
  readonly outcome: "planned" | "applied" | "refused" | "stopped"
  readonly stoppedBecause: string | null
  readonly sheets: ReadonlyArray<SheetReading>
  /** The labels that the changes create. */
  readonly newLabels: ReadonlyArray<LabelName & { readonly isApplied: boolean }>
  readonly changes: ReadonlyArray<SheetChange>
  readonly numUnchanged: number
  readonly problems: ReadonlyArray<RowProblem>
  readonly notes: ReadonlyArray<RowNote>
  /** What the changes do to recorded traffic. Null without changes, when they are forced, or if the caller may not read traffic. */
  readonly preview: Preview | null
  /** Whether the preview shows a break, or cannot rule one out because a region did not respond. */
  readonly needsForce: boolean
}

const parseRequest = parse(SheetImportRequest)
const parseQuery = parse(SheetExportQuery)

/** A plan takes far more memory than its files. At the most that is counted, a caller has one large import at a time. */
const bytesPerFileByte = 100
const mostHeldBytes = 96 * 2 ** 20

const isDoubtful = (error: EngineError): boolean => error._tag === "StorageError" && error.mayBeStored === true

const whyStopped = (error: EngineError): string => {
  if (isDoubtful(error))
    return `The database did not say whether it stored the next changes, up to ${limits.bulkItems} of them`
  return error._tag === "StorageError" ? "The database failed" : error.message
}

function* report(
  { view }: Reading,
  plan: Plan,
  { ids, error }: Applied
): Paced<Omit<SheetImport, "outcome" | "preview" | "needsForce">> {
  const changes: Array<SheetChange> = []
  for (const [index, { place, title, before, shown }] of plan.edits.entries()) {
    const [action, workload] =
      before === undefined ? (["create", ids[index] ?? null] as const) : (["update", before.id] as const)
    changes.push({ action, workload, name: title, fields: shown, isApplied: index < ids.length, ...place })
    yield
  }
  // Labels are listed as the edits first need them, so those of the applied edits come first.
  const numMade = (yield* missingLabels(view, plan.edits.slice(0, ids.length))).length
  const newLabels = (yield* missingLabels(view, plan.edits)).map((label, index) => ({
    ...label,
    isApplied: index < numMade
  }))
  const { sheets, numUnchanged, problems, notes } = plan
  const stoppedBecause = error === undefined ? null : whyStopped(error)
  return { stoppedBecause, sheets, newLabels, changes, numUnchanged, problems, notes }
}

/** Reads workloads and their labels from spreadsheets, and writes them to one. */
export class WorkloadSheets extends Effect.Service<WorkloadSheets>()("firebreak/WorkloadSheets", {
  dependencies: [Previews.Default],
  effect: Effect.gen(function* () {
    const store = yield* Store
    const leases = yield* Leases
    const entropy = yield* Entropy
    const previews = yield* Previews

    const run = (orgId: OrgId, request: typeof SheetImportRequest.Type): Write<SheetImport, Refusal> =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, importOperation.permission)
        const circumstances = { caller: yield* CurrentCaller, entropy, nowMillis: yield* Clock.currentTimeMillis }
        const plan = yield* Effect.flatten(paced(() => planImport(reading, circumstances, request)))
        const { dryRun, force, skipProblems } = request
        const hasProblems = plan.problems.length > 0 && !skipProblems
        const mayPreview = plan.edits.length > 0 && reading.access.reach(readTraffic) !== null
        const wantsPreview = dryRun || !(force || hasProblems)
        const preview = mayPreview && wantsPreview ? yield* previews.previewOf(reading, plan.after.provisioned) : null
        const needsForce = preview !== null && (preview.outcome === "break" || lacksRegion(preview))
        const isRefused = hasProblems || (needsForce && !dryRun)
        const applied = isRefused || dryRun ? { ids: [] } : yield* applyEdits(store, reading.view, plan.edits)
        const { error } = applied
        if (error !== undefined && applied.ids.length === 0 && !isDoubtful(error)) return yield* error
        const outcome = isRefused ? "refused" : dryRun ? "planned" : error ? "stopped" : "applied"
        return { outcome, ...(yield* paced(() => report(reading, plan, applied))), preview, needsForce }
      })

    return {
      /** It counts as a bulk call, of which an org runs one at a time. A dry run does not. */
      import: (orgId: OrgId, input: SheetImportRequest): Write<SheetImport, Refusal | Busy> =>
        Effect.gen(function* () {
          yield* store.read(orgId, importOperation.permission)
          const request = yield* parseRequest(input)
          yield* holdMemory(Math.min(bytesPerFileByte * sizeOf(request), mostHeldBytes))
          if (request.dryRun) return yield* run(orgId, request)
          // Another import may have ended since this request's first read.
          return yield* exclusively(bulkLease(orgId), Effect.zipRight(store.unpin, run(orgId, request)))
        }).pipe(Effect.scoped, Effect.provideService(Leases, leases)),

      /** The bytes of a file that holds the workloads which the caller may see. It is CSV unless xlsx is asked for. */
      export: (orgId: OrgId, input: SheetExportQuery = {}): Read<Uint8Array, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, ["workloads", "read"])
          const { format = "csv" } = yield* parseQuery(input)
          return concatBytes(...(yield* paced(() => exportSheet(reading, format))))
        })
    }
  })
}) {}
