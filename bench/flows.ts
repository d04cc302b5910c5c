// Many distinct connections, written straight into the store's table, and the driver's scan of them.
import type { Bare } from "./drivers.js"

export const ports = 20

export const keyOf = (ip: string): string => `0${Buffer.from(ip.split(".").map(Number)).toString("hex")}`

/** What the driver writes to: a row for each flow and hour, with an index for each end. It keeps no summary. */
export const plainTable = (text: string, integer: string): Array<string> => [
  `create table bench_flows (org_id ${integer}, hour ${integer}, span ${integer}, source ${text}, destination ${text},
    proto ${integer}, port ${integer}, variant ${integer}, decision ${text}, traits ${text}, first_seconds ${integer},
    latest ${integer}, connections ${integer}, bytes_in ${integer}, bytes_out ${integer},
    primary key (org_id, hour, span, source, destination, proto, port, variant))`,
  "create index bench_flows_by_source on bench_flows (org_id, source, hour)",
  "create index bench_flows_by_destination on bench_flows (org_id, destination, hour)"
]

/** It asks for no more columns than a flow has, and for no order. */
export const scanOfFlows = `
  select source, destination, proto, port, decision, traits, first_seconds, latest, connections, bytes_in, bytes_out
  from firebreak_flow_kinds where org_id = 1`

/** Twenty hours of flows between the hosts, no two of one kind, and a twentieth of them on each port. */
export const fill = async (bare: Bare, hosts: ReadonlyArray<string>, count: number): Promise<void> => {
  for (const table of ["kinds", "days", "hours"]) await bare.query(`delete from firebreak_flow_${table}`)
  await bare.query("create table bench_hosts (n integer primary key, address text)")
  await bare.upsert(
    "insert into bench_hosts",
    hosts.map((ip, n) => [n, keyOf(ip)]),
    ""
  )
  const hour = `(${Math.floor(Date.now() / 3_600_000) - 21} + slot)`
  const seconds = `(cast(${hour} as bigint) * 3600 + (a.n * 7 + step * 31) % 3600)`
  const series = (name: string, length: number): string =>
    `${name}s(${name}) as (select 0 union all select ${name} + 1 from ${name}s where ${name} < ${length - 1})`
  await bare.query(`
    with recursive ${series("slot", ports)}, ${series("step", count / hosts.length / ports)}
    insert into firebreak_flow_kinds
    select 1, a.address, b.address, 6, 8000 + (slot + a.n + step) % ${ports}, 0, ${hour} / 24, ${hour} / 24,
      ${seconds}, ${seconds} * 8, 3, 1200, 48000, 'allowed', '{"direction":"inbound","processName":"java"}',
      '[0,' || (${seconds} * 8) || ',0,3,1200,48000],'
    from slots cross join bench_hosts a cross join steps cross join bench_hosts b
    where b.n = (a.n + 1 + step * 7) % ${hosts.length} order by slot, 2, 3`)
  // PostgreSQL would do this by itself, in the middle of somebody's turn.
  if (bare.types[1] === "bigint") await bare.query("vacuum analyze firebreak_flow_kinds")
}
