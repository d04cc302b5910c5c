import type { ReactNode } from "react"
import { useRead } from "../api/queries.js"
import { formatNumber } from "../ui/format.js"
import { pendingKey, readPending } from "./pending.js"

export const PendingBadge = (): ReactNode => {
  const count = useRead(pendingKey, readPending).data?.length ?? 0
  return (
    count > 0 && (
      <span className="badge" data-tone="warn">
        {formatNumber(count)}
        <span className="visually-hidden"> pending</span>
      </span>
    )
  )
}
