import { isIcmp } from "@firebreak/core/internal"
import { Console, Effect, Option, Schema } from "effect"
import { isIP } from "node:net"
import { type Client, clientFlags, connect, credentialsHelp, type Search } from "../client/Client.js"
import { findHosts, isHostName, unknown } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { optional, text, toggle } from "../command/Flag.js"
import { printable, printJson, readPorts, table } from "./text.js"

const End = Schema.Struct({ verdict: Schema.NullOr(Schema.String), reason: Schema.String })
const Explanation = Schema.Struct({ policy_decision: Schema.String, outbound: End, inbound: End })
const Services = Schema.Array(Schema.Struct({ href: Schema.String, name: Schema.String }))

interface Party {
  readonly name: string
  readonly search: Search
}

const partiesOf = (client: Client, end: "src" | "dst", given: string): Effect.Effect<Array<Party>, Failure> =>
  isIP(given) === 0
    ? Effect.map(findHosts(client, given), (hosts) =>
        hosts.map(({ name, href }) => ({ name, search: { [`${end}_workload`]: href } }))
      )
    : Effect.succeed([{ name: given, search: { [`${end}_external_ip`]: given } }])

const isDomainName = (text: string): boolean => /^([\w-]+\.)+[a-z][\w-]*\.?$/i.test(text)

/** A workload's name may look like a domain name, and then it is the workload that is meant. */
const destinationsOf = (client: Client, given: string, address: string | null): Effect.Effect<Array<Party>, Failure> =>
  Effect.gen(function* () {
    const isByName = isDomainName(given) && (address !== null || !(yield* isHostName(client, given)))
    if (!isByName && address !== null) return yield* new Failure({ message: "--address goes with a domain name" })
    if (!isByName) return yield* partiesOf(client, "dst", given)
    return [{ name: given, search: { fqdn: given, dst_external_ip: address ?? undefined } }]
  })

const trafficOf = (client: Client, pversion: string, given: string): Effect.Effect<Search, Failure> =>
  Effect.gen(function* () {
    const ports = readPorts(given)
    if (Option.isSome(ports)) {
      const { proto: protocol, port, toPort, icmpType, icmpCode } = ports.value
      if (isIcmp(protocol)) return { protocol, icmp_type: icmpType ?? undefined, icmp_code: icmpCode ?? undefined }
      if (toPort === null) return { protocol, port: port ?? undefined }
      return yield* new Failure({ message: "Ask about one port, or name a service that holds the range" })
    }
    const { value } = yield* client.get(`/sec_policy/${pversion}/services`, { max_results: 100_000 }, Services)
    const service = value.find(({ name }) => name.toLowerCase() === given.toLowerCase())
    const known = value.map(({ name }) => name)
    return service === undefined
      ? yield* unknown("port such as tcp/443, or service,", given, known)
      : { service: service.href }
  })

export const explainCommand: Command = defineCommand({
  details: [
    "SOURCE and DESTINATION are each a workload's name, an IP address, or labels such as app=shop,role=web.",
    "DESTINATION may also be a domain name, which is not looked up.",
    "TRAFFIC is a port such as tcp/5432 or icmp/8, or the name of a service.",
    credentialsHelp
  ].join("\n"),
  flags: {
    ...clientFlags,
    draft: toggle("Ask about the draft rather than the active policy"),
    address: optional(text("IP"), "The address that the domain name leads to")
  },
  run: (flags, { operands: [from = "", to = "", what = ""], environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const pversion = flags.draft ? "draft" : "active"
      const [sources, destinations] = yield* Effect.all([
        partiesOf(client, "src", from),
        destinationsOf(client, to, flags.address)
      ])
      const traffic = yield* trafficOf(client, pversion, what)
      const answers = yield* Effect.forEach(
        sources.flatMap((source) => destinations.map((destination) => ({ source, destination }))),
        ({ source, destination }) =>
          client
            .get("/analysis/explain", { pversion, ...source.search, ...destination.search, ...traffic }, Explanation)
            .pipe(Effect.map((answer) => ({ source: source.name, destination: destination.name, ...answer })))
      )
      if (flags.json) {
        return yield* printJson(
          answers.map(({ source, destination, json }) => ({ source, destination, explanation: json }))
        )
      }
      const reports = answers.map(({ source, destination, value }) => {
        const ends = (["outbound", "inbound"] as const).map((end) => [
          end,
          value[end].verdict ?? "-",
          value[end].reason
        ])
        return `${printable(`${source} -> ${destination} on ${what}: ${value.policy_decision}`)}\n${table(ends)}`
      })
      yield* Console.log(reports.join("\n\n"))
    })
})
