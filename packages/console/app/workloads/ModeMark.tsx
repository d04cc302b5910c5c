import { Unplug } from "lucide-react"
import type { ReactNode } from "react"
import { Badge, modes } from "../ui/marks.js"
import type { Workload } from "./workload.js"

/** A host's mode, with whatever keeps that from telling the whole truth. */
export const ModeMark = ({ workload }: { readonly workload: Workload }): ReactNode => (
  <span className="pills host-mode">
    {workload.managed ? (
      <Badge {...modes[workload.enforcement_mode]} />
    ) : (
      <span className="muted nowrap">No agent</span>
    )}
    {workload.managed && !workload.online && <Badge text="Offline" tone="warn" />}
    {workload.agent.status?.status === "suspended" && <Badge text="Suspended" tone="warn" />}
    {workload.quarantine && <Badge text="Quarantined" tone="bad" icon={Unplug} />}
  </span>
)
