// The PCE answers with the instructions for its own agent, and does not publish their shape. This keeps the part that
// clients are known to read: the entries under `sb`, their `peer_sets` and `pp`, and the sets of each family.
import type { PolicyView, WorkloadId } from "@firebreak/core"
import { HostEntry, HostIpTablesRule, HostPolicy, WithheldRule } from "@firebreak/core/internal"
import { Schema } from "effect"
import { NestedHref } from "../wire/forms.js"

const RuleRef = Schema.Struct({ href: NestedHref })
const Texts = Schema.Array(Schema.String)
const HostService = HostEntry.fields.services.value

const Ports = Schema.Struct({ proto: Schema.Int, port: Texts, ...HostService.omit("proto", "port", "toPort").fields })

const Entry = Schema.Struct({
  position: Schema.Int,
  ...HostEntry.omit("addressSet", "fqdns", "services").fields,
  rule: Schema.NullOr(RuleRef),
  peerSets: Texts,
  hasHiddenPeers: Schema.Boolean,
  pp: Schema.Array(Ports)
})

const Entries = Schema.Struct({ ingress: Schema.Array(Entry), egress: Schema.Array(Entry) })
const PeerSet = Schema.Struct({ id: Schema.String, ips: Texts, names: Texts })

export const PolicyViewRecord = Schema.Struct({
  workloadInstructions: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      visibility: HostPolicy.fields.visibilityLevel,
      ...HostPolicy.pick("enforcementMode", "blockedConnectionAction", "suspended", "quarantined").fields,
      networkAccess: Schema.Struct({
        sb: Entries,
        deny: Entries,
        custom: Schema.Array(Schema.Struct({ ...HostIpTablesRule.fields, rule: RuleRef }))
      }),
      withheldRules: Schema.Array(Schema.Struct({ ...WithheldRule.fields, rule: RuleRef }))
    })
  ),
  sets: Schema.Struct({
    networks: Schema.Array(Schema.Struct({ type: Schema.Literal("ipv4", "ipv6"), sets: Schema.Array(PeerSet) }))
  })
})

type Viewed = PolicyView["inbound"][number]

const refTo = ({ kind, id, ruleSet }: NonNullable<Viewed["rule"]>) => ({ href: { kind, id, parent: ruleSet } })

/** A reader makes one row of each port, and takes an empty one for any. */
const portsOf = ({ proto, port, toPort, ...rest }: Viewed["services"][number]): typeof Ports.Type => ({
  proto: proto ?? -1,
  port: [port === null ? "" : (toPort ?? port) === port ? String(port) : `${port}-${toPort}`],
  ...rest
})

/** An entry with names has every address in its set, which would read as open to all. So its names are a set of their own. */
const setIdOf = ({ addressSet, fqdns }: Viewed): string => (fqdns.length === 0 ? addressSet : fqdns.join())

/** Readers take all that is under `sb` for allowed, so what blocks stands apart. `position` has the order of the two. */
const listOf: Record<Viewed["action"], "sb" | "deny" | null> = {
  essential: "sb",
  allow: "sb",
  quarantine: "deny",
  override_deny: "deny",
  deny: "deny",
  // It admits no new connection.
  allow_open: null
}

export const presentPolicyView = (id: WorkloadId, view: PolicyView): typeof PolicyViewRecord.Type => {
  const listed = (entries: PolicyView["inbound"]) => entries.filter(({ action }) => listOf[action] !== null)
  const [inbound, outbound] = [listed(view.inbound), listed(view.outbound)]
  const present = (entries: PolicyView["inbound"], list: "sb" | "deny") =>
    entries.flatMap((entry, index) =>
      listOf[entry.action] === list
        ? {
            ...entry,
            position: index + 1,
            rule: entry.rule && refTo(entry.rule),
            peerSets: [setIdOf(entry)],
            pp: entry.services.map(portsOf)
          }
        : []
    )
  const under = (list: "sb" | "deny") => ({ ingress: present(inbound, list), egress: present(outbound, list) })

  const addresses = new Map(view.addressSets.map((set) => [set.id, set.addresses]))
  const used = new Map([...inbound, ...outbound].map((entry) => [setIdOf(entry), entry.fqdns]))
  const networks = (["ipv4", "ipv6"] as const).map((type) => ({
    type,
    sets: [...used].map(([setId, names]) => ({
      id: setId,
      ips: (addresses.get(setId) ?? []).filter((item) => item.includes(":") === (type === "ipv6")),
      names
    }))
  }))

  const withRef = <A extends { readonly rule: NonNullable<Viewed["rule"]> }>(item: A) => ({
    ...item,
    rule: refTo(item.rule)
  })
  const networkAccess = { sb: under("sb"), deny: under("deny"), custom: view.ipTablesRules.map(withRef) }
  const withheldRules = view.withheldRules.map(withRef)
  return {
    workloadInstructions: [{ ...view, id, visibility: view.visibilityLevel, networkAccess, withheldRules }],
    sets: { networks }
  }
}
