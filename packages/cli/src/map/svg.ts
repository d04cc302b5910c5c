/** Draws a map as one SVG file that needs nothing else. Clients stand to the left of their servers. */
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre"
import { counted, printable } from "../analysis/text.js"
import { type Drawing, type Link, namesIn, type Node, servicesText, sizeText, verdictText } from "./Drawing.js"
import { colours, linkCaption, sharedText } from "./formats.js"

/** The layout's time grows faster than the links, and a larger picture could not be read. */
export const mostSvgLinks = 1000

const [margin, lineHeight, longestName] = [24, 16, 40]

const dashes = { allowed: "none", potentially_blocked: "7 4", blocked: "2 4", unknown: "none" }

const escaped = (text: string): string =>
  printable(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")
    .replace(/[&<>"']/g, (character) => `&#${character.codePointAt(0)};`)

const clipped = (text: string): string =>
  [...text].length > longestName ? `${[...text].slice(0, longestName - 1).join("")}…` : text

/** No font is at hand to measure with, so this is a generous guess. */
const widthOf = (lines: ReadonlyArray<string>, size: number): number =>
  Math.max(
    0,
    ...lines.map((line) => [...line].reduce((sum, character) => sum + (character > "\u2e7f" ? 1 : 0.62), 0) * size)
  )

interface Point {
  readonly x: number
  readonly y: number
}

const at = ({ x, y }: Point): string => `${x.toFixed(1)},${y.toFixed(1)}`

const textAt = ({ x, y }: Point, text: string, attributes = ""): string =>
  `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${escaped(text)}</text>`

const centred = ({ x, y }: Point, lines: ReadonlyArray<string>, attributesOf: (index: number) => string): string =>
  lines
    .map((line, index) =>
      textAt({ x, y: y + 4 + (index - (lines.length - 1) / 2) * lineHeight }, line, attributesOf(index))
    )
    .join("")

/** Rounds each bend off, between the middles of the stretches that meet there. */
const pathThrough = (points: ReadonlyArray<Point>): string =>
  points
    .map((point, index) => {
      const next = points[index + 1]
      if (index === 0 || next === undefined) return `${index === 0 ? "M" : "L"}${at(point)}`
      return `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`
    })
    .join(" ")

/** The layout lets a line leave a box anywhere, and so cross the boxes beside it. All are of one width, so their sides are safe. */
const routed = (points: ReadonlyArray<Point>, source: NodeLabel, destination: NodeLabel): Array<Point> => {
  const bends = points.slice(1, -1)
  const onSide = ({ x = 0, y = 0, width, height }: NodeLabel, next: Point = { x, y }): Point => ({
    x: x + (Math.sign(next.x - x) * width) / 2,
    y: y + (height / 3) * Math.tanh((next.y - y) / 80)
  })
  return [onSide(source, bends[0]), ...bends, onSide(destination, bends.at(-1))]
}

const strokeOf = (verdict: keyof typeof colours, width = 1.5): string =>
  `fill="none" stroke="${colours[verdict]}" stroke-width="${width.toFixed(1)}" stroke-dasharray="${dashes[verdict]}" marker-end="url(#${verdict})"`

const titleOf = (link: Link, nameOf: (key: string) => string): string =>
  `<title>${[
    `${nameOf(link.source)} to ${nameOf(link.destination)}`,
    servicesText(link, Infinity),
    `${counted(link.connections, "connection")}, last at ${link.last_seen}`,
    `Active: ${verdictText(link, link.active)}. Draft: ${verdictText(link, link.draft)}.`
  ]
    .map(escaped)
    .join("\n")}</title>`

/** A group's traffic with itself is written in its box, which is easier to read than a loop. */
const linesOf = (node: Node, inner: Link | undefined): Array<string> => [
  clipped(node.name),
  ...sizeText(node),
  ...(inner ? linkCaption(inner).map((line, index) => (index === 0 ? `within: ${line}` : line)) : []),
  ...(inner && inner.active.allowed === 0 ? [verdictText(inner, inner.active)] : [])
]

const boxOf = (
  node: Node,
  inner: Link | undefined,
  { x = 0, y = 0, width, height }: NodeLabel,
  title: string
): string => {
  const isOutside = node.kind !== "group" && node.kind !== "host"
  const fill = isOutside ? "#ffffff" : node.kind === "host" ? "#ddf4ff" : "#f6f8fa"
  const shape = `x="${(x - width / 2).toFixed(1)}" y="${(y - height / 2).toFixed(1)}" width="${width.toFixed(1)}" height="${height}" rx="${isOutside ? 20 : 6}"`
  const attributesOf = (index: number): string =>
    index === 0
      ? `class="name"`
      : `class="note" fill="${inner && index > sizeText(node).length ? colours[inner.active.decision] : "#57606a"}"`
  return `<g>${title}<rect ${shape} fill="${fill}" stroke="#57606a"/>${centred({ x, y }, linesOf(node, inner), attributesOf)}</g>`
}

const legendAt = (y: number): Array<string> =>
  (["allowed", "potentially_blocked", "blocked"] as const).map((verdict, index) => {
    const x = margin + 130 + ([0, 120, 310][index] ?? 0)
    return `<path d="M${x},${y - 4} h40" ${strokeOf(verdict)}/>${textAt({ x: x + 48, y }, verdict.replace("_", " "))}`
  })

const notesOf = ({ links, num_links: total, shared_services: shared }: Drawing, isFolded: boolean): Array<string> => [
  ...(total === 0 ? ["There is no such traffic."] : []),
  ...(links.length < total ? [`These are the busiest ${links.length} of ${counted(total, "link")}.`] : []),
  ...(isFolded ? shared.map((each) => `Left out: ${sharedText(each)} (${verdictText(each, each.active)})`) : [])
]

export const svgOf = (drawing: Drawing, isFolded: boolean): string => {
  const nameOf = namesIn(drawing)
  const inner = new Map(
    drawing.links.filter((link) => link.source === link.destination).map((link) => [link.source, link])
  )
  const between = drawing.links.filter((link) => link.source !== link.destination)
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>()
  graph.setGraph({ rankdir: "LR", nodesep: 24, edgesep: 12, ranksep: 90, marginx: margin, marginy: margin })
  const texts = drawing.nodes.map((node) => ({ key: node.key, lines: linesOf(node, inner.get(node.key)) }))
  const boxWidth =
    Math.max(...texts.map(({ lines }) => Math.max(widthOf(lines.slice(0, 1), 14), widthOf(lines, 11)))) + 24
  for (const { key, lines } of texts) graph.setNode(key, { width: boxWidth, height: lines.length * lineHeight + 16 })
  for (const link of between) {
    const lines = linkCaption(link)
    graph.setEdge(link.source, link.destination, {
      width: widthOf(lines, 11),
      height: lines.length * lineHeight,
      labelpos: "c"
    })
  }
  if (drawing.nodes.length > 0) layout(graph)

  const edges = between.map((link) => ({ link, edge: graph.edge(link.source, link.destination) }))
  const lines = edges.map(({ link, edge: { points = [] } }) => {
    const stroke = strokeOf(link.active.decision, 1 + Math.min(2, Math.log10(Math.max(1, link.connections)) / 3))
    return `<path d="${pathThrough(routed(points, graph.node(link.source), graph.node(link.destination)))}" ${stroke}>${titleOf(link, nameOf)}</path>`
  })
  const captions = edges.map(({ link, edge: { x = 0, y = 0 } }) => {
    const text = centred({ x, y }, linkCaption(link), () => `class="note halo"`)
    return `<g>${titleOf(link, nameOf)}${text}</g>`
  })
  const boxes = drawing.nodes.map((node) => {
    const own = inner.get(node.key)
    return boxOf(node, own, graph.node(node.key), own ? titleOf(own, nameOf) : `<title>${escaped(node.name)}</title>`)
  })

  const notes = notesOf(drawing, isFolded)
  const top = (graph.graph().height ?? 0) + margin
  const width = Math.ceil(Math.max(graph.graph().width ?? 0, 600, widthOf(notes, 12) + 2 * margin))
  const height = Math.ceil(top + notes.length * 20 + margin)
  const arrowheads = Object.entries(colours).map(
    ([verdict, colour]) =>
      `<marker id="${verdict}" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="10" markerHeight="10" markerUnits="userSpaceOnUse" orient="auto"><path d="M0,0 L10,5 L0,10 z" fill="${colour}"/></marker>`
  )
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">`,
    "<title>Traffic map</title>",
    "<style>.name{font-size:13px;font-weight:600;text-anchor:middle}.note{font-size:11px;text-anchor:middle}.halo{paint-order:stroke;stroke:#fff;stroke-width:5px;stroke-linejoin:round}</style>",
    `<defs>${arrowheads.join("")}</defs>`,
    `<rect width="100%" height="100%" fill="#ffffff"/>`,
    ...lines,
    ...captions,
    ...boxes,
    textAt({ x: margin, y: top }, "The active policy:"),
    ...legendAt(top),
    ...notes.map((note, index) => textAt({ x: margin, y: top + 20 * (index + 1) }, note)),
    "</svg>"
  ].join("\n")
}
