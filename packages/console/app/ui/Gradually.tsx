import { type ReactNode, useState } from "react"
import { Button } from "./Button.js"
import { formatNumber } from "./format.js"

interface Props<A> {
  readonly items: ReadonlyArray<A>
  /** How many show at first. */
  readonly first: number
  readonly children: (shown: ReadonlyArray<A>) => ReactNode
}

const step = 200

/** The start of a list that has come whole and may be long, and a button for more of it. */
export const Gradually = <A,>({ items, first, children }: Props<A>): ReactNode => {
  const [count, setCount] = useState(first)
  const left = items.length - count
  return (
    <>
      {children(items.slice(0, count))}
      {left > 0 && (
        <div className="row">
          <Button onPress={() => setCount(count + step)}>
            {left > step ? `Show ${step} more of ${formatNumber(left)}` : `Show ${left} more`}
          </Button>
        </div>
      )}
    </>
  )
}
