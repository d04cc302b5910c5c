import type { ReactNode } from "react"
import { Events } from "../administration/Events.js"
import { type Capability, useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { Flows, flowsOfWorkload } from "../traffic/Flows.js"
import { Tabs } from "../ui/fields.js"
import { Page } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { usePathId, useUrlState } from "../ui/url.js"
import { About } from "./About.js"
import { BlastRadius } from "./BlastRadius.js"
import { HostActions } from "./HostActions.js"
import { QuarantineNotice } from "./quarantine.js"
import { RiskyPorts } from "./RiskyPorts.js"
import { Rules } from "./Rules.js"
import { Trials } from "./Trials.js"
import { nameOf, type Workload } from "./workload.js"
import "./workloads.css"

interface Props {
  readonly workload: Workload
}

interface Part {
  readonly id: string
  readonly name: string
  readonly reads: Capability
  readonly View: (props: Props) => ReactNode
}

const parts: ReadonlyArray<Part> = [
  { id: "rules", name: "Rules", reads: "rule_sets", View: Rules },
  { id: "flows", name: "Flows", reads: "traffic", View: ({ workload }) => <Flows query={flowsOfWorkload(workload)} /> },
  { id: "ports", name: "Risky ports", reads: "workloads", View: RiskyPorts },
  { id: "blast", name: "Blast radius", reads: "policy", View: BlastRadius },
  { id: "history", name: "History", reads: "events", View: ({ workload }) => <Events resource={workload.href} /> }
]

const Parts = ({ workload }: Props): ReactNode => {
  const may = useMay()
  const [url, setUrl] = useUrlState<"tab" | "before" | "event">()
  const offered = parts.filter(({ reads }) => may("read", reads))
  const part = offered.find(({ id }) => id === url.tab) ?? offered[0]
  return (
    part && (
      <Tabs
        label="About this workload"
        options={Object.fromEntries(offered.map(({ id, name }) => [id, name]))}
        value={part.id}
        onChange={(tab) => setUrl({ tab, before: undefined, event: undefined })}
      >
        <part.View workload={workload} />
      </Tabs>
    )
  )
}

export default function WorkloadPage(): ReactNode {
  const id = usePathId()
  const found = useRead(["workload", id], ({ signal }) => api.workloads.get({ params: { id }, signal }))
  return (
    <Page
      key={id}
      title={found.data ? nameOf(found.data) : "Workload"}
      back={{ to: "/workloads", text: "Workloads" }}
      actions={found.data?.deleted === false && <HostActions hosts={[found.data]} />}
    >
      <Loaded from={found}>
        {(workload) =>
          workload.deleted ? (
            <Empty title="This workload has been deleted." />
          ) : (
            <>
              <QuarantineNotice workload={workload} />
              <Trials of={workload} />
              <About workload={workload} />
              <Parts workload={workload} />
            </>
          )
        }
      </Loaded>
    </Page>
  )
}
