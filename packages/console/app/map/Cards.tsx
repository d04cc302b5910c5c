import { Boxes, Globe, List, type LucideIcon, MapPin, Network, Server } from "lucide-react"
import { type CSSProperties, memo, type ReactNode } from "react"
import { type Node, sizeText } from "./drawing.js"
import type { Box, Card } from "./layout/model.js"

export const kinds: Readonly<Record<Node["kind"], { readonly text: string; readonly icon: LucideIcon }>> = {
  group: { text: "Group", icon: Boxes },
  host: { text: "Host", icon: Server },
  ip_list: { text: "IP list", icon: List },
  network: { text: "Network outside the inventory", icon: Network },
  internet: { text: "Public addresses in no IP list", icon: Globe },
  address: { text: "Address", icon: MapPin }
}

export const placed = ({ x, y, width, height }: Box): CSSProperties => ({ left: x, top: y, width, height })

interface Props {
  readonly node: Node
  readonly card: Card
  /** Whether its context is not that of most cards, as when it lies outside production. */
  readonly isUnusual: boolean
  readonly box: Box
  readonly isChosen: boolean
  readonly isFaded: boolean
  readonly isTabStop: boolean
}

export const NodeCard = memo(function NodeCard({ node, card, isUnusual, box, ...state }: Props): ReactNode {
  const [Icon, note] = [kinds[node.kind].icon, sizeText(node)]
  return (
    <button
      type="button"
      className="map-card"
      style={placed(box)}
      data-node={node.key}
      data-outside={card.isOutside || undefined}
      data-faded={state.isFaded || undefined}
      aria-label={[node.name, note].filter(Boolean).join(", ")}
      aria-pressed={state.isChosen}
      title={node.name}
      tabIndex={state.isTabStop ? 0 : -1}
    >
      {node.kind !== "group" && <Icon aria-hidden />}
      <span>
        <strong>{card.title}</strong>{" "}
        {note && (
          <span className="muted small">
            {isUnusual ? <b>{card.context}</b> : card.context}
            {card.context && " · "}
            {note}
          </span>
        )}
      </span>
    </button>
  )
})
