/**
 * Tells whether anybody at all could log in to a host, whether or not anybody was seen to.
 *
 * It judges one source of each kind that the host's own rules for its management ports tell apart: workloads that an allow
 * takes in, and addresses at the edges of the rules' lists. Hosts that policy treats alike share one answer.
 *
 * A server with an agent is a way in only if somebody can log in to it in turn. Otherwise a rule that opens an application's
 * hosts to each other would pass for access to them all.
 */
import { type Address, familyOf, parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { type WorkloadClass, WorkloadClasses } from "../../evaluator/classes/WorkloadClasses.js"
import type { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import { fitsPacket, type Traffic } from "../../evaluator/meaning/traffic.js"
import { protocols } from "../../records/services.js"
import { isWindows, type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"

const ssh = 22

/** RDP, and WinRM over HTTP and HTTPS. */
const windowsPorts: ReadonlyArray<number> = [3389, 5985, 5986]

const usualPorts: ReadonlyArray<number> = [ssh, ...windowsPorts]

/** The ports on which a host's agent sees an SSH server, which may have been moved from its usual one. */
const sshPortsOf = ({ agent }: Workload): Array<number> =>
  (agent?.openServicePorts ?? []).flatMap(({ protocol, port, processName, address }) =>
    protocol === protocols.tcp && /(^|[\\/])sshd(\.exe)?$/i.test(processName ?? "") && !/^(127\.|::1$)/.test(address)
      ? port
      : []
  )

/** The TCP ports by which operators can log in to a host. */
export const managementPortsOf = (workload: Workload): ReadonlyArray<number> => {
  const seen = sshPortsOf(workload)
  if (isWindows(workload)) return [...new Set([...windowsPorts, ...seen])]
  return seen.length > 0 ? [...new Set(seen)] : [ssh]
}

export const isManagement = ({ proto, port }: Traffic, destination: Workload | null): boolean =>
  proto === protocols.tcp &&
  port !== undefined &&
  (usualPorts.includes(port) || (destination !== null && sshPortsOf(destination).includes(port)))

/** They stand for the addresses that no rule names. */
const strangers = ["192.0.2.1", "2001:db8::1"].flatMap((text) => parseAddress(text) ?? [])

/** The workloads through which an operator gets to a host. It is empty if a plain address reaches the host. */
export type WayIn = ReadonlyArray<WorkloadId>

/** Whether an operator says that a host needs no login over the network. */
type HasConsole = (host: Workload) => boolean

export class ManagementAccess {
  private readonly answers = new Map<string, WayIn | undefined>()
  private readonly keys = new Map<Workload, string>()
  private readonly edges = new Map<AddressSet, ReadonlyArray<End>>()

  private constructor(
    private readonly evaluator: Evaluator,
    private readonly hasConsole: HasConsole,
    private readonly classes: WorkloadClasses,
    /** Two of each class and mode, so that each has a peer other than itself. */
    private readonly examples: ReadonlyMap<WorkloadClass, ReadonlyArray<Workload>>
  ) {}

  static *of(evaluator: Evaluator, hasConsole: HasConsole): Paced<ManagementAccess> {
    const { view, policy, outlook, zoneOf } = evaluator
    const classes = new WorkloadClasses(policy, outlook, zoneOf)
    const examples = new Map<WorkloadClass, Array<Workload>>()
    for (const [index, workload] of view.table(workloadKind).allLive().entries()) {
      const alike = ensure(examples, classes.of(view, workload), () => [])
      const twins = alike.filter((other) => evaluator.stanceOf(other) === evaluator.stanceOf(workload))
      if (twins.length < 2) alike.push(workload)
      if (index % 64 === 0) yield
    }
    return new ManagementAccess(evaluator, hasConsole, classes, examples)
  }

  /** Some way to a management port of a workload of the evaluator's view. */
  *wayInto(host: Workload): Paced<WayIn | undefined> {
    const key = this.keyOf(host)
    if (!this.answers.has(key)) this.answers.set(key, yield* this.search(host))
    return this.answers.get(key)
  }

  private keyOf(host: Workload): string {
    const { evaluator, classes } = this
    return ensure(this.keys, host, () =>
      [classes.of(evaluator.view, host).number, evaluator.stanceOf(host), managementPortsOf(host)].join("|")
    )
  }

  /** Operators may sit at any source but a server with an agent. */
  private isStart(source: Workload): boolean {
    return source.agent === null || source.agent.venType === "endpoint" || this.hasConsole(source)
  }

  /** Goes back from the host, breadth first, through the servers that reach it. */
  private *search(host: Workload): Paced<WayIn | undefined> {
    const { answers } = this
    const met = new Map([[this.keyOf(host), { server: host, onward: new Array<WorkloadId>() }]])
    for (const { server, onward } of met.values()) {
      for (const port of managementPortsOf(server)) {
        const traffic = { proto: protocols.tcp, port }
        for (const source of this.candidates(server, traffic)) {
          yield
          const { workload } = source
          if (workload === null || this.isStart(workload)) {
            if (this.reaches(source, server, traffic)) return workload ? [workload.id, ...onward] : onward
            continue
          }
          const key = this.keyOf(workload)
          const known = answers.get(key)
          if (met.has(key) || (answers.has(key) && !known) || !this.reaches(source, server, traffic)) continue
          if (known) return [...known, workload.id, ...onward]
          met.set(key, { server: workload, onward: [workload.id, ...onward] })
        }
      }
    }
    for (const key of met.keys()) answers.set(key, undefined)
    return undefined
  }

  private reaches(source: End, host: Workload, traffic: Traffic): boolean {
    const { address, workload } = source
    if (address === null || workload?.id === host.id) return false
    return this.evaluator
      .endsOf(host.id)
      .filter((end) => end.address === null || familyOf(address) === familyOf(end.address))
      .some((end) => this.evaluator.judge(source, end, traffic).decision !== "blocked")
  }

  private *candidates(host: Workload, traffic: Traffic): Generator<End> {
    const { evaluator } = this
    yield* strangers.map((address) => evaluator.endOf(address))
    for (const { rule, entry, copy } of evaluator.policy.identityOf(evaluator.view, host).offers.candidates(null, [])) {
      if (!fitsPacket(entry, traffic)) continue
      for (const { addresses } of rule.consumers.remotes) yield* this.atEdgesOf(addresses)
      for (const alike of rule.action === "allow" ? this.classes.among(copy) : []) {
        for (const { id } of this.examples.get(alike) ?? []) yield* evaluator.endsOf(id)
      }
    }
  }

  /** The ends just inside and just outside a set's ranges, with one address for all that are in the same lists. */
  private atEdgesOf(set: AddressSet): ReadonlyArray<End> {
    const { evaluator } = this
    return ensure(this.edges, set, () => {
      const ends = new Map<string | number, End>()
      const add = (address: Address): void => {
        if (!AddressSet.everywhere.has(address)) return
        const end = evaluator.endOf(address)
        ends.set(end.workload?.id ?? evaluator.zoneOf(address).number, end)
      }
      for (const { first, last } of set.ranges.slice(0, mostRanges)) [first, last, last + 1n].forEach(add)
      return [...ends.values()]
    })
  }
}

/** A list of operators' addresses is short. Trying only the start of a longer one errs towards a refusal. */
const mostRanges = 1000
