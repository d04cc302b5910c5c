import { hasPorts, type WrittenPorts } from "@firebreak/core/internal"
import { Console, Effect, Option, Schema } from "effect"
import { clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { findHosts, itemsOf } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { optional, type Syntax, toggle, wholeNumber, withDefault } from "../command/Flag.js"
import { counted, LabelList, labelText, portText, printable, printJson, readPorts, table } from "./text.js"

const Name = Schema.Struct({ name: Schema.String })
const Hop = Schema.Struct({ workload: Schema.NullOr(Name), proto: Schema.Number, port: Schema.NullOr(Schema.Number) })
const Blast = Schema.Struct({
  origin: Name,
  total: Schema.Number,
  reached: Schema.Array(
    Schema.Struct({ workload: Name, labels: LabelList, hops: Schema.Number, path: Schema.Array(Hop) })
  )
})

const portList: Syntax<ReadonlyArray<WrittenPorts>> = {
  placeholder: "PORTS",
  expected: "TCP or UDP ports, such as tcp/22,udp/137-138",
  parse: (value) =>
    Option.all(itemsOf(value).map((item) => Option.filter(readPorts(item), ({ proto }) => hasPorts(proto))))
}

const report = ({ origin, total, reached }: typeof Blast.Type): string => {
  const shown = reached.length < total ? `, of which the nearest ${reached.length} are` : ""
  const heading = printable(`${origin.name} reaches ${counted(total, "workload")}${shown}`)
  if (reached.length === 0) return `${heading}.`
  const rows = reached.map(({ workload, labels, hops, path }) => {
    const via = path.slice(0, -1).map((hop) => `${hop.workload?.name ?? "(out of scope)"} (${portText(hop)})`)
    const last = path.slice(-1).map(portText)
    return [String(hops), workload.name, ...last, labelText(labels), via.join(" > ")]
  })
  return `${heading}:\n${table([["HOPS", "WORKLOAD", "PORT", "LABELS", "THROUGH"], ...rows])}`
}

export const blastRadiusCommand: Command = defineCommand({
  details: `WORKLOAD is a name, or labels such as app=shop,role=web for one report on each.\n${credentialsHelp}`,
  flags: {
    ...clientFlags,
    ports: optional(portList, "The ports to spread on (default: those of the risky services)"),
    listening: toggle("Spread only to ports on which an agent has reported a listener"),
    draft: toggle("Ask about the draft rather than the active policy"),
    maxHops: optional(wholeNumber("N", 1, 1_000_000), "Stop after this many hops"),
    limit: withDefault(wholeNumber("N", 0, 1_000_000), 100, "List at most this many workloads")
  },
  run: (flags, { operand, environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const ports = flags.ports?.map(({ proto, port, toPort }) => ({
        proto,
        port: port ?? undefined,
        to_port: toPort ?? undefined
      }))
      const search = {
        pversion: flags.draft ? "draft" : "active",
        ports: ports && JSON.stringify(ports),
        listening_only: flags.listening,
        max_hops: flags.maxHops ?? undefined,
        max_results: flags.limit
      }
      const answers = yield* Effect.forEach(yield* findHosts(client, operand), ({ href }) =>
        client.get("/analysis/blast_radius", { workload: href, ...search }, Blast)
      )
      yield* flags.json
        ? printJson(answers.map(({ json }) => json))
        : Console.log(answers.map(({ value }) => report(value)).join("\n\n"))
    })
})
