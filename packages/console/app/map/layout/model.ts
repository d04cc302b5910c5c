export interface Point {
  readonly x: number
  readonly y: number
}

export interface Box extends Point {
  readonly width: number
  readonly height: number
}

/** A node as it is drawn. */
export interface Card {
  readonly id: string
  readonly title: string
  readonly context: string
  readonly width: number
  readonly height: number
  /** Whether it stands for addresses outside the inventory. */
  readonly isOutside: boolean
  /** Whether it is part of the opened group, which has a frame around it. */
  readonly isFramed: boolean
}

export const frameId = "opened"

export interface Edge {
  readonly id: string
  readonly source: string
  readonly target: string
}

/** All that a layout depends on. It has no verdicts, so nothing moves when they change. */
export interface Shape {
  readonly cards: ReadonlyArray<Card>
  readonly edges: ReadonlyArray<Edge>
  /** Whether it is too large for rows of cards with routed links. */
  readonly isDense: boolean
}

/** The SVG paths of a link, and the place for its mark. */
export interface Route {
  readonly line: string
  readonly arrow: string
  readonly mark: Point
}

export interface Layout {
  readonly size: Box
  /** Of the cards, and of the frame if there is one, by id. */
  readonly boxes: ReadonlyMap<string, Box>
  readonly routes: ReadonlyMap<string, Route>
}

export const centreOf = ({ x, y, width, height }: Box): Point => ({ x: x + width / 2, y: y + height / 2 })

export const boxAround = (boxes: ReadonlyArray<Box>): Box => {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))]
  const right = Math.max(...boxes.map((box) => box.x + box.width))
  const bottom = Math.max(...boxes.map((box) => box.y + box.height))
  return { x, y, width: right - x, height: bottom - y }
}
