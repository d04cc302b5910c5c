// Callers on the left and what they call on the right, with every link routed around the cards.
import type { ElkNode } from "elkjs/lib/elk-api.js"
import { elk } from "./elk.js"
import type { Box, Layout, Shape } from "./model.js"
import { flowing } from "./routes.js"

const spacing = {
  "elk.spacing.nodeNode": "26",
  "elk.spacing.edgeNode": "20",
  "elk.spacing.edgeEdge": "8",
  "elk.layered.spacing.nodeNodeBetweenLayers": "44",
  "elk.layered.spacing.edgeNodeBetweenLayers": "10",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX"
}

const options = {
  ...spacing,
  "elk.algorithm": "layered",
  "elk.direction": "RIGHT",
  "elk.edgeRouting": "POLYLINE",
  "elk.hierarchyHandling": "INCLUDE_CHILDREN",
  "elk.json.shapeCoords": "ROOT",
  "elk.json.edgeCoords": "ROOT",
  "elk.padding": "[top=20,left=0,bottom=0,right=0]"
}

const frameOptions = { ...spacing, "elk.padding": "[top=46,left=16,bottom=16,right=16]" }

const boxOf = ({ x = 0, y = 0, width = 0, height = 0 }: ElkNode): Box => ({ x, y, width, height })

const everyNodeIn = ({ children = [] }: ElkNode): Array<ElkNode> =>
  children.flatMap((child) => [child, ...everyNodeIn(child)])

export const layered = async ({ cards, frames, edges }: Shape): Promise<Layout> => {
  const childrenOf = (parent: string | null): Array<ElkNode> => [
    ...frames
      .filter(({ frame }) => frame === parent)
      .map(({ id }) => ({ id, layoutOptions: frameOptions, children: childrenOf(id) })),
    ...cards.filter(({ frame }) => frame === parent).map(({ id, width, height }) => ({ id, width, height }))
  ]
  const graph = await elk()({
    id: "map",
    layoutOptions: options,
    children: childrenOf(null),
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
