// Callers on the left and what they call on the right, with every link routed around the cards.
import type { ElkNode } from "elkjs/lib/elk-api.js"
import { elk } from "./elk.js"
import { type Box, type Card, frameId, type Layout, type Shape } from "./model.js"
import { flowing } from "./routes.js"

const spacing = {
  "elk.edgeRouting": "POLYLINE",
  "elk.spacing.nodeNode": "22",
  "elk.spacing.edgeNode": "18",
  "elk.spacing.edgeEdge": "7",
  "elk.layered.spacing.nodeNodeBetweenLayers": "66",
  "elk.layered.spacing.edgeNodeBetweenLayers": "10",
  // Links that climb steeply widen their gap by a share of this.
  "elk.layered.spacing.edgeEdgeBetweenLayers": "5",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX"
}

const options = {
  ...spacing,
  "elk.algorithm": "layered",
  "elk.direction": "RIGHT",
  "elk.hierarchyHandling": "INCLUDE_CHILDREN",
  "elk.json.shapeCoords": "ROOT",
  "elk.json.edgeCoords": "ROOT",
  "elk.padding": "[top=16,left=0,bottom=0,right=0]"
}

const frameOptions = { ...spacing, "elk.padding": "[top=46,left=16,bottom=16,right=16]" }

const boxOf = ({ x = 0, y = 0, width = 0, height = 0 }: ElkNode): Box => ({ x, y, width, height })

const everyNodeIn = ({ children = [] }: ElkNode): Array<ElkNode> =>
  children.flatMap((child) => [child, ...everyNodeIn(child)])

export const layered = async ({ cards, edges }: Shape): Promise<Layout> => {
  const called = new Set(edges.map(({ target }) => target))
  const nodeOf = ({ id, width, height, isOutside, isFramed }: Card): ElkNode => ({
    id,
    width,
    height,
    layoutOptions: {
      "elk.alignment": "CENTER",
      ...(isOutside && !isFramed && !called.has(id) && { "elk.layered.layering.layerConstraint": "FIRST" })
    }
  })
  const nodesOf = (isFramed: boolean): Array<ElkNode> => cards.filter((card) => card.isFramed === isFramed).map(nodeOf)
  const frame = { id: frameId, layoutOptions: frameOptions, children: nodesOf(true) }
  const graph = await elk()({
    id: "map",
    layoutOptions: options,
    children: [...nodesOf(false), ...(frame.children.length > 0 ? [frame] : [])],
    edges: edges.map(({ id, source, target }) => ({ id, sources: [source], targets: [target] }))
  })
  return {
    size: boxOf(graph),
    boxes: new Map(everyNodeIn(graph).map((node) => [node.id, boxOf(node)])),
    routes: new Map(
      graph.edges?.map(({ id, sections = [] }) => [
        id,
        flowing(sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]))
      ])
    )
  }
}
