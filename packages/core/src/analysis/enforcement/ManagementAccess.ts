/**
 * Tells whether anybody at all could log in to a host, whether or not anybody was seen to.
 *
 * It judges one source of each kind that the host's own rules for its management ports tell apart: workloads that an allow
 * takes in, and addresses at the edges of the rules' lists. Hosts that policy treats alike share one answer.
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
import { isWindows, type Workload, workloadKind } from "../../records/workloads.js"

const ssh = 22

/** SSH, RDP, and WinRM over HTTP and HTTPS. */
const usualPorts: ReadonlyArray<number> = [ssh, 3389, 5985, 5986]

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
  if (isWindows(workload)) return [...new Set([...usualPorts, ...seen])]
  return seen.length > 0 ? [...new Set(seen)] : [ssh]
}

export const isManagement = ({ proto, port }: Traffic, destination: Workload | null): boolean =>
  proto === protocols.tcp &&
  port !== undefined &&
  (usualPorts.includes(port) || (destination !== null && sshPortsOf(destination).includes(port)))

/** They stand for the addresses that no rule names. */
const strangers = ["192.0.2.1", "2001:db8::1"].flatMap((text) => parseAddress(text) ?? [])

export class ManagementAccess {
  private readonly answers = new Map<string, End | undefined>()
  private readonly edges = new Map<AddressSet, ReadonlyArray<End>>()

  private constructor(
    private readonly evaluator: Evaluator,
    private readonly classes: WorkloadClasses,
    /** Two of each class and mode, so that each has a peer other than itself. */
    private readonly examples: ReadonlyMap<WorkloadClass, ReadonlyArray<Workload>>
  ) {}

  static *of(evaluator: Evaluator): Paced<ManagementAccess> {
    const { view, policy, outlook, zoneOf } = evaluator
    const classes = new WorkloadClasses(policy, outlook, zoneOf)
    const examples = new Map<WorkloadClass, Array<Workload>>()
    for (const [index, workload] of view.table(workloadKind).allLive().entries()) {
      const alike = ensure(examples, classes.of(view, workload), () => [])
      const twins = alike.filter((other) => evaluator.stanceOf(other) === evaluator.stanceOf(workload))
      if (twins.length < 2) alike.push(workload)
      if (index % 64 === 0) yield
    }
    return new ManagementAccess(evaluator, classes, examples)
  }

  /** Some source that reaches a management port of a workload of the evaluator's view. */
  *sourceFor(host: Workload): Paced<End | undefined> {
    const { evaluator, classes, answers } = this
    const ports = managementPortsOf(host)
    const key = `${classes.of(evaluator.view, host).number}|${evaluator.stanceOf(host)}|${ports.join()}`
    if (!answers.has(key)) answers.set(key, yield* this.search(host, ports))
    return answers.get(key)
  }

  private *search(host: Workload, ports: ReadonlyArray<number>): Paced<End | undefined> {
    const destinations = this.evaluator.endsOf(host.id)
    for (const traffic of ports.map((port) => ({ proto: protocols.tcp, port }))) {
      for (const source of this.candidates(host, traffic)) {
        const reaches = (destination: End): boolean =>
          source.address !== null &&
          (destination.address === null || familyOf(source.address) === familyOf(destination.address)) &&
          this.evaluator.judge(source, destination, traffic).decision !== "blocked"
        if (source.workload?.id !== host.id && destinations.some(reaches)) return source
        yield
      }
    }
    return undefined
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
