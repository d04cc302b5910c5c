export const columns = (
  rows: ReadonlyArray<readonly [string, string]>,
  width = Math.max(...rows.map(([left]) => left.length))
): string => rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n")
