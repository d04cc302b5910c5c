import type { ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { counted, formatNumber, formatPorts } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, type Look, modes, Time } from "../ui/marks.js"
import { type Column, Table } from "../ui/Table.js"

export type Finding = Reply<"enforcement", "enforce">["hosts"][number]

const lookOf = ({ outcome, objections, caveats }: Finding): Look => {
  if (outcome === "unchanged") return { text: "In this mode already", tone: "neutral" }
  if (outcome !== "changed") return { text: "Refused", tone: "bad" }
  if (objections.length > 0) return { text: "Forced", tone: "warn" }
  return caveats.length > 0 ? { text: "Ready, on weak evidence", tone: "warn" } : { text: "Ready", tone: "good" }
}

const lossColumns: ReadonlyArray<Column<Finding["lost_traffic"][number]>> = [
  {
    name: "Would be cut",
    cell: (loss) => (
      <span className="nowrap">
        <span className="mono">{formatPorts(loss)}</span> {loss.is_management && <Badge text="Login" tone="bad" />}
      </span>
    )
  },
  {
    name: "Peer",
    cell: ({ direction, peer }) => (
      <span className="nowrap">
        <span className="muted">{direction === "inbound" ? "from" : "to"}</span>{" "}
        {peer.workload?.name ?? peer.address ?? "a workload outside your scope"}
      </span>
    )
  },
  { name: "Connections", align: "end", cell: ({ connections }) => formatNumber(connections) },
  { name: "Last seen", align: "end", cell: ({ last_seen }) => <Time at={last_seen} /> }
]

const observedText = (hours: number): string =>
  hours < 48 ? counted(Math.floor(hours), "hour") : counted(Math.floor(hours / 24), "day")

const HostFinding = ({ finding }: { readonly finding: Finding }): ReactNode => {
  const { workload, former_mode, hours_observed, objections, caveats, lost_traffic } = finding
  const remarks = [...objections.map(({ reason }) => reason), ...caveats]
  return (
    <li className="stack tight">
      <div className="row spread">
        <span className="row">
          <strong>{workload.name}</strong>
          <Badge {...lookOf(finding)} />
        </span>
        {!objections.some(({ cause }) => cause === "unmanaged") && (
          <span className="muted small">
            Now {modes[former_mode].text.toLowerCase()}
            {hours_observed !== null && `, observed for ${observedText(hours_observed)}`}
          </span>
        )}
      </div>
      {remarks.length > 0 && <p>{remarks.join(". ")}.</p>}
      {lost_traffic.length > 0 && (
        <Gradually items={lost_traffic} first={5}>
          {(shown) => (
            <Table
              label={`What ${workload.name} would lose`}
              rows={shown}
              keyOf={(_, index) => index}
              columns={lossColumns}
            />
          )}
        </Gradually>
      )}
    </li>
  )
}

/** What the guard says of each host. */
export const Findings = ({ findings }: { readonly findings: ReadonlyArray<Finding> }): ReactNode => (
  <Gradually items={findings} first={8}>
    {(shown) => (
      <ul className="guard-findings" aria-label="What the guard says">
        {shown.map((finding) => (
          <HostFinding key={finding.workload.href} finding={finding} />
        ))}
      </ul>
    )}
  </Gradually>
)
