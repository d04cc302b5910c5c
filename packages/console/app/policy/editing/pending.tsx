// How a record in the draft differs from the one that hosts follow.
import { CirclePause, Minus, Pencil, Plus } from "lucide-react"
import type { ReactNode } from "react"
import { api } from "../../api/client.js"
import { useRead } from "../../api/queries.js"
import { Badge, type Look } from "../../ui/marks.js"
import type { OfKind, Stored } from "./Editable.js"

const pendingLooks = {
  create: { text: "New in the draft", tone: "good", icon: Plus },
  update: { text: "Changed in the draft", tone: "accent", icon: Pencil },
  delete: { text: "Deleted in the draft", tone: "bad", icon: Minus }
} satisfies Record<string, Look>

export const StateBadges = ({ record: { enabled, update_type } }: { readonly record: Stored }): ReactNode => (
  <>
    {enabled === false && <Badge text="Disabled" tone="neutral" icon={CirclePause} />}
    {update_type && <Badge {...pendingLooks[update_type]} />}
  </>
)

/** The fields that a record's summary does not stand for. A ruleset's rules each show their own change. */
const isAside = /^(?:name|description|enabled|caps|limits|update_type|\w+_(?:at|by)|external_data_\w+|\w*rules)$/

const contentOf = (record: Stored): string =>
  JSON.stringify(Object.entries(record).filter(([field]) => !isAside.test(field))).replaceAll(
    "/sec_policy/active/",
    "/sec_policy/draft/"
  )

/** The active form of a record that is changed in the draft. The badge beside it says as much if this cannot be read. */
export const InForce = <R extends Stored, V extends object, B extends object>({
  kind,
  record,
  isWhole
}: OfKind<R, V, B> & { readonly record: R; readonly isWhole?: boolean }): ReactNode => {
  const href = record.href.replace("/sec_policy/draft/", "/sec_policy/active/")
  const isChanged = record.update_type === "update"
  const { data: active } = useRead(["in force", href], ({ signal }) => kind.routes(api).get({ href, signal }), {
    enabled: isChanged
  })
  if (!isChanged || active === undefined) return null
  const remarks = [
    kind.nameOf(active) !== kind.nameOf(record) && `named “${kind.nameOf(active)}”`,
    active.enabled !== record.enabled && (active.enabled ? "enabled" : "disabled")
  ].filter(Boolean)
  const differs = contentOf(active) !== contentOf(record)
  return (
    (differs || remarks.length > 0) && (
      <div className="in-force">
        <div className="small">In the active policy: {remarks.join(", ")}</div>
        {differs && <kind.Summary record={active} isWhole={isWhole} />}
      </div>
    )
  )
}
