import { Either } from "effect"
import { type Address, familyOf, parseAddress, parseBlock } from "../base/addresses/address.js"
import type { InvalidInput } from "../base/errors.js"
import type { ServerFacts } from "../base/runtime/ServerIdentity.js"
import { invalid } from "../base/schema/parse.js"
import { Evaluator } from "../evaluator/decisions/Evaluator.js"
import { type BoundaryDecision, boundaryOf, type Verdict } from "../evaluator/meaning/precedence.js"
import type { Direction, Traffic } from "../evaluator/meaning/traffic.js"
import type { View } from "../records/catalog/View.js"
import type { Managed } from "../records/workloads.js"
import { remember } from "./remember.js"

/** Which end of a flow the reporting host was. */
export interface ReporterPlace {
  readonly direction: Direction
  /** The host's own address, when it received a broadcast or multicast that was sent to another. */
  readonly receiver: Address | null
}

/** A host that reports flows. It may speak only of its own. */
export class Reporter {
  private readonly evaluator: Evaluator
  private readonly endOf: Evaluator["endOf"]
  private readonly broadcasts: ReadonlySet<Address>

  constructor(
    view: View,
    readonly workload: Managed,
    server: ServerFacts
  ) {
    this.evaluator = new Evaluator(view.provisioned, server)
    this.endOf = remember((address) => this.evaluator.endOf(address))
    const subnets = workload.interfaces.flatMap(({ address, cidrBlock }) => parseBlock(`${address}/${cidrBlock}`) ?? [])
    this.broadcasts = new Set(
      subnets.flatMap(({ last, prefix }) => (familyOf(last) === 4 && prefix <= 30 ? [last] : []))
    )
  }

  /** Whether this is the broadcast address of one of the host's subnets, and no workload's or pod's own. */
  isBroadcast(address: Address): boolean {
    return this.broadcasts.has(address) && this.isVacant(address)
  }

  /** Whether no workload or pod has this address. */
  isVacant(address: Address): boolean {
    return this.endOf(address).identity === null
  }

  /** An address that another workload has held for longer is not the host's, so claiming one forges nothing. */
  placeIn(
    source: Address,
    destination: Address,
    { direction, isToGroup }: { readonly direction: Direction | null; readonly isToGroup: boolean }
  ): Either.Either<ReporterPlace, InvalidInput> {
    if (direction !== "outbound" && this.holds(destination))
      return Either.right({ direction: "inbound", receiver: null })
    if (direction !== "inbound" && this.holds(source)) return Either.right({ direction: "outbound", receiver: null })
    const receiver = direction !== "outbound" && isToGroup ? this.addressLike(destination) : undefined
    if (receiver !== undefined) return Either.right({ direction: "inbound", receiver })
    return direction === null
      ? invalid([], "must have an address of the reporting host at one end")
      : invalid([direction === "inbound" ? "dst" : "src", "ip"], `must be the host's own in an ${direction} flow`)
  }

  /** The host's own verdict under the active policy. The mode of the other end plays no part. */
  judge(
    source: Address,
    destination: Address,
    { direction, receiver }: ReporterPlace,
    traffic: Traffic
  ): { readonly decision: Verdict; readonly boundary: BoundaryDecision | null } {
    const to = receiver === null ? this.endOf(destination) : this.evaluator.endAt(this.workload, destination)
    const judgement = this.evaluator.judge(this.endOf(source), to, traffic)
    const decision = judgement[direction] ?? "unknown"
    const basis = direction === "inbound" ? judgement.inboundBasis : judgement.outboundBasis
    return { decision, boundary: boundaryOf(decision, basis, null) }
  }

  /** Whether the host's visibility level has it report flows with this verdict. */
  reports(decision: Verdict): boolean {
    const level = this.workload.visibilityLevel
    return level === "flow_drops" ? decision === "blocked" || decision === "potentially_blocked" : level !== "flow_off"
  }

  private holds(address: Address): boolean {
    return this.endOf(address).workload?.id === this.workload.id
  }

  /** A host receives IPv6 multicasts even if it has only a link-local address, so one of the other family will do. */
  private addressLike(other: Address): Address | undefined {
    const own = this.workload.addresses
      .flatMap(({ address }) => parseAddress(address) ?? [])
      .filter((address) => this.holds(address))
    return own.find((address) => familyOf(address) === familyOf(other)) ?? own[0]
  }
}
