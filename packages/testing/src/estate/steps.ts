import {
  type BulkResult,
  type CurrentCaller,
  type EngineError,
  type EngineServices,
  InvalidInput,
  limits,
  type OrgId
} from "@firebreak/core"
import { Array as Arr, Effect } from "effect"
import type { Names } from "./Names.js"

export type Step<A = void> = Effect.Effect<A, EngineError, EngineServices | CurrentCaller>

/** The org that is being built, and what has a name in it so far. */
export interface Site {
  readonly orgId: OrgId
  readonly names: Names
}

const placed = (path: ReadonlyArray<string>, error: InvalidInput): InvalidInput =>
  new InvalidInput({ path: [...path, ...error.path], reason: error.reason })

/** Runs the step for one part of the estate, so that a mistake, thrown or returned, says which part it is in. */
export const at = <A>(path: ReadonlyArray<string>, step: () => Step<A>): Step<A> =>
  Effect.suspend(step).pipe(
    Effect.catchAllDefect((defect) => (defect instanceof InvalidInput ? Effect.fail(defect) : Effect.die(defect))),
    Effect.catchTag("InvalidInput", (error) => placed(path, error))
  )

export const each = <Spec>(
  section: string,
  specs: Readonly<Record<string, Spec>> | undefined,
  step: (name: string, spec: Spec) => Step<unknown>
): Step =>
  Effect.forEach(Object.entries(specs ?? {}), ([name, spec]) => at([section, name], () => step(name, spec)), {
    discard: true
  })

/** Creates named records through a bulk call, and fails at the first one that is refused. */
export const inBulk = <Spec, Id>(
  section: string,
  entries: ReadonlyArray<readonly [string, Spec]>,
  create: (batch: ReadonlyArray<readonly [string, Spec]>) => Step<ReadonlyArray<BulkResult<Id>>>
): Step<Array<readonly [string, Id]>> =>
  Effect.gen(function* () {
    const created: Array<readonly [string, Id]> = []
    for (const batch of Arr.chunksOf(entries, limits.bulkItems)) {
      for (const [[name], result] of Arr.zip(batch, yield* at([section], () => create(batch)))) {
        if (result.error === undefined) created.push([name, result.id])
        else yield* at([section, name], () => Effect.fail(result.error))
      }
    }
    return created
  })
