import { Shrink } from "lucide-react"
import { type ReactNode, useMemo, useRef } from "react"
import { Button } from "../ui/Button.js"
import { verdicts } from "../ui/marks.js"
import { Picker } from "../ui/Picker.js"
import { Loaded } from "../ui/states.js"
import { oneOf, useUrlState } from "../ui/url.js"
import { type Choice, type Link, linkId, type Node, type View } from "./drawing.js"
import { shapeOf } from "./layout/shape.js"
import { useLayout } from "./layout/useLayout.js"
import { Legend } from "./Legend.js"
import { LinkTable } from "./LinkTable.js"
import { LinkPanel } from "./panel/LinkPanel.js"
import { NodePanel } from "./panel/NodePanel.js"
import { SharedPanel } from "./panel/SharedPanel.js"
import { Picture } from "./Picture.js"

/** The part of the URL that says what the panel is about, when it is about nothing. */
export const noChoice = { node: undefined, from: undefined, to: undefined, panel: undefined }

interface LaidOutProps {
  readonly view: View
  readonly links: ReadonlyArray<Link>
  readonly choice: Choice
  readonly onChoose: (choice: Choice) => void
}

/** With more cards than this, their names are too small to read while the whole map shows. */
const mostToScan = 50

const LaidOut = (props: LaidOutProps): ReactNode => {
  const { view, onChoose } = props
  const shape = useMemo(() => shapeOf(view, view.question.by), [view])
  const layout = useLayout(shape)
  return (
    <>
      <Loaded from={layout} waiting="Laying out the map…">
        {(found) => <Picture {...props} shape={shape} layout={found} />}
      </Loaded>
      {view.nodes.length > mostToScan && (
        <div className="map-find">
          <Picker<Node>
            label="Find on the map"
            isLabelHidden
            placeholder="Find on the map"
            value={[]}
            onChange={([node]) => node && onChoose({ node: node.key })}
            describe={({ key, name }) => ({ id: key, text: name })}
            searchKey={["map", layout.dataUpdatedAt]}
            search={async (text) =>
              view.nodes.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase())).slice(0, 50)
            }
          />
        </div>
      )}
    </>
  )
}

/** The picture or the table, its legend, and the panel about what has been chosen in it. */
export const Board = ({ view, isTable }: { readonly view: View; readonly isTable: boolean }): ReactNode => {
  const [url, setUrl] = useUrlState<keyof typeof noChoice | "hide" | "open" | "labels">()
  const { node: key, from: source, to: destination, panel, hide = "" } = url
  const choice = useMemo((): Choice => {
    if (source !== undefined && destination !== undefined) return { link: { source, destination } }
    return key !== undefined ? { node: key } : panel === "shared" ? "shared" : undefined
  }, [key, source, destination, panel])
  const hidden = useMemo(() => hide.split(",").flatMap((verdict) => oneOf(verdicts, verdict) ?? []), [hide])
  const links = useMemo(() => view.links.filter((link) => !hidden.includes(link[view.policy].decision)), [view, hidden])

  // When the panel closes, the focus goes back to where it was on the map.
  const lastFocused = useRef<HTMLElement | SVGElement>(null)
  const onChoose = (next: Choice): void => {
    if (next === undefined && choice === undefined) return
    if (next === undefined) lastFocused.current?.focus({ preventScroll: true })
    const chosen =
      typeof next !== "object"
        ? { panel: next }
        : "node" in next
          ? next
          : { from: next.link.source, to: next.link.destination }
    setUrl({ ...noChoice, ...chosen }, "step")
  }
  const onOpen = (open: string | undefined): void => setUrl({ ...noChoice, open }, "step")

  const node = key === undefined ? undefined : view.nodeOf(key)
  const link = view.links.find((each) => each.source === source && each.destination === destination)
  return (
    <div className="map-board" onKeyDown={({ key }) => key === "Escape" && onChoose(undefined)}>
      <div className="map-main" onFocus={({ target }) => (lastFocused.current = target)}>
        {view.opened && (
          <div className="map-opened row spread">
            <span>
              <strong>{view.opened.name}</strong> <span className="muted">is open.</span>
            </span>
            <Button variant="quiet" icon={Shrink} onPress={() => onOpen(undefined)}>
              Close the group
            </Button>
          </div>
        )}
        {isTable ? (
          <LinkTable view={view} links={links} onChoose={onChoose} />
        ) : (
          <div className="map-picture">
            {view.links.length > 0 ? (
              <LaidOut {...{ view, links, choice, onChoose }} />
            ) : (
              <p className="state muted">All of this traffic is that of shared services.</p>
            )}
          </div>
        )}
        <Legend
          view={view}
          hidden={hidden}
          onHide={(next) => setUrl({ hide: next.join() })}
          onShowShared={() => onChoose("shared")}
        />
      </div>
      {link ? (
        <LinkPanel key={linkId(link)} view={view} link={link} onChoose={onChoose} />
      ) : node ? (
        <NodePanel
          key={node.key}
          {...{ view, node, onChoose, onOpen }}
          onFilter={(labels) => setUrl({ ...noChoice, labels }, "step")}
        />
      ) : (
        choice === "shared" && <SharedPanel view={view} onClose={() => onChoose(undefined)} />
      )}
    </div>
  )
}
