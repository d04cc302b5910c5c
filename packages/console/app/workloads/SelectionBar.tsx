import type { ApiOperations } from "@firebreak/client"
import { X } from "lucide-react"
import type { ReactNode } from "react"
import { api } from "../api/client.js"
import { messageOf } from "../api/problems.js"
import { allOf, useAction } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { formatNumber } from "../ui/format.js"
import { toast } from "../ui/toasts.js"
import { HostActions } from "./HostActions.js"
import { mayEdit, type Workload } from "./workload.js"

/** As many as one bulk call changes. */
const mostSelected = 1000

interface Props {
  readonly hosts: ReadonlyArray<Workload>
  readonly onChange: (hosts: ReadonlyArray<Workload>) => void
  /** The list's filter, and how many workloads pass it. */
  readonly filter: NonNullable<ApiOperations["workloads"]["list"]["query"]>
  readonly matched: number
}

export const SelectionBar = ({ hosts, onChange, filter, matched }: Props): ReactNode => {
  const selectAll = useAction(
    () => allOf(api.workloads.list.pages({ query: { ...filter, max_results: mostSelected } })),
    (all) => onChange(all.filter(mayEdit))
  )
  return (
    <section className="selection-bar row spread" aria-label="Selected workloads">
      <div className="row">
        <Button variant="quiet" icon={X} aria-label="Clear the selection" onPress={() => onChange([])} />
        <strong role="status">{formatNumber(hosts.length)} selected</strong>
        {hosts.length < matched && matched <= mostSelected && (
          <Button
            variant="quiet"
            isPending={selectAll.isPending}
            onPress={() => selectAll.mutate(undefined, { onError: (error) => toast(messageOf(error), "bad") })}
          >
            Select all {formatNumber(matched)} that match
          </Button>
        )}
      </div>
      <div className="row">
        <HostActions hosts={hosts} onDone={() => onChange([])} />
      </div>
    </section>
  )
}
