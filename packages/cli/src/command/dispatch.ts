import { Console } from "effect"
import { createRequire } from "node:module"
import { columns, type Command, type Environment, type Outcome } from "./Command.js"
import { Failure } from "./Failure.js"

const overview = (commands: ReadonlyArray<Command>): string =>
  [
    "Firebreak, a policy engine for host segmentation",
    "Usage: firebreak <command> [flags]",
    columns(commands.map(({ synopsis, summary }) => [synopsis, summary])),
    "Add --help to a command to see its flags. firebreak --version shows the release."
  ].join("\n\n")

/** The manifest is two folders up in @firebreak/cli, and three in the distribution that holds every package. */
const version = (): string => {
  const require = createRequire(import.meta.url)
  const isInDistribution = new URL("..", import.meta.url).pathname.endsWith("/dist/cli/")
  const manifest: { readonly version: string } = require(`${isInDistribution ? "../" : ""}../../package.json`)
  return manifest.version
}

/** Runs the command that the arguments begin with. */
export const dispatch = (
  commands: ReadonlyArray<Command>,
  args: ReadonlyArray<string>,
  environment: Environment
): Outcome => {
  const words = args[0] === "help" ? [...args.slice(1), "--help"] : args
  for (const { name, run } of commands) {
    const wanted = name.split(" ")
    if (wanted.every((word, index) => words[index] === word)) return run(words.slice(wanted.length), environment)
  }
  if (args[0] === "--version") return Console.log(version())
  if (["help", "--help", "-h"].includes(words.at(-1) ?? "help")) return Console.log(overview(commands))
  return new Failure({ message: `The command must be one of: ${commands.map(({ name }) => name).join(", ")}` })
}
