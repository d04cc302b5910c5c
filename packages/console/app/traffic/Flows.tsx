import { Download } from "lucide-react"
import type { ReactNode } from "react"
import { useMay } from "../api/caller.js"
import { messageOf } from "../api/problems.js"
import { useAction, useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { download } from "../ui/download.js"
import { counted, formatNumber, formatPorts } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, Time, verdicts, WorkloadLink } from "../ui/marks.js"
import { Empty, Loaded, Notice } from "../ui/states.js"
import { type Column, Table } from "../ui/Table.js"
import { exportFlows, findFlows, type Flow, type FlowQuery } from "./search.js"
import "./traffic.css"

export { type FlowQuery, flowsOfWorkload } from "./search.js"

const mostRead = 1000

const TwoLines = ({ first, second }: { readonly first: ReactNode; readonly second: ReactNode }): ReactNode => (
  <div className="two-lines">
    <span>{first}</span>
    {second && <span className="muted small">{second}</span>}
  </div>
)

const End = ({ end: { ip, workload, fqdn, ip_lists = [], ...end } }: { readonly end: Flow["src"] }): ReactNode => {
  // One end of a flow may be outside a scope, and a row does not say which.
  const mayOpen = useMay()("read", "workloads", "everywhere")
  if (workload === undefined) {
    const name = fqdn ?? end.virtual_service?.name ?? end.virtual_server?.name ?? ip_lists[0]?.name
    return <TwoLines first={<span className="mono">{ip}</span>} second={name} />
  }
  const name = `${workload.name || workload.hostname || "Unnamed workload"}${workload.deleted ? " (deleted)" : ""}`
  return <TwoLines first={mayOpen && !workload.deleted ? <WorkloadLink workload={workload} /> : name} second={ip} />
}

const causes: Readonly<Record<string, string>> = {
  blocked: "by a deny rule or boundary",
  blocked_by_override_deny: "by an override deny",
  blocked_non_illumio_rule: "by another firewall rule"
}

const columns: ReadonlyArray<Column<Flow>> = [
  { name: "Source", cell: ({ src }) => <End end={src} /> },
  { name: "Destination", cell: ({ dst }) => <End end={dst} /> },
  {
    name: "Service",
    cell: ({ service }) => (
      <TwoLines
        first={<span className="mono">{formatPorts(service)}</span>}
        second={service.process_name ?? service.windows_service_name}
      />
    )
  },
  {
    name: "Verdict then",
    cell: ({ policy_decision, boundary_decision = "", answered }) => (
      <TwoLines
        first={<Badge {...verdicts[policy_decision]} />}
        second={
          (policy_decision !== "allowed" && causes[boundary_decision]) || (answered === false && "never answered")
        }
      />
    )
  },
  { name: "Seen at", cell: ({ flow_direction }) => (flow_direction === "inbound" ? "Destination" : "Source") },
  { name: "Connections", align: "end", cell: ({ num_connections }) => formatNumber(num_connections) },
  { name: "Last seen", align: "end", cell: ({ timestamp_range }) => <Time at={timestamp_range.last_detected} /> }
]

interface Props {
  readonly query: FlowQuery
  /** How many rows it shows at first. */
  readonly step?: number
}

const Found = ({ query, step = 50, flows }: Props & { readonly flows: ReadonlyArray<Flow> }): ReactNode => {
  const save = useAction(
    () => exportFlows(query),
    ({ csv }) => download("flows.csv", csv)
  )
  const listed = Math.min(flows.length, mostRead)
  if (listed === 0) {
    return (
      <div className="table">
        <Empty title="No recorded flow matches.">Flows come from agents and from imported logs.</Empty>
      </div>
    )
  }
  return (
    <>
      <div className="row spread">
        <span className="muted" role="status">
          {flows.length > mostRead
            ? `The newest ${counted(mostRead, "flow")}. A download has older ones too.`
            : `${counted(listed, "flow")}, the newest first`}
        </span>
        <Button icon={Download} isPending={save.isPending} onPress={() => save.mutate()}>
          Download CSV
        </Button>
      </div>
      {save.error && <Notice tone="bad">{messageOf(save.error)}</Notice>}
      {save.data && save.data.written < save.data.matched && (
        <Notice tone="warn">
          The file has the newest {formatNumber(save.data.written)} of {counted(save.data.matched, "flow")}. Narrow the
          search for the rest.
        </Notice>
      )}
      <Gradually items={flows.slice(0, listed)} first={step}>
        {(shown) => <Table label="Flows" rows={shown} keyOf={(_, index) => index} columns={columns} />}
      </Gradually>
    </>
  )
}

/** Searches for flows, shows them, and downloads them. It needs `may("read", "traffic")`, and belongs in a stack or a card. */
export const Flows = ({ query, step }: Props): ReactNode => {
  const found = useRead(["flows", query], ({ signal }) => findFlows(query, mostRead + 1, signal))
  return (
    <Loaded from={found} waiting="Searching…">
      {(flows) => <Found key={JSON.stringify(query)} query={query} step={step} flows={flows} />}
    </Loaded>
  )
}
