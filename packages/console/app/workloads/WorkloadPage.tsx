import type { ReactNode } from "react"
import { useMay } from "../api/caller.js"
import { api, type Reply } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { counted, formatPercent, formatPorts } from "../ui/format.js"
import { Badge, Labels, type Look, modes, severities, Time, WorkloadLink } from "../ui/marks.js"
import { Card, Facts, Page } from "../ui/Page.js"
import { Empty, Loaded, Notice } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { usePathId } from "../ui/url.js"

type Workload = Reply<"workloads", "get">

const About = ({ workload }: { readonly workload: Workload }): ReactNode => {
  const { status } = workload.agent
  const risk = workload.risk_summary.ransomware
  return (
    <div className="columns">
      <Card title="Host">
        <Facts
          facts={{
            Hostname: workload.hostname,
            Addresses: (
              <span className="mono">
                {workload.interfaces.flatMap(({ address }) => address ?? []).join(", ") || "None"}
              </span>
            ),
            Labels: <Labels labels={workload.labels} />,
            System: workload.os_detail || workload.os_id,
            Description: workload.description
          }}
        />
      </Card>
      <Card title="Agent">
        {status === undefined ? (
          <p className="muted">It has no agent, so it enforces nothing itself.</p>
        ) : (
          <Facts
            facts={{
              Mode: <Badge {...modes[workload.enforcement_mode]} />,
              State: `${status.status}, ${workload.online ? "online" : "offline"}, policy ${status.security_policy_sync_state}`,
              "Last heard": <Time at={status.last_heartbeat_on} />,
              Version: status.agent_version,
              Faults: [...status.agent_health_errors.errors, ...status.agent_health_errors.warnings].join(" "),
              "Ransomware protection": risk && formatPercent(risk.ransomware_protection_percent)
            }}
          />
        )}
      </Card>
    </div>
  )
}

const protections = {
  unprotected: { text: "Unprotected", tone: "bad" },
  protected_open: { text: "Open by a rule", tone: "accent" },
  protected_closed: { text: "Shut", tone: "good" }
} satisfies Record<string, Look>

const RiskyPorts = ({ workload: { href } }: { readonly workload: Workload }): ReactNode => {
  const risks = useRead(["risky ports", href], ({ signal }) => api.ransomware.details({ href, signal }))
  return (
    <Card title="Risky ports">
      <Loaded from={risks}>
        {({ risk_details: { ransomware } }) => (
          <Table
            label="Risky ports"
            rows={ransomware?.details.filter(({ protection_state }) => protection_state !== "protected_closed") ?? []}
            keyOf={(_, index) => index}
            empty={
              <Empty title={ransomware ? "Every risky port is shut." : "Only servers with an agent are scored."} />
            }
            columns={[
              { name: "Service", cell: ({ name }) => name },
              { name: "Port", cell: (port) => <span className="mono">{formatPorts(port)}</span> },
              { name: "Severity", cell: ({ severity }) => <Badge {...severities[severity]} /> },
              { name: "State", cell: ({ protection_state }) => <Badge {...protections[protection_state]} /> }
            ]}
          />
        )}
      </Loaded>
    </Card>
  )
}

const BlastRadius = ({ workload: { href } }: { readonly workload: Workload }): ReactNode => {
  const blast = useRead(["blast radius", href], ({ signal }) =>
    api.analysis.blastRadius({ query: { workload: href, max_results: 20 }, signal })
  )
  return (
    <Card title="Blast radius">
      <Loaded from={blast}>
        {({ total, reached }) => (
          <>
            <p className="muted">
              On risky ports, an intruder here could get to {counted(total, "workload")}.
              {total > reached.length && " These are the nearest."}
            </p>
            {total > 0 && (
              <Table
                label="Blast radius"
                rows={reached}
                keyOf={({ workload }) => workload.href}
                columns={[
                  { name: "Workload", cell: ({ workload }) => <WorkloadLink workload={workload} /> },
                  {
                    name: "Last hop",
                    cell: ({ path }) => <span className="mono">{formatPorts(path.at(-1) ?? {})}</span>
                  },
                  { name: "Hops", align: "end", cell: ({ hops }) => hops }
                ]}
              />
            )}
          </>
        )}
      </Loaded>
    </Card>
  )
}

export default function WorkloadPage(): ReactNode {
  const [id, may] = [usePathId(), useMay()]
  const found = useRead(["workload", id], ({ signal }) => api.workloads.get({ params: { id }, signal }))
  return (
    <Page title={found.data?.name || found.data?.hostname || "Workload"} back={{ to: "/workloads", text: "Workloads" }}>
      <Loaded from={found}>
        {(workload) =>
          workload.deleted ? (
            <Empty title="This workload has been deleted." />
          ) : (
            <>
              {workload.quarantine && (
                <Notice tone="warn">
                  Quarantined <Time at={workload.quarantine.since} />: {workload.quarantine.reason}
                </Notice>
              )}
              <About workload={workload} />
              <div className="columns">
                <RiskyPorts workload={workload} />
                {may("read", "policy") && <BlastRadius workload={workload} />}
              </div>
            </>
          )
        }
      </Loaded>
    </Page>
  )
}
