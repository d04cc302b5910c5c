import { RefreshCw } from "lucide-react"
import { type CSSProperties, Fragment, type ReactNode } from "react"
import { api, type Reply } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { counted, formatMoment, formatPercent } from "../ui/format.js"
import { Badge, type Look, Time } from "../ui/marks.js"
import { Card } from "../ui/Page.js"
import { Loaded, Notice } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { AdministrationPage } from "./AdministrationPage.js"

type Cluster = Reply<"health", "get">[number]
type Node = Cluster["nodes"][number]

const statuses = {
  normal: { text: "Normal", tone: "good" },
  warning: { text: "Warning", tone: "warn" },
  critical: { text: "Critical", tone: "bad" }
} satisfies Record<string, Look>

const runlevels: Readonly<Record<number, Look>> = {
  0: { text: "Unreachable", tone: "bad" },
  1: { text: "Needs an upgrade", tone: "warn" },
  2: { text: "Starting", tone: "accent" },
  5: { text: "Serving", tone: "good" }
}

const Usage = ({ status, percent }: Node["cpu"]): ReactNode => {
  if (percent === null) return <span className="muted">Unknown</span>
  const style: CSSProperties & { "--used": string } = { "--used": `${percent}%` }
  return (
    <span className="usage">
      <span data-tone={status === "normal" ? "accent" : statuses[status].tone} style={style} />
      {formatPercent(percent)}
      {status !== "normal" && <Badge {...statuses[status]} />}
    </span>
  )
}

const startOf = ({ generated_at, uptime_seconds: seconds }: Node): ReactNode =>
  seconds !== null && <Time at={new Date(Date.parse(generated_at) - 1000 * seconds).toISOString()} />

const Report = ({ cluster: { status, notifications, nodes, network } }: { readonly cluster: Cluster }): ReactNode => (
  <>
    {status === "normal" && (
      <Notice tone="good">
        <strong>All is well.</strong>
      </Notice>
    )}
    {notifications.map(({ status, message }, index) => (
      <Notice key={index} tone={status === "normal" ? "accent" : statuses[status].tone}>
        {status !== "normal" && <strong>{statuses[status].text}: </strong>}
        {message}
      </Notice>
    ))}
    <Card title="Servers">
      <Table
        label="Servers"
        rows={nodes}
        keyOf={(_, index) => index}
        columns={[
          {
            name: "Server",
            cell: ({ hostname, ip_address, type }) => (
              <div className="holder">
                <strong>{hostname}</strong> {type === "data" && <span className="muted">database</span>}
                <div className="muted mono">{ip_address}</div>
              </div>
            )
          },
          {
            name: "State",
            cell: ({ runlevel, services }) => <Badge {...(runlevels[runlevel] ?? statuses[services.status])} />
          },
          { name: "Machine started", cell: startOf },
          { name: "CPU", cell: ({ cpu }) => <Usage {...cpu} /> },
          { name: "Memory", cell: ({ memory }) => <Usage {...memory} /> },
          {
            name: "Disk",
            cell: ({ disk }) =>
              disk.map(({ location, value }) => (
                <div key={location} className="nowrap">
                  <Usage {...value} /> {disk.length > 1 && <span className="muted small">{location}</span>}
                </div>
              ))
          }
        ]}
      />
    </Card>
    {network.replication.length > 0 && (
      <Card title="Replication">
        <Table
          label="Replication"
          rows={network.replication}
          keyOf={(_, index) => index}
          columns={[
            { name: "With", cell: ({ details }) => details.replica_fqdn ?? details.fqdn },
            { name: "Database", cell: ({ details }) => (details.database_name === "traffic" ? "Traffic" : "Main") },
            { name: "State", cell: ({ value }) => <Badge {...statuses[value.status]} /> },
            {
              name: "Lag",
              align: "end",
              cell: ({ value: { lag_seconds: lag } }) => (lag === null ? "Unknown" : counted(lag, "second"))
            }
          ]}
        />
      </Card>
    )}
  </>
)

export default function Health(): ReactNode {
  const found = useRead(["health"], ({ signal }) => api.health.get({ signal }))
  const at = found.data?.[0]?.generated_at
  return (
    <AdministrationPage
      lead={at ? `The servers’ health at ${formatMoment(at)}.` : "The servers’ health."}
      actions={
        <Button icon={RefreshCw} isPending={found.isFetching} onPress={() => void found.refetch()}>
          Check again
        </Button>
      }
    >
      <Loaded from={found}>
        {(clusters) =>
          clusters.map((cluster) => (
            <Fragment key={cluster.fqdn}>
              {cluster.type !== "standalone" && (
                <h2>
                  {cluster.fqdn} <span className="muted">{cluster.type}</span>
                </h2>
              )}
              <Report cluster={cluster} />
            </Fragment>
          ))
        }
      </Loaded>
    </AdministrationPage>
  )
}
