import type { ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { counted, formatNumber } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, Labels } from "../ui/marks.js"
import { Figure } from "../ui/Page.js"
import { Table } from "../ui/Table.js"

export type SheetReport = Reply<"workloadSheets", "import">
type Change = SheetReport["changes"][number]
type Place = Pick<Change, "file" | "sheet" | "row">

const Fields = ({ change: { action, name, fields } }: { readonly change: Change }): ReactNode => (
  <div className="field-change row loose">
    {fields
      .filter(({ field, after }) => action === "update" || after !== name || !/^(host)?name$/.test(field))
      .map(({ field, before, after }) => (
        <span key={field}>
          <span className="muted">{field.replace("label:", "")}</span>{" "}
          {before !== null && (
            <>
              <del className="muted">{before}</del> →{" "}
            </>
          )}
          {after}
        </span>
      ))}
  </div>
)

const mostLabelsShown = 60

/** What a dry run has found. */
export const SheetChanges = ({ report }: { readonly report: SheetReport }): ReactNode => {
  const { changes, problems, notes, new_labels: labels } = report
  const hasSeveral = report.sheets.filter(({ not_read_because }) => not_read_because === null).length > 1
  const placeText = ({ file, sheet, row }: Place): string => (hasSeveral ? `${row} of ${sheet ?? file}` : String(row))
  const rowColumn = { name: "Row", cell: (place: Place) => <span className="muted nowrap">{placeText(place)}</span> }
  const created = changes.filter(({ action }) => action === "create").length
  return (
    <>
      <div className="columns import-figures">
        <Figure name="New workloads" value={formatNumber(created)} />
        <Figure name="Updated" value={formatNumber(changes.length - created)} />
        <Figure name="Unchanged" value={formatNumber(report.num_unchanged)} />
        <Figure name="New labels" value={formatNumber(labels.length)} />
        <Figure name="Problems" value={formatNumber(problems.length)} />
      </div>
      {labels.length > 0 && (
        <div className="row">
          <h3>New labels</h3>
          <Labels labels={labels.slice(0, mostLabelsShown)} />
          {labels.length > mostLabelsShown && (
            <span className="muted">and {formatNumber(labels.length - mostLabelsShown)} more</span>
          )}
        </div>
      )}
      {problems.length > 0 && (
        <Gradually items={problems} first={10}>
          {(shown) => (
            <Table
              label="Problems"
              rows={shown}
              keyOf={(_, index) => index}
              columns={[
                rowColumn,
                {
                  name: "Problem",
                  cell: ({ reason }) => (
                    <div className="field-change">
                      <Badge tone="bad" text="Problem" /> {reason}
                    </div>
                  )
                }
              ]}
            />
          )}
        </Gradually>
      )}
      {changes.length > 0 && (
        <Gradually items={changes} first={10}>
          {(shown) => (
            <Table
              label="Changes"
              rows={shown}
              keyOf={(_, index) => index}
              columns={[
                rowColumn,
                {
                  name: "Action",
                  cell: ({ action }) =>
                    action === "create" ? <Badge tone="good" text="Create" /> : <Badge tone="accent" text="Update" />
                },
                { name: "Workload", cell: ({ name }) => <span className="nowrap">{name}</span> },
                { name: "Change", cell: (change) => <Fields change={change} /> }
              ]}
            />
          )}
        </Gradually>
      )}
      {[...new Set(notes.map(({ reason }) => reason))].map((reason) => {
        const places = notes.filter((note) => note.reason === reason)
        return (
          <p key={reason} className="muted">
            {reason}. {counted(places.length, "row")}: {places.slice(0, 5).map(placeText).join(", ")}
            {places.length > 5 && ", …"}
          </p>
        )
      })}
    </>
  )
}
