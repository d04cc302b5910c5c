import { commandGroups, commands } from "../commands.js"
import { columns } from "./columns.js"
import type { Environment } from "./Command.js"

const overview = (): string => {
  const width = Math.max(...commands.map(({ synopsis }) => synopsis.length))
  const groups = Object.entries(commandGroups).map(([title, group]) => {
    const rows = group.map(({ synopsis, summary }) => [synopsis, summary] as const)
    return `${title}\n${columns(rows, width)}`
  })
  return [
    "Firebreak, a policy engine for host segmentation",
    "Usage: firebreak <command> [flags]",
    ...groups,
    "Add --help to a command to see its flags. firebreak --version shows the release."
  ].join("\n\n")
}

/** Runs the command with the longest name that the arguments begin with, and gives the exit status. */
export const dispatch = async (args: ReadonlyArray<string>, environment: Environment): Promise<number> => {
  const words = args[0] === "help" ? [...args.slice(1), "--help"] : args
  const [chosen] = commands
    .filter(({ name }) => name.split(" ").every((word, index) => words[index] === word))
    .sort((a, b) => b.name.length - a.name.length)
  if (chosen) return (await chosen.load()).run(chosen, words.slice(chosen.name.split(" ").length), environment)
  if (["help", "--help", "-h"].includes(words.at(-1) ?? "help")) {
    console.log(overview())
    return 0
  }
  console.error(`firebreak: The command must be one of: ${commands.map(({ name }) => name).join(", ")}`)
  return 1
}
