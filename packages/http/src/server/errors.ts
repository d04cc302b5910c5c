import type {
  Duplicate,
  EngineError,
  IllegalState,
  InUse,
  InvalidInput,
  StorageError,
  Throttled
} from "@firebreak/core"
import { RegionError, UnsupportedLabelKey } from "@firebreak/core/internal"
import { hrefOf, type Place } from "../wire/hrefs.js"
import { snakeCase, wirePath } from "../wire/names.js"
import { ApiError, apiError, excerpt, invalidInput, invalidUri, type Problem } from "./ApiError.js"

/** The wire's names for fields that core calls something else, by their path or their own name in core's terms. */
export type Spellings = Readonly<Record<string, string>>

const describeInput = ({ path, reason }: InvalidInput, spellings: Spellings): string => {
  const respell = (name: string): string | undefined => (Object.hasOwn(spellings, name) ? spellings[name] : undefined)
  const [first = "", ...rest] = path
  const subject =
    respell(path.join(".")) ?? wirePath(path.length === 0 ? [] : [respell(String(first)) ?? first, ...rest])
  return `${subject || "The request"} ${reason.replace(/`(\w+)`/g, (_, name: string) => respell(name) ?? snakeCase(name))}`
}

const duplicateTokens: Spellings = {
  "label.key_and_value": "label_key_and_value_must_be_unique",
  "ip_list.name": "ip_list_name_not_unique",
  "rule_set.name": "rule_set_name_in_use",
  "rule_set.rule_external_data": "external_data_must_be_unique"
}

const duplicateToken = ({ kind, constraint }: Duplicate): string =>
  duplicateTokens[`${kind}.${constraint}`] ?? `${constraint}_must_be_unique`

const labelHolderTokens: Spellings = {
  rule_set: "label_still_has_associated_rule_set",
  label_group: "label_referenced_by_label_group",
  workload: "label_still_has_associated_agent_info"
}

const inUse = ({ kind, id, holder }: InUse, place: Place): Problem => {
  const holderKind = holder.kind.replace(/^active_/, "")
  const version = holderKind === holder.kind ? "draft" : "active"
  const holderHref = hrefOf({ ...place, version }, { kind: holderKind, id: holder.id })
  return {
    token: (kind === "label" ? labelHolderTokens[holderKind] : undefined) ?? `${kind}_referenced`,
    message: `Cannot delete ${hrefOf(place, { kind, id })} while ${holderHref} refers to it`
  }
}

// pylo reacts to this token by unpairing the workload that it could not delete.
const illegalState = ({ code, message }: IllegalState): ApiError =>
  code === "workload_managed" ? apiError(405, "method_not_allowed_error", message) : apiError(406, code, message)

/** Clients retry a 503, and a member will not come to take a write by being asked again. */
const regionError = ({ code, message }: RegionError): ApiError =>
  code === "not_leader" ? apiError(406, code, message) : apiError(503, code, message, { "retry-after": "1" })

/** A driver's words name files, hosts and accounts, and even a stranger gets this answer, so they go only to the log. */
const describeStorage = ({ mayBeStored }: StorageError): string =>
  `The database cannot be used. The server's log has the cause${mayBeStored ? ". The write may have been stored" : ""}`

/**
 * The one match from a domain error to a status and a token. One Terraform provider takes any 406 that says "unique",
 * "in use" or "already exists" for a duplicate that it may adopt, so only duplicates use those words.
 */
export const toApiError = (
  error: EngineError | Throttled | ApiError,
  place: Place,
  spellings: Spellings = {}
): ApiError => {
  switch (error._tag) {
    case "ApiError":
      return error
    case "InvalidInput":
      return error instanceof UnsupportedLabelKey
        ? apiError(406, "label_key_not_supported", "Label key is not supported")
        : invalidInput(describeInput(error, spellings))
    case "UnknownReference":
      return invalidUri(hrefOf(place, error))
    case "Duplicate":
      return apiError(406, duplicateToken(error), error.message)
    case "InUse":
      return new ApiError({ status: 406, problems: [inUse(error, place)] })
    case "AlreadyDeleted":
      return apiError(406, `${error.kind}_already_deleted`, error.message)
    case "Immutable":
      return apiError(406, "cannot_modify_system_object", error.message)
    case "IllegalState":
      return illegalState(error)
    case "Conflict":
      return apiError(409, error.code, error.message)
    case "RevisionMismatch":
      return apiError(412, "precondition_failed", error.message)
    case "MissingDependencies": {
      const token = "missing_dependencies"
      const [first = { token, message: error.message }, ...rest] = error.missing.map((missing) => ({
        token,
        message: `The change_subset also needs ${hrefOf({ ...place, version: "draft" }, missing)}`
      }))
      return new ApiError({ status: 406, problems: [first, ...rest] })
    }
    case "Unauthenticated":
      return apiError(401, "authentication_failed", error.message, { "www-authenticate": 'Basic realm="Firebreak"' })
    case "Forbidden":
      return apiError(403, "forbidden_error", error.message)
    case "NotFound":
      return apiError(404, "not_found_error", `Resource not found. ${excerpt(error.message)}`)
    case "Busy":
      return apiError(429, "too_many_requests_error", error.message, { "retry-after": "1" })
    case "Throttled":
      return apiError(429, "too_many_requests_error", error.message, { "retry-after": String(error.retryAfterSeconds) })
    case "Unavailable":
      return apiError(503, error.code, error.message, { "retry-after": "1" })
    case "LeaseLost":
      return apiError(503, "storage_unavailable", error.message, { "retry-after": "1" })
    case "StorageError":
      return error instanceof RegionError
        ? regionError(error)
        : apiError(503, "storage_unavailable", describeStorage(error), { "retry-after": "1" })
  }
}
