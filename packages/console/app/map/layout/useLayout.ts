import { useQuery, type UseQueryResult } from "@tanstack/react-query"
import { useMemo } from "react"
import { grid } from "./grid.js"
import { layered } from "./layered.js"
import type { Layout, Shape } from "./model.js"
import { loop } from "./routes.js"

const layOut = async (shape: Shape): Promise<Layout> => {
  const edges = shape.edges.filter(({ source, target }) => source !== target)
  const layout = await (shape.isDense ? grid : layered)({ ...shape, edges })
  const routes = new Map(layout.routes)
  for (const { id, source, target } of shape.edges) {
    const box = source === target && layout.boxes.get(source)
    if (box) routes.set(id, loop(box))
  }
  return { ...layout, routes }
}

/** A shape is laid out once, whatever is written or read again meanwhile. */
export const useLayout = (shape: Shape): UseQueryResult<Layout> => {
  const key = useMemo(() => JSON.stringify(shape), [shape])
  return useQuery({ queryKey: ["map layout", key], queryFn: () => layOut(shape), staleTime: "static" })
}
