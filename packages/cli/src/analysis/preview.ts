import { EnforcementMode } from "@firebreak/core/internal"
import { Array as Arr, Clock, Console, Effect, Record, Schema } from "effect"
import { type Client, clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { findHost, findLabels, isLabels, itemsOf, unknown } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { oneOf, optional, text, toggle, type Values, wholeNumber, withDefault } from "../command/Flag.js"
import { Preview, previewReport } from "./previewReport.js"
import { counted, missingRegions, printJson } from "./text.js"

const previewFlags = {
  ...clientFlags,
  only: optional(text("NAMES"), "Preview only these pending objects, such as rulesets (default: the whole draft)"),
  noDraft: toggle("Leave the draft out, and preview only what --hosts supposes"),
  hosts: optional(text("HOSTS"), "The workloads to suppose something of: names, labels, or all"),
  mode: optional(oneOf("MODE", EnforcementMode.literals), "Suppose that they have this enforcement mode, and an agent"),
  labels: optional(text("LABELS"), "Suppose that they have these labels, such as env=prod"),
  enforceForwarded: toggle("Suppose that they filter the traffic that they forward, which --mode does too"),
  days: optional(wholeNumber("N", 1, 36_500), "Replay the last so many days (default: all recorded flows)"),
  limit: withDefault(wholeNumber("N", 0, 100_000), 50, "List at most this many groups of each kind, and hosts")
}

type PreviewFlags = Values<typeof previewFlags>

const Pending = Schema.Record({
  key: Schema.String,
  value: Schema.Array(Schema.Struct({ href: Schema.String, name: Schema.String }))
})

export const subsetOf = (
  client: Client,
  { only, noDraft }: Pick<PreviewFlags, "only" | "noDraft">
): Effect.Effect<object | undefined, Failure> =>
  Effect.gen(function* () {
    if (only === null) return noDraft ? {} : undefined
    if (noDraft) return yield* new Failure({ message: "--only and --no-draft cannot both be given" })
    const { value: pending } = yield* client.get("/sec_policy/pending", {}, Pending)
    const known = Object.values(pending).flatMap((changes) => changes.map(({ name }) => name))
    // An object's own name may hold a comma.
    const names = known.includes(only) ? [only] : itemsOf(only)
    const [missing] = Arr.difference(names, known)
    if (missing !== undefined) return yield* unknown("pending change to", missing, known)
    return Record.map(pending, (changes) => changes.flatMap(({ href, name }) => (names.includes(name) ? { href } : [])))
  })

const chosen = (client: Client, hosts: string): Effect.Effect<object, Failure> => {
  if (hosts === "all") return Effect.succeed({ matching: [] })
  if (isLabels(hosts)) return Effect.map(findLabels(client, hosts), (matching) => ({ matching }))
  return Effect.forEach(itemsOf(hosts), (name) => findHost(client, name)).pipe(
    Effect.map((workloads) => ({ workloads }))
  )
}

const suppositionsOf = (client: Client, flags: PreviewFlags): Effect.Effect<Array<object>, Failure> =>
  Effect.gen(function* () {
    const isSupposing = flags.mode !== null || flags.labels !== null || flags.enforceForwarded
    if (isSupposing !== (flags.hosts !== null)) {
      return yield* new Failure({ message: "--hosts goes together with --mode, --labels or --enforce-forwarded" })
    }
    if (flags.hosts === null) return []
    const labels = flags.labels === null ? [] : yield* findLabels(client, flags.labels)
    const states = {
      enforcement_mode: flags.mode ?? undefined,
      forwarded_traffic: flags.enforceForwarded ? "enforce" : undefined
    }
    return [{ ...(yield* chosen(client, flags.hosts)), labels, ...states }]
  })

const failureOf = ({
  outcome,
  evidence,
  unanswered_regions: regions,
  newly_blocked: { flows },
  broken_assertions: { length }
}: Preview): Failure => {
  if (outcome === "inconclusive" && regions.length > 0) {
    return new Failure({ message: `This is inconclusive, not a pass: ${missingRegions(regions)}` })
  }
  if (outcome === "inconclusive" && evidence.num_with_none > 0) {
    const hosts = counted(evidence.num_with_none, "host")
    const advice = evidence.hosts.some(({ caveats }) => caveats.some(({ cause }) => cause === "custom_rules"))
      ? "No flow can show that for custom iptables rules, so try those on one host first"
      : `Let ${evidence.num_with_none === 1 ? "it" : "them"} report all flows for a while, or upload flows`
    return new Failure({
      message: `This is inconclusive, not a pass: nothing recorded shows what ${hosts} would lose. ${advice}`
    })
  }
  if (outcome === "inconclusive") {
    return new Failure({
      message: "This is inconclusive, not a pass: no flow could be judged. Record traffic, or suppose a --mode"
    })
  }
  const harms = [
    ...(flows > 0 ? [`block ${counted(flows, "flow")}`] : []),
    ...(length > 0 ? [`break ${counted(length, "assertion")}`] : [])
  ]
  return new Failure({ message: `This change would ${harms.join(" and ")}` })
}

const passText = ({ evidence: { num_weak: weak }, accepted: { flows } }: Preview): string =>
  [
    flows === 0 ? "Nothing would break" : `Nothing would break but the ${counted(flows, "accepted flow")}`,
    weak === 0 ? "." : `, as far as the weak evidence for ${counted(weak, "host")} shows.`
  ].join("")

const dayMillis = 86_400_000

export const previewCommand: Command = defineCommand({
  details: `It changes nothing. The exit status is 0 only if nothing would break, and there is evidence for every host that is tightened.\n${credentialsHelp}`,
  flags: previewFlags,
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const now = yield* Clock.currentTimeMillis
      const request = {
        change_subset: yield* subsetOf(client, flags),
        suppose: yield* suppositionsOf(client, flags),
        start_date: flags.days === null ? undefined : new Date(now - flags.days * dayMillis).toISOString(),
        max_results: flags.limit
      }
      const { json, value: preview } = yield* client.post("/analysis/preview", request, Preview)
      yield* flags.json ? printJson(json) : Console.log(previewReport(preview))
      if (preview.outcome !== "pass") return yield* failureOf(preview)
      if (!flags.json) yield* Console.log(passText(preview))
    })
})
