import { QuarantineState } from "@firebreak/core/internal"
import { Schema } from "effect"
import { counted, printable, table } from "../analysis/text.js"

const Addresses = Schema.Array(Schema.String)

const host = {
  href: Schema.String,
  name: Schema.String,
  quarantine: Schema.NullOr(Schema.Struct({ reason: Schema.String, since: Schema.String, addresses: Addresses })),
  unblocked_addresses: Addresses
}
type Host = Schema.Struct.Type<typeof host>

export const Change = Schema.Struct({ hosts: Schema.Array(Schema.Struct({ ...host, is_changed: Schema.Boolean })) })
export type Change = typeof Change.Type

const Progress = Schema.Struct({
  total: Schema.Number,
  is_done: Schema.Boolean,
  counts: Schema.Record({ key: QuarantineState, value: Schema.Number }),
  listed: Schema.Array(Schema.Struct({ ...host, state: QuarantineState }))
})
type Progress = typeof Progress.Type

export const Status = Schema.Struct({ hosts: Progress, peers: Progress })
export type Status = typeof Status.Type

const meanings: Record<QuarantineState, string> = {
  applied: "applied",
  pending: "pending: its agent has not confirmed it yet",
  failed: "failed: its agent could not apply its policy",
  offline: "offline: it applies it when it is back",
  suspended: "suspended: it blocks nothing",
  limited: "limited: its agent blocks only in part. Upgrade the agent",
  unpaired: "unpaired: no agent confirms it, so count only on its peers",
  unmanaged: "unmanaged: only its peers block it"
}

const meaningsAfterRelease: typeof meanings = {
  ...meanings,
  unpaired: "unpaired: if it was unpaired in quarantine, pair it again to lift the rules that it kept",
  unmanaged: "unmanaged: it has nothing to apply"
}

const more = (total: number, shown: number): Array<string> =>
  total > shown ? [`  and ${(total - shown).toLocaleString("en")} more`] : []

const tableOf = (rows: ReadonlyArray<ReadonlyArray<string>>): Array<string> => (rows.length > 0 ? [table(rows)] : [])

const summary = (noun: string, { total, counts }: Progress): string => {
  const others = QuarantineState.literals.flatMap((state) =>
    state === "applied" || counts[state] === 0 ? [] : `${counts[state].toLocaleString("en")} ${state}`
  )
  const rest = others.length === 0 ? "" : ` (${others.join(", ")})`
  return `Applied by ${counts.applied.toLocaleString("en")} of ${counted(total, noun)}${rest}.`
}

const addressNotes = (hosts: ReadonlyArray<Host>): Array<string> =>
  hosts.flatMap(({ name, quarantine, unblocked_addresses: unblocked }) => {
    if (unblocked.length > 0) {
      return printable(`Peers do not block ${name} at ${unblocked.join(", ")}, which another workload has too.`)
    }
    return quarantine?.addresses.length === 0 ? printable(`${name} had no address for its peers to block.`) : []
  })

const peerLines = (peers: Progress): Array<string> => [
  summary("peer", peers),
  ...tableOf(peers.listed.map(({ name, state }) => [name, meanings[state]])),
  ...more(peers.total - peers.counts.applied, peers.listed.length)
]

/** What a quarantine or a release has changed, or would. */
export const changeReport = (
  { hosts }: Change,
  words: { readonly changed: string; readonly unchanged: string },
  limit: number
): string => {
  const changed = hosts.filter(({ is_changed: isChanged }) => isChanged)
  const rows = changed.slice(0, limit).map(({ name, quarantine }) => [name, quarantine?.addresses.join(" ") ?? ""])
  const unchanged = hosts.length - changed.length
  return [
    `${words.changed} ${counted(changed.length, "host")}.${unchanged === 0 ? "" : ` ${words.unchanged}: ${unchanged}.`}`,
    ...tableOf(rows),
    ...more(changed.length, rows.length)
  ].join("\n")
}

/** Which of the hosts of one command, and of their peers, have applied it. */
export const progressReport = ({ hosts, peers }: Status): string =>
  [
    summary("host", hosts),
    ...tableOf(
      hosts.listed.map(({ name, state, quarantine }) => [name, (quarantine ? meanings : meaningsAfterRelease)[state]])
    ),
    ...more(hosts.total, hosts.listed.length),
    ...peerLines(peers),
    ...addressNotes(hosts.listed)
  ].join("\n")

export const listReport = ({ hosts, peers }: Status): string => {
  if (hosts.total === 0) return "No host is quarantined."
  const rows = hosts.listed.map(({ name, state, quarantine }) => [
    name,
    state,
    quarantine?.since ?? "",
    quarantine?.addresses.join(" ") ?? "",
    quarantine?.reason ?? ""
  ])
  return [
    table([["HOST", "STATE", "SINCE", "ADDRESSES", "REASON"], ...rows]),
    ...more(hosts.total, rows.length),
    summary("host", hosts),
    ...peerLines(peers),
    ...addressNotes(hosts.listed)
  ].join("\n")
}
