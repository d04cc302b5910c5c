// What a shell can offer, worked out from the commands' definitions.
import { groupBy } from "@firebreak/core/internal"
import type { Command } from "../command/Command.js"
import { optionOf } from "../command/Flag.js"
import type { Usage } from "../command/Listed.js"

/** A value is one of some words, or a path. With no words, it is text that only the user knows. */
export type Offer = ReadonlyArray<string> | "file" | "folder"

export interface Option {
  readonly long: string
  readonly short: string | undefined
  readonly help: string
  readonly isRepeated: boolean
  /** Null for a switch. */
  readonly value: { readonly placeholder: string; readonly offer: Offer } | null
}

export interface Leaf {
  readonly name: string
  readonly options: ReadonlyArray<Option>
  readonly operands: Offer
}

/** The words that may follow some others in the name of a command. */
export interface Branch {
  readonly after: string
  readonly next: ReadonlyArray<{ readonly word: string; readonly summary: string }>
}

export interface Completions {
  readonly branches: ReadonlyArray<Branch>
  /** The longest names come first, so the first that a line begins with is its command. */
  readonly leaves: ReadonlyArray<Leaf>
}

type Defined = Usage & Pick<Command, "flags">

const offerFor = (placeholder: string): Offer => {
  if (/\b(FILE|DATABASE)\b/.test(placeholder)) return "file"
  if (/\b(DIR|FOLDER)\b/.test(placeholder)) return "folder"
  return placeholder.includes("|") ? placeholder.split("|") : []
}

const help: Option = { long: "help", short: "h", help: "Show the command's flags", isRepeated: false, value: null }

const leafOf = ({ name, operands, flags }: Defined): Leaf => ({
  name,
  operands: offerFor(operands.join(" ")),
  options: Object.entries(flags)
    .map(([key, { short, help, isRepeated = false, placeholder, choices }]): Option => {
      const value = placeholder === null ? null : { placeholder, offer: choices ?? offerFor(placeholder) }
      return { long: optionOf(key), short, help, isRepeated, value }
    })
    .concat(help)
})

const branchesOf = (commands: ReadonlyArray<Defined>): Array<Branch> => {
  const steps = commands.flatMap((command) =>
    command.name.split(" ").map((word, index, words) => ({
      after: words.slice(0, index).join(" "),
      word,
      following: words[index + 1],
      command
    }))
  )
  return [...groupBy(steps, ({ after }) => after)].map(([after, all]) => ({
    after,
    next: [...groupBy(all, ({ word }) => word)].map(([word, ways]) => {
      const whole = ways.find(({ following }) => following === undefined)
      return { word, summary: whole?.command.summary ?? ways.map(({ following }) => following).join(", ") }
    })
  }))
}

export const completionsOf = (commands: ReadonlyArray<Defined>): Completions => ({
  branches: branchesOf(commands),
  leaves: commands.map(leafOf).sort((a, b) => b.name.length - a.name.length)
})
