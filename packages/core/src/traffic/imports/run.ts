/**
 * One run of an import, as the command and the library both make it.
 *
 * 1. Each file is compared with those of earlier imports, and what they hold already is left out (`plan.ts`).
 * 2. The rest is read to its end, and its connections are put aside in batches (`read-logs.ts`). A file that turns out to
 *    hold records of another is refused (`Overlaps.ts`).
 * 3. The server is told of the files and of the batches' digest. If an unfinished import has that digest, it is resumed.
 *    Any other unfinished import of these files is undone.
 * 4. The batches that the server lacks are sent in order. It stores each once, however often it comes.
 */
import { Effect, Struct } from "effect"
import { InvalidInput } from "../../base/errors.js"
import type { Handovers } from "../logs/hosts.js"
import { type Batch, pastRetention } from "./Batches.js"
import type { EarlierImport, EarlierImports, FlowImport, FlowImportInput, HandoverPage, Skipped } from "./model.js"
import type { Overlap } from "./Overlaps.js"
import { type Log, type Plan, planOf, type Repeat } from "./plan.js"
import { type ReadLogs, readLogs, type ReadOptions } from "./read-logs.js"
import { SkipCounter } from "./skipped.js"

type Started = Pick<FlowImport, "numBatchesStored" | "skipped"> & { readonly id: number }

/** The service `FlowImports` for one org, called directly or through its routes. */
export interface ImportServer<I extends Started, E> {
  readonly earlier: (after: number) => Effect.Effect<EarlierImports, E>
  readonly handovers: (from: number) => Effect.Effect<HandoverPage, E>
  readonly start: (input: FlowImportInput) => Effect.Effect<I, E>
  readonly addBatch: (id: number, batch: Batch & { readonly number: number }) => Effect.Effect<I, E>
  readonly undo: (id: number) => Effect.Effect<void, E>
}

export type RunOptions<E> = Omit<ReadOptions<E>, "readAtSeconds" | "keepsExpired" | "handoversOf"> & {
  /** Takes files that hold records of others, which then count twice. */
  readonly allowOverlap: boolean
}

export interface ImportOutcome<I = FlowImport> {
  /** Null when the files hold no new connection. */
  readonly imported: I | null
  readonly skipped: ReadonlyArray<Skipped>
  /** The connections that did not show which end is the server. */
  readonly numGuessed: number
  /** The zone in which times that name none were read. It is null if there was no such time. */
  readonly assumedZone: string | null
  readonly repeats: ReadonlyArray<Repeat>
  /** The files that were imported though they hold records of others, or may. */
  readonly overlaps: ReadonlyArray<Overlap>
  readonly isResumed: boolean
  /** The unfinished imports that this one has taken the place of. */
  readonly replaced: ReadonlyArray<number>
}

/** Reads through the pages of an org's imports. */
export const allEarlier = <E>(
  earlier: (after: number) => Effect.Effect<EarlierImports, E>
): Effect.Effect<EarlierImports, E> =>
  Effect.gen(function* () {
    const imports: Array<EarlierImport> = []
    for (;;) {
      const page = yield* earlier(imports.at(-1)?.id ?? 0)
      if (page.imports.length === 0) return { ...page, imports }
      imports.push(...page.imports)
    }
  })

const allHandovers = <E>(pageAt: ImportServer<Started, E>["handovers"]): Effect.Effect<Handovers, E> =>
  Effect.gen(function* () {
    const known = new Map<string, ReadonlyArray<number>>()
    for (let from: number | null = 0; from !== null;) {
      const page: HandoverPage = yield* pageAt(from)
      for (const { address, seconds } of page.addresses) known.set(address, seconds)
      from = page.next
    }
    return (ip) => known.get(ip)
  })

/** It reads on from the name of the file. */
export const overlapText = ({ sharesWith, importId, firstLine, lastLine, isCertain }: Overlap): string =>
  `${isCertain ? "has" : "may have"} records of ${sharesWith}${importId === null ? "" : ` of import ${importId}`}, ` +
  (firstLine === lastLine ? `such as line ${firstLine}` : `such as lines ${firstLine} and ${lastLine}`)

const overlapRefusal = (overlap: Overlap): InvalidInput =>
  new InvalidInput({
    path: [overlap.file],
    reason:
      `${overlapText(overlap)}, which would count twice. Take the shared lines out, ` +
      `${overlap.importId === null ? "leave one file out" : "undo that import"}, or allow the overlap`
  })

/** What the logs hold, however old it is and whatever has been imported. It asks a server only for names. */
export const tryLogs = <E>(
  logs: ReadonlyArray<Log<E>>,
  options: RunOptions<E>,
  nowSeconds: number
): Effect.Effect<ReadLogs<E> & Pick<ImportOutcome, "repeats">, E | InvalidInput> =>
  Effect.flatMap(planOf(logs, [], options), (plan) =>
    Effect.map(readLogs(plan, { ...options, readAtSeconds: nowSeconds, keepsExpired: true }), (read) => ({
      ...read,
      repeats: plan.repeats
    }))
  )

/** A run that has read its files, and has stored nothing yet. */
export interface Rehearsal<E> extends Pick<Plan<E>, "repeats" | "unfinished"> {
  readonly read: ReadLogs<E>
  readonly readAtSeconds: number
  readonly skipped: ReadonlyArray<Skipped>
  /** Why it cannot go on, though every file was understood. */
  readonly refusal: InvalidInput | null
}

const refusalOf = <E>(
  { overlaps, numBatches, expired, files }: ReadLogs<E>,
  allowOverlap: boolean
): InvalidInput | null => {
  const overlap = overlaps.find(({ isCertain }) => isCertain)
  if (overlap !== undefined && !allowOverlap) return overlapRefusal(overlap)
  if (numBatches > 0 || expired === null) return null
  const reason = `holds only connections that are ${pastRetention}. The latest is of ${expired.lastSeen}`
  return new InvalidInput({ path: files.length === 1 ? [expired.skipped.file] : [], reason })
}

/** Steps 1 and 2. */
export const rehearse = <E>(
  logs: ReadonlyArray<Log<E>>,
  server: ImportServer<Started, E>,
  options: RunOptions<E>
): Effect.Effect<Rehearsal<E>, E | InvalidInput> =>
  Effect.gen(function* () {
    const { nowSeconds, imports } = yield* allEarlier(server.earlier)
    const plan = yield* planOf(logs, imports, options)
    const { repeats, unfinished } = plan
    const readAtSeconds = unfinished.find(({ status }) => status === "unfinished")?.readAtSeconds ?? nowSeconds
    const handoversOf = yield* allHandovers(server.handovers)
    const read = yield* readLogs(plan, { ...options, handoversOf, readAtSeconds, keepsExpired: false })
    const skipped = new SkipCounter([...read.skipped, ...(read.expired === null ? [] : [read.expired.skipped])]).all
    return { read, readAtSeconds, repeats, unfinished, skipped, refusal: refusalOf(read, options.allowOverlap) }
  })

/** Steps 3 and 4. */
export const carryOut = <I extends Started, E>(
  { read, readAtSeconds, repeats, unfinished, skipped, refusal }: Rehearsal<E>,
  server: ImportServer<I, E>,
  options: RunOptions<E>
): Effect.Effect<ImportOutcome<I>, E | InvalidInput> =>
  Effect.gen(function* () {
    if (refusal !== null) return yield* refusal
    const { digest, formats, numBatches, fromSeconds, toSeconds, files } = read
    const notes = { ...Struct.pick(read, "numGuessed", "assumedZone", "overlaps"), repeats }
    if (numBatches === 0) return { imported: null, skipped, ...notes, isResumed: false, replaced: [] }

    const replaced = unfinished
      .filter((each) => each.status === "undoing" || each.digest !== digest)
      .map(({ id }) => id)
    yield* Effect.forEach(replaced, server.undo, { discard: true })
    const continues = [...new Set(repeats.flatMap(({ importId, hasGrown }) => (hasGrown && importId) || []))]
    const summary = { digest, formats, numBatches, fromSeconds, toSeconds, readAtSeconds, continues, skipped }
    let imported = yield* server.start({ ...summary, files })
    while (imported.numBatchesStored < numBatches) {
      const index = imported.numBatchesStored
      options.onProgress({ step: "storing", done: index, total: numBatches })
      imported = yield* server.addBatch(imported.id, { ...(yield* read.batch(index)), number: index + 1 })
    }
    return {
      imported,
      skipped: imported.skipped,
      ...notes,
      isResumed: replaced.length < unfinished.length,
      replaced
    }
  })

export const importLogs = <I extends Started, E>(
  logs: ReadonlyArray<Log<E>>,
  server: ImportServer<I, E>,
  options: RunOptions<E>
): Effect.Effect<ImportOutcome<I>, E | InvalidInput> =>
  Effect.flatMap(rehearse(logs, server, options), (rehearsal) => carryOut(rehearsal, server, options))
