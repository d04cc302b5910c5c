import { select } from "d3-selection"
import { type D3ZoomEvent, zoom, zoomIdentity, type ZoomTransform, zoomTransform } from "d3-zoom"
import { type RefObject, useLayoutEffect, useMemo } from "react"
import { type Box, centreOf } from "./layout/model.js"

export interface Camera {
  readonly fit: () => void
  /** Whether the person has panned or zoomed since the whole map was last shown. */
  readonly isMoved: () => boolean
  /** Fits the map to its viewport again, unless the person has moved it. */
  readonly restore: () => void
  readonly zoomBy: (factor: number) => void
  /** Moves no more than it takes to bring a box into view, at no less than this scale if the box then fits. */
  readonly reveal: (box: Box, leastScale?: number) => void
}

const margin = 24
const [largestFit, largestScale] = [1.15, 2.5]

/** A hand that moves less than this has clicked. */
const clickPixels = 4

const scaleFor = ({ width, height }: Box, { clientWidth, clientHeight }: HTMLElement): number =>
  Math.max(0.01, Math.min((clientWidth - 2 * margin) / width, (clientHeight - 2 * margin) / height))

const centred = (box: Box, scale: number, { clientWidth, clientHeight }: HTMLElement): ZoomTransform => {
  const { x, y } = centreOf(box)
  return zoomIdentity.translate(clientWidth / 2 - x * scale, clientHeight / 2 - y * scale).scale(scale)
}

/** Shifts a view so that it has no empty space on one side while the map runs out of it on the other. */
const filling = (view: ZoomTransform, size: Box, { clientWidth, clientHeight }: HTMLElement): ZoomTransform => {
  const within = (start: number, length: number, room: number): number =>
    length + 2 * margin <= room ? (room - length) / 2 : Math.min(margin, Math.max(room - margin - length, start))
  const [x, y] = [within(view.x, size.width * view.k, clientWidth), within(view.y, size.height * view.k, clientHeight)]
  return zoomIdentity.translate(x, y).scale(view.k)
}

const shiftInto = (start: number, length: number, room: number): number =>
  Math.max(0, margin - start) - Math.max(0, start + length - (room - margin))

/**
 * Lets a pointer pan and zoom the content of a viewport, which must be a layer within a layer. The outer one is only ever
 * shifted, which a browser does without painting anything again, and the inner one is scaled. React has no part in either.
 */
export const usePanZoom = (viewport: RefObject<HTMLDivElement | null>, size: Box): Camera => {
  const { behaviour, camera } = useMemo(() => {
    let isMoved = false
    const behaviour = zoom<HTMLDivElement, unknown>()
      .clickDistance(clickPixels)
      .on("zoom.moved", ({ sourceEvent }: D3ZoomEvent<HTMLDivElement, unknown>) => (isMoved ||= Boolean(sourceEvent)))
    const move = (to: (element: HTMLDivElement, now: ZoomTransform) => ZoomTransform): void => {
      const element = viewport.current
      if (element !== null) behaviour.transform(select(element), to(element, zoomTransform(element)))
    }
    const camera: Camera = {
      fit: () => {
        isMoved = false
        move((element) => centred(size, Math.min(largestFit, scaleFor(size, element)), element))
      },
      isMoved: () => isMoved,
      restore: () => isMoved || camera.fit(),
      zoomBy: (factor) => {
        isMoved = true
        if (viewport.current) behaviour.scaleBy(select(viewport.current), factor)
      },
      reveal: (box, leastScale = 0) =>
        move((element, now) => {
          const scale = Math.min(Math.max(now.k, leastScale), scaleFor(box, element))
          if (scale !== now.k) return filling(centred(box, scale, element), size, element)
          const x = shiftInto(now.applyX(box.x), box.width * scale, element.clientWidth)
          const y = shiftInto(now.applyY(box.y), box.height * scale, element.clientHeight)
          return now.translate(x / scale, y / scale)
        })
    }
    return { behaviour, camera }
  }, [viewport, size])

  useLayoutEffect(() => {
    const element = viewport.current
    const [outer, inner] = element?.querySelectorAll<HTMLElement>(".map-layer") ?? []
    if (!element || !outer || !inner) return undefined
    let from = zoomIdentity
    behaviour
      .scaleExtent([Math.min(0.5, scaleFor(size, element) / 2), largestScale])
      .on("start", ({ transform }: D3ZoomEvent<HTMLDivElement, unknown>) => (from = transform))
      .on("zoom", ({ transform: { x, y, k }, sourceEvent }: D3ZoomEvent<HTMLDivElement, unknown>) => {
        const isDragged = sourceEvent?.type === "mousemove" && Math.hypot(x - from.x, y - from.y) > clickPixels
        if (isDragged) element.toggleAttribute("data-dragged", true)
        // Text that lies between pixels is blurred.
        outer.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`
        inner.style.scale = String(k)
      })
      .on("end", () => element.removeAttribute("data-dragged"))
    select(element).call(behaviour).on("dblclick.zoom", null)
    camera.fit()
    return () => void select(element).on(".zoom", null)
  }, [viewport, size, behaviour, camera])

  return camera
}
