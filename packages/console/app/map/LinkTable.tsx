import type { ReactNode } from "react"
import { formatNumber } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, Time } from "../ui/marks.js"
import { Empty } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { oneOf, useUrlState } from "../ui/url.js"
import {
  type Choice,
  isChanged,
  type Link,
  linkId,
  linkName,
  lookOf,
  servicesText,
  type View,
  worstFirst
} from "./drawing.js"

interface Props {
  readonly view: View
  readonly links: ReadonlyArray<Link>
  readonly onChoose: (choice: Choice) => void
}

/** The map as a table. It has all of the map's links at hand, so it sorts them itself. */
export const LinkTable = ({ view, links, onChoose }: Props): ReactNode => {
  const [{ sort = "-connections" }, setUrl] = useUrlState<"sort">()
  const orders = {
    from: (a: Link, b: Link) => view.nameOf(a.source).localeCompare(view.nameOf(b.source)),
    to: (a: Link, b: Link) => view.nameOf(a.destination).localeCompare(view.nameOf(b.destination)),
    connections: (a: Link, b: Link) => a.connections - b.connections,
    active: (a: Link, b: Link) => worstFirst.indexOf(a.active.decision) - worstFirst.indexOf(b.active.decision),
    draft: (a: Link, b: Link) => worstFirst.indexOf(a.draft.decision) - worstFirst.indexOf(b.draft.decision)
  }
  const order = orders[oneOf(orders, sort.replace(/^-/, "")) ?? "connections"]
  const nodeButton = (node: string): ReactNode => (
    <button type="button" className="map-name" onClick={() => onChoose({ node })}>
      {view.nameOf(node)}
    </button>
  )
  return (
    <div className="map-table">
      <Gradually items={links.toSorted((a, b) => (sort.startsWith("-") ? order(b, a) : order(a, b)))} first={200}>
        {(shown) => (
          <Table
            label="Links"
            rows={shown}
            keyOf={linkId}
            sort={{ value: sort, onChange: (value) => setUrl({ sort: value }) }}
            empty={<Empty title="All links are hidden." />}
            columns={[
              { name: "From", sortKey: "from", cell: ({ source }) => nodeButton(source) },
              { name: "To", sortKey: "to", cell: ({ destination }) => nodeButton(destination) },
              {
                name: "Services",
                cell: (link) => (
                  <button
                    type="button"
                    className="map-name mono"
                    aria-label={`${servicesText(link, 2)}, ${linkName(view, link)}`}
                    onClick={() => onChoose({ link })}
                  >
                    {servicesText(link, 2)}
                  </button>
                )
              },
              { name: "Active policy", sortKey: "active", cell: (link) => <Badge {...lookOf(link, "active")} /> },
              {
                name: "Draft",
                sortKey: "draft",
                cell: (link) =>
                  isChanged(link) ? <Badge {...lookOf(link, "draft")} /> : <span className="muted">The same</span>
              },
              {
                name: "Connections",
                sortKey: "connections",
                align: "end",
                cell: (link) => formatNumber(link.connections)
              },
              { name: "Last seen", align: "end", cell: ({ last_seen }) => <Time at={last_seen} /> }
            ]}
          />
        )}
      </Gradually>
    </div>
  )
}
