import type { Migration } from "../Migration.js"

/** Flows get a row for each kind in the place of one for each hour. `moveHourlyFlows` then moves those that are there. */
export const flowSummaries: Migration = {
  name: "flow summaries",
  statements: ({ textType: text, integerType: integer, tableOptions, updatesInPlace }) => {
    const kind = `
      org_id ${integer} not null,
      source ${text} not null,
      destination ${text} not null,
      proto ${integer} not null,
      port ${integer} not null,
      variant ${integer} not null`
    return [
      `create table firebreak_flow_kinds (
        ${kind},
        oldest_day ${integer} not null,
        last_day ${integer} not null,
        first_seconds ${integer} not null,
        latest ${integer} not null,
        connections ${integer} not null,
        bytes_in ${integer} not null,
        bytes_out ${integer} not null,
        decision ${text} not null,
        traits ${text} not null,
        recent ${text} not null,
        primary key (org_id, source, destination, proto, port, variant)
      ) ${tableOptions}`,
      // Every row meets the condition, but only searches state it. Without it, PostgreSQL would look one kind up by these
      // indexes for as long as it had no statistics, and go through all the flows to a busy server each time.
      `create index firebreak_flow_kinds_by_destination on firebreak_flow_kinds (org_id, destination) where proto >= 0`,
      // With the port in it, a search for a service reads only the rows that have that port.
      `create index firebreak_flow_kinds_by_day on firebreak_flow_kinds (org_id, last_day, port) where proto >= 0`,
      // It lists the kinds whose recent tallies are due to be filed, and so is empty between two writes.
      ...(updatesInPlace
        ? [`create index firebreak_flow_kinds_due on firebreak_flow_kinds (org_id) where length(recent) > 700`]
        : []),

      `create table firebreak_flow_days (
        ${kind},
        records ${integer} not null,
        tallies ${text} not null,
        primary key (org_id, source, destination, proto, port, variant)
      ) ${tableOptions}`,

      `create table firebreak_flow_hours (
        ${kind},
        day ${integer} not null,
        records ${integer} not null,
        tallies ${text} not null,
        primary key (org_id, day, source, destination, proto, port, variant)
      ) ${tableOptions}`,

      // SQLite cannot change a table's key.
      `create table firebreak_former_batches as select org_id, id, hour from firebreak_flow_batches`,
      `drop table firebreak_flow_batches`,
      `create table firebreak_flow_batches (
        org_id ${integer} not null,
        id ${text} not null,
        hour ${integer} not null,
        import_id ${integer} not null default 0,
        primary key (org_id, import_id, id)
      ) ${tableOptions}`,
      `insert into firebreak_flow_batches (org_id, id, hour) select org_id, id, hour from firebreak_former_batches`,
      `drop table firebreak_former_batches`,
      `create index firebreak_flow_batches_by_hour on firebreak_flow_batches (org_id, hour)`
    ]
  }
}
