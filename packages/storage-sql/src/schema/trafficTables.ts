import { Record } from "effect"
import { table } from "../database/table.js"

/** What tells one kind of flow from another. `variant` is a digest of the decision and the traits, which are too long for a key. */
export const kindColumns = {
  org_id: "integer",
  source: "text",
  destination: "text",
  proto: "integer",
  port: "integer",
  variant: "integer"
} as const

const kindKey = Record.keys(kindColumns)

/** `latest` is the last sighting in seconds times eight, plus the state, so that the greater of two has both. */
const totalColumns = {
  decision: "text",
  traits: "text",
  first_seconds: "integer",
  latest: "integer",
  connections: "integer",
  bytes_in: "integer",
  bytes_out: "integer"
} as const

/** The total of each kind of flow, and in `recent` the tallies that are not yet filed in the next two tables. */
export const flowKinds = table(
  "firebreak_flow_kinds",
  { ...kindColumns, ...totalColumns, oldest_day: "integer", last_day: "integer", recent: "text" },
  kindKey
)

/** The tallies of all the days of one kind. */
export const flowDays = table("firebreak_flow_days", { ...kindColumns, records: "integer", tallies: "text" }, kindKey)

/** The tallies of the hours of one kind on one day. The day leads the key, so that an old one is one range to delete. */
export const flowHours = table(
  "firebreak_flow_hours",
  { ...kindColumns, day: "integer", records: "integer", tallies: "text" },
  ["org_id", "day", "source", "destination", "proto", "port", "variant"]
)

export const flowBatches = table(
  "firebreak_flow_batches",
  { org_id: "integer", id: "text", hour: "integer", import_id: "integer" },
  ["org_id", "import_id", "id"]
)

/** Formats 1 and 2 have a row for each bucket. The table exists only until a migration or a restore has moved its rows. */
export const hourlyFlows = table(
  "firebreak_flows",
  { ...kindColumns, ...totalColumns, hour: "integer", span: "integer" },
  [...kindKey, "hour", "span"]
)

export const jobs = table(
  "firebreak_jobs",
  {
    id: "text",
    org_id: "integer",
    kind: "text",
    owner: "text",
    created_millis: "integer",
    expires_millis: "integer",
    run: "nullable_text",
    body: "text"
  },
  ["id"]
)

export const jobParts = table("firebreak_job_parts", { job_id: "text", run: "text", part: "integer", body: "text" }, [
  "job_id",
  "run",
  "part"
])
