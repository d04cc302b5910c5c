import { PolicyFiles } from "@firebreak/core"
import { Effect } from "effect"
import { presentChanges } from "../changes/handlers.js"
import { implement } from "../operations/Group.js"
import { using } from "../operations/using.js"
import { policyFilesApi } from "./api.js"

const use = using(PolicyFiles)

export const policyFiles = implement("policyFiles", policyFilesApi, {
  export: ({ orgId, query }) => use((files) => files.export(orgId, query)),
  plan: ({ orgId, body }) => use(({ plan }) => plan(orgId, body)).pipe(Effect.map(presentChanges)),
  apply: ({ orgId, body }) => use(({ apply }) => apply(orgId, body)).pipe(Effect.map(presentChanges)),
  test: ({ orgId, body }) => use(({ test }) => test(orgId, body))
})
