import type { ReactNode } from "react"
import { formatPercent } from "../ui/format.js"
import { Labels, Time } from "../ui/marks.js"
import { Card, Facts } from "../ui/Page.js"
import { ModeMark } from "./ModeMark.js"
import type { Workload } from "./workload.js"

export const About = ({ workload }: { readonly workload: Workload }): ReactNode => {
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
              Mode: <ModeMark workload={workload} />,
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
