import type { Migration } from "../Migration.js"

export const foundation: Migration = {
  name: "foundation",
  statements: ({ textType: text, integerType: integer, tableOptions }) => [
    `create table firebreak_head (
      id ${integer} primary key check (id = 1),
      revision ${integer} not null,
      token ${text} not null,
      event_position ${integer} not null
    ) ${tableOptions}`,
    `insert into firebreak_head values (1, 0, '', 0)`,

    `create table firebreak_commits (revision ${integer} primary key, token ${text} not null) ${tableOptions}`,

    `create table firebreak_records (
      kind ${text} not null,
      org_id ${integer} not null,
      id ${text} not null,
      ordinal ${integer} not null,
      revision ${integer} not null,
      body ${text},
      primary key (kind, org_id, id)
    ) ${tableOptions}`,
    `create index firebreak_records_by_revision on firebreak_records (revision)`,
    `create index firebreak_records_tombstones on firebreak_records (revision) where body is null`,

    `create table firebreak_archive (
      kind ${text} not null,
      org_id ${integer} not null,
      id ${text} not null,
      body ${text} not null,
      primary key (kind, org_id, id)
    ) ${tableOptions}`,

    `create table firebreak_events (
      position ${integer} primary key,
      id ${text} not null unique,
      org_id ${integer} not null,
      timestamp_millis ${integer} not null,
      type ${text} not null,
      severity ${text} not null,
      status ${text},
      author ${text} not null,
      body ${text} not null
    ) ${tableOptions}`,
    `create index firebreak_events_by_org on firebreak_events (org_id, position)`,
    `create index firebreak_events_by_time on firebreak_events (org_id, timestamp_millis)`,
    `create index firebreak_events_by_type on firebreak_events (org_id, type, position)`,

    `create table firebreak_leases (
      name ${text} primary key,
      fence ${integer} not null,
      expires_millis ${integer} not null
    ) ${tableOptions}`,

    `create table firebreak_presence (
      space ${text} not null,
      key ${text} not null,
      value ${text},
      primary key (space, key)
    ) ${tableOptions}`,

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
