import { Either } from "effect"
import type { Paced } from "../runtime/pacing.js"

const mebibyte = 2 ** 20

/** The bounds on the files of one call, all of them together. */
export const sheetLimits = {
  files: 100,
  /** In base64, this fits the largest body that a route takes. */
  fileBytes: 23 * mebibyte,
  inflatedBytes: 256 * mebibyte,
  sheets: 200,
  rows: 250_000,
  cells: 10_000_000,
  /** An xlsx stores a text once however many cells show it, so its size does not bound this. */
  characters: 200_000_000
} as const

/** A row that is not empty. `number` is the one that a spreadsheet shows beside it. */
export interface Row {
  readonly number: number
  readonly cells: ReadonlyArray<string>
}

/** One table of a file. A workbook may have dozens that nobody wants, so each is read only on demand. */
export interface Sheet {
  /** Null for CSV. */
  readonly name: string | null
  readonly isHidden: boolean
  readonly rows: () => Paced<ReadonlyArray<Row>>
}

/**
 * Why a file cannot be read. The message reads on from the file's name. Readers throw it, since they learn of it inside
 * a parser's callback.
 */
export class Unreadable extends Error {}

export function* orUnreadable<A>(work: Paced<A>): Paced<Either.Either<A, Unreadable>> {
  try {
    return Either.right(yield* work)
  } catch (error) {
    if (error instanceof Unreadable) return Either.left(error)
    throw error
  }
}

type Counted = "inflatedBytes" | "sheets" | "rows" | "cells" | "characters"

/** Counts what the files of one call take, and refuses them as soon as they pass a limit. */
export class Allowance {
  private readonly used: Record<Counted, number> = { inflatedBytes: 0, sheets: 0, rows: 0, cells: 0, characters: 0 }

  take(what: Counted, count: number): void {
    if ((this.used[what] += count) <= sheetLimits[what]) return
    const most = sheetLimits[what]
    const limit =
      what === "inflatedBytes" ? `${most / mebibyte} MiB once unpacked` : `${most.toLocaleString("en")} ${what}`
    throw new Unreadable(`passes the limit of ${limit}. Split it, or delete the columns that you do not need`)
  }
}

/** The letters by which a spreadsheet calls a column. The first, `A`, is 0. */
export const columnLetters = (index: number): string =>
  (index < 26 ? "" : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26))
