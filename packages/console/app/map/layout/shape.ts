import { type Drawing, linkId, type Node, sizeText } from "../drawing.js"
import type { Card, Shape } from "./model.js"

// Routing every link takes seconds beyond these, and the result is too long to take in.
const [mostCards, mostEdges] = [120, 300]

/** A group goes by its application and role. Its other labels, such as its environment, stand below that. */
const wordsFor = ({ kind, labels, name }: Node, by: ReadonlyArray<string>): Pick<Card, "title" | "context"> => {
  if (kind !== "group" || labels.length === 0) return { title: name, context: "" }
  const named = by.filter((key) => key === "app" || key === "role")
  const first: ReadonlyArray<string> = named.length > 0 ? named : by.slice(0, 1)
  const valuesOf = (keys: ReadonlyArray<string>): string =>
    keys.map((key) => labels.find((label) => label.key === key)?.value ?? `(no ${key})`).join(" · ")
  return { title: valuesOf(first), context: valuesOf(by.filter((key) => !first.includes(key))) }
}

export const shapeOf = ({ nodes, links, opened }: Drawing, by: ReadonlyArray<string>): Shape => {
  const edges = links
    .map((link) => ({ id: linkId(link), source: link.source, target: link.destination }))
    .sort((a, b) => (a.id < b.id ? -1 : 1))
  const cards = nodes.map((node): Card => {
    const [{ title, context }, size = ""] = [wordsFor(node, by), sizeText(node)]
    // Text is not measured, so that a map is the same before and after the font has come.
    const text = Math.max(7.4 * title.length + 10, 6.2 * [context, size].filter(Boolean).join(" · ").length - 6, 86)
    return {
      id: node.key,
      title,
      context,
      width: Math.round(Math.min(260, text + (node.kind === "group" ? 24 : 48))),
      height: size === "" ? 32 : 46,
      isOutside: node.kind !== "group" && node.kind !== "host",
      isFramed: node.parent !== null || node.key === opened?.key
    }
  })
  return { cards, edges, isDense: cards.length > mostCards || edges.length > mostEdges }
}
