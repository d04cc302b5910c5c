import { ArrowRightLeft, Expand, Focus, Server } from "lucide-react"
import type { ReactNode } from "react"
import { idOf } from "../../api/client.js"
import { useWindowSearch } from "../../traffic/window.js"
import { Button, LinkButton } from "../../ui/Button.js"
import { Gradually } from "../../ui/Gradually.js"
import { labelIds } from "../../ui/LabelPicker.js"
import { Labels } from "../../ui/marks.js"
import { kinds } from "../Cards.js"
import { type Choice, type Link, linkId, type Node, servicesText, sizeText, type View, worstFirst } from "../drawing.js"
import { Panel, Part, UseLine } from "./Panel.js"
import { termsFor } from "./search.js"

interface Props {
  readonly view: View
  readonly node: Node
  readonly onChoose: (choice: Choice) => void
  readonly onOpen: (node: string) => void
  readonly onFilter: (labels: string) => void
}

const Links = ({
  title,
  links,
  farEnd,
  view: { policy, nameOf },
  onChoose
}: Pick<Props, "view" | "onChoose"> & {
  readonly title: string
  readonly links: ReadonlyArray<Link>
  readonly farEnd: "source" | "destination"
}): ReactNode => {
  const rank = (link: Link): number => worstFirst.indexOf(link[policy].decision)
  return (
    links.length > 0 && (
      <Part title={title}>
        <Gradually items={links.toSorted((a, b) => rank(a) - rank(b))} first={25}>
          {(shown) => (
            <ul className="map-list" aria-label={title}>
              {shown.map((link) => (
                <li key={linkId(link)}>
                  <button type="button" onClick={() => onChoose({ link })}>
                    <UseLine use={link} policy={policy} note={servicesText(link, 3)}>
                      {nameOf(link[farEnd])}
                    </UseLine>
                  </button>
                </li>
              ))}
            </ul>
          )}
        </Gradually>
      </Part>
    )
  )
}

export const NodePanel = ({ view, node, onChoose, onOpen, onFilter }: Props): ReactNode => {
  const { key, kind, labels, workload, parent } = node
  const [terms, window] = [termsFor(view, node), useWindowSearch()]
  const isGroup = kind === "group" && labels.length > 0
  // The hosts of a group outside the caller's scope stay together.
  const isOpenable = parent === null && key !== view.opened?.key && (kind !== "group" || node.num_hosts !== null)
  const linksWhere = (isSource: boolean, isDestination: boolean): Array<Link> =>
    view.links.filter(
      ({ source, destination }) => (source === key) === isSource && (destination === key) === isDestination
    )
  return (
    <Panel
      kind={[kinds[kind].text, sizeText(node)].filter(Boolean).join(" · ")}
      title={node.name}
      onClose={() => onChoose(undefined)}
    >
      <Part>
        {labels.length > 0 && <Labels labels={labels} />}
        <div className="row">
          {isOpenable && (
            <Button icon={Expand} onPress={() => onOpen(key)}>
              {kind === "group" ? "Open host by host" : "Open address by address"}
            </Button>
          )}
          {isGroup && (
            <Button icon={Focus} onPress={() => onFilter(labelIds(labels))}>
              Only its traffic
            </Button>
          )}
          {workload && (
            <LinkButton icon={Server} to={`/workloads/${idOf(workload)}`}>
              Workload
            </LinkButton>
          )}
          {isGroup && terms && node.num_hosts !== null && (
            <LinkButton icon={Server} to="/workloads" search={{ labels: labelIds(labels) }}>
              Workloads
            </LinkButton>
          )}
          {terms && (
            <LinkButton
              icon={ArrowRightLeft}
              to="/traffic"
              search={{ ...window, from: terms, to: terms, either: "yes" }}
            >
              Flows
            </LinkButton>
          )}
        </div>
      </Part>
      <Links title="Coming from" links={linksWhere(false, true)} farEnd="source" view={view} onChoose={onChoose} />
      <Links title="Within" links={linksWhere(true, true)} farEnd="source" view={view} onChoose={onChoose} />
      <Links title="Going to" links={linksWhere(true, false)} farEnd="destination" view={view} onChoose={onChoose} />
    </Panel>
  )
}
