import type { ReactNode } from "react"
import { counted } from "../../ui/format.js"
import type { View } from "../drawing.js"
import { Panel, Part, UseLine } from "./Panel.js"

export const SharedPanel = ({ view, onClose }: { readonly view: View; readonly onClose: () => void }): ReactNode => (
  <Panel kind="Used by most hosts" title="Shared services" onClose={onClose}>
    <Part>
      <p className="muted">
        Their links would bury the others, so they can be folded away. A scan never counts as a shared service.
      </p>
      <ul className="map-list">
        {view.shared_services.map((use) => (
          <li key={`${use.node} ${use.service} ${use.side}`}>
            <div>
              <UseLine
                use={use}
                policy={view.policy}
                note={
                  use.side === "destination"
                    ? `${counted(use.num_hosts, "host")} to ${use.node_name}`
                    : `${use.node_name} to ${counted(use.num_hosts, "host")}`
                }
              >
                <span className="mono">{use.service}</span> {use.name}
              </UseLine>
            </div>
          </li>
        ))}
      </ul>
    </Part>
  </Panel>
)
