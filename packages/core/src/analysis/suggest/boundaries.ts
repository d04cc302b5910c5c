/** The quick first step against ransomware: boundaries on the risky services, beside the allow rules for their real use. */
import { Array as Arr } from "effect"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { fitsPacket } from "../../evaluator/meaning/traffic.js"
import { namerFor } from "../../policy/provisioning/namer.js"
import { type Boundary, type BoundaryInput, boundaryKind } from "../../records/boundaries.js"
import { anyIpList } from "../../records/ip-lists.js"
import { type LabelId, labelsOf } from "../../records/labels.js"
import { boundaryNotation } from "../../records/notation/rules.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Connection } from "../connections/Connection.js"
import type { ReviewReason } from "./model.js"
import { blank, idOf, type Proposal, showingWith, termsOf } from "./Proposal.js"
import type { RiskyService } from "./risky.js"
import type { SetApart } from "./triage.js"

/** Gives the function that finds the risky services of a connection. */
export const riskFinder = (
  risky: ReadonlyArray<RiskyService>
): ((connection: Connection) => ReadonlyArray<RiskyService>) => {
  const known = new Map<number, ReadonlyArray<RiskyService>>()
  return (connection) =>
    ensure(known, connection.service, () =>
      risky.filter(({ entries }) => entries.some((entry) => fitsPacket(entry, connection.traffic)))
    )
}

/** Whether a boundary keeps every source from at least the hosts that have these labels. */
const guards = ({ enabled, consumers, providers }: Boundary, labels: ReadonlyArray<LabelId>): boolean =>
  enabled &&
  consumers.some(({ ipList }) => ipList === anyIpList) &&
  providers.every(
    ({ actors, label, exclusion }) => actors === "ams" || (!exclusion && labels.some((id) => id === label))
  )

export interface BoundaryQuestion {
  /** Those of the hosts to protect. None is every workload. */
  readonly labels: ReadonlyArray<LabelId>
  readonly risky: ReadonlyArray<RiskyService>
  readonly rules: ReadonlyArray<Proposal>
  /** The real use that the draft allows already. */
  readonly allowed: ReadonlyArray<Connection>
  readonly apart: ReadonlyArray<SetApart>
  readonly hasTraffic: boolean
}

const doubtfulUse: ReviewReason = {
  cause: "doubtful_use",
  reason: "Some use of it has a rule that is only for review. Without that rule, the boundary would block it"
}

const roamingUse: ReviewReason = {
  cause: "doubtful_use",
  reason: "A source that is set apart uses it day after day. If that is a jump host, write its rule first"
}

const podUse: ReviewReason = {
  cause: "doubtful_use",
  reason: "A pod that lacks labels uses it, and can get no rule. Label the pod first"
}

const noTraffic: ReviewReason = {
  cause: "no_traffic",
  reason: "The window has no traffic of these hosts, so nothing shows what the boundary would block"
}

interface Use {
  readonly services: ReadonlyArray<RiskyService>
  readonly real: Array<Connection>
  /** The rules that its use needs. */
  readonly needs: Set<Proposal>
  readonly doubts: Set<ReviewReason>
}

const noUseOf = (services: ReadonlyArray<RiskyService>): Use => ({
  services,
  real: [],
  needs: new Set(),
  doubts: new Set()
})

/** Traffic that gets no rule, and may be real all the same. */
const doubtsAboutApart: Partial<Record<SetApart["cause"], ReviewReason>> = {
  roaming: roamingUse,
  unlabelled_pod: podUse
}

function* usesOf(open: ReadonlyArray<RiskyService>, { rules, allowed, apart }: BoundaryQuestion): Paced<Array<Use>> {
  const [uses, risksOf] = [new Map(open.map((service) => [service, noUseOf([service])])), riskFinder(open)]
  const count = (connection: Connection, rule?: Proposal, doubt?: ReviewReason): void => {
    for (const use of risksOf(connection).flatMap((service) => uses.get(service) ?? [])) {
      use.real.push(connection)
      if (rule) use.needs.add(rule)
      if (doubt) use.doubts.add(doubt)
    }
  }
  for (const connection of allowed) yield count(connection)
  for (const rule of rules) {
    for (const connection of rule.connections)
      yield count(connection, rule, rule.isRecommended ? undefined : doubtfulUse)
  }
  for (const { connection, cause } of apart) {
    const doubt = doubtsAboutApart[cause]
    yield doubt && count(connection, undefined, doubt)
  }
  return [...uses.values()]
}

/** A service that is in use gets a boundary of its own, and all the others share one. */
export function* boundaryProposals(reading: Reading, question: BoundaryQuestion): Paced<Array<Proposal>> {
  const { labels, risky, hasTraffic } = question
  const existing = [...reading.view.table(boundaryKind).values()]
  const guarded = new Set(
    existing.flatMap((each) => (each.deletedAt === null && guards(each, labels) ? each.ingressServices : []))
  )
  const open = risky.filter(({ id, hasPrograms }) => !guarded.has(id) && !hasPrograms)
  const [used, unused] = Arr.partition(yield* usesOf(open, question), ({ real }) => real.length === 0)
  const together = noUseOf(unused.flatMap(({ services }) => services))
  const where = labelsOf(reading.view, labels).map(({ value }) => ` ${value}`)

  return [...used, ...(unused.length > 0 ? [together] : [])].map(({ services, needs, doubts, real }): Proposal => {
    const wanted = [...`Ransomware${where.join("")}: ${real.length > 0 ? services[0]?.name : "unused services"}`]
    let name = wanted.slice(0, 120).join("")
    for (let number = 2; existing.some((each) => each.name === name); number++)
      name = `${wanted.slice(0, 120).join("")} ${number}`
    const input: BoundaryInput = {
      name,
      consumers: [{ actors: "ams" }, { ipList: anyIpList }],
      providers: labels.length === 0 ? [{ actors: "ams" }] : labels.map((label) => ({ label })),
      ingressServices: services.map(({ id }) => id)
    }
    const reasons = [...doubts, ...(hasTraffic ? [] : [noTraffic])]
    const common = {
      id: idOf([input, services.map(({ entries }) => entries)]),
      isRecommended: reasons.length === 0,
      requires: [...needs].filter(({ isRecommended }) => isRecommended).map(({ id }) => id)
    }
    const show = showingWith(reading, real, () => ({
      ...blank,
      ...common,
      kind: "boundary",
      reasons,
      boundaryName: name,
      line: boundaryNotation.line(namerFor(reading), input),
      terms: termsOf(boundaryNotation.write(namerFor(reading), input)),
      mayApply: reading.access.reach(["firewall", "write"]) !== null
    }))
    return { ...common, heading: "", change: { kind: "boundary", input }, connections: [], show }
  })
}
