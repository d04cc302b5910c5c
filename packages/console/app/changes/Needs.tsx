import type { UseQueryResult } from "@tanstack/react-query"
import type { ReactNode } from "react"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { Notice } from "../ui/states.js"
import { type PendingObject, subsetOf } from "./pending.js"

/** The other pending objects without which these cannot be provisioned or reverted. Null is one that the caller may not read. */
export const useNeeds = (
  operation: "commit" | "revert",
  chosen: ReadonlyArray<PendingObject>,
  all: ReadonlyArray<PendingObject>
): UseQueryResult<Array<PendingObject | null>> =>
  useRead(["needs", operation, chosen, all], async ({ signal }) => {
    const found = await api.provisioning.dependencies({ body: { operation, change_subset: subsetOf(chosen) }, signal })
    const byHref = new Map(all.map((object) => [object.href, object]))
    return found.flatMap(({ dependency }) => Object.values(dependency).map(({ href }) => byHref.get(href) ?? null))
  })

interface Props {
  readonly needs: ReadonlyArray<PendingObject | null>
  readonly may: (object: PendingObject) => boolean
  readonly onAdd: (objects: Array<PendingObject>) => void
}

export const Needs = ({ needs, may, onAdd }: Props): ReactNode => {
  const permitted = needs.filter((object) => object !== null).filter(may)
  const names = new Set(needs.map((object) => (object ? `“${object.name}”` : "an object outside your scope")))
  return (
    <Notice tone="warn">
      <div className="row spread">
        This cannot go without the pending changes to {[...names].join(", ")}.
        {permitted.length === needs.length ? (
          <Button onPress={() => onAdd(permitted)}>Include them</Button>
        ) : (
          " Your roles do not cover those."
        )}
      </div>
    </Notice>
  )
}
