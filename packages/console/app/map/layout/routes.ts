// The curves of links.
import { type Box, centreOf, type Point, type Route } from "./model.js"

const arrowLength = 7

const at = ({ x, y }: Point): string => `${x.toFixed(1)} ${y.toFixed(1)}`

const between = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 })

const distance = (a: Point, b: Point): number => Math.hypot(b.x - a.x, b.y - a.y)

/** An arrowhead with its tip at one point, coming from another. The line ends at its base. */
const arrowAt = (tip: Point, from: Point): { readonly base: Point; readonly arrow: string } => {
  const scale = arrowLength / (distance(from, tip) || 1)
  const [x, y] = [(tip.x - from.x) * scale, (tip.y - from.y) * scale]
  const base = { x: tip.x - x, y: tip.y - y }
  const corner = (side: number): string => at({ x: base.x + side * y, y: base.y - side * x })
  return { base, arrow: `M${at(tip)}L${corner(0.55)}L${corner(-0.55)}Z` }
}

/** The point of a stretch of `flowing` at which its curve is 85% through. */
const lateOn = (from: Point, to: Point): Point => ({
  x: to.x - 0.195 * (to.x - from.x),
  y: to.y - 0.061 * (to.y - from.y)
})

/** A curve through points that lie left to right, or right to left. It is level at each of them. */
export const flowing = (points: ReadonlyArray<Point>): Route => {
  const [start = { x: 0, y: 0 }, tip = start] = [points[0], points.at(-1)]
  const { base, arrow } = arrowAt(tip, { x: start.x, y: tip.y })
  let [line, from, mark] = [`M${at(start)}`, start, start]
  for (const to of [...points.slice(1, -1), base]) {
    const { x } = between(from, to)
    line += `C${at({ x, y: from.y })} ${at({ x, y: to.y })} ${at(to)}`
    // The mark stands late on the last long stretch, since links cross each other in the middle of one.
    if (Math.abs(to.x - from.x) > 3 * arrowLength) mark = lateOn(from, to)
    from = to
  }
  return { line, arrow, mark }
}

/** Where the way from the middle of a box to a point leaves the box. */
const edgeOf = (box: Box, towards: Point): Point => {
  const centre = centreOf(box)
  const [x, y] = [towards.x - centre.x, towards.y - centre.y]
  const share = Math.min(box.width / 2 / Math.abs(x), box.height / 2 / Math.abs(y))
  return { x: centre.x + x * share, y: centre.y + y * share }
}

/** A slight arc from one card to another. It bends to its own left, which keeps it clear of the link that comes back. */
export const arc = (source: Box, target: Box): Route => {
  const [a, b] = [centreOf(source), centreOf(target)]
  const { x, y } = between(a, b)
  const bend = { x: x + (b.y - a.y) / 8, y: y - (b.x - a.x) / 8 }
  const [start, { base, arrow }] = [edgeOf(source, bend), arrowAt(edgeOf(target, bend), bend)]
  return { line: `M${at(start)}Q${at(bend)} ${at(base)}`, arrow, mark: between(between(start, base), bend) }
}

/** The traffic within a group, as a loop on the top of its card. */
export const loop = ({ x, y, width }: Box): Route => {
  const [left, right, top] = [x + width - 36, x + width - 14, y - 19]
  const { base, arrow } = arrowAt({ x: right, y }, { x: right, y: top })
  return {
    line: `M${at({ x: left, y })}C${at({ x: left, y: top })} ${at({ x: right, y: top })} ${at(base)}`,
    arrow,
    mark: { x: left + 5, y: y - 12 }
  }
}
