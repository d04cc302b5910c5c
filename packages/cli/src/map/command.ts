import { Console, Effect, Record } from "effect"
import { counted, labelText, missingRegions, printJson } from "../analysis/text.js"
import { type Client, clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { itemsOf, unknown } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { oneOf, optional, text, toggle, wholeNumber, withDefault } from "../command/Flag.js"
import { Drawing, type Node } from "./Drawing.js"
import { csvOf, mermaidOf, tableOf } from "./formats.js"
import { mostSvgLinks, svgOf } from "./svg.js"
import { daysFlag, hostsHelp, trafficOf } from "./traffic.js"

const mostLinks = 100_000

const formats = {
  table: { write: tableOf, usualLimit: 500, mostLinks },
  csv: { write: csvOf, usualLimit: mostLinks, mostLinks },
  // Mermaid refuses a chart of more than 500 edges, unless it is configured otherwise.
  mermaid: { write: mermaidOf, usualLimit: 200, mostLinks },
  svg: { write: svgOf, usualLimit: 200, mostLinks: mostSvgLinks }
}

const format = oneOf("FORMAT", Record.keys(formats))

const path = "/analysis/map"

/** A node is given by its name on the map, or by its labels. */
const keyOf = (client: Client, request: object, given: string): Effect.Effect<string, Failure> =>
  Effect.gen(function* () {
    const { value } = yield* client.post(path, { ...request, max_results: mostLinks }, Drawing)
    const namesOf = ({ name, labels }: Node): Array<string> => (labels.length > 0 ? [labelText(labels), name] : [name])
    const wanted = [given, itemsOf(given).sort().join()]
    const node = value.nodes.find((each) => namesOf(each).some((name) => wanted.includes(name)))
    return node?.key ?? (yield* unknown("group on the map called", given, value.nodes.flatMap(namesOf)))
  })

export const mapCommand: Command = defineCommand({
  details: `${hostsHelp}\n${credentialsHelp}`,
  flags: {
    by: withDefault(text("KEYS"), "app,env", "The label keys that group the hosts"),
    days: daysFlag,
    open: optional(text("GROUP"), "Show one group host by host: its labels, such as app=shop,env=prod, or its name"),
    foldShared: toggle("Leave out the services that nearly everything uses, such as DNS and monitoring"),
    format: withDefault(format, "table", "table, csv, mermaid or svg"),
    limit: optional(
      wholeNumber("N", 0, mostLinks),
      "Show at most this many links (default: 500, 200 in a picture, all in CSV)"
    ),
    ...clientFlags
  },
  run: (flags, { operands, environment }) =>
    Effect.gen(function* () {
      const { write, usualLimit, mostLinks: most } = formats[flags.format]
      const limit = flags.limit ?? usualLimit
      if (flags.json && flags.format !== "table")
        return yield* new Failure({ message: "--json and --format cannot both be given" })
      if (limit > most) return yield* new Failure({ message: `--limit must be at most ${most} for ${flags.format}` })
      const client = yield* connect(flags, environment)
      const whole = { ...(yield* trafficOf(client, operands, flags.days)), by: itemsOf(flags.by) }
      const open = flags.open === null ? undefined : yield* keyOf(client, whole, flags.open)
      const request = { ...whole, open, fold_shared: flags.foldShared, max_results: limit }
      const { json, value: drawing } = yield* client.post(path, request, Drawing)
      yield* flags.json ? printJson(json) : Console.log(write(drawing, flags.foldShared))
      const { length } = drawing.links
      if (!flags.json && length < drawing.num_links) {
        yield* Console.error(
          `These are the busiest ${length} of ${counted(drawing.num_links, "link")}. Raise --limit, or name some HOSTS.`
        )
      }
      const { unanswered_regions: regions } = drawing
      if (regions.length > 0) yield* new Failure({ message: `The map is not whole: ${missingRegions(regions)}` })
    })
})
