import type { Migration } from "../Migration.js"

export const traffic: Migration = {
  name: "traffic",
  statements: ({ textType: text, integerType: integer, tableOptions }) => [
    `create table firebreak_flows (
      org_id ${integer} not null,
      hour ${integer} not null,
      span ${integer} not null,
      source ${text} not null,
      destination ${text} not null,
      proto ${integer} not null,
      port ${integer} not null,
      variant ${integer} not null,
      decision ${text} not null,
      traits ${text} not null,
      first_seconds ${integer} not null,
      latest ${integer} not null,
      connections ${integer} not null,
      bytes_in ${integer} not null,
      bytes_out ${integer} not null,
      primary key (org_id, hour, span, source, destination, proto, port, variant)
    ) ${tableOptions}`,
    `create index firebreak_flows_by_source on firebreak_flows (org_id, source, hour)`,
    `create index firebreak_flows_by_destination on firebreak_flows (org_id, destination, hour)`,
    `create index firebreak_flows_by_span on firebreak_flows (org_id, span) where span > 0`,

    `create table firebreak_flow_batches (
      org_id ${integer} not null,
      id ${text} not null,
      hour ${integer} not null,
      primary key (org_id, id)
    ) ${tableOptions}`,
    `create index firebreak_flow_batches_by_hour on firebreak_flow_batches (org_id, hour)`,

    `create table firebreak_jobs (
      id ${text} primary key,
      org_id ${integer} not null,
      kind ${text} not null,
      owner ${text} not null,
      created_millis ${integer} not null,
      expires_millis ${integer} not null,
      run ${text},
      body ${text} not null
    ) ${tableOptions}`,
    `create index firebreak_jobs_by_owner on firebreak_jobs (kind, org_id, owner)`,
    `create index firebreak_jobs_by_expiry on firebreak_jobs (expires_millis, kind, created_millis)`,

    `create table firebreak_job_parts (
      job_id ${text} not null,
      run ${text} not null,
      part ${integer} not null,
      body ${text} not null,
      primary key (job_id, run, part)
    ) ${tableOptions}`
  ]
}
