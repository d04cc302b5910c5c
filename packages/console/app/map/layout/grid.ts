// For a large map: cards in a grid, near to those that they talk to, and links that go straight over.
import { elk } from "./elk.js"
import type { Box, Card, Layout, Point, Shape } from "./model.js"
import { arc } from "./routes.js"

/** Finding neighbours takes time by the square of the cards. More than these stay in the order of their names. */
const mostPlaced = 800

const options = {
  "elk.algorithm": "stress",
  "elk.interactive": "true",
  "elk.stress.iterationLimit": "20"
}

const rowHeight = 104
const gap = 56

/** Starts from a sunflower's spiral, on which no two cards are in one place. */
const placesOf = async ({ cards, edges }: Shape): Promise<Map<string, Point>> => {
  const { children = [] } = await elk()({
    id: "map",
    layoutOptions: options,
    children: cards.map(({ id }, n) => {
      const [radius, angle] = [20 * Math.sqrt(n), 2.4 * n]
      return { id, x: radius * Math.cos(angle), y: radius * Math.sin(angle), width: 1, height: 1 }
    }),
    edges: edges.map(({ id, source, target }) => ({ id, sources: [source], targets: [target] }))
  })
  return new Map(children.map(({ id, x = 0, y = 0 }) => [id, { x, y }]))
}

export const grid = async (shape: Shape): Promise<Layout> => {
  const { cards, edges } = shape
  const places = cards.length <= mostPlaced ? await placesOf(shape) : undefined
  const along = (axis: keyof Point) => (a: Card, b: Card) =>
    (places?.get(a.id)?.[axis] ?? 0) - (places?.get(b.id)?.[axis] ?? 0)
  const columnWidth = Math.max(...cards.map(({ width }) => width)) + gap
  const rows = Math.ceil(Math.sqrt((cards.length * columnWidth) / rowHeight / 1.6))
  const [leftToRight, columns] = [cards.toSorted(along("x")), Math.ceil(cards.length / rows)]
  const boxes = new Map<string, Box>()
  for (let column = 0; column < columns; column++) {
    const topToBottom = leftToRight.slice(column * rows, (column + 1) * rows).sort(along("y"))
    // Every other column is lower by half a row, so that few links run along a row of cards.
    for (const [row, { id, width, height }] of topToBottom.entries()) {
      const [x, y] = [(column + 0.5) * columnWidth - width / 2, (row + 0.25 + (column % 2) / 2) * rowHeight]
      boxes.set(id, { x, y, width, height })
    }
  }
  return {
    size: { x: 0, y: 0, width: columns * columnWidth, height: (rows + 0.5) * rowHeight },
    boxes,
    routes: new Map(
      edges.flatMap(({ id, source, target }) => {
        const [from, to] = [boxes.get(source), boxes.get(target)]
        return from && to ? [[id, arc(from, to)]] : []
      })
    )
  }
}
