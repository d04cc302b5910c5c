// Writes the reference of routes from the routes themselves. With --check it only says whether that is current.
import { String as Text } from "effect"
import { groups } from "../packages/http/src/groups.js"
import type { Group, Route } from "../packages/http/src/operations/Group.js"
import { fullPath, isExportable, type Operation } from "../packages/http/src/operations/Operation.js"
import { writeGenerated } from "./generated.js"

const introduction = `# Routes

Every route of the server. A running server has each one's fields at \`/docs\`, and as an OpenAPI document at
\`/api/v2/openapi.json\`. \`{org}\` is an org's number, which is 1 for the first. \`{pversion}\` is \`draft\`, \`active\` or the
number of a policy version. The last column names the route in the typed client, as in \`client.labels.list()\`.

A route takes an API key or a session, unless it is marked otherwise:

| Mark            | Means                                                                              |
| --------------- | ---------------------------------------------------------------------------------- |
| open            | It needs no credentials                                                            |
| own credentials | It finds its caller in a way of its own, as for an agent or a step of logging in          |
| ETag            | It reads or writes one record. A read gives an \`ETag\`, and a write takes \`If-Match\` |
| job             | With \`Prefer: respond-async\`, a background job reads the whole list                |
| experimental    | It may change in a later release                                                   |
| deprecated      | It is there for older clients                                                      |`

const marks: Readonly<Record<string, (operation: Operation) => boolean | undefined>> = {
  open: ({ open }) => open,
  "own credentials": ({ authenticate }) => authenticate !== undefined,
  ETag: ({ conditional }) => conditional,
  job: isExportable,
  experimental: ({ experimental }) => experimental,
  deprecated: ({ deprecated }) => deprecated
}

const code = (text: string): string => `\`${text}\``

const rowOf = (group: string, { name, operation }: Route): string => {
  const parameters = operation.query?.parameters.flatMap(({ wireNames }) => wireNames) ?? []
  const marked = Object.keys(marks).filter((mark) => marks[mark]?.(operation))
  const cells = [
    code(`${operation.method} ${fullPath(operation).replace(/:(\w+)/g, "{$1}")}`),
    operation.summary + (marked.length > 0 ? ` _(${marked.join(", ")})_` : ""),
    parameters.map(code).join(", "),
    operation.reply.status,
    code(`${Text.snakeToCamel(group)}.${name}`)
  ]
  return `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`
}

const titleOf = ({ name }: Group): string =>
  Text.capitalize(
    Text.camelToSnake(name)
      .replaceAll("_", " ")
      .replace(
        /\b(api|ip|ldap|radius|saml|ven)(s?)\b/g,
        (_, word: string, plural: string) => word.toUpperCase() + plural
      )
  )

// Padded to the widest cell, a change to one route would change every line of its table.
const sectionOf = (group: Group): string =>
  [
    `## ${titleOf(group)}\n\n<!-- prettier-ignore -->`,
    "| Route | Does | Query | Status | Client |\n| --- | --- | --- | --- | --- |",
    ...group.routes.map((route) => rowOf(group.name, route))
  ].join("\n")

const sorted = groups.toSorted((a, b) => (a.name < b.name ? -1 : 1))
const contents = sorted.map(titleOf).map((title) => `[${title}](#${title.toLowerCase().replaceAll(" ", "-")})`)
const notice = "<!-- Generated from the code by `npm run route-reference`. Do not edit. -->"

await writeGenerated(
  "docs/reference/routes.md",
  [notice, introduction, contents.join(" ·\n"), ...sorted.map(sectionOf)].join("\n\n"),
  "npm run route-reference"
)
