import type { ReactNode } from "react"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { formatNumber, formatPercent } from "../ui/format.js"
import { Badge, severities } from "../ui/marks.js"
import { Card, Figure } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { Bar, Legend } from "./Bar.js"
import type { Report } from "./Progress.js"

type History = NonNullable<Report["ransomware"]>["history"]

const exposures = ["fully_protected", "low", "medium", "high", "critical"] as const

const Trend = ({ history }: { readonly history: History }): ReactNode => {
  const days = history.toSorted((a, b) => a.date.localeCompare(b.date))
  const [first, last] = [days[0], days.at(-1)]
  if (first === undefined || last === undefined || first === last)
    return <p className="muted small">The history starts tomorrow, with one point for each day.</p>
  const sinceFirst = (date: string): number => Date.parse(date) - Date.parse(first.date)
  const points = days
    .map(
      ({ date, coverage_percent }) => `${(100 * sinceFirst(date)) / sinceFirst(last.date)},${100 - coverage_percent}`
    )
    .join(" ")
  const [from, to] = [first, last].map(
    ({ date, coverage_percent }) => `${date.slice(0, 10)}: ${formatPercent(coverage_percent)}`
  )
  return (
    <div className="stack tight">
      <svg
        className="trend"
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`Coverage from ${from} to ${to}`}
      >
        <polygon points={`0,100 ${points} 100,100`} />
        <polyline points={points} />
      </svg>
      <div className="row spread muted small">
        <span>{from}</span>
        <span>{to}</span>
      </div>
    </div>
  )
}

export const Ransomware = ({ history }: { readonly history: History }): ReactNode => {
  const summary = useRead(["ransomware"], ({ signal }) => api.ransomware.summary({ signal }))
  return (
    <Loaded from={summary}>
      {({ ransomware }) => {
        const parts = exposures.map((exposure) => ({
          ...severities[exposure],
          count: ransomware.workloads_by_exposure[exposure]
        }))
        return (
          <div className="columns">
            <Card title="Ransomware protection">
              <div className="columns pair">
                <Figure
                  name="Servers with an agent"
                  value={formatPercent(ransomware.ransomware_protection_coverage_percent)}
                  note="of the ways in on risky ports are shut"
                />
                <Figure
                  name="Whole estate"
                  value={formatPercent(ransomware.estate_protection_coverage_percent)}
                  note="counting hosts without one as open"
                />
              </div>
              <Trend history={history} />
              <div className="stack tight">
                <h3 className="muted small">Servers by their worst open port</h3>
                <Bar parts={parts} />
                <Legend parts={parts} />
              </div>
            </Card>
            <Card title="Riskiest services">
              <Table
                label="Riskiest services"
                rows={ransomware.top_risky_services}
                keyOf={({ href }) => href}
                empty={<Empty title="No server with an agent has a risky port open." />}
                columns={[
                  { name: "Service", cell: ({ name }) => name },
                  { name: "Severity", cell: ({ severity }) => <Badge {...severities[severity]} /> },
                  { name: "Open on", align: "end", cell: (service) => formatNumber(service.num_unprotected_workloads) },
                  {
                    name: "Shut",
                    align: "end",
                    cell: (service) => formatPercent(service.average_ransomware_service_protection_coverage_percent)
                  }
                ]}
              />
            </Card>
          </div>
        )
      }}
    </Loaded>
  )
}
