import { RequestFailed } from "@firebreak/http"
import { Predicate } from "effect"

const isRefusal = (error: unknown): boolean =>
  error instanceof RequestFailed
    ? error.status < 500
    : Predicate.hasProperty(error, "_tag") && error._tag !== "StorageError"

/** For a subject's `perform`: whether the engine or the API accepted a call. A failure that is no refusal rejects. */
export const accepted = (call: Promise<unknown>): Promise<boolean> =>
  call.then(
    () => true,
    (error: unknown) => (isRefusal(error) ? false : Promise.reject(error))
  )
