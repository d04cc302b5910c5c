/** The quick first step against ransomware: boundaries on the risky services, beside the allow rules for their real use. */
import { Array as Arr } from "effect"
import { fitsPacket } from "../../evaluator/meaning/traffic.js"
import { namerFor } from "../../policy/provisioning/namer.js"
import { type Boundary, type BoundaryInput, boundaryKind } from "../../records/boundaries.js"
import { anyIpList } from "../../records/ip-lists.js"
import { type LabelId, labelsOf } from "../../records/labels.js"
import { boundaryNotation } from "../../records/notation/rules.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Connection } from "../connections/Connection.js"
import { sightingsOf } from "./evidence.js"
import type { ReviewReason, Suggestion } from "./model.js"
import { blank, idOf, type Proposal, termsOf } from "./Proposal.js"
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

const noTraffic: ReviewReason = {
  cause: "no_traffic",
  reason: "The window has no traffic of these hosts, so nothing shows what the boundary would block"
}

/** A service that is in use gets a boundary of its own, and all the others share one. */
export const boundaryProposals = (reading: Reading, question: BoundaryQuestion): Array<Proposal> => {
  const { labels, risky, rules, allowed, apart, hasTraffic } = question
  const roaming = apart.flatMap(({ cause, connection }) => (cause === "roaming" ? connection : []))
  const existing = [...reading.view.table(boundaryKind).values()]
  const guarded = new Set(
    existing.flatMap((each) => (each.deletedAt === null && guards(each, labels) ? each.ingressServices : []))
  )
  const risksOf = riskFinder(risky)
  const uses = risky
    .filter(({ id, hasPrograms }) => !guarded.has(id) && !hasPrograms)
    .map((service) => {
      const isOn = (connection: Connection): boolean => risksOf(connection).includes(service)
      const needs = rules.filter(({ connections }) => connections.some(isOn))
      return {
        services: [service],
        needs,
        hasRoaming: roaming.some(isOn),
        real: [...allowed, ...roaming, ...needs.flatMap((rule) => rule.connections)].filter(isOn)
      }
    })
  const [used, unused] = Arr.partition(uses, ({ real }) => real.length === 0)
  const together = { services: unused.flatMap(({ services }) => services), needs: [], hasRoaming: false, real: [] }
  const where = labelsOf(reading.view, labels).map(({ value }) => ` ${value}`)

  return [...used, ...(unused.length > 0 ? [together] : [])].map(({ services, needs, hasRoaming, real }): Proposal => {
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
    const reasons = [
      ...(needs.some(({ isRecommended }) => !isRecommended) ? [doubtfulUse] : []),
      ...(hasRoaming ? [roamingUse] : []),
      ...(hasTraffic ? [] : [noTraffic])
    ]
    const common = {
      id: idOf([input, services.map(({ entries }) => entries)]),
      isRecommended: reasons.length === 0,
      requires: needs.filter(({ isRecommended }) => isRecommended).map(({ id }) => id)
    }
    const show = (): Suggestion => ({
      ...blank,
      ...common,
      kind: "boundary",
      reasons,
      boundaryName: name,
      line: boundaryNotation.line(namerFor(reading), input),
      terms: termsOf(boundaryNotation.write(namerFor(reading), input)),
      evidence: sightingsOf(reading, real),
      mayApply: reading.access.reach(["firewall", "write"]) !== null
    })
    return { ...common, heading: "", change: { kind: "boundary", input }, connections: [], show }
  })
}
