// The commands that turn one table into another. What both have is left in place: the noted flows, the addresses learned
// for names, and every peer that stays.
import { differenceBetween, net } from "./revisions.js"
import { passedSet } from "./rules/connections.js"
import {
  type Chain,
  chainText,
  elementsIn,
  type Part,
  removal,
  type Ruleset,
  setText,
  table,
  type TableSet,
  tableText
} from "./table.js"

export interface Change {
  /** Empty when the tables are the same. */
  readonly commands: string
  /** False when only elements differ. */
  readonly isStructural: boolean
  /** The sets that the commands make anew. */
  readonly newSets: ReadonlySet<string>
}

const isSame = (a: ReadonlyArray<string>, b: ReadonlyArray<string>): boolean =>
  a.length === b.length && a.every((line, index) => line === b[index])

const elementCommand = (verb: string, { name }: TableSet, elements: ReadonlyArray<string>): Array<string> =>
  elements.length === 0 ? [] : [`${verb} element ${table} ${name} { ${elements.join(", ")} }`]

const elementCommands = (from: TableSet, to: TableSet): Array<string> => {
  if (from.content === undefined || to.content === undefined) return []
  const { items, elementsOf, hasRanges } = to.content
  const changed = differenceBetween(from.content.items, items)
  const { removed, added } = net({
    removed: changed.removed.flatMap(elementsOf),
    added: changed.added.flatMap(elementsOf)
  })
  if (removed.length + added.length === 0) return []
  // Releases of nft differ in how they take a range out from between its neighbours, so such a set is written whole.
  return hasRanges
    ? [`flush set ${table} ${to.name}`, ...elementCommand("add", to, elementsIn(to))]
    : [...elementCommand("delete", to, removed), ...elementCommand("add", to, added)]
}

/** Pairs each of the new with the old one of its name, if that one can stay. The other old ones must go. */
const paired = <A extends Chain | TableSet>(
  from: ReadonlyArray<A>,
  to: ReadonlyArray<A>,
  canStay: (old: A, next: A) => boolean
) => {
  const gone = new Map(from.map((each) => [each.name, each]))
  const pairs = to.map((next) => {
    const old = gone.get(next.name)
    return { next, old: old !== undefined && canStay(old, next) && gone.delete(old.name) ? old : undefined }
  })
  return { pairs, gone: [...gone.keys()] }
}

export const changeBetween = (from: Part, to: Ruleset): Change => {
  const sets = paired(from.sets ?? [], to.sets, (old, next) => isSame(old.settings, next.settings))
  const chains = paired(from.chains ?? [], to.chains, (old, next) => old.hook === next.hook)
  const newSets = sets.pairs.flatMap(({ old, next }) => (old ? [] : next))
  const written = chains.pairs.filter(({ old, next }) => !old || !isSame(old.rules, next.rules))
  const blocks = [...newSets.map((set) => setText(set, set.seed)), ...written.map(({ next }) => chainText(next))]
  const structural = [
    ...[...chains.gone, ...written.flatMap(({ old }) => old?.name ?? [])].map((name) => `flush chain ${table} ${name}`),
    ...chains.gone.map((name) => `delete chain ${table} ${name}`),
    ...sets.gone.map((name) => `delete set ${table} ${name}`),
    ...(blocks.length > 0 ? [tableText(blocks)] : [])
  ]
  const commands = [...structural, ...sets.pairs.flatMap(({ old, next }) => (old ? elementCommands(old, next) : []))]
  // Open connections are judged again at their next packet.
  if (commands.length > 0 && sets.pairs.some(({ old }) => old?.name === passedSet))
    commands.push(`flush set ${table} ${passedSet}`)
  return {
    commands: to.isEmpty && commands.length > 0 ? removal : commands.map((command) => `${command}\n`).join(""),
    isStructural: structural.length > 0,
    newSets: new Set(newSets.map(({ name }) => name))
  }
}
