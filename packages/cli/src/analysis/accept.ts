import { hasPorts, type WrittenPorts } from "@firebreak/core/internal"
import { Console, Effect, Option, Schema } from "effect"
import { isIP } from "node:net"
import { type Client, clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { findHost, findLabels, isLabels, itemsOf, OptionalText } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { optional, type Syntax, text, toggle } from "../command/Flag.js"
import { LabelList, labelText, portText, printJson, readPorts, table } from "./text.js"

const path = "/analysis/acceptances"

const OptionalNumber = Schema.NullOr(Schema.Number)
const End = Schema.Struct({
  workload: Schema.NullOr(Schema.Struct({ name: Schema.String })),
  labels: LabelList,
  address: OptionalText
})
const Service = Schema.Struct({
  proto: Schema.Number,
  port: Schema.optional(OptionalNumber),
  to_port: Schema.optional(OptionalNumber),
  icmp_type: Schema.optional(OptionalNumber)
})
const Acceptance = Schema.Struct({
  href: Schema.String,
  reason: Schema.String,
  source: End,
  destination: End,
  services: Schema.Array(Service),
  created_at: Schema.String
})
type Acceptance = typeof Acceptance.Type

export const acceptanceNumber = (href: string): string => href.slice(href.lastIndexOf("/") + 1)

const endText = ({ workload, labels, address }: typeof End.Type): string =>
  [workload?.name, labels.length > 0 && labelText(labels), address].filter(Boolean).join(" ") || "any"

const serviceText = ({ proto, port, to_port: last, icmp_type: type }: typeof Service.Type): string =>
  portText({ proto, port: port ?? type ?? null }) + (last ? `-${last}` : "")

const listing = (acceptances: ReadonlyArray<Acceptance>): string =>
  table([
    ["ID", "SOURCE", "DESTINATION", "PORTS", "SINCE", "REASON"],
    ...acceptances.map(({ href, source, destination, services, created_at: since, reason }) => [
      acceptanceNumber(href),
      endText(source),
      endText(destination),
      services.map(serviceText).join(",") || "any",
      since.slice(0, 10),
      reason
    ])
  ])

const portList: Syntax<ReadonlyArray<WrittenPorts>> = {
  placeholder: "PORTS",
  expected: "ports or protocols, such as tcp/22,udp/137-138,icmp",
  parse: (value) => Option.all(itemsOf(value).map(readPorts))
}

const serviceOf = ({ proto, port, toPort, icmpType, icmpCode }: WrittenPorts): object =>
  hasPorts(proto) ? { proto, port, to_port: toPort } : { proto, icmp_type: icmpType, icmp_code: icmpCode }

const endOf = (client: Client, given: string | null): Effect.Effect<object, Failure> => {
  if (given === null) return Effect.succeed({})
  if (isIP(given.replace(/\/\d+$/, ""))) return Effect.succeed({ address: given })
  return isLabels(given)
    ? Effect.map(findLabels(client, given), (labels) => ({ labels }))
    : Effect.map(findHost(client, given), ({ href }) => ({ workload: { href } }))
}

const dryRun = toggle("Say what it would do, and change nothing")

export const acceptCommand: Command = defineCommand({
  details: `An END is a workload's name, labels, an address or a block. It changes nothing on any host.\n${credentialsHelp}`,
  flags: {
    ...clientFlags,
    from: optional(text("END"), "The source (default: any)"),
    to: optional(text("END"), "The destination (default: any)"),
    ports: optional(portList, "The ports (default: all traffic)"),
    reason: optional(text("TEXT"), "Why they may be blocked (required)"),
    dryRun
  },
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      const { from, to, ports, reason } = flags
      if (reason === null) return yield* new Failure({ message: "--reason is required" })
      if ((from ?? to ?? ports) === null) return yield* new Failure({ message: "Give --from, --to or --ports" })
      const client = yield* connect(flags, environment)
      const [source, destination] = [yield* endOf(client, from), yield* endOf(client, to)]
      const request = { reason, source, destination, services: ports?.map(serviceOf) ?? [] }
      if (flags.dryRun) {
        const sentence = `It would accept the loss of flows from ${from ?? "any source"} to ${to ?? "any destination"}.`
        return yield* flags.json ? printJson(request) : Console.log(sentence)
      }
      const { json, value } = yield* client.post(path, request, Acceptance)
      yield* flags.json ? printJson(json) : Console.log(`Accepted:\n${listing([value])}`)
    })
})

export const acceptedCommand: Command = defineCommand({
  details: credentialsHelp,
  flags: clientFlags,
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const { json, value } = yield* client.get(path, { max_results: 100_000 }, Schema.Array(Acceptance))
      yield* flags.json ? printJson(json) : Console.log(value.length === 0 ? "Nothing is accepted." : listing(value))
    })
})

export const withdrawCommand: Command = defineCommand({
  details: `ID is the number that "firebreak preview accepted" shows.\n${credentialsHelp}`,
  flags: { ...clientFlags, dryRun },
  run: (flags, { operand, environment }) =>
    Effect.gen(function* () {
      if (!/^[1-9]\d*$/.test(operand)) return yield* new Failure({ message: "ID must be an acceptance's number" })
      const client = yield* connect(flags, environment)
      const { json, value } = yield* client.get(`${path}/${operand}`, {}, Acceptance)
      if (!flags.dryRun) yield* client.delete(`${path}/${operand}`)
      const heading = flags.dryRun ? "It would withdraw" : "Withdrawn"
      yield* flags.json ? printJson(json) : Console.log(`${heading}:\n${listing([value])}`)
    })
})

/** These must be listed before `preview`, whose name theirs begin with. */
