import { expect } from "vitest"

/** The command failed with one plain line, after any progress, and printed nothing else. */
export const expectRefusal = ({ code, stdout, stderr }, reason: RegExp) => {
  const message = stderr.replace(/^[\d,]+ of [\d,]+ rows\n/gm, "")
  expect(message).toMatch(/^firebreak: [^\n]+\n$/)
  expect(message).toMatch(reason)
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" })
}
