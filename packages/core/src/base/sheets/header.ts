/** How many of the fields that the caller expects a row would give as the header. */
export type HeaderScore = (cells: ReadonlyArray<string>) => number

/** How many rows a title and the header may take between them. */
export const mostHeadRows = 50

/**
 * The place of the header among a sheet's first rows. A title may score 1, and is passed over. A better header further
 * down belongs to another table, unless it follows at once, as it does under a row that groups the columns.
 */
export const headerAmong = (scores: ReadonlyArray<number>): number => {
  const enough = Math.min(2, Math.max(...scores))
  return scores.findIndex((score, index) => score >= enough && score >= (scores[index + 1] ?? 0))
}
