import { Radio } from "lucide-react"
import type { ReactNode } from "react"
import { counted, formatNumber } from "../ui/format.js"
import { Badge, verdicts } from "../ui/marks.js"
import { isChanged, isPartly, type Verdict, type View, worstFirst } from "./drawing.js"

/** A piece of a line, or of what lies under one. */
const Sample = ({ verdict, under }: { readonly verdict?: Verdict; readonly under?: "reach" | "partly" }): ReactNode => (
  <svg className="map-sample" width={24} height={12} aria-hidden>
    <g data-tone={verdict && verdicts[verdict].tone} data-verdict={verdict}>
      {under && <path className={under} data-changed d="M4 6H20" />}
      {verdict && <path className="line" d="M4 6H20" strokeWidth={2} />}
    </g>
  </svg>
)

interface Props {
  readonly view: View
  readonly hidden: ReadonlyArray<Verdict>
  readonly onHide: (hidden: ReadonlyArray<Verdict>) => void
  readonly onShowShared: () => void
}

/** What the lines mean, how many there are of each kind, and how many are not drawn. A verdict can be switched off. */
export const Legend = ({ view, hidden, onHide, onShowShared }: Props): ReactNode => {
  const { links, policy, shared_services: shared, num_links, num_folded_links: folded } = view
  const changed = links.filter(isChanged).length
  const worstShared = worstFirst.find((verdict) => shared.some((use) => use[policy].decision === verdict))
  return (
    <div className="map-legend small" role="group" aria-label="Legend">
      {(["allowed", "potentially_blocked", "blocked", "unknown"] as const).map((verdict) => {
        const count = links.filter((link) => link[policy].decision === verdict).length
        const isHidden = hidden.includes(verdict)
        return (
          (count > 0 || verdict !== "unknown") && (
            <button
              key={verdict}
              type="button"
              aria-pressed={!isHidden}
              title={isHidden ? "Show these links" : "Hide these links"}
              onClick={() => onHide(isHidden ? hidden.filter((each) => each !== verdict) : [...hidden, verdict])}
            >
              <Sample verdict={verdict} />
              {verdicts[verdict].text} <strong>{formatNumber(count)}</strong>
            </button>
          )
        )
      })}
      {links.some((link) => isPartly(link, policy)) && (
        <span title="Some of the link's flows are allowed">
          <Sample verdict="blocked" under="partly" />
          Partly
        </span>
      )}
      {changed > 0 && (
        <span>
          <Sample under="reach" />
          Changed by the draft <strong>{formatNumber(changed)}</strong>
        </span>
      )}
      {num_links > links.length && (
        <Badge tone="warn" text={`Only the busiest ${formatNumber(links.length)} of ${counted(num_links, "link")}`} />
      )}
      {shared.length > 0 && (
        <button type="button" onClick={onShowShared}>
          <Radio aria-hidden />
          {counted(shared.length, "shared service")}
          {folded > 0 && `, ${counted(folded, "link")} folded`}
          {(worstShared === "blocked" || worstShared === "potentially_blocked") && (
            <Badge {...verdicts[worstShared]} text="Not all allowed" />
          )}
        </button>
      )}
    </div>
  )
}
