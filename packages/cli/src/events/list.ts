import { Console, Effect, Schema } from "effect"
import { printJson, table } from "../analysis/text.js"
import { type Client, clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { findHost, findLabels, isLabels, unknown } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { optional, text, wholeNumber, withDefault } from "../command/Flag.js"

const Name = Schema.optional(Schema.NullOr(Schema.String))
const Party = Schema.Struct({ href: Name, name: Name, hostname: Name, username: Name, key: Name, value: Name })
const OneParty = Schema.Record({ key: Schema.String, value: Party })

const Change = Schema.Struct({
  resource: OneParty,
  changes: Schema.Record({
    key: Schema.String,
    value: Schema.Struct({ before: Schema.Unknown, after: Schema.Unknown })
  }),
  change_type: Schema.String
})

const Events = Schema.Array(
  Schema.Struct({
    timestamp: Schema.String,
    event_type: Schema.String,
    created_by: OneParty,
    resource_changes: Schema.Array(Change)
  })
)

const Records = Schema.Array(Schema.Struct({ href: Schema.String, name: Schema.String }))

const collections = new Map([
  ["ruleset", "rule_sets"],
  ["service", "services"],
  ["ipList", "ip_lists"],
  ["labelGroup", "label_groups"],
  ["boundary", "enforcement_boundaries"],
  ["virtualService", "virtual_services"]
])

const findObject = (client: Client, given: string): Effect.Effect<string, Failure> =>
  Effect.gen(function* () {
    const [, kind = "", name = ""] = /^(\w+):(.+)$/s.exec(given) ?? []
    const collection = collections.get(kind)
    if (collection !== undefined) {
      const { value } = yield* client.get(`/sec_policy/draft/${collection}`, { name, max_results: 100_000 }, Records)
      const names = value.map((record) => record.name)
      return value.find((record) => record.name === name)?.href ?? (yield* unknown(kind, name, names))
    }
    if (!isLabels(given)) return (yield* findHost(client, given)).href
    const [label, another] = yield* findLabels(client, given)
    return label !== undefined && another === undefined ? label : yield* new Failure({ message: "Give one label" })
  })

const nameIn = (parties: typeof OneParty.Type): string =>
  Object.entries(parties)
    .map(
      ([kind, { name, hostname, username, key, value }]) =>
        name || hostname || username || (key ? `${key}=${value}` : kind)
    )
    .join()

const mostFields = 3

const fieldsText = ({ changes, change_type: type }: typeof Change.Type): string => {
  if (type !== "update") return `${type}d`
  const fields = Object.entries(changes).map(([field, { before, after }]) =>
    typeof before === "string" && typeof after === "string" && before.length + after.length < 60
      ? `${field}: ${before} -> ${after}`
      : field
  )
  const others = fields.length - mostFields
  return fields.slice(0, mostFields).join(", ") + (others > 0 ? ` and ${others} more` : "")
}

export const eventsCommand: Command = defineCommand({
  details: `OBJECT is a workload's name, a label such as app=shop, or KIND:NAME. The kinds are
${[...collections.keys()].join(", ")}.\n${credentialsHelp}`,
  flags: {
    type: optional(text("TYPE"), "Only events of this type, such as workload.enforce"),
    limit: withDefault(wholeNumber("N", 1, 10_000), 20, "List at most this many events"),
    ...clientFlags
  },
  run: (flags, { operands: [object], environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const resource = object === undefined ? undefined : yield* findObject(client, object)
      const search = { resource, event_type: flags.type ?? undefined, max_results: flags.limit }
      const { json, value } = yield* client.get("/events", search, Events)
      if (flags.json) return yield* printJson(json)
      if (value.length === 0) return yield* Console.log("There are no such events.")
      const rows = value.map(({ timestamp, event_type: type, created_by: author, resource_changes: all }) => {
        const change = all.find((each) => Object.values(each.resource)[0]?.href === resource) ?? all[0]
        const others = all.length > 1 ? ` and ${all.length - 1} more` : ""
        const what = change === undefined ? [] : [nameIn(change.resource) + others, fieldsText(change)]
        return [timestamp.slice(0, 19).replace("T", " "), type, nameIn(author), ...what]
      })
      yield* Console.log(table([["TIME (UTC)", "EVENT", "BY", "OBJECT", "CHANGE"], ...rows]))
    })
})
