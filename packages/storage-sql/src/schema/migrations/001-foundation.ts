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
    ) ${tableOptions}`
  ]
}
