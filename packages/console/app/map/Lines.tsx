import { memo, type ReactNode } from "react"
import { verdicts } from "../ui/marks.js"
import { isChanged, isPartly, type Link, linkId, linkName, lookOf, type Verdict, type View } from "./drawing.js"
import type { Layout, Point } from "./layout/model.js"

const Mark = ({ verdict, at: { x, y } }: { readonly verdict: Verdict; readonly at: Point }): ReactNode => {
  const Icon = verdicts[verdict].icon
  return (
    <>
      <circle cx={x} cy={y} r={8} />
      <Icon x={x - 5.5} y={y - 5.5} size={11} strokeWidth={2.75} aria-hidden />
    </>
  )
}

/** From 1.25 for a few connections to 2.5 for a million. */
const widthOf = ({ connections }: Link): number => 1.25 + Math.min(1.25, Math.max(0, Math.log10(connections) - 2) / 3.2)

interface Props {
  readonly view: View
  readonly layout: Layout
  readonly links: ReadonlyArray<Link>
  /** A copy of some links, to make them stand out. It takes no clicks, and screen readers pass over it. */
  readonly isCopy?: boolean
}

/** The links of a map. A verdict shows in a line's colour and in its dashes, and a blocked link has a mark as well. */
export const Lines = memo(function Lines({ view, layout, links, isCopy }: Props): ReactNode {
  const { policy } = view
  // What is not allowed lies on top.
  const inOrder = links.toSorted(
    (a, b) => Number(b[policy].decision === "allowed") - Number(a[policy].decision === "allowed")
  )
  return (
    <svg
      className="map-lines"
      data-copy={isCopy}
      aria-hidden={isCopy}
      width={layout.size.width}
      height={layout.size.height}
    >
      {inOrder.map((link) => {
        const [id, { decision }, { text, tone }] = [linkId(link), link[policy], lookOf(link, policy)]
        const route = layout.routes.get(id)
        const asButton = {
          role: "button",
          tabIndex: -1,
          "aria-label": `${linkName(view, link)}: ${text}`,
          "data-link": id
        }
        return (
          route && (
            <g key={id} data-tone={tone} data-verdict={decision} {...(!isCopy && asButton)}>
              <path className="reach" d={route.line} data-changed={isChanged(link) || undefined} />
              {isPartly(link, policy) && <path className="partly" d={route.line} />}
              <path className="line" d={route.line} strokeWidth={widthOf(link) + (isCopy ? 0.75 : 0)} />
              <path className="arrow" d={route.arrow} />
              {(decision === "blocked" || (isCopy && decision === "potentially_blocked")) && (
                <Mark verdict={decision} at={route.mark} />
              )}
            </g>
          )
        )
      })}
    </svg>
  )
})
