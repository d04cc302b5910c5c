import { EnforceOutcome, type ObjectionCause } from "@firebreak/core/internal"
import { Schema } from "effect"
import { counted, portText, printable, table } from "../analysis/text.js"
import { OptionalText } from "../client/names.js"

const Named = Schema.Struct({ href: Schema.String, name: Schema.String })

export const hostMode = {
  workload: Named,
  mode: Schema.String,
  revert: Schema.NullOr(Schema.Struct({ mode: Schema.String, at: Schema.String }))
}

export const Objections = Schema.Array(Schema.Struct({ cause: Schema.String, reason: Schema.String }))

export const Loss = Schema.Struct({
  direction: Schema.String,
  peer: Schema.Struct({ workload: Schema.NullOr(Named), address: OptionalText }),
  proto: Schema.Number,
  port: Schema.NullOr(Schema.Number),
  connections: Schema.Number,
  last_seen: Schema.String
})

const Host = Schema.Struct({
  ...hostMode,
  outcome: EnforceOutcome,
  former_mode: Schema.String,
  objections: Objections,
  caveats: Schema.Array(Schema.String),
  hours_observed: Schema.NullOr(Schema.Number),
  lost_traffic: Schema.Array(Loss)
})
type Host = typeof Host.Type

export const Enforced = Schema.Struct({ hosts: Schema.Array(Host) })
export const Confirmed = Schema.Struct({
  hosts: Schema.Array(Schema.Struct({ ...hostMode, is_confirmed: Schema.Boolean }))
})
export const Applied = Schema.Struct({
  total: Schema.Number,
  num_applied: Schema.Number,
  hosts: Schema.Array(Schema.Struct({ ...hostMode, is_applied: Schema.Boolean }))
})

export const minuteText = (time: string): string => time.slice(0, 16).replace("T", " ")

export const observedText = (hours: number): string =>
  hours < 48 ? counted(Math.floor(hours), "hour") : counted(Math.floor(hours / 24), "day")

export const andMore = (total: number, shown: number): Array<string> =>
  total > shown ? [`  and ${(total - shown).toLocaleString("en")} more`] : []

export const revertText = ({ revert }: Pick<Host, "revert">): string =>
  revert === null ? "" : `returns to ${revert.mode} at ${revert.at.slice(0, 19).replace("T", " ")} UTC`

export const trafficText = ({ direction, peer, ...packet }: typeof Loss.Type): string => {
  const name = peer.workload?.name ?? peer.address ?? "a workload outside your scope"
  return `${portText(packet)} ${direction === "inbound" ? "from" : "to"} ${name}`
}

const lossText = (loss: typeof Loss.Type): string =>
  `  ${trafficText(loss)}: ${counted(loss.connections, "connection")}, last at ${minuteText(loss.last_seen)} UTC`

/** What to do about each objection that waiting does not mend. */
const remedies: ReadonlyArray<readonly [causes: ReadonlyArray<ObjectionCause>, advice: string]> = [
  [["unmanaged"], "To give a host an agent: firebreak pairing-key --for HOST"],
  [
    ["blocks_traffic", "management_lost"],
    "To allow the traffic: firebreak suggest. If it is meant to stop: firebreak preview accept"
  ],
  [["no_management_rule"], "If a host needs no login, accept that: firebreak preview accept --to HOST --ports PORTS"]
]

const adviceFor = (refused: ReadonlyArray<Host>): Array<string> => {
  const found = new Set(refused.flatMap(({ objections }) => objections.map(({ cause }) => cause)))
  const lines = remedies.flatMap(([causes, advice]) => (causes.some((cause) => found.has(cause)) ? advice : []))
  return lines.length > 0 ? [lines.join("\n")] : []
}

const objectionRows = (host: Host): Array<Array<string>> =>
  [
    ...host.objections.map(({ reason }) => `${reason}.`),
    ...host.lost_traffic.map(lossText),
    ...(host.revert ? [`It ${revertText(host)}.`] : [])
  ].map((line, index) => [index === 0 ? host.workload.name : "", line])

const changeRows = (host: Host): Array<Array<string>> => [
  [
    host.workload.name,
    `was ${host.former_mode}`,
    host.hours_observed === null ? "" : `observed for ${observedText(host.hours_observed)}`,
    revertText(host)
  ]
]

const section = <H>(
  title: (hosts: string) => string,
  hosts: ReadonlyArray<H>,
  rowsOf: (host: H) => Array<Array<string>>,
  limit: number
): Array<string> => {
  if (hosts.length === 0) return []
  const rows = hosts.slice(0, limit).flatMap(rowsOf)
  return [
    [
      title(counted(hosts.length, "host")),
      ...(rows.length > 0 ? [table(rows)] : []),
      ...andMore(hosts.length, limit)
    ].join("\n")
  ]
}

interface Layout {
  readonly dryRun: boolean
  readonly limit: number
}

export const enforceReport = ({ hosts }: typeof Enforced.Type, mode: string, { dryRun, limit }: Layout): string => {
  const having = (wanted: Host["outcome"]): Array<Host> => hosts.filter(({ outcome }) => outcome === wanted)
  const ready = having("changed").filter(({ objections }) => objections.length === 0)
  const forced = having("changed").filter(({ objections }) => objections.length > 0)
  const [put, force, refuse] = dryRun ? ["Would put", "Would force", "Would refuse"] : ["Put", "Forced", "Refused"]
  const caveats = (host: Host): Array<Array<string>> => [[host.workload.name, `${host.caveats.join(". ")}.`]]
  return [
    ...section((count) => `${put} ${count} in ${mode}:`, ready, changeRows, limit),
    ...section(
      (count) => `The evidence for ${count} is weak:`,
      ready.filter((host) => host.caveats.length > 0),
      caveats,
      limit
    ),
    ...section((count) => `${force} ${count} into ${mode}:`, forced, objectionRows, limit),
    ...section(
      (count) => `Found ${count} in ${mode} already:`,
      having("unchanged"),
      (host) => [[host.workload.name, revertText(host)]],
      limit
    ),
    ...section(
      (count) => `Left out ${count} without an agent:`,
      having("skipped"),
      ({ workload }) => [[workload.name]],
      limit
    ),
    ...section((count) => `${refuse} ${count}:`, having("refused"), objectionRows, limit),
    ...adviceFor(having("refused"))
  ].join("\n\n")
}

export const appliedReport = ({ total, num_applied: applied, hosts }: typeof Applied.Type): string => {
  const behind = hosts.filter((host) => !host.is_applied).map(({ workload }) => workload.name)
  return printable(
    `In force on ${applied} of ${counted(total, "host")}.${behind.length > 0 ? ` Not yet on ${behind.join(", ")}.` : ""}`
  )
}

export const confirmReport = ({ hosts }: typeof Confirmed.Type, { dryRun, limit }: Layout): string => {
  const rows = (host: (typeof hosts)[number]): Array<Array<string>> => [
    [host.workload.name, host.mode, revertText(host)]
  ]
  return [
    ...section(
      (count) => `${dryRun ? "Would confirm" : "Confirmed"} ${count}:`,
      hosts.filter((host) => host.is_confirmed),
      rows,
      limit
    ),
    ...section(
      (count) => `Left ${count} on trial, where the mode is not in force yet:`,
      hosts.filter((host) => !host.is_confirmed),
      rows,
      limit
    )
  ].join("\n\n")
}
