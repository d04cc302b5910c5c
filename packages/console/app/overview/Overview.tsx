import type { ReactNode } from "react"
import { useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { counted } from "../ui/format.js"
import { Page } from "../ui/Page.js"
import { Loaded } from "../ui/states.js"
import { BrokenAssertions, QuarantinedHosts } from "./alarms.js"
import { FirstSteps } from "./FirstSteps.js"
import { NextSteps } from "./NextSteps.js"
import "./overview.css"
import { Progress } from "./Progress.js"
import { Ransomware } from "./Ransomware.js"

export default function Overview(): ReactNode {
  const may = useMay()
  const report = useRead(["report"], ({ signal }) => api.rollout.report({ query: { max_results: 8 }, signal }), {
    enabled: may("read", "traffic")
  })
  const within = may("read", "workloads", "everywhere") ? "" : " in your scope"
  return (
    <Page title="Overview" lead={report.data && counted(report.data.estate.total, "workload") + within}>
      <QuarantinedHosts />
      {may("read", "assertions") && <BrokenAssertions />}
      {may("read", "traffic") ? (
        <Loaded from={report}>
          {(found) =>
            found.estate.total === 0 && may("write", "flow_upload") ? (
              <FirstSteps />
            ) : (
              <>
                <div className="columns">
                  <Progress report={found} />
                  <NextSteps report={found} />
                </div>
                {found.ransomware && <Ransomware history={found.ransomware.history} />}
              </>
            )
          }
        </Loaded>
      ) : (
        <p className="muted">Progress is worked out from traffic, which your roles do not show.</p>
      )}
    </Page>
  )
}
