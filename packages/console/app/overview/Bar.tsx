import type { ReactNode } from "react"
import { formatNumber } from "../ui/format.js"
import type { Look } from "../ui/marks.js"

export interface Part extends Look {
  readonly count: number
  /** Sets it apart from another part of the same tone. */
  readonly isFaint?: boolean
}

/** The parts of a whole, side by side. */
export const Bar = ({ parts }: { readonly parts: ReadonlyArray<Part> }): ReactNode => {
  const shown = parts.filter(({ count }) => count > 0)
  return (
    <div
      className="bar"
      role="img"
      aria-label={shown.map(({ text, count }) => `${text}: ${count}`).join(", ") || "None"}
    >
      {shown.map(({ text, tone, count, isFaint }) => (
        <span
          key={text}
          data-tone={tone}
          data-faint={isFaint}
          title={`${text}: ${formatNumber(count)}`}
          style={{ flexGrow: count }}
        />
      ))}
    </div>
  )
}

export const Legend = ({ parts }: { readonly parts: ReadonlyArray<Part> }): ReactNode => (
  <div className="legend small">
    {parts.map(({ text, tone, count, isFaint }) => (
      <span key={text}>
        <i data-tone={tone} data-faint={isFaint} /> <span className="muted">{text}</span> {formatNumber(count)}
      </span>
    ))}
  </div>
)
