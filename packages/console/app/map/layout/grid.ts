// For a large map: cards in a grid, near to those that they talk to, and links that go straight over.
import { type Box, type Card, centreOf, type Layout, type Point, type Shape } from "./model.js"
import { arc } from "./routes.js"

const [rowHeight, gap] = [104, 56]
const aspectRatio = 1.6
const rounds = 20

const meanOf = (points: ReadonlyArray<Point>): Point => ({
  x: points.reduce((sum, { x }) => sum + x, 0) / points.length,
  y: points.reduce((sum, { y }) => sum + y, 0) / points.length
})

/**
 * The cards start in the order of their names. In each round, every card wants to be in the middle of itself and its
 * neighbours, and the cells are dealt out again in the order of those places. So the time grows little faster than the
 * cards and links, where ELK's layouts take seconds for 500 cards.
 */
export const grid = ({ cards, edges }: Shape): Layout => {
  const columnWidth = Math.max(...cards.map(({ width }) => width)) + gap
  const rows = Math.ceil(Math.sqrt((cards.length * columnWidth) / rowHeight / aspectRatio))
  const columns = Math.ceil(cards.length / rows)

  const deal = (wishes: ReadonlyArray<Point & { readonly card: Card }>): Map<string, Box> => {
    const [leftToRight, boxes] = [wishes.toSorted((a, b) => a.x - b.x), new Map<string, Box>()]
    for (let column = 0; column < columns; column++) {
      const topToBottom = leftToRight.slice(column * rows, (column + 1) * rows).sort((a, b) => a.y - b.y)
      for (const [row, { card }] of topToBottom.entries()) {
        // Every other column is lower by half a row, so that few links run along a row of cards.
        const [x, y] = [(column + 0.5) * columnWidth - card.width / 2, (row + 0.25 + (column % 2) / 2) * rowHeight]
        boxes.set(card.id, { x, y, width: card.width, height: card.height })
      }
    }
    return boxes
  }

  const near = new Map(cards.map(({ id }) => [id, [id]]))
  for (const { source, target } of edges) {
    near.get(source)?.push(target)
    near.get(target)?.push(source)
  }
  let boxes = deal(cards.map((card) => ({ card, x: 0, y: 0 })))
  const wishOf = ({ id }: Card): Point =>
    meanOf((near.get(id) ?? []).flatMap((each) => boxes.get(each) ?? []).map(centreOf))
  for (let round = 0; round < rounds; round++) boxes = deal(cards.map((card) => ({ card, ...wishOf(card) })))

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
