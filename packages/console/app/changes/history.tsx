import type { UseQueryResult } from "@tanstack/react-query"
import type { ReactNode } from "react"
import { api, type Reply } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { ReviewDialog } from "./ReviewDialog.js"

export type Version = Reply<"provisioning", "version">

/** All that are kept, newest first. The first is the active one. */
export const useVersions = (): UseQueryResult<ReadonlyArray<Version>> =>
  useRead(["versions"], ({ signal }) => api.provisioning.versions({ query: { max_results: 10_000 }, signal }))

export const RollbackDialog = ({
  version,
  onClose
}: {
  readonly version: number
  readonly onClose: () => void
}): ReactNode => (
  <ReviewDialog
    title={`Roll back to version ${version}`}
    lead={`These changes make a new version that says what version ${version} did. Labels, workloads and assertions stay as they are.`}
    whenUnchanged={`The active policy is the same as version ${version}.`}
    submit={() => `Roll back to version ${version}`}
    call={(options) => api.changes.rollback({ body: { ...options, version } })}
    onClose={onClose}
    onDone={onClose}
  />
)
