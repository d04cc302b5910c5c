import { Waypoints } from "lucide-react"
import { type ReactNode, useEffect, useMemo } from "react"
import { useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { MissingRegions } from "../traffic/MissingRegions.js"
import { useWindow, WindowFields } from "../traffic/window.js"
import { LinkButton } from "../ui/Button.js"
import { Checkbox, Segments } from "../ui/fields.js"
import { labelIds, LabelPicker, useLabels } from "../ui/LabelPicker.js"
import { Page } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { oneOf, useUrlState } from "../ui/url.js"
import { Board, noChoice } from "./Board.js"
import { policies, type Question, viewOf } from "./drawing.js"
import { GroupingField } from "./GroupingField.js"
import { elk } from "./layout/elk.js"
import "./map.css"

const forms = { picture: "Picture", table: "Table" }
const usualKeys = ["app", "env"]
const mostLinks = 3000

const NoTraffic = ({ isNarrowed }: { readonly isNarrowed: boolean }): ReactNode => {
  const mayImport = useMay()("write", "flow_upload")
  return (
    <div className="card">
      {isNarrowed ? (
        <Empty
          icon={Waypoints}
          title="No recorded traffic matches."
          action={<LinkButton to="/map">Show all traffic</LinkButton>}
        />
      ) : (
        <Empty
          icon={Waypoints}
          title="No traffic has been recorded yet."
          action={
            mayImport && (
              <LinkButton to="/import" search={{ kind: "flows" }}>
                Import a flow log
              </LinkButton>
            )
          }
        >
          The map is drawn from the flows that agents report, or from a flow log.
        </Empty>
      )}
    </div>
  )
}

export default function MapPage(): ReactNode {
  const [url, setUrl] = useUrlState<"by" | "labels" | "open" | "policy" | "shared" | "form" | keyof typeof noChoice>()
  const [policy, form] = [oneOf(policies, url.policy) ?? "active", oneOf(forms, url.form) ?? "picture"]
  const [dates, labels] = [useWindow(), useLabels(url.labels)]
  const keys = useRead(["label keys"], ({ signal }) => api.labelDimensions.list({ signal }))
  // The worker starts up while the server sums up the flows.
  useEffect(() => void (form === "picture" && elk()), [form])

  const question: Question = {
    traffic: { ...dates, labels: labels.data?.length ? labels.data.map(({ href }) => ({ href })) : undefined },
    by: url.by?.split(",") ?? usualKeys,
    open: url.open ?? null,
    isFolded: url.shared !== "shown"
  }
  const drawn = useRead(
    ["map", question],
    async ({ signal }) => {
      const { traffic, by, open, isFolded } = question
      const body = { ...traffic, by, open, fold_shared: isFolded, max_results: mostLinks }
      return { question, drawing: await api.trafficMap.draw({ body, signal }) }
    },
    { enabled: labels.isSuccess && !labels.isPlaceholderData, keepsLast: true }
  )
  const view = useMemo(
    () => drawn.data && viewOf(drawn.data.drawing, drawn.data.question, policy),
    [drawn.data, policy]
  )

  return (
    <Page
      title="Map"
      isFull
      actions={
        <>
          <Segments
            label="Verdicts under"
            options={policies}
            value={policy}
            onChange={(next) => setUrl({ policy: next })}
          />
          <Segments label="Shown as" options={forms} value={form} onChange={(next) => setUrl({ form: next })} />
        </>
      }
    >
      <div className="filters map-filters">
        <GroupingField
          keys={keys.data ?? []}
          value={question.by}
          onChange={(by) => setUrl({ ...noChoice, by: by.join(), open: undefined })}
        />
        <WindowFields isLabelHidden />
        <LabelPicker
          label="Only the traffic of"
          isLabelHidden
          placeholder="Only the traffic of these labels"
          value={labels.data ?? []}
          onChange={(chosen) => setUrl({ labels: labelIds(chosen) })}
        />
        <Checkbox
          label="Fold shared services"
          value={question.isFolded}
          onChange={(isOn) => setUrl({ shared: isOn ? undefined : "shown" })}
        />
      </div>
      <Loaded from={labels}>
        {() => (
          <Loaded from={drawn} waiting="Summing up the traffic…">
            {() =>
              view && (
                <div className="map-result" aria-busy={drawn.isPlaceholderData}>
                  <MissingRegions names={view.unanswered_regions} />
                  {view.num_links + view.num_folded_links === 0 ? (
                    <NoTraffic isNarrowed={Object.values(view.question.traffic).some(Boolean)} />
                  ) : (
                    <Board view={view} isTable={form === "table"} />
                  )}
                </div>
              )
            }
          </Loaded>
        )}
      </Loaded>
    </Page>
  )
}
