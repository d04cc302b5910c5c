// Writes the reference of commands from their definitions. With --check it only says whether that is current.
import { help as agentHelp } from "../packages/agent/src/help.js"
import { clientFlags, credentialsHelp } from "../packages/cli/src/client/Client.js"
import { type Command, variablesHelp } from "../packages/cli/src/command/Command.js"
import { type Flag, optionOf, spellingOf } from "../packages/cli/src/command/Flag.js"
import { type Usage, withDefinitions } from "../packages/cli/src/command/Listed.js"
import { commandGroups } from "../packages/cli/src/commands.js"
import { databaseFlags } from "../packages/cli/src/database/Location.js"
import { writeGenerated } from "./generated.js"

type NamedFlag = readonly [key: string, flag: Flag<unknown>]

const shared: Readonly<Record<string, Flag<unknown>>> = { ...clientFlags, ...databaseFlags }

const isShared = ([key, flag]: NamedFlag): boolean => shared[key] === flag

const escaped = (text: string): string => text.replace(/[\\|<*[`]/g, "\\$&")

const preformatted = (text: string): string => `\`\`\`text\n${text}\n\`\`\``

// Padded to the widest cell, a change to one row would change every line of its table.
const table = (head: string, rows: ReadonlyArray<string>): string =>
  ["<!-- prettier-ignore -->", `| ${head} | Does |`, "| --- | --- |", ...rows].join("\n")

const flagTable = (flags: ReadonlyArray<NamedFlag>): string =>
  table(
    "Flag",
    flags.map(([key, flag]) => `| \`${spellingOf(key, flag)}\` | ${escaped(flag.help)} |`)
  )

const sectionOf = ({ name, synopsis, summary, flags, details }: Usage & Command): string => {
  const own = Object.entries(flags).filter((flag) => !isShared(flag))
  const common = Object.entries(flags)
    .filter(isShared)
    .map(([key]) => `\`--${optionOf(key)}\``)
  const notes = details.replace(credentialsHelp, "").trim()
  return [
    `### firebreak ${name}`,
    `\`firebreak ${synopsis}\`: ${escaped(summary)}.`,
    own.length > 0 && flagTable(own),
    common.length > 0 && `[Common flags](#common-flags): ${common.join(", ")}.`,
    notes && preformatted(notes)
  ]
    .filter(Boolean)
    .join("\n\n")
}

const linkTo = ({ name }: Usage): string => `[${name}](#firebreak-${name.replaceAll(" ", "-")})`

const groups = Object.entries(commandGroups)

const parts = [
  "<!-- Generated from the code by `npm run command-reference`. Do not edit. -->",
  "# Commands",
  "Every command of `firebreak`, and of [`firebreak-agent`](#firebreak-agent). `--help` after a command prints the same.",
  groups.map(([title, group]) => `- **${title}:** ${group.map(linkTo).join(", ")}`).join("\n"),
  "## Common flags",
  `${variablesHelp}\nA command that takes \`--url\` asks a running server. ${credentialsHelp}`,
  flagTable(Object.entries(shared))
]
for (const [title, group] of groups) parts.push(`## ${title}`, ...(await withDefinitions(group)).map(sectionOf))
parts.push("## firebreak-agent", preformatted(agentHelp))

await writeGenerated("docs/reference/commands.md", parts.join("\n\n"), "npm run command-reference")
