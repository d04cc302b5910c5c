/**
 * Proposes labels for the workloads that lack some, from a group that behaves alike.
 *
 * A habit is a service that a host uses or offers, together with the group at the other end. A host is compared with each
 * group that shares one of its telling habits, which are those that few groups have, and that contradicts none of its labels.
 */
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { isPod } from "../../records/container-addresses.js"
import { labelsOf } from "../../records/labels.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Connection, Endpoint } from "../connections/Connection.js"
import type { IsChosen } from "../connections/selection.js"
import { compareText, maySee } from "../connections/shown.js"
import { nameOf } from "../decisions/names.js"
import { type Estate, type HostGroup, roleKey } from "./Estate.js"
import type { UnlabelledHost } from "./model.js"
import { firstEphemeralPort } from "./port-ranges.js"

/** A habit that more groups have than this tells none of them apart. */
const mostHolders = 50
const leastLikeness = 0.5
/** How far the best group must be ahead of the next. */
const leastLead = 0.15

interface Habits {
  readonly ofGroup: Map<HostGroup, Set<string>>
  readonly holders: Map<string, Array<HostGroup>>
}

function* habitsIn(estate: Estate, connections: ReadonlyArray<Connection>): Paced<Habits> {
  const habits: Habits = { ofGroup: new Map(), holders: new Map() }
  const groupOf = ({ host: { occupant } }: Endpoint) => (occupant && estate.groupOf(occupant)) ?? undefined
  const note = (group: HostGroup | undefined, peer: HostGroup | undefined, service: string): void => {
    // An unlabelled peer is one of some group's members, and would seem to be a habit of its own.
    if (group === undefined || peer?.kind === "partial") return
    const [own, habit] = [ensure(habits.ofGroup, group, () => new Set()), `${service} ${peer?.key}`]
    if (!own.has(habit) && group.kind === "labelled") ensure(habits.holders, habit, () => []).push(group)
    own.add(habit)
  }
  let last: readonly [unknown, unknown, number] | undefined
  for (const [index, each] of connections.entries()) {
    if (index % 256 === 0) yield
    const [source, destination] = [groupOf(each.source), groupOf(each.destination)]
    const service = each.service - Math.max(0, each.port - firstEphemeralPort)
    if (!each.isVisible || (last?.[0] === source && last?.[1] === destination && last?.[2] === service)) continue
    last = [source, destination, service]
    note(source, destination, `>${service}`)
    note(destination, source, `<${service}`)
  }
  return habits
}

const likeliest = (
  host: HostGroup,
  keys: ReadonlyArray<string>,
  { ofGroup, holders }: Habits
): { readonly group: HostGroup; readonly likeness: number } | undefined => {
  const own = [...(ofGroup.get(host) ?? [])]
  const weigh = (habits: Iterable<string>): number =>
    [...habits].reduce((sum, habit) => sum + 1 / (holders.get(habit)?.length ?? 1), 0)
  const candidates = new Set(
    own
      .map((habit) => holders.get(habit) ?? [])
      .filter(({ length }) => length <= mostHolders)
      .flat()
  )
  const [best, next] = [...candidates]
    .filter(({ labels }) => keys.every((key) => !host.labels.has(key) || host.labels.get(key) === labels.get(key)))
    .map((group) => {
      const theirs = ofGroup.get(group) ?? new Set<string>()
      const common = weigh(own.filter((habit) => theirs.has(habit)))
      return { group, likeness: common / (weigh(own) + weigh(theirs) - common) }
    })
    .sort((a, b) => b.likeness - a.likeness)
  return best && best.likeness >= Math.max(leastLikeness, (next?.likeness ?? 0) + leastLead) ? best : undefined
}

export function* unlabelledHosts(
  reading: Reading,
  estate: Estate,
  {
    real,
    isChosen,
    limit
  }: { readonly real: ReadonlyArray<Connection>; readonly isChosen: IsChosen; readonly limit: number }
): Paced<{ readonly numUnlabelled: number; readonly unlabelled: Array<UnlabelledHost> }> {
  const hosts = estate.groups
    .flatMap((group) => (group.kind === "partial" ? group.members.map((host) => ({ group, host })) : []))
    .flatMap(({ group, host }) =>
      isPod(host) || !maySee(reading, host) || !isChosen(host) ? [] : { group, workload: nameOf(host) }
    )
    .sort((a, b) => compareText(a.workload.name, b.workload.name))
  const habits = yield* habitsIn(estate, hosts.length === 0 || limit === 0 ? [] : real)
  const unlabelled: Array<UnlabelledHost> = []
  for (const { group, workload } of hosts.slice(0, limit)) {
    const [missingKeys, like] = [estate.missingKeys(group), likeliest(group, [roleKey, ...estate.keys], habits)]
    const proposed = labelsOf(
      reading.view,
      missingKeys.flatMap((key) => like?.group.labels.get(key) ?? [])
    )
    const likeness = like === undefined || proposed.length === 0 ? null : Math.round(100 * like.likeness) / 100
    yield void unlabelled.push({ workload, missingKeys, proposed, likeness })
  }
  return { numUnlabelled: hosts.length, unlabelled }
}
