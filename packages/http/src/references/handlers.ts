import { type Reference, References } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import type { NestedHref } from "../wire/forms.js"
import { referencesApi } from "./api.js"

const withHref = <A extends Reference>(record: A): A & { readonly href: typeof NestedHref.Type } => ({
  ...record,
  href: { kind: record.kind, id: record.id, parent: null }
})

export const references = implement("references", referencesApi, {
  names: ({ orgId, version, body }) =>
    Effect.flatMap(References, ({ names }) => names(orgId, { ...body, version })).pipe(
      Effect.map((named) => named.map(withHref))
    ),
  uses: ({ orgId, query }) =>
    Effect.flatMap(References, ({ uses }) => uses(orgId, query)).pipe(
      Effect.map((kinds) => kinds.map((uses) => ({ ...uses, listed: uses.listed.map(withHref) })))
    )
})
