// The agent's nftables table as data, from which both the whole text and the difference between two tables are written.
import type { NameSets } from "./name-sets.js"

export const table = "inet firebreak"

export interface Chain {
  readonly name: string
  /** Such as `input priority filter`. A chain without one is reached from other chains. */
  readonly hook?: string
  readonly rules: ReadonlyArray<string>
}

export interface TableSet {
  readonly name: string
  readonly settings: ReadonlyArray<string>
  /** The elements that the agent keeps in the set. Without this, the set keeps whatever is put in it. */
  readonly content?: SetContent
  /** Elements that the set starts with, when the host had no table before. */
  readonly seed?: ReadonlyArray<string>
}

export interface SetContent {
  readonly items: ReadonlyArray<string>
  /** An item may stand for several elements, or for none in this set. No two items share one. */
  readonly elementsOf: (item: string) => ReadonlyArray<string>
  readonly hasRanges: boolean
}

export const elementsIn = ({ content }: TableSet): Array<string> => content?.items.flatMap(content.elementsOf) ?? []

const block = (head: string, lines: ReadonlyArray<string>): string =>
  `  ${head} {\n${lines.map((line) => `    ${line}\n`).join("")}  }\n`

/** A hooked chain accepts what no rule settles, so that somebody's `nft flush table` locks nobody out. */
export const chainText = ({ name, hook, rules }: Chain): string =>
  block(`chain ${name}`, hook === undefined ? rules : [`type filter hook ${hook}; policy accept;`, ...rules])

export const setText = (set: TableSet, elements: ReadonlyArray<string> = elementsIn(set)): string =>
  block(`set ${set.name}`, [...set.settings, ...(elements.length > 0 ? [`elements = { ${elements.join(", ")} }`] : [])])

/** Declares what the blocks hold, and leaves the rest of the table as it is. */
export const tableText = (blocks: ReadonlyArray<string>): string => `table ${table} {\n${blocks.join("\n")}}\n`

// Declaring the table first lets the deletion succeed when there is none.
export const removal = `table ${table}\ndelete table ${table}\n`

const reachable = (chains: ReadonlyArray<Chain>): Array<Chain> => {
  const byName = new Map(chains.map((chain) => [chain.name, chain]))
  const reached = new Set(chains.filter(({ hook }) => hook !== undefined))
  for (const { rules } of reached) {
    for (const rule of rules) {
      const target = byName.get(/\b(?:goto|jump) (\w+)/.exec(rule)?.[1] ?? "")
      if (target !== undefined) reached.add(target)
    }
  }
  return chains.filter((chain) => reached.has(chain))
}

/** Some sets and chains of a table. */
export interface Part {
  readonly sets?: ReadonlyArray<TableSet>
  readonly chains?: ReadonlyArray<Chain>
}

/** All that a table holds. Chains to which nothing leads are left out. */
export class Ruleset {
  readonly sets: ReadonlyArray<TableSet>
  readonly chains: ReadonlyArray<Chain>

  constructor(
    parts: ReadonlyArray<Part>,
    readonly nameSets: ReadonlyArray<NameSets> = []
  ) {
    this.sets = parts.flatMap(({ sets = [] }) => sets)
    this.chains = reachable(parts.flatMap(({ chains = [] }) => chains))
  }

  get isEmpty(): boolean {
    return this.sets.length + this.chains.length === 0
  }

  get ruleCount(): number {
    return this.chains.reduce((sum, { rules }) => sum + rules.length, 0)
  }

  /** One transaction, which replaces the agent's table whatever state that is in. */
  get text(): string {
    if (this.isEmpty) return removal
    return removal + tableText([...this.sets.map((set) => setText(set)), ...this.chains.map(chainText)])
  }
}

export const noRules = new Ruleset([])
