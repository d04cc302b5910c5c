import { table } from "../database/table.js"

/**
 * `variant` is a digest of `decision` and `traits`, which are too long for a key. `latest` is the last sighting in
 * seconds times eight, plus the state, so that one `max` finds both.
 */
export const flows = table(
  "firebreak_flows",
  {
    org_id: "integer",
    hour: "integer",
    span: "integer",
    source: "text",
    destination: "text",
    proto: "integer",
    port: "integer",
    variant: "integer",
    decision: "text",
    traits: "text",
    first_seconds: "integer",
    latest: "integer",
    connections: "integer",
    bytes_in: "integer",
    bytes_out: "integer"
  },
  ["org_id", "hour", "span", "source", "destination", "proto", "port", "variant"]
)

export const flowBatches = table("firebreak_flow_batches", { org_id: "integer", id: "text", hour: "integer" }, [
  "org_id",
  "id"
])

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
