/**
 * Makes the allow rules for the connections that need one.
 *
 * 1. Connections are gathered into links between groups of hosts, or IP lists (`links.ts`).
 * 2. Links that nearly every host has become one rule (`shared-services.ts`).
 * 3. The others are joined wherever that allows nothing more (`merge.ts`).
 * 4. Each rule is fitted to its application's ruleset (`placing.ts`), and its ports are written as services.
 */
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { Id } from "../../base/schema/ids.js"
import { lineOf } from "../../base/yaml/write.js"
import type { RuleSide } from "../../evaluator/meaning/scopes.js"
import { namerFor } from "../../policy/provisioning/namer.js"
import type { Actor, Scope } from "../../records/actors.js"
import { IpListId } from "../../records/ip-lists.js"
import type { Namer } from "../../records/notation/Names.js"
import { allowRuleNotation } from "../../records/notation/rules.js"
import { writeSelector } from "../../records/notation/terms.js"
import type { RuleInput } from "../../records/rule-sets.js"
import { formatPorts } from "../../records/service-notation.js"
import { protocols, ServiceId } from "../../records/services.js"
import { WorkloadId } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { breadthOf } from "./evidence.js"
import { Linker, type Linking, whyUnnameable } from "./links.js"
import { merged, type TierOf, withBrokers } from "./merge.js"
import type { Suggestion } from "./model.js"
import { type AddressGroup, rangeTexts } from "./Outside.js"
import { type Candidate, type Party, portsKey, type Side, sideOf } from "./parties.js"
import { type Placed, placed } from "./placing.js"
import { blank, idOf, type NewIds, type NewRule, type Proposal, showingWith, termsOf } from "./Proposal.js"
import { doubtsAbout, riskOf, riskyAmong } from "./review.js"
import type { RiskyService } from "./risky.js"
import { type Home, instancesInUse, RuleSetPicker } from "./RuleSetPicker.js"
import { type ServiceChoice, ServicePicker, sizeOfEntries } from "./ServicePicker.js"
import { SharedServices } from "./shared-services.js"
import type { Triage } from "./triage.js"

const lastSerial = Number.MAX_SAFE_INTEGER

type GivenActor = typeof Actor.Encoded

const actorsOf = ({ parts: [part], labels }: Placed, side: RuleSide, ids: NewIds): Array<GivenActor> => {
  const [own, { parties, excluded }] = [labels[side], part[side]]
  if (own === null) {
    return parties
      .toSorted((a, b) => (a.key < b.key ? -1 : 1))
      .map((party) =>
        party.kind === "addresses"
          ? { ipList: party.id ?? ids.ipList(party) }
          : { workload: WorkloadId.make(party.key) }
      )
  }
  const actors = [...own.map((label) => ({ label })), ...excluded.map((label) => ({ label, exclusion: true }))]
  return own.length === 0 ? [{ actors: "ams" }, ...actors] : actors
}

const serviceOf = (choice: ServiceChoice, ids: NewIds): RuleInput["ingressServices"][number] => {
  if (choice.id !== null) return choice.id
  const { proto, port, toPort } = choice.ports
  return proto === protocols.tcp || proto === protocols.udp ? { proto, port, toPort } : ids.service(choice)
}

const listsOf = ({ parts: [{ consumers, providers }] }: Placed): Array<AddressGroup> =>
  [consumers, providers]
    .flatMap(({ labels, parties }) => (labels === null ? parties : []))
    .filter((party) => party.kind === "addresses")

export const scopeLines = (namer: Namer, scopes: ReadonlyArray<Scope>): Array<string> =>
  scopes.map((scope) => lineOf(writeSelector(namer, scope)))

const scopesOf = ({ scopes }: Home): Array<Scope> =>
  scopes.map((scope) => scope.map((label) => ({ label, exclusion: false })))

export class RuleMaker {
  private readonly services: ServicePicker
  private readonly namer: Namer
  private readonly risks = new Map<string, Array<RiskyService>>()

  constructor(
    private readonly reading: Reading,
    private readonly context: Linking,
    /** Whether a risky port is a reason for a review. Beside a boundary it is none, as the rule only keeps what is open. */
    private readonly doubtsRisk: boolean
  ) {
    this.services = new ServicePicker(reading.view)
    this.namer = namerFor(reading)
  }

  *proposals(triage: Triage): Paced<Array<Proposal>> {
    const sides = new Map<Party, Side>()
    const sideFor = (party: Party): Side => ensure(sides, party, () => sideOf(party))
    const candidates: Array<Candidate> = []
    for (const link of yield* new Linker(this.context, triage).links()) {
      const [consumers, providers] = [sideFor(link.consumers), sideFor(link.providers)]
      yield void candidates.push({ consumers, providers, ports: [link.ports], links: [link], doubts: link.doubts })
    }
    const shared = new SharedServices(this.context)
    const widened = yield* shared.join(yield* shared.join(yield* withBrokers(candidates), "consumers"), "providers")
    const nameable = widened.filter((candidate) => this.isNameable(candidate, triage))
    const { estate } = this.context
    const picker = new RuleSetPicker(this.reading, estate, yield* instancesInUse(estate, triage.real))
    const proposals: Array<Proposal> = []
    for (const rule of yield* placed(yield* merged(nameable, this.tierOf), picker, this.tierOf)) {
      yield void proposals.push(this.proposalOf(rule))
    }
    return proposals
  }

  private riskyIn(candidate: Candidate): Array<RiskyService> {
    return ensure(this.risks, portsKey(candidate.ports), () => riskyAmong(this.context.risky, candidate))
  }

  private readonly tierOf: TierOf = (candidate) => {
    const risk = this.doubtsRisk && this.riskyIn(candidate).length > 0
    return `${doubtsAbout(candidate).map(({ cause }) => cause)} ${risk}`
  }

  private isNameable({ consumers, providers, links }: Candidate, { apart }: Triage): boolean {
    const [cause] = [consumers, providers]
      .flatMap(({ labels, parties }) => (labels === null ? parties : []))
      .flatMap((party) => whyUnnameable(this.reading, party) ?? [])
    if (cause === undefined) return true
    for (const { connections } of links) for (const connection of connections) apart.push({ connection, cause })
    return false
  }

  /** A service that holds more than was seen is used only if the rest is not forbidden either. */
  private servicesFor({ parts }: Placed): ReadonlyArray<ServiceChoice> {
    const loose = this.services.pick(parts[0].ports, false)
    const entries = loose.flatMap((choice) => (choice.id === null ? [] : choice.entries))
    const isForbidden = ({ consumers, providers }: Candidate): boolean =>
      this.context.prohibitions.against(consumers.parties, providers.parties, entries) !== undefined
    return entries.length > 0 && parts.some(isForbidden) ? this.services.pick(parts[0].ports, true) : loose
  }

  private proposalOf(rule: Placed): Proposal {
    const { home, parts, unscopedConsumers } = rule
    const [lists, services] = [listsOf(rule), this.servicesFor(rule)]
    const input = (ids: NewIds): RuleInput => ({
      consumers: actorsOf(rule, "consumers", ids),
      providers: actorsOf(rule, "providers", ids),
      ingressServices: services.map((choice) => serviceOf(choice, ids)),
      unscopedConsumers
    })
    const change: NewRule = { kind: "allow", home, lists, services, input }
    const reasons = [...doubtsAbout(parts[0]), ...(this.doubtsRisk ? riskOf(this.riskyIn(parts[0])) : [])]
    const connections = parts.flatMap(({ links }) => links).flatMap((link) => link.connections)
    // What another suggestion has made meanwhile is the same as what this one would make, so it goes by content.
    const sides = (["consumers", "providers"] as const).map((side) =>
      rule.labels[side] === null ? parts[0][side].key : [rule.labels[side], parts[0][side].excluded]
    )
    const contents = [
      lists.map(({ name }) => name).sort(),
      services.map(({ entries }) => JSON.stringify(entries)).sort()
    ]
    const id = idOf([home.name, home.scopes, sides, unscopedConsumers, contents])
    const isRecommended = reasons.length === 0
    const show = showingWith(this.reading, connections, () => ({
      ...blank,
      ...this.written(change),
      id,
      kind: "allow",
      isRecommended,
      reasons,
      opens: breadthOf(this.reading, parts, sizeOfEntries(services.flatMap(({ entries }) => entries))),
      mayApply: this.mayApply(rule, change)
    }))
    return { id, isRecommended, heading: home.name, requires: [], change, connections, show }
  }

  private written({
    home,
    lists,
    services,
    input
  }: NewRule): Pick<Suggestion, "ruleSet" | "line" | "terms" | "newIpLists" | "newServices"> {
    // What is still to be made has no id, so it is written under one that nothing can have yet.
    const names = new Map<Id, string | null>()
    const standIn = ({ name }: AddressGroup | ServiceChoice): number => {
      names.set(lastSerial - names.size, name)
      return lastSerial - names.size + 1
    }
    const rule = input({
      ipList: (list) => IpListId.make(standIn(list)),
      service: (each) => ServiceId.make(standIn(each))
    })
    const name: Namer["name"] = (kind, id) => names.get(id) ?? this.namer.name(kind, id)
    const spec = allowRuleNotation.write({ ...this.namer, name }, rule)
    return {
      ruleSet: { id: home.id, name: home.name, scopes: scopeLines(this.namer, scopesOf(home)) },
      line: lineOf(spec),
      terms: termsOf(spec),
      newIpLists: lists
        .filter(({ id }) => id === null)
        .map((list) => ({ name: list.name, entries: [...list.fqdns, ...rangeTexts(list.addresses)] })),
      newServices: services.flatMap((choice) =>
        choice.id === null && choice.name !== null ? { name: choice.name, entries: [formatPorts(choice.ports)] } : []
      )
    }
  }

  private mayApply({ home, unscopedConsumers, parts: [{ consumers }] }: Placed, { lists, services }: NewRule): boolean {
    const { access } = this.reading
    const makesObjects = [...lists, ...services].some(({ id, name }) => id === null && name !== null)
    const reach = access.reach(["rule_sets", "write"])
    const reachesOutside = unscopedConsumers || consumers.parties[0]?.kind === "addresses"
    const enough = reachesOutside ? reach?.without("limited_ruleset_manager") : reach
    const mayMakeObjects = access.reach(["objects", "write"]) !== null
    return (!makesObjects || mayMakeObjects) && scopesOf(home).every((scope) => enough?.coversScope(scope) ?? false)
  }
}
