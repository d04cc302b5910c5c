import { Acceptances, Assertions, BlastRadius, type Preview, Previews } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { resourceHandlers } from "../operations/resource.js"
import { selectionOf } from "../provisioning/handlers.js"
import { presented } from "../wire/common.js"
import { acceptancesApi, analysisApi, assertionsApi, type PreviewRecord } from "./api.js"

export const assertions = implement("assertions", assertionsApi, {
  ...resourceHandlers(Assertions, presented),
  check: ({ orgId, params, version }) => Effect.flatMap(Assertions, ({ check }) => check(orgId, params.id, { version }))
})

export const acceptances = implement("acceptances", acceptancesApi, resourceHandlers(Acceptances, presented))

export const presentPreview = (preview: Preview): typeof PreviewRecord.Type => ({
  ...preview,
  brokenAssertions: preview.brokenAssertions.map((broken) => ({ ...broken, href: broken.id }))
})

export const analysis = implement("analysis", analysisApi, {
  preview: ({ orgId, body: { changeSubset, maxResults, ...rest } }) =>
    Effect.flatMap(Previews, ({ preview }) =>
      preview(orgId, { ...rest, ...selectionOf({ changeSubset }), limit: maxResults })
    ).pipe(Effect.map(presentPreview)),
  blastRadius: ({ orgId, query }) => Effect.flatMap(BlastRadius, ({ from }) => from(orgId, query))
})
