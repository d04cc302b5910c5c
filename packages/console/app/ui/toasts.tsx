import { type ReactNode, useEffect, useState } from "react"
import { Notice, type Tone } from "./states.js"

interface Toast {
  readonly id: number
  readonly text: string
  readonly tone: Tone
}

const shownMillis = 6000
let show: ((toast: Toast) => void) | undefined
let count = 0

/** Says for a moment that something is done. */
export const toast = (text: string, tone: Tone = "good"): void => show?.({ id: ++count, text, tone })

export const Toasts = (): ReactNode => {
  const [toasts, setToasts] = useState<ReadonlyArray<Toast>>([])
  useEffect(() => {
    show = (added) => {
      setToasts((all) => [...all, added])
      setTimeout(() => setToasts((all) => all.filter((other) => other !== added)), shownMillis)
    }
  }, [])
  return (
    <div className="toasts" role="status" data-react-aria-top-layer>
      {toasts.map(({ id, text, tone }) => (
        <Notice key={id} tone={tone}>
          {text}
        </Notice>
      ))}
    </div>
  )
}
