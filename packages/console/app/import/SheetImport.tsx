import { Link } from "@tanstack/react-router"
import { Sheet } from "lucide-react"
import { type ReactNode, useState } from "react"
import { api, type Body } from "../api/client.js"
import { messageOf, statusOf } from "../api/problems.js"
import { useAction, useRead } from "../api/queries.js"
import { Preview } from "../changes/Preview.js"
import { Button } from "../ui/Button.js"
import { Checkbox } from "../ui/fields.js"
import { Form } from "../ui/Form.js"
import { counted } from "../ui/format.js"
import { Card } from "../ui/Page.js"
import { Loaded, Notice } from "../ui/states.js"
import { FileDrop, type Upload } from "./FileDrop.js"
import { SheetChanges, type SheetReport } from "./SheetChanges.js"
import { type SheetChoices, SheetColumns } from "./SheetColumns.js"

type Request = Body<"workloadSheets", "import">

/** Without the words that are meant for a program and for the command. */
const causeOf = (error: unknown): string =>
  messageOf(error).replace(/^The request cannot be imported: |, as in --map "Asset=hostname"/g, "")

const planOf = ({ changes, new_labels }: SheetReport): string => JSON.stringify([changes, new_labels])

/** An import works its changes out anew, so they are first held against those that were shown. */
const apply = async (body: Request, shown: SheetReport | undefined): Promise<SheetReport> => {
  const now = await api.workloadSheets.import({ body: { ...body, dry_run: true } })
  const result =
    shown && planOf(now) === planOf(shown)
      ? await api.workloadSheets.import({ body: { ...body, force: shown.needs_force } })
      : undefined
  if (result === undefined || result.outcome === "refused")
    throw new Error(
      "These workloads or their traffic have changed meanwhile, so nothing was imported. Read the dry run again"
    )
  return result
}

const Traffic = ({ report: { preview, changes } }: { readonly report: SheetReport }): ReactNode => {
  if (changes.length === 0) return null
  if (preview === null)
    return <Notice tone="warn">Your roles do not show traffic, so there is no preview of what this would block.</Notice>
  const { judged_flows, displaced_flows, evidence, broken_assertions } = preview
  return judged_flows + displaced_flows + evidence.num_hosts + broken_assertions.length === 0 ? (
    <Notice>No recorded flow reaches a host with an agent, so there is nothing to preview.</Notice>
  ) : (
    <Preview preview={preview} />
  )
}

const Review = ({
  upload,
  onDone
}: {
  readonly upload: Upload
  readonly onDone: (report: SheetReport) => void
}): ReactNode => {
  const [choices, setChoices] = useState<SheetChoices>({ map: [], sheets: [] })
  const [skipsProblems, setSkipsProblems] = useState(false)
  const body = { files: upload.files, ...choices }
  const dryRun = useRead(["sheet", upload.id, choices], ({ signal }) =>
    api.workloadSheets.import({ body: { ...body, dry_run: true }, signal })
  )
  // The columns stay while a correction is tried, and after one that is refused.
  const [sheets, setSheets] = useState<SheetReport["sheets"]>([])
  if (dryRun.data && dryRun.data.sheets !== sheets) setSheets(dryRun.data.sheets)
  const action = useAction(() => apply({ ...body, skip_problems: skipsProblems }, dryRun.data), onDone)
  const isUnreadable = statusOf(dryRun.error) === 406
  return (
    <>
      {isUnreadable && <Notice tone="bad">{causeOf(dryRun.error)}</Notice>}
      {(sheets.length > 0 || isUnreadable) && <SheetColumns sheets={sheets} value={choices} onChange={setChoices} />}
      {!isUnreadable && (
        <Loaded from={dryRun} waiting="Making the dry run…">
          {(report) => {
            const { changes, problems, needs_force: breaks } = report
            return (
              <Card title="Dry run">
                <SheetChanges report={report} />
                <Traffic report={report} />
                <Form action={action}>
                  {changes.length === 0 ? (
                    <p>There is nothing to change.</p>
                  ) : (
                    <div className="row spread">
                      <div className="stack tight">
                        {problems.length > 0 && (
                          <Checkbox
                            label="Leave out the rows that have a problem"
                            value={skipsProblems}
                            onChange={setSkipsProblems}
                          />
                        )}
                        <span className="muted">Labels act at once, with no provision, and this cannot be undone.</span>
                      </div>
                      <Button
                        type="submit"
                        variant={breaks ? "danger" : "primary"}
                        isDisabled={dryRun.isFetching || (problems.length > 0 && !skipsProblems)}
                        isPending={action.isPending}
                      >
                        Import {counted(changes.length, "workload")}
                        {breaks && " anyway"}
                      </Button>
                    </div>
                  )}
                </Form>
              </Card>
            )
          }}
        </Loaded>
      )}
    </>
  )
}

const Outcome = ({ report: { changes, new_labels, stopped_because } }: { readonly report: SheetReport }): ReactNode => {
  const made = changes.filter(({ is_applied }) => is_applied)
  const created = made.filter(({ action }) => action === "create").length
  return (
    <div role="status">
      <Notice tone={stopped_because === null ? "good" : "warn"}>
        Created {counted(created, "workload")} and{" "}
        {counted(new_labels.filter(({ is_applied }) => is_applied).length, "label")}, and updated{" "}
        {counted(made.length - created, "workload")}.{" "}
        {stopped_because === null ? (
          <Link to="/workloads">See the workloads</Link>
        ) : (
          `Then it stopped: ${stopped_because}. Import again for the rest.`
        )}
      </Notice>
    </div>
  )
}

export const SheetImport = (): ReactNode => {
  const [upload, setUpload] = useState<Upload | null>(null)
  const [outcome, setOutcome] = useState<SheetReport | null>(null)
  const finish = (report: SheetReport): void => {
    setOutcome(report)
    if (report.outcome === "applied") setUpload(null)
  }
  const start = (chosen: Upload | null): void => {
    setOutcome(null)
    setUpload(chosen)
  }
  return (
    <>
      {outcome && <Outcome report={outcome} />}
      <FileDrop
        title="Drop a spreadsheet of hosts here"
        icon={Sheet}
        oversizeAdvice="Split the sheet, or delete the columns that you do not need"
        value={upload}
        onChange={start}
      >
        CSV or xlsx with a name, an address and labels for each host, or an export of workloader, NetBox, RVTools or
        ServiceNow.
      </FileDrop>
      {upload && <Review key={upload.id} upload={upload} onDone={finish} />}
    </>
  )
}
