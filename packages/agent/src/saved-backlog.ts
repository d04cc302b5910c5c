import type { FlowReport } from "@firebreak/core/internal"
import { Effect, type Option, Schema } from "effect"
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { gapReasons } from "./Backlog.js"
import { attempt, type Failure } from "./Failure.js"
import { readSaved, replaceFile } from "./files.js"

const End = Schema.Struct({ ip: Schema.String })
const hasEnds = Schema.is(Schema.Struct({ src: End, dst: End, service: Schema.Struct({ proto: Schema.Int }) }))

/** The server checks the rest of each flow, and refuses a bad one by itself. */
const Flows = Schema.Array(Schema.declare((flow): flow is FlowReport => hasEnds(flow)))

const Gaps = Schema.Array(
  Schema.Struct({ since: Schema.String, until: Schema.String, reason: Schema.Literal(...gapReasons) })
)

const SavedBacklog = Schema.Struct({
  /** A clone that has paired as a workload of its own must not report its original's flows. */
  workload: Schema.String,
  bootId: Schema.String,
  collectedUntil: Schema.NullOr(Schema.String),
  sealed: Schema.Array(Schema.Struct({ batchId: Schema.String, flows: Flows, gaps: Gaps })),
  flows: Flows,
  gaps: Gaps
})
export type SavedBacklog = typeof SavedBacklog.Type

export const backlogFileIn = (folder: string): string => join(folder, "backlog.json")

export const loadBacklog = (folder: string): Effect.Effect<Option.Option<SavedBacklog>> =>
  readSaved(SavedBacklog, backlogFileIn(folder))

/** An outdated file would have the next run send the same flows in another batch, so it goes if it cannot be replaced. */
export const saveBacklog = (folder: string, backlog: SavedBacklog): Effect.Effect<void, Failure> => {
  const path = backlogFileIn(folder)
  const outdate = attempt(`remove ${path}`, () =>
    Promise.all([path, `${path}.partial`].map((each) => rm(each, { force: true })))
  )
  return Effect.tapError(replaceFile(path, JSON.stringify(backlog)), () => Effect.ignore(outdate))
}
