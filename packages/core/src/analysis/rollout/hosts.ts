// The parts of a report that are about hosts.
import { ensure } from "../../base/runtime/ensure.js"
import { onFirstCall } from "../../base/runtime/onFirstCall.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { timestampOf } from "../../base/runtime/time.js"
import { modeInForce } from "../../evaluator/meaning/host-state.js"
import { lastHeardMillis, type LastHeartbeats } from "../../inventory/agents/last-heartbeats.js"
import { contactOf } from "../../inventory/agents/lifecycle.js"
import { isManaged } from "../../inventory/agents/transitions.js"
import type { View } from "../../records/catalog/View.js"
import { type Label, labelsOf } from "../../records/labels.js"
import type { Managed, Workload, WorkloadId } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { nameOf } from "../decisions/names.js"
import { hostModeOf, showLosses } from "../enforcement/change.js"
import type { Check } from "../enforcement/check.js"
import type { ObjectionCause } from "../enforcement/model.js"
import { applicationOf } from "../ransomware/app-groups.js"
import type { CheckedHost, Listing, Progress, ReportedHost, RolloutReport, SilentHost, Stage } from "./model.js"

const stageOf = (workload: Workload): Stage => {
  if (workload.agent === null) return "unmanaged"
  const mode = modeInForce(workload)
  return mode === null || mode === "idle" ? "inactive" : mode
}

class Tally {
  private total = 0
  private numReady = 0
  private readonly stages = { full: 0, selective: 0, visibility_only: 0, inactive: 0, unmanaged: 0 }

  add(stage: Stage, isReady: boolean): void {
    this.total++
    this.stages[stage]++
    if (isReady) this.numReady++
  }

  get progress(): Progress {
    const { total, stages, numReady } = this
    const enforcedPercent = total === 0 ? 0 : Math.floor((100 * (stages.full + stages.selective)) / total)
    return { total, stages, enforcedPercent, numReady }
  }
}

/** Counts all its rows, and keeps the first. */
export class Rows<Row> implements Listing<Row> {
  total = 0
  readonly listed: Array<Row> = []

  constructor(private readonly limit: number) {}

  add(make: () => Row): void {
    if (++this.total <= this.limit) this.listed.push(make())
  }

  get listing(): Listing<Row> {
    return { total: this.total, listed: this.listed }
  }
}

const compareNames = onFirstCall(() => new Intl.Collator("en", { numeric: true }).compare)

interface Application {
  readonly name: string | null
  readonly labels: ReadonlyArray<Label>
  readonly hosts: Array<Workload>
}

function* byApplication(view: View, hosts: ReadonlyArray<Workload>): Paced<Array<Application>> {
  const applications = new Map<string, Application>()
  for (const [index, host] of hosts.entries()) {
    const labels = applicationOf(labelsOf(view, host.labels))
    const make = (): Application => ({ name: labels.map(({ value }) => value).join(" | ") || null, labels, hosts: [] })
    ensure(applications, labels.map(({ id }) => id).join(), make).hosts.push(host)
    if (index % 256 === 0) yield
  }
  return [...applications.values()].sort(
    (a, b) => Number(a.name === null) - Number(b.name === null) || compareNames(a.name ?? "", b.name ?? "")
  )
}

export interface HostFacts {
  readonly check: Check
  readonly heard: LastHeartbeats
  /** The workloads that some flow of the window involves. */
  readonly seen: ReadonlySet<WorkloadId>
}

/** As the guard has it. */
export const isUnheard = (host: Workload): host is Managed => isManaged(host) && contactOf(host) !== "online"

const silenceOf = (host: Workload, { heard, seen }: HostFacts): Pick<SilentHost, "cause" | "since"> | null => {
  if (isUnheard(host)) return { cause: "not_heard", since: timestampOf(lastHeardMillis(host.agent, heard)) }
  return seen.has(host.id) ? null : { cause: "no_flows", since: null }
}

const leftIn = ({ total, stages }: Progress): number => total - stages.full - stages.selective

type HostParts = Pick<RolloutReport, "estate" | "applications" | "ready" | "notReady" | "onTrial" | "silent">

/** Each list of hosts is in the order of their applications. */
export function* hostParts(
  reading: Reading,
  hosts: ReadonlyArray<Workload>,
  facts: HostFacts,
  limit: number
): Paced<HostParts> {
  const [estate, applications] = [new Tally(), new Array<RolloutReport["applications"]["listed"][number]>()]
  const [ready, notReady, onTrial] = [
    new Rows<CheckedHost>(limit),
    new Rows<CheckedHost>(limit),
    new Rows<ReportedHost>(limit)
  ]
  const silent = { not_heard: new Rows<SilentHost>(limit), no_flows: new Rows<SilentHost>(limit) }
  const causes = new Map<ObjectionCause, number>()
  for (const { name: application, labels, hosts: members } of yield* byApplication(reading.view, hosts)) {
    const tally = new Tally()
    for (const host of members) {
      const [finding, objections] = [facts.check.findingOf(host.id), facts.check.objectionsTo(host.id)]
      const isReady = finding !== undefined && objections.length === 0
      for (const each of [estate, tally]) each.add(stageOf(host), isReady)
      const reported = (): ReportedHost => ({ ...hostModeOf(host), application })
      if (finding !== undefined) {
        const rows = isReady ? ready : notReady
        rows.add(() => ({
          ...reported(),
          hoursObserved: finding.evidence.hoursObserved,
          objections,
          lostTraffic: showLosses(reading, finding.losses)
        }))
        for (const { cause } of objections) causes.set(cause, (causes.get(cause) ?? 0) + 1)
      }
      if (host.pendingRevert) onTrial.add(reported)
      const silence = silenceOf(host, facts)
      if (silence)
        silent[silence.cause].add(() => ({
          workload: nameOf(host),
          application,
          isManaged: host.agent !== null,
          ...silence
        }))
      yield
    }
    applications.push({ name: application, labels, ...tally.progress })
  }
  return {
    estate: estate.progress,
    applications: {
      total: applications.length,
      listed: applications.sort((a, b) => leftIn(b) - leftIn(a)).slice(0, limit)
    },
    ready: ready.listing,
    notReady: {
      ...notReady.listing,
      causes: Array.from(causes, ([cause, numHosts]) => ({ cause, numHosts })).sort((a, b) => b.numHosts - a.numHosts)
    },
    onTrial: onTrial.listing,
    silent: {
      total: silent.not_heard.total + silent.no_flows.total,
      listed: [...silent.not_heard.listed, ...silent.no_flows.listed].slice(0, limit)
    }
  }
}
