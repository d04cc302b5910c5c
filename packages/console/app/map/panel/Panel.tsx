import { X } from "lucide-react"
import { type ReactNode, useEffect, useRef } from "react"
import { Button } from "../../ui/Button.js"
import { Badge } from "../../ui/marks.js"
import { lookOf, type Policy, type Use } from "../drawing.js"

interface Props {
  readonly kind: string
  readonly title: ReactNode
  readonly onClose: () => void
  readonly children?: ReactNode
}

/** It takes the focus when it opens. On a narrow screen, where it lies below the map, that also scrolls to it. */
export const Panel = ({ kind, title, onClose, children }: Props): ReactNode => {
  const heading = useRef<HTMLHeadingElement>(null)
  useEffect(() => heading.current?.focus(), [])
  return (
    <section className="map-panel" aria-label="Details">
      <header>
        <div>
          <span className="muted small">{kind}</span>
          <h2 ref={heading} tabIndex={-1}>
            {title}
          </h2>
        </div>
        <Button variant="quiet" icon={X} aria-label="Close" onPress={onClose} />
      </header>
      {children}
    </section>
  )
}

export const Part = ({ title, children }: { readonly title?: string; readonly children: ReactNode }): ReactNode => (
  <div className="stack tight">
    {title && <h3>{title}</h3>}
    {children}
  </div>
)

/** A line about some flows: what they are, a note below that, and their verdict. */
export const UseLine = ({
  use,
  policy,
  note,
  children
}: {
  readonly use: Use
  readonly policy: Policy
  readonly note: ReactNode
  readonly children: ReactNode
}): ReactNode => (
  <>
    <span>
      {children} <span className="muted small">{note}</span>
    </span>
    <Badge {...lookOf(use, policy)} />
  </>
)
