import { Schema } from "effect"
import { explained } from "../../base/schema/descriptions.js"
import type { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { type Policy, policyOf } from "../../evaluator/decisions/Policy.js"
import type { PortFilter } from "../../evaluator/exposure/PortFilter.js"
import { SourceCounter } from "../../evaluator/exposure/SourceCounter.js"
import { type SourceCounts, postureOf } from "../../evaluator/exposure/SourceCounts.js"
import { EssentialTraffic } from "../../evaluator/meaning/essential.js"
import { passes } from "../../evaluator/meaning/precedence.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { hasPorts, protocols } from "../../records/services.js"
import { scanKind, vulnerabilityKind, vulnerabilityReportKind } from "../../records/vulnerabilities.js"
import { type Workload, workloadKind } from "../../records/workloads.js"
import { type Finding, findingsOf } from "./findings.js"

const Figure = Schema.NullOr(Schema.Int)

/** Whether a port is open to the internet, and whether to some other IP list. */
export const WideExposure = Schema.Struct({
  any: explained(
    Schema.NullOr(Schema.Boolean),
    "Whether it is open to every IPv4 address, by a rule or because the host passes it by default."
  ),
  ipList: explained(Schema.NullOr(Schema.Boolean), "Whether a rule allows some other set of addresses.")
})

/** The exposure values are null for a workload that is unmanaged or offline. */
export const VulnerabilitySummary = Schema.Struct({
  numVulnerabilities: explained(
    Schema.Int,
    "The findings: detections that are not `fixed`, and that no later report supersedes."
  ),
  vulnerabilityScore: explained(Schema.Int, "The sum of the findings' scores."),
  maxVulnerabilityScore: explained(Schema.Int, "The highest of the findings' scores."),
  vulnerablePortExposure: explained(
    Figure,
    "The sum of `port_exposure` with each port once, or null for an unmanaged or offline workload."
  ),
  vulnerablePortWideExposure: explained(WideExposure, "Whether any port with a finding has each flag."),
  vulnerabilityExposureScore: explained(
    Figure,
    "The sum of each finding's score times its `port_exposure`, or null for an unmanaged or offline workload."
  )
})

interface PortExposure {
  /** How many other workloads can reach the port. */
  readonly portExposure: number | null
  readonly portWideExposure: typeof WideExposure.Type
}

export interface WorkloadVulnerabilities {
  readonly summary: typeof VulnerabilitySummary.Type
  readonly findings: ReadonlyArray<Finding & PortExposure>
}

const unknown: PortExposure = { portExposure: null, portWideExposure: { any: null, ipList: null } }
const allOfIpv4 = { first: 0n, last: 2n ** 32n - 1n }

const isInternet = (addresses: AddressSet): boolean => addresses.covers(allOfIpv4)

const wideExposureOf = (
  filter: PortFilter,
  passesByDefault: boolean
): { readonly any: boolean; readonly ipList: boolean } => {
  const admitted = filter.admittedAddresses("full")
  const allowed = filter.addressSets("allow").filter((addresses) => addresses.overlaps(admitted))
  const denied = [...filter.addressSets("deny"), ...filter.addressSets("override_deny")]
  return {
    any: allowed.some(isInternet) || (passesByDefault && !denied.some(isInternet)),
    ipList: !allowed.every(isInternet)
  }
}

type Port = { readonly proto: number; readonly port: number }

/** Scanners put what concerns the whole host at port 0, and some leave TCP unsaid. */
const portOf = ({ port, proto }: Finding): Port | undefined =>
  port && (proto === null || hasPorts(proto)) ? { proto: proto ?? protocols.tcp, port } : undefined

const exposureAt = (counts: SourceCounts, workload: Workload, traffic: Port): PortExposure => {
  const host = counts.classOf(workload)
  const filter = counts.filters.at(host.identity, traffic)
  const posture = postureOf(workload)
  const wide = wideExposureOf(filter, posture === "open" || passes("nothing", posture))
  return posture === "open" || EssentialTraffic.withoutServer.has("inbound", traffic, null)
    ? { portExposure: counts.size - 1, portWideExposure: { ...wide, any: true } }
    : { portExposure: counts.othersAdmitted(filter, posture, host), portWideExposure: wide }
}

const sum = (values: ReadonlyArray<number | null>): number => values.reduce<number>((a, b) => a + (b ?? 0), 0)

/** Without `exposureOf`, the workload's exposure is not known. */
const assess = (
  given: ReadonlyArray<Finding>,
  exposureOf: ((port: Port) => PortExposure) | undefined
): WorkloadVulnerabilities => {
  const byPort = new Map<string, PortExposure>()
  const findings = given.map((finding) => {
    const port = portOf(finding)
    if (port === undefined || exposureOf === undefined) return { ...finding, ...unknown }
    const key = `${port.proto}/${port.port}`
    return { ...finding, ...ensure(byPort, key, () => exposureOf(port)) }
  })
  const ports = [...byPort.values()]
  const scores = findings.map(({ vulnerability }) => vulnerability.score)
  const ifKnown = <A>(value: A): A | null => (exposureOf === undefined ? null : value)
  return {
    findings,
    summary: {
      numVulnerabilities: findings.length,
      vulnerabilityScore: sum(scores),
      maxVulnerabilityScore: scores.reduce((a, b) => Math.max(a, b), 0),
      vulnerablePortExposure: ifKnown(sum(ports.map(({ portExposure }) => portExposure))),
      vulnerablePortWideExposure: {
        any: ifKnown(ports.some(({ portWideExposure }) => portWideExposure.any)),
        ipList: ifKnown(ports.some(({ portWideExposure }) => portWideExposure.ipList))
      },
      vulnerabilityExposureScore: ifKnown(sum(findings.map((one) => one.vulnerability.score * (one.portExposure ?? 0))))
    }
  }
}

export const hasKnownExposure = ({ agent, online, deletedAt }: Workload): boolean =>
  agent !== null && online && deletedAt === null

const counterOf = derived((policy: Policy) => new SourceCounter(policy, "present"))

/** A flaw may be on any port, so this counts under the whole of the view's policy. */
export const exposureCounterOf = (view: View): SourceCounter => counterOf(policyOf(view))

/** One result for each scanned workload, until a report, the counts or the workload changes. */
const knownIn = derivedFromTables([scanKind, vulnerabilityKind, vulnerabilityReportKind], () =>
  derived((counts: SourceCounts) =>
    derived((workload: Workload, view: View) =>
      assess(findingsOf(view, workload.id), (port) => exposureAt(counts, workload, port))
    )
  )
)

const clean = { known: assess([], () => unknown), unknown: assess([], undefined) }

/** The answer for a workload on which no report has found anything, or undefined for any other. It costs next to nothing. */
export const ifUnscanned = (view: View, workload: Workload): WorkloadVulnerabilities | undefined => {
  if (view.table(scanKind).count(referenceKey({ kind: workloadKind.name, id: workload.id })) > 0) return undefined
  return hasKnownExposure(workload) ? clean.known : clean.unknown
}

/** A workload's findings, and how far the view's own policy exposes them. For today's, pass `view.provisioned`. */
export function* vulnerabilitiesOf(view: View, workload: Workload): Paced<WorkloadVulnerabilities> {
  const unscanned = ifUnscanned(view, workload)
  if (unscanned !== undefined) return unscanned
  if (!hasKnownExposure(workload)) return assess(findingsOf(view, workload.id), undefined)
  return knownIn(view)(yield* exposureCounterOf(view).stepsFor(view))(workload, view)
}
