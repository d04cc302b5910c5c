import type { ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { counted, formatMoment, formatNumber, formatPorts } from "../ui/format.js"
import { Badge, verdicts } from "../ui/marks.js"
import { Notice } from "../ui/states.js"
import { type Column, Table } from "../ui/Table.js"

export type LogReport = Reply<"flowImports", "importFiles">

const formatNames: Readonly<Record<string, string>> = {
  aws: "AWS",
  azure: "Azure",
  gcp: "GCP",
  zeek: "Zeek",
  explorer: "Explorer",
  csv: "CSV"
}

export const formatsText = (formats: ReadonlyArray<string>): string =>
  formats.map((format) => formatNames[format] ?? format).join(", ")

export const Skipped = ({ skipped }: Pick<LogReport, "skipped">): ReactNode =>
  skipped.length > 0 && (
    <Table
      label="Skipped"
      rows={skipped}
      keyOf={({ reason }) => reason}
      columns={[
        { name: "Why it is skipped", cell: ({ reason }) => `The line ${reason}` },
        { name: "First at", cell: ({ file, first_line }) => `${file}, line ${first_line}` },
        { name: "Count", align: "end", cell: ({ count }) => formatNumber(count) }
      ]}
    />
  )

const exampleColumns: ReadonlyArray<Column<LogReport["examples"][number]>> = [
  { name: "Source", cell: ({ src }) => <span className="mono">{src.ip}</span> },
  { name: "Destination", cell: ({ dst }) => <span className="mono">{dst.ip}</span> },
  { name: "Service", cell: ({ service }) => <span className="mono">{formatPorts(service)}</span> },
  { name: "Verdict", cell: ({ policy_decision }) => <Badge {...verdicts[policy_decision ?? "unknown"]} /> },
  { name: "Connections", align: "end", cell: ({ num_connections }) => formatNumber(num_connections ?? 1) },
  {
    name: "Last seen",
    align: "end",
    cell: ({ timestamp_range: range }) => range?.last_detected && formatMoment(range.last_detected)
  }
]

const mostRemarks = 5

const otherText = (name: string, id: number | null): string => (id === null ? name : `${name} of import ${id}`)

const remarksOn = ({ repeats, overlaps, num_guessed, refusal }: LogReport): Array<string> => [
  ...(num_guessed > 0
    ? [`For ${counted(num_guessed, "connection")}, the log does not show which end is the server, so that is a guess.`]
    : []),
  ...(refusal === null ? overlaps : []).map(
    ({ file, shares_with, import_id, is_certain }) =>
      `${file} ${is_certain ? "has" : "may have"} records of ${otherText(shares_with, import_id)}. Those count twice.`
  ),
  ...repeats.map(({ file, same_as, import_id, has_grown }) =>
    has_grown
      ? `${file} goes on from ${otherText(same_as, import_id)}, so only its new lines count.`
      : `${file} is the same as ${otherText(same_as, import_id)}, and counts once.`
  )
]

/** What a dry run has found. */
export const LogFindings = ({ report }: { readonly report: LogReport }): ReactNode => {
  const { num_flows, formats, timestamp_range: range, examples } = report
  const remarks = remarksOn(report)
  return (
    <>
      {range && (
        <p>
          <strong>{counted(num_flows, "new flow")}</strong> ({formatsText(formats)}), seen from{" "}
          {formatMoment(range.first_detected)} to {formatMoment(range.last_detected)}.
          {num_flows > examples.length && ` These are the first ${examples.length}.`}
        </p>
      )}
      {examples.length > 0 && (
        <Table label="The first flows" rows={examples} keyOf={(_, index) => index} columns={exampleColumns} />
      )}
      <Skipped skipped={report.skipped} />
      {remarks.length > 0 && (
        <Notice>
          {remarks.slice(0, mostRemarks).map((remark, index) => (
            <p key={index}>{remark}</p>
          ))}
          {remarks.length > mostRemarks && <p>So it is with {counted(remarks.length - mostRemarks, "more file")}.</p>}
        </Notice>
      )}
    </>
  )
}
