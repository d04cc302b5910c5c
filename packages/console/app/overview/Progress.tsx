import { Link } from "@tanstack/react-router"
import type { ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { counted, formatNumber, formatPercent } from "../ui/format.js"
import { labelIds } from "../ui/LabelPicker.js"
import { modes } from "../ui/marks.js"
import { Card, Figure } from "../ui/Page.js"
import { Table } from "../ui/Table.js"
import { Bar, Legend, type Part } from "./Bar.js"

export type Report = Reply<"rollout", "report">

const partsOf = (stages: Report["estate"]["stages"]): Array<Part> => [
  { ...modes.full, count: stages.full },
  { ...modes.selective, count: stages.selective },
  { ...modes.visibility_only, count: stages.visibility_only },
  { text: "Inactive", tone: "warn", count: stages.inactive },
  { text: "No agent", tone: "neutral", isFaint: true, count: stages.unmanaged }
]

export const Progress = ({ report: { estate, applications } }: { readonly report: Report }): ReactNode => (
  <Card title="Rollout">
    <Figure
      name="Enforced"
      value={formatPercent(estate.enforced_percent)}
      note="of all workloads, those without an agent included"
    />
    <div className="stack tight">
      <Bar parts={partsOf(estate.stages)} />
      <Legend parts={partsOf(estate.stages)} />
    </div>
    <Table
      label="Rollout by application"
      rows={applications.listed}
      keyOf={({ labels }) => labelIds(labels)}
      columns={[
        {
          name: "Application",
          cell: ({ name, labels }) =>
            name === null ? (
              <span className="muted">Without labels</span>
            ) : (
              <Link to="/workloads" search={{ labels: labelIds(labels) }}>
                {name}
              </Link>
            )
        },
        { name: "Modes", cell: ({ stages }) => <Bar parts={partsOf(stages)} /> },
        { name: "Hosts", align: "end", cell: ({ total }) => formatNumber(total) },
        { name: "Enforced", align: "end", cell: ({ enforced_percent }) => formatPercent(enforced_percent) }
      ]}
    />
    {applications.total > applications.listed.length && (
      <p className="muted">
        Of {counted(applications.total, "application")}, these have the most hosts left to enforce.
      </p>
    )}
  </Card>
)
