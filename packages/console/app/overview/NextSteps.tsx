import type { ReactNode } from "react"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { counted } from "../ui/format.js"
import { WorkloadLink } from "../ui/marks.js"
import { Card } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import type { Report } from "./Progress.js"

interface Step {
  readonly count: number
  readonly title: string
  readonly advice: ReactNode
  readonly hosts?: Report["silent" | "ready" | "on_trial"]["listed"]
}

const hostsShown = 4

const stepsOf = ({ on_trial, ready, not_ready, silent, estate, rules }: Report, pending: number): Array<Step> => [
  {
    count: on_trial.total,
    hosts: on_trial.listed,
    title: `${counted(on_trial.total, "host")} on trial`,
    advice: (
      <>
        Unless you run <code>firebreak enforce --confirm</code>, the former mode comes back.
      </>
    )
  },
  {
    count: pending,
    title: counted(pending, "pending change"),
    advice: (
      <>
        Hosts get the draft once it is provisioned. <code>firebreak provision</code> shows first what that would block.
      </>
    )
  },
  {
    count: ready.total,
    hosts: ready.listed,
    title: `${counted(ready.total, "host")} ready for full enforcement`,
    advice: (
      <>
        No recorded traffic would be lost. Use <code>firebreak enforce</code>.
      </>
    )
  },
  {
    count: not_ready.total,
    hosts: not_ready.listed,
    title: `${counted(not_ready.total, "host")} not ready yet`,
    advice: (
      <>
        <code>firebreak report</code> says why, and <code>firebreak suggest</code> proposes the rules that are missing.
      </>
    )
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
    advice: (
      <>
        Nothing is enforced there. <code>firebreak pairing-key</code> prints the line to paste.
      </>
    )
  },
  {
    count: rules?.unused.total ?? 0,
    title: counted(rules?.unused.total ?? 0, "unused rule"),
    advice: (
      <>
        No recorded traffic matches them. <code>firebreak report</code> lists them.
      </>
    )
  }
]

export const NextSteps = ({ report }: { readonly report: Report }): ReactNode => {
  const pending = useRead(["pending"], ({ signal }) => api.provisioning.pending({ signal }))
  return (
    <Card title="What to do next">
      <Loaded from={pending}>
        {(changes) => {
          const steps = stepsOf(report, Object.values(changes).flat().length).filter(({ count }) => count > 0)
          return steps.length === 0 ? (
            <Empty title="Nothing is waiting for you." />
          ) : (
            <ul className="steps">
              {steps.map(({ title, advice, count, hosts = [] }) => (
                <li key={title}>
                  <strong>{title}</strong>
                  <span className="muted">{advice}</span>
                  {hosts.length > 0 && (
                    <span className="row small">
                      {hosts.slice(0, hostsShown).map(({ workload }) => (
                        <WorkloadLink key={workload.href} workload={workload} />
                      ))}
                      {count > hostsShown && <span className="muted">and {count - hostsShown} more</span>}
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
