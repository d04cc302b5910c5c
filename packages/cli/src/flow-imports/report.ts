// What the commands of flow imports print.
import type { FlowReport, ImportOutcome } from "@firebreak/core"
import { overlapText, pastRetention, type ReadLogs, type Skipped } from "@firebreak/core/internal"
import { counted, portText, printable, table } from "../analysis/text.js"
import { idOf, type Imported, type ShownImport } from "./server.js"

const repeatsShown = 5
export const connectionsShown = 20

const number = (value: number): string => value.toLocaleString("en")
const minuteOf = (time: string): string => `${time.slice(0, 10)} ${time.slice(11, 16)}`

const skippedLines = (skipped: ReadonlyArray<Skipped>): Array<string> =>
  skipped.length === 0
    ? []
    : [
        "Skipped, with the first of each kind:",
        table(skipped.map(({ count, reason, file, firstLine }) => [number(count), `${file}:${firstLine} ${reason}`]))
      ]

const guessedLines = (count: number): Array<string> =>
  count === 0
    ? []
    : [`For ${counted(count, "connection")}, the log does not show which end is the server, so that is a guess.`]

const repeatLines = (repeats: ImportOutcome["repeats"]): Array<string> => [
  ...repeats.slice(0, repeatsShown).map(({ file, sameAs, importId, hasGrown }) => {
    const where = importId === null ? sameAs : `import ${importId}${sameAs === file ? "" : `, as ${sameAs}`}`
    const left = importId === null ? `is the same as ${where}, and counts once` : `is already in ${where}`
    return printable(hasGrown ? `${file} goes on from ${where}, so only its new lines count.` : `${file} ${left}.`)
  }),
  ...(repeats.length > repeatsShown ? [`So it is with ${counted(repeats.length - repeatsShown, "more file")}.`] : [])
]

export const readingNotes = ({
  assumedZone,
  overlaps
}: Pick<ImportOutcome, "assumedZone" | "overlaps">): Array<string> => [
  ...(assumedZone === null ? [] : [`Times that name no zone were read as ${assumedZone}. --time-zone names another.`]),
  ...overlaps.slice(0, repeatsShown).map((each) => printable(`${each.file} ${overlapText(each)}. Those count twice.`)),
  ...(overlaps.length > repeatsShown ? [`There are ${counted(overlaps.length - repeatsShown, "more overlap")}.`] : [])
]

export const outcomeText = ({
  imported,
  skipped,
  numGuessed,
  repeats,
  isResumed,
  replaced,
  ...notes
}: ImportOutcome<Imported>): string => {
  const headline = ({
    id,
    numFlows,
    numFiles,
    formats,
    timestampRange: { firstDetected, lastDetected }
  }: Imported): string =>
    `Import ${id}${isResumed ? ", resumed," : ""} stored ${counted(numFlows, "flow")} from ${counted(numFiles, "file")} ` +
    `(${formats.join(", ")}), seen from ${minuteOf(firstDetected)} to ${minuteOf(lastDetected)} UTC.`
  const nothing =
    repeats.length > 0
      ? "There are no new connections to import."
      : "Nothing was imported, since no file holds a record of a connection."
  return [
    ...repeatLines(repeats),
    ...replaced.map((id) => `Import ${id} had not finished with some of these files, and has been undone.`),
    imported === null ? nothing : headline(imported),
    ...readingNotes(notes),
    ...guessedLines(numGuessed),
    ...skippedLines(skipped)
  ].join("\n")
}

export const expiredNote = ({ expired, numFlows }: Pick<ReadLogs<unknown>, "expired" | "numFlows">): Array<string> => {
  if (expired === null) return []
  return expired.skipped.count === numFlows
    ? [`An import would fail, since all are ${pastRetention}.`]
    : [`An import would skip ${number(expired.skipped.count)} of them, as ${pastRetention}.`]
}

const connectionRow = ({
  src,
  dst,
  service: { proto, port },
  icmpType,
  numConnections,
  policyDecision,
  timestampRange
}: FlowReport): Array<string> => [
  src.ip,
  dst.ip,
  portText({ proto, port: icmpType ?? (port || null) }),
  number(numConnections ?? 1),
  policyDecision ?? "unknown",
  minuteOf(timestampRange?.lastDetected ?? "")
]

export const dryRunText = (
  read: ReadLogs<unknown> & Pick<ImportOutcome, "repeats">,
  first: ReadonlyArray<FlowReport>
): string => {
  const { numFlows, files, formats } = read
  const rows = [
    ["Source", "Destination", "Service", "Connections", "Verdict", "Last seen"],
    ...first.map(connectionRow)
  ]
  return [
    ...repeatLines(read.repeats),
    `Found ${counted(numFlows, "flow")} in ${counted(files.length, "file")} (${formats.join(", ") || "empty"}). Nothing was stored.`,
    ...(first.length > 0 ? [table(rows)] : []),
    ...(numFlows > first.length ? [`  and ${number(numFlows - first.length)} more, which --json shows`] : []),
    ...expiredNote(read),
    ...readingNotes(read),
    ...guessedLines(read.numGuessed),
    ...skippedLines(read.skipped)
  ].join("\n")
}

const filesOf = ({ name, numFiles }: ShownImport): string =>
  numFiles === 1 ? name : `${name} and ${number(numFiles - 1)} more`

export const listing = (imports: ReadonlyArray<ShownImport>): string =>
  table([
    ["ID", "Status", "Flows", "Skipped", "From", "To", "Format", "Imported", "Files"],
    ...imports.map((each) => [
      String(idOf(each)),
      each.status === "unfinished"
        ? `unfinished (${Math.floor((100 * each.numBatchesStored) / each.numBatches)}%)`
        : each.status,
      number(each.numFlows),
      number(each.skipped.reduce((sum, { count }) => sum + count, 0)),
      each.timestampRange.firstDetected.slice(0, 10),
      each.timestampRange.lastDetected.slice(0, 10),
      each.formats.join(","),
      minuteOf(each.createdAt),
      filesOf(each)
    ])
  ])

export const undoneText = (undone: ShownImport): string =>
  printable(`import ${idOf(undone)}, with ${counted(undone.numFlows, "flow")} from ${filesOf(undone)}`)
