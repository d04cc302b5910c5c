import { Link } from "@tanstack/react-router"
import { ScrollText } from "lucide-react"
import { type ReactNode, useState } from "react"
import { api, type Body } from "../api/client.js"
import { useAction, useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { Checkbox, Select } from "../ui/fields.js"
import { Form } from "../ui/Form.js"
import { counted } from "../ui/format.js"
import { Card } from "../ui/Page.js"
import { Loaded, Notice } from "../ui/states.js"
import { ColumnMap, distinctColumns, type Mapping } from "./ColumnMap.js"
import { FileDrop, type Upload } from "./FileDrop.js"
import { LogFindings, type LogReport } from "./LogFindings.js"

type Field = NonNullable<Body<"flowImports", "importFiles">["map"]>[number]["field"]

const fields: Readonly<Record<Field, string>> = {
  ignore: "Not read",
  source: "Source",
  destination: "Destination",
  source_port: "Source port",
  destination_port: "Destination port",
  protocol: "Protocol",
  first_seen: "Time, or start",
  last_seen: "End",
  date: "Date",
  verdict: "Verdict",
  connections: "Connections",
  bytes_sent: "Bytes sent",
  bytes_received: "Bytes received"
}

const zones = Object.fromEntries(["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => [zone, zone]))

interface ColumnsProps {
  readonly files: LogReport["files"]
  readonly map: ReadonlyArray<Mapping<Field>>
  readonly onChange: (map: ReadonlyArray<Mapping<Field>>) => void
}

const Columns = ({ files, map, onChange }: ColumnsProps): ReactNode => {
  const columns = distinctColumns(files)
  return (
    columns.length > 0 && (
      <Card title="Columns">
        <ColumnMap<Field>
          columns={columns.map(({ heading, field }) => ({ heading, field: field ?? "ignore" }))}
          options={fields}
          map={map}
          onChange={onChange}
        />
      </Card>
    )
  )
}

const Review = ({
  upload,
  onDone
}: {
  readonly upload: Upload
  readonly onDone: (report: LogReport) => void
}): ReactNode => {
  const [map, setMap] = useState<ColumnsProps["map"]>([])
  const [zone, setZone] = useState("UTC")
  const [allowsOverlap, setAllowsOverlap] = useState(false)
  const choices = { map, time_zone: zone, allow_overlap: allowsOverlap }
  const body = { files: upload.files, ...choices }
  const dryRun = useRead(
    ["logs", upload.id, choices],
    ({ signal }) => api.flowImports.importFiles({ body: { ...body, dry_run: true }, signal }),
    { keepsLast: true }
  )
  const action = useAction(() => api.flowImports.importFiles({ body }), onDone)
  return (
    <Loaded from={dryRun} waiting="Making the dry run…">
      {(report) => (
        <div className="stack" aria-busy={dryRun.isPlaceholderData}>
          <Columns files={report.files} map={map} onChange={setMap} />
          <Card title="Dry run">
            {report.refusal !== null && <Notice tone="bad">{report.refusal}.</Notice>}
            {report.assumed_zone !== null && (
              <div className="filters">
                <Select label="Zone of the times that name none" options={zones} value={zone} onChange={setZone} />
              </div>
            )}
            <LogFindings report={report} />
            {report.refusal === null && report.num_flows === 0 && <p>There are no new connections to import.</p>}
            {report.num_flows > 0 && (
              <Form action={action}>
                <div className="row spread">
                  {report.overlaps.some(({ is_certain }) => is_certain) ? (
                    <Checkbox
                      label="Allow the overlap, and count the shared records twice"
                      value={allowsOverlap}
                      onChange={setAllowsOverlap}
                    />
                  ) : (
                    <span className="muted">This changes no policy, and can be undone.</span>
                  )}
                  <Button
                    type="submit"
                    variant="primary"
                    isDisabled={report.refusal !== null || dryRun.isFetching}
                    isPending={action.isPending || dryRun.isFetching}
                  >
                    Import {counted(report.num_flows, "flow")}
                  </Button>
                </div>
              </Form>
            )}
          </Card>
        </div>
      )}
    </Loaded>
  )
}

export const LogImport = (): ReactNode => {
  const [upload, setUpload] = useState<Upload | null>(null)
  const [outcome, setOutcome] = useState<LogReport | null>(null)
  const show = (chosen: Upload | null, report: LogReport | null = null): void => {
    setUpload(chosen)
    setOutcome(report)
  }
  return (
    <>
      {outcome && (
        <div role="status">
          <Notice tone="good">
            {outcome.imported
              ? `Imported ${counted(outcome.imported.num_flows, "flow")}.`
              : "Those flows were there already."}{" "}
            <Link to="/map">See the map</Link>
          </Notice>
        </div>
      )}
      <FileDrop
        title="Drop flow logs here"
        icon={ScrollText}
        oversizeAdvice={'Gzip the files, or use the command "firebreak import flows", which takes logs of any size'}
        value={upload}
        onChange={show}
      >
        Logs of AWS, Azure, GCP, Zeek or nfdump, a PCE's traffic export, or any CSV with a header, plain or gzipped.
      </FileDrop>
      {upload && <Review key={upload.id} upload={upload} onDone={(report) => show(null, report)} />}
    </>
  )
}
