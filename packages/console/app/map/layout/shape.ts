import { type Drawing, linkId, type Node, sizeText } from "../drawing.js"
import type { Card, Frame, Shape } from "./model.js"

// Routing every link takes seconds beyond these, and the result is too long to take in.
const [mostCards, mostEdges] = [120, 300]

/** Text is not measured, so that a map looks the same before and after the font has come. A longer title is cut short. */
const widthFor = (title: string, note = ""): number =>
  Math.round(Math.min(240, 50 + Math.max(7.7 * title.length, 6.4 * note.length)))

export const openedFrame = "opened"

/** Groups that differ only in the narrowest key share a frame: the applications of an environment, or the roles of one of those. */
export const shapeOf = ({ nodes, links, opened }: Drawing, by: ReadonlyArray<string>): Shape => {
  const edges = links
    .map((link) => ({ id: linkId(link), source: link.source, target: link.destination }))
    .sort((a, b) => (a.id < b.id ? -1 : 1))
  const isDense = nodes.length > mostCards || edges.length > mostEdges
  const narrowest = ["role", "app"].find((key) => by.includes(key)) ?? by[0]
  const frames = new Map<string, Frame>()

  const place = ({ kind, labels, name }: Node): Pick<Card, "title" | "frame"> => {
    if (isDense || kind !== "group" || by.length === 1 || labels.length === 0) return { title: name, frame: null }
    const valueOf = (key = ""): string => labels.find((label) => label.key === key)?.value ?? `(no ${key})`
    const values = by.filter((key) => key !== narrowest).map(valueOf)
    const id = `frame ${JSON.stringify(values)}`
    frames.set(id, { id, title: values.join(" | "), frame: null })
    return { title: valueOf(narrowest), frame: id }
  }

  const isInOpened = ({ key, parent }: Node): boolean => !isDense && (parent !== null || key === opened?.key)
  if (opened !== null && nodes.some(isInOpened)) frames.set(openedFrame, { id: openedFrame, ...place(opened) })
  const cards = nodes.map((node): Card => {
    const { title, frame } = isInOpened(node) ? { title: node.name, frame: openedFrame } : place(node)
    const note = sizeText(node)
    return { id: node.key, title, frame, width: widthFor(title, note), height: note === undefined ? 30 : 44 }
  })
  return { cards, frames: [...frames.values()], edges, isDense }
}
