/** A plan as a comment on a pull request. Every name stands in a code block, where it cannot become a link or a mention. */
import { previewReport } from "../analysis/previewReport.js"
import { counted } from "../analysis/text.js"
import { diffLines, leftPendingText, obstaclesText, tally, verdictOf } from "../changes/report.js"
import { noChange, notesReport, type Plan, problemLines } from "./report.js"

/** GitHub takes 65,536 characters in a comment, and these add up to less. */
const mostCharacters = { changes: 38_000, preview: 18_000, notes: 6000 }

const block = (language: string, lines: ReadonlyArray<string>, most: number): string => {
  let length = 0
  const shown = lines.filter((line) => (length += line.length + 1) <= most)
  const longest = (shown.join("\n").match(/`+/g) ?? []).reduce((run, { length: next }) => Math.max(run, next), 2)
  const fence = "`".repeat(longest + 1)
  const rest = lines.length - shown.length
  const cut =
    rest === 0 ? [] : ["", `**Cut short by ${counted(rest, "line")}.** \`firebreak policy plan\` shows them all.`]
  return [fence + language, ...shown, fence, ...cut].join("\n")
}

export const planMarkdown = (plan: Plan): string => {
  const { problems, changes, preview, obstacles, digest } = plan
  if (problems.length > 0) {
    return `### Policy plan: the files cannot be used\n\n${block("text", problemLines(problems), mostCharacters.changes)}`
  }
  const notes = notesReport(plan)
  return [
    `### Policy plan: ${changes.length === 0 ? "no changes" : tally(changes)}`,
    ...(obstacles.length === 0
      ? []
      : [`> **An apply would be refused.** ${obstaclesText(plan, (flag) => `\`${flag}\``)}.`]),
    changes.length === 0 ? noChange : block("diff", diffLines(changes), mostCharacters.changes),
    ...(preview === null
      ? []
      : [
          "#### Preview",
          verdictOf(preview),
          block("text", previewReport(preview).split("\n"), mostCharacters.preview)
        ]),
    ...(notes.length === 0
      ? []
      : ["#### Drift and ownership", block("text", notes.join("\n\n").split("\n"), mostCharacters.notes)]),
    ...leftPendingText(plan),
    ...(changes.length === 0
      ? []
      : [`To apply exactly this, give \`firebreak policy apply\` the flag \`--expect ${digest}\`.`])
  ].join("\n\n")
}
