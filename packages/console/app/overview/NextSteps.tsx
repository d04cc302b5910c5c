import { Link } from "@tanstack/react-router"
import type { ReactNode } from "react"
import { type May, useMay } from "../api/caller.js"
import { useRead } from "../api/queries.js"
import { pendingKey, readPending } from "../changes/pending.js"
import { missingRegions } from "../traffic/MissingRegions.js"
import { counted, formatNumber } from "../ui/format.js"
import { WorkloadLink } from "../ui/marks.js"
import { Card } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import type { Report } from "./Progress.js"

interface Step {
  readonly count: number
  readonly title: string
  readonly advice: string
  /** Where to do something about it, for one who may. */
  readonly way?: false | { readonly text: string; readonly to: string; readonly search?: Record<string, string> }
  readonly hosts?: Report["silent" | "ready" | "on_trial"]["listed"]
}

const hostsShown = 4

const stepsOf = (
  { on_trial, ready, not_ready, silent, estate, rules, flows_since, unanswered_regions }: Report,
  pending: number,
  may: May
): Array<Step> => [
  {
    count: unanswered_regions.length,
    title: "A region does not respond",
    advice: `${missingRegions(unanswered_regions)} No host counts as ready without them.`,
    way: { text: "See health", to: "/administration/health" }
  },
  {
    count: on_trial.total,
    hosts: on_trial.listed,
    title: `${counted(on_trial.total, "host")} on trial`,
    advice: "Unless somebody confirms the new mode, the former one comes back.",
    way: may("write", "workloads") && { text: "Confirm", to: "/workloads" }
  },
  {
    count: pending,
    title: counted(pending, "pending change"),
    advice: "Hosts get the draft once it is provisioned.",
    way: { text: "Review", to: "/changes" }
  },
  {
    count: flows_since === null ? estate.total : 0,
    title: "No traffic is recorded",
    advice: "The map, suggested rules and previews need flows, from agents or from a log.",
    way: may("write", "flow_upload") && { text: "Import a flow log", to: "/import", search: { kind: "flows" } }
  },
  {
    count: flows_since !== null && pending === 0 && rules?.used.total === 0 && rules.unused.total === 0 ? 1 : 0,
    title: "No rule is active",
    advice: "The recorded traffic shows which ones you need.",
    way: { text: "See suggestions", to: "/policy/suggestions" }
  },
  {
    count: ready.total,
    hosts: ready.listed,
    title: `${counted(ready.total, "host")} ready for full enforcement`,
    advice: "No recorded traffic would be lost. Open one to change its mode."
  },
  {
    count: not_ready.total,
    hosts: not_ready.listed,
    title: `${counted(not_ready.total, "host")} not ready yet`,
    advice: "They would lose traffic that has no rule, or too little is known of them.",
    way: may("read", "policy") && { text: "Suggest rules", to: "/policy/suggestions" }
  },
  {
    count: silent.total,
    hosts: silent.listed,
    title: counted(silent.total, "silent host"),
    advice: "No heartbeat or no traffic has been seen, so previews know little about them."
  },
  {
    count: estate.stages.unmanaged,
    title: `${counted(estate.stages.unmanaged, "host")} without an agent`,
    advice: "Nothing is enforced there. Open one to pair its agent.",
    way: { text: "List them", to: "/workloads", search: { mode: "unmanaged" } }
  },
  {
    count: rules?.unused.total ?? 0,
    title: counted(rules?.unused.total ?? 0, "unused rule"),
    advice: "No recorded traffic matches them.",
    way: { text: "Narrow", to: "/policy/suggestions", search: { tab: "narrowing" } }
  }
]

export const NextSteps = ({ report }: { readonly report: Report }): ReactNode => {
  const may = useMay()
  const pending = useRead(pendingKey, readPending)
  return (
    <Card title="What to do next">
      <Loaded from={pending}>
        {(changes) => {
          const steps = stepsOf(report, changes.length, may).filter(({ count }) => count > 0)
          return steps.length === 0 ? (
            <Empty title="Nothing is waiting for you." />
          ) : (
            <ul className="steps">
              {steps.map(({ title, advice, way, count, hosts = [] }) => (
                <li key={title}>
                  <div className="row spread">
                    <strong>{title}</strong>
                    {way && (
                      <Link to={way.to} search={way.search ?? {}}>
                        {way.text}
                      </Link>
                    )}
                  </div>
                  <span className="muted">{advice}</span>
                  {hosts.length > 0 && (
                    <span className="row small">
                      {hosts.slice(0, hostsShown).map(({ workload }) => (
                        <WorkloadLink key={workload.href} workload={workload} />
                      ))}
                      {count > hostsShown && <span className="muted">and {formatNumber(count - hostsShown)} more</span>}
                    </span>
                  )}
                </li>
              ))}
            </ul>
          )
        }}
      </Loaded>
    </Card>
  )
}
