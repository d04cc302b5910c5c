import { PlanNoteCause, Problem } from "@firebreak/core/internal"
import { Schema } from "effect"
import { counted, printable } from "../analysis/text.js"
import { Edit, editText, objectText, Review } from "../changes/report.js"
import { Failure } from "../command/Failure.js"

const Note = Schema.Struct({ cause: PlanNoteCause, kind: Schema.String, name: Schema.String, edited: Edit })
type Note = typeof Note.Type

export const Plan = Schema.Struct({ ...Review.fields, problems: Schema.Array(Problem), notes: Schema.Array(Note) })
export type Plan = typeof Plan.Type

/** As a compiler writes it, so that editors and terminals can jump there. */
export const placed = ({ file, line }: Omit<Problem, "reason">, text: string): string =>
  printable(file === null ? text : `${file}${line === null ? "" : `:${line}`}: ${text}`)

export const problemLines = (problems: ReadonlyArray<Problem>): Array<string> =>
  problems.map((problem) => placed(problem, problem.reason))

export const unusable = new Failure({ message: "The files cannot be used as they are" })

const headings: Readonly<Record<Note["cause"], string>> = {
  drift_changed: "Drift: changed on the server since the last apply. The files undo that",
  drift_deleted: "Drift: deleted on the server since the last apply. The files bring it back",
  taken_over: "Not owned by these files until this apply",
  pending_kept: "Edited in the draft. The edit stays pending",
  not_owned: "On the server and not owned by these files. Left alone"
}

/** What is left alone may be most of the org, so only that list is cut short. */
const mostLeftAlone = 10

/** A paragraph for each cause. */
export const notesReport = ({ notes }: Plan): Array<string> =>
  PlanNoteCause.literals.flatMap((cause) => {
    const all = notes.filter((note) => note.cause === cause)
    const shown = cause === "not_owned" ? all.slice(0, mostLeftAlone) : all
    const lines = shown.map((note) => `  ${objectText(note)}${editText(note.edited)}`)
    const rest = all.length > shown.length ? [`  and ${counted(all.length - shown.length, "more object")}`] : []
    return all.length === 0 ? [] : [`${headings[cause]}:`, ...lines, ...rest].join("\n")
  })

export const noChange = "No changes. The active policy says what the files say."
