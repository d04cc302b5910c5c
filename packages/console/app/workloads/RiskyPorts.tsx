import type { ReactNode } from "react"
import { api, type Reply } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { counted, formatPorts } from "../ui/format.js"
import { Badge, type Look, severities } from "../ui/marks.js"
import { Empty, Loaded } from "../ui/states.js"
import { type Column, Table } from "../ui/Table.js"
import type { Workload } from "./workload.js"

type Port = NonNullable<Reply<"ransomware", "details">["risk_details"]["ransomware"]>["details"][number]

const protections = {
  unprotected: { text: "Unprotected", tone: "bad" },
  protected_open: { text: "Open by a rule", tone: "accent" },
  protected_closed: { text: "Shut", tone: "good" }
} satisfies Record<string, Look>

const advice = {
  add_boundary: "Add a boundary",
  has_draft_policy_needs_provisioning: "Provision the draft"
}

const columns: ReadonlyArray<Column<Port>> = [
  { name: "Service", cell: ({ name }) => <span className="nowrap">{name}</span> },
  { name: "Port", cell: (port) => <span className="mono">{formatPorts(port)}</span> },
  { name: "Severity", cell: ({ severity }) => <Badge {...severities[severity]} /> },
  { name: "State", cell: ({ protection_state }) => <Badge {...protections[protection_state]} /> },
  {
    name: "Listening",
    cell: ({ port_status }) => (port_status === "listening" ? "Yes" : <span className="muted">No</span>)
  }
]

const adviceColumn: Column<Port> = {
  name: "To shut it",
  cell: ({ recommendation }) => recommendation && advice[recommendation]
}

export const RiskyPorts = ({ workload: { href } }: { readonly workload: Workload }): ReactNode => {
  const risks = useRead(["risky ports", href], ({ signal }) => api.ransomware.details({ href, signal }))
  return (
    <Loaded from={risks}>
      {({ risk_details: { ransomware } }) => {
        const open = ransomware?.details.filter(({ protection_state }) => protection_state !== "protected_closed") ?? []
        return (
          <>
            {ransomware && (
              <p className="muted">
                Of {counted(ransomware.details.length, "port")} by which ransomware spreads,{" "}
                {counted(open.length, "is", "are")} open here.
              </p>
            )}
            <Table
              label="Risky ports"
              rows={open}
              keyOf={(_, index) => index}
              columns={[...columns, open.some(({ recommendation }) => recommendation) && adviceColumn]}
              empty={
                <Empty title={ransomware ? "Every risky port is shut." : "Only servers with an agent are scored."} />
              }
            />
          </>
        )
      }}
    </Loaded>
  )
}
