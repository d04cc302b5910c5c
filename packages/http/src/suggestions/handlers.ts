import { Suggestions } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { suggestionsApi } from "./api.js"

export const suggestions = implement("suggestions", suggestionsApi, {
  suggest: ({ orgId, body: { maxResults, ...rest } }) =>
    Effect.flatMap(Suggestions, ({ suggest }) => suggest(orgId, { ...rest, limit: maxResults })),
  apply: ({ orgId, body }) => Effect.flatMap(Suggestions, ({ apply }) => apply(orgId, body))
})
