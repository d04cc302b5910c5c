import { table } from "../database/table.js"

const recordKey = { kind: "text", org_id: "integer", id: "text" } as const

/** The tokens of the most recent commits. */
export const commits = table("firebreak_commits", { revision: "integer", token: "text" }, ["revision"])

/** The latest form of each record, with the revision that wrote it. A null body is the tombstone of a deletion. */
export const records = table(
  "firebreak_records",
  { ...recordKey, ordinal: "integer", revision: "integer", body: "nullable_text" },
  ["kind", "org_id", "id"]
)

export const archive = table("firebreak_archive", { ...recordKey, body: "text" }, ["kind", "org_id", "id"])

export const events = table(
  "firebreak_events",
  {
    position: "integer",
    id: "text",
    org_id: "integer",
    timestamp_millis: "integer",
    type: "text",
    severity: "text",
    status: "nullable_text",
    author: "text",
    body: "text"
  },
  ["position"]
)

/** A value is null only inside a transaction, where the row stands as a lock on its key. */
export const presence = table("firebreak_presence", { space: "text", key: "text", value: "nullable_text" }, [
  "space",
  "key"
])
