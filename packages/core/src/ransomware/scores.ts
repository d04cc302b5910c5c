import type { Identity } from "../decisions/Identity.js"
import type { Census, Posture } from "../exposure/Census.js"
import type { Cohort } from "../exposure/Cohorts.js"
import { type Gate, manners } from "../exposure/Gate.js"
import type { Exposure, Severity } from "./model.js"
import { type RiskyPort, riskyPortsOf } from "./risky-ports.js"

const weights: Readonly<Record<Exposure, number>> = { critical: 40, high: 30, medium: 20, low: 10, fully_protected: 0 }

/** Percentages are rounded only on their way out. */
export const rounded = (percent: number): number => Math.round(percent * 100) / 100

export const riskyPortsOn = (census: Census, { traits }: Identity): ReadonlyArray<RiskyPort> =>
  riskyPortsOf(census.view)[traits.isWindows ? "windows" : "linux"]

// An identity belongs to one compiled policy, and the table of risky services is a part of that policy.
const gatesByIdentity = new WeakMap<Identity, ReadonlyArray<Gate>>()

/** The gate of each of the identity's risky ports, in their order. */
const gatesOf = (census: Census, identity: Identity): ReadonlyArray<Gate> => {
  const gates =
    gatesByIdentity.get(identity) ??
    riskyPortsOn(census, identity).map(({ traffic }) => census.gates.guarding(identity, traffic))
  gatesByIdentity.set(identity, gates)
  return gates
}

/** Under selective enforcement, an allow restricts nothing unless a deny is there too. */
export const protects = (gate: Gate, posture: Posture): boolean =>
  posture === "full" || (posture === "selective" && gate.hasDeny)

/** The blocked share of the sources. Each other workload is one, and all the remaining IPv4 addresses are one more. */
const blockedShare = (census: Census, gate: Gate, posture: "selective" | "full", host: Cohort): number => {
  const manner = manners.intended[posture]
  const admitted = census.othersAdmitted(gate, manner, host) + Number(census.strangerAdmitted(gate, manner) === 4)
  return (census.size - admitted) / census.size
}

export interface Score {
  readonly exposure: Exposure
  readonly percent: number
}

export type Visit = (port: RiskyPort, isProtected: boolean, blockedShare: number) => void

/** Scores the servers of one cohort and one posture, and shows `visit` each of their risky ports. */
export const score = (census: Census, host: Cohort, posture: Posture, visit?: Visit): Score => {
  const gates = posture === "open" ? [] : gatesOf(census, host.identity)
  let exposure: Severity | "fully_protected" = "fully_protected"
  let [total, covered] = [0, 0]
  for (const [index, port] of riskyPortsOn(census, host.identity).entries()) {
    const gate = gates[index]
    const isProtected = gate !== undefined && posture !== "open" && protects(gate, posture)
    const share = isProtected ? blockedShare(census, gate, posture, host) : 0
    if (!isProtected && weights[port.severity] > weights[exposure]) exposure = port.severity
    total += weights[port.severity]
    covered += weights[port.severity] * share
    visit?.(port, isProtected, share)
  }
  return { exposure, percent: total === 0 ? 100 : (100 * covered) / total }
}

const knownScores = new WeakMap<Census, Record<Posture, Map<Cohort, Score>>>()

/** Like `score`, worked out once for each census. */
export const scoreOf = (census: Census, host: Cohort, posture: Posture): Score => {
  const known = knownScores.get(census) ?? { open: new Map(), selective: new Map(), full: new Map() }
  const found = known[posture].get(host) ?? score(census, host, posture)
  knownScores.set(census, known)
  known[posture].set(host, found)
  return found
}
