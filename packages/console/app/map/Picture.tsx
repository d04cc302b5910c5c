import { Maximize, Minus, Plus } from "lucide-react"
import {
  type KeyboardEvent,
  type ReactNode,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState
} from "react"
import { Button } from "../ui/Button.js"
import { NodeCard, placed } from "./Cards.js"
import { type Choice, type Link, linkId, servicesText, type View } from "./drawing.js"
import { type Box, boxAround, centreOf, frameId, type Layout, type Point, type Shape } from "./layout/model.js"
import { Lines } from "./Lines.js"
import { usePanZoom } from "./usePanZoom.js"

const directions: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 }
}

/** The nearest card in a direction. One that lies straight ahead counts as nearer than one to the side. */
const nextCard = ({ cards }: Shape, { boxes }: Layout, from: Box, direction: Point): string | undefined => {
  const here = centreOf(from)
  const ahead = cards.flatMap(({ id }) => {
    const there = centreOf(boxes.get(id) ?? from)
    const [x, y] = [there.x - here.x, there.y - here.y]
    const [forward, aside] = [x * direction.x + y * direction.y, Math.abs(x * direction.y + y * direction.x)]
    return forward > 0 ? [{ id, cost: forward + 3 * aside }] : []
  })
  return ahead.sort((a, b) => a.cost - b.cost)[0]?.id
}

const linksOf = (links: ReadonlyArray<Link>, choice: Choice): Array<Link> => {
  if (typeof choice !== "object") return []
  return "node" in choice
    ? links.filter(({ source, destination }) => source === choice.node || destination === choice.node)
    : links.filter((link) => linkId(link) === linkId(choice.link))
}

const majorityOf = (texts: ReadonlyArray<string>): string | undefined => {
  // A text that is more than half of a sorted list lies across its middle.
  const middle = texts.toSorted()[texts.length >> 1]
  return 2 * texts.filter((text) => text === middle).length > texts.length ? middle : undefined
}

const zoomStep = 1.4
const readableScale = 0.7

interface Props {
  readonly view: View
  readonly shape: Shape
  readonly layout: Layout
  /** Those of the view's links that are not hidden. */
  readonly links: ReadonlyArray<Link>
  readonly choice: Choice
  readonly onChoose: (choice: Choice) => void
}

/** The map as cards and lines. Their events are all handled here, so that thousands of them need not be rendered again. */
export const Picture = ({ view, shape, layout, links, choice, onChoose }: Props): ReactNode => {
  const [viewport, help] = [useRef<HTMLDivElement>(null), useId()]
  const camera = usePanZoom(viewport, layout.size)
  const [pointedAt, setPointedAt] = useState<Element | null>(null)
  const [focused, setFocused] = useState<string>()

  const itemAt = (target: EventTarget | null): Element | null =>
    target instanceof Element ? target.closest("[data-node], [data-link]") : null
  const choiceOf = (item: Element | null): Choice => {
    const [node, id] = [item?.getAttribute("data-node"), item?.getAttribute("data-link")]
    const link = id && links.find((each) => linkId(each) === id)
    return node ? { node } : link ? { link } : undefined
  }

  const chosenNode = typeof choice === "object" && "node" in choice ? choice.node : undefined
  const [chosenLinks, pointed] = [linksOf(links, choice), choiceOf(pointedAt)]
  const near = new Set([chosenNode, ...chosenLinks.flatMap(({ source, destination }) => [source, destination])])
  const isNarrowed = chosenNode !== undefined || chosenLinks.length > 0
  const lit = [...new Set([...chosenLinks, ...linksOf(links, pointed)])]
  const [labelled] = typeof pointed === "object" && "link" in pointed ? linksOf(links, pointed) : []
  const labelAt = labelled && layout.routes.get(linkId(labelled))?.mark
  const usual = useMemo(() => majorityOf(shape.cards.map(({ context }) => context).filter(Boolean)), [shape])
  const frame = layout.boxes.get(frameId)
  const tabStop = [focused, chosenNode, shape.cards[0]?.id].find((id) => id !== undefined && layout.boxes.has(id))

  const aim = useEffectEvent(() => {
    const ends = linksOf(view.links, choice).flatMap(({ source, destination }) => [source, destination])
    // The neighbours of a card may be anywhere in a dense map.
    const keys = shape.isDense && chosenNode !== undefined ? [chosenNode] : ends
    const boxes = keys.flatMap((key) => layout.boxes.get(key) ?? [])
    camera.restore()
    if (boxes.length > 0) camera.reveal(boxAround(boxes), readableScale)
    else if (frame && !camera.isMoved()) camera.reveal(frame, readableScale)
  })
  useLayoutEffect(() => {
    const onResize = (): void => aim()
    aim()
    addEventListener("resize", onResize)
    return () => removeEventListener("resize", onResize)
  }, [camera, choice])

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return
    const [direction, from] = [directions[event.key], layout.boxes.get(tabStop ?? "")]
    const item = choiceOf(itemAt(event.target))
    if (direction && from) {
      const next = CSS.escape(nextCard(shape, layout, from, direction) ?? "")
      viewport.current?.querySelector<HTMLElement>(`[data-node="${next}"]`)?.focus({ preventScroll: true })
    } else if (event.key === "+" || event.key === "=") camera.zoomBy(zoomStep)
    else if (event.key === "-") camera.zoomBy(1 / zoomStep)
    else if (event.key === "0") camera.fit()
    else if (event.key === "Enter" || event.key === " ") onChoose(item)
    else return
    event.preventDefault()
  }

  return (
    <>
      <div
        ref={viewport}
        className="map-viewport"
        role="application"
        aria-label="Map"
        aria-describedby={help}
        onKeyDown={onKeyDown}
        onClick={({ target }) => onChoose(choiceOf(itemAt(target)))}
        onPointerOver={({ target }) => setPointedAt(itemAt(target))}
        onPointerLeave={() => setPointedAt(null)}
        onFocus={({ target }) => {
          const node = target.getAttribute("data-node")
          const box = node !== null && layout.boxes.get(node)
          if (!box) return
          setFocused(node)
          if (target.matches(":focus-visible")) camera.reveal(box, shape.isDense ? readableScale : 0)
        }}
      >
        <div className="map-layer">
          <div className="map-layer" data-dense={shape.isDense || undefined}>
            {frame && (
              <div className="map-frame" style={placed(frame)}>
                {view.opened?.name}
              </div>
            )}
            <div data-faded={isNarrowed || undefined}>
              <Lines view={view} layout={layout} links={links} />
            </div>
            <Lines view={view} layout={layout} links={lit} isCopy />
            {shape.cards.map((card) => {
              const { id } = card
              const [node, box] = [view.nodeOf(id), layout.boxes.get(id)]
              return (
                node &&
                box && (
                  <NodeCard
                    key={id}
                    {...{ node, card, box }}
                    isUnusual={usual !== undefined && card.context !== "" && card.context !== usual}
                    isChosen={id === chosenNode}
                    isFaded={isNarrowed && !near.has(id)}
                    isTabStop={id === tabStop}
                  />
                )
              )
            })}
            {labelAt && (
              <span className="map-label mono" style={{ left: labelAt.x, top: labelAt.y }} aria-hidden>
                {servicesText(labelled, 3)}
              </span>
            )}
          </div>
        </div>
      </div>
      <p id={help} className="map-help small">
        Arrow keys move between groups, and Enter lists a group’s links. + and − zoom, and 0 shows everything.
      </p>
      <div className="map-zoom">
        <Button icon={Plus} aria-label="Zoom in" onPress={() => camera.zoomBy(zoomStep)} />
        <Button icon={Minus} aria-label="Zoom out" onPress={() => camera.zoomBy(1 / zoomStep)} />
        <Button icon={Maximize} aria-label="Show the whole map" onPress={camera.fit} />
      </div>
    </>
  )
}
