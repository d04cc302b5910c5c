import { Changes, type Diff } from "@firebreak/core"
import { Effect } from "effect"
import { presentPreview } from "../analysis/handlers.js"
import { implement } from "../operations/Group.js"
import { using } from "../operations/using.js"
import { selectionOf } from "../provisioning/handlers.js"
import { changesApi } from "./api.js"

const use = using(Changes)

export const presentChanges = <A extends Pick<Diff, "changes" | "preview">>({ changes, preview, ...rest }: A) => ({
  ...rest,
  changes: changes.map((change) => ({ ...change, object: change.object && { href: change.object } })),
  preview: preview && presentPreview(preview)
})

export const changes = implement("changes", changesApi, {
  diff: ({ orgId, query }) => use(({ diff }) => diff(orgId, query)).pipe(Effect.map(presentChanges)),
  provision: ({ orgId, body: { changeSubset, ...options } }) =>
    use(({ provision }) => provision(orgId, { ...options, ...selectionOf({ changeSubset }) })).pipe(
      Effect.map(presentChanges)
    ),
  rollback: ({ orgId, body }) => use(({ rollback }) => rollback(orgId, body)).pipe(Effect.map(presentChanges))
})
