import type { Command } from "./Command.js"

/** What is known of a command before it is loaded. */
export interface Usage {
  /** The words after `firebreak`. */
  readonly name: string
  /** What stands for the command's arguments, a word for each, such as `FILE`, `[FILE]`, `FILE...` or `on|off`. */
  readonly operands: ReadonlyArray<string>
  /** The name and the operands. */
  readonly synopsis: string
  readonly summary: string
}

export interface Listed extends Usage {
  readonly load: () => Promise<Command>
}

/** Lists the command that a module exports as `key`. */
export const listed = <Key extends string>(
  synopsis: string,
  summary: string,
  module: () => Promise<Record<NoInfer<Key>, Command>>,
  key: Key
): Listed => {
  const words = synopsis.split(" ")
  const name = words.filter((word) => /^[a-z-]+$/.test(word))
  const load = async (): Promise<Command> => (await module())[key]
  return { name: name.join(" "), operands: words.slice(name.length), synopsis, summary, load }
}

/** Loads these commands, for what describes them all. */
export const withDefinitions = (commands: ReadonlyArray<Listed>): Promise<Array<Usage & Command>> =>
  Promise.all(commands.map(async ({ load, ...usage }) => ({ ...usage, ...(await load()) })))
