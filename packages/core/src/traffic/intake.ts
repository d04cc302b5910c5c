/**
 * Turns a batch of reported flows into the records that are stored.
 *
 * 1. Each report is checked by itself, so a bad one does not cost the batch. An agent's must have its own host at one end.
 * 2. The collector's filters drop it, or strip it of detail so that it merges with others.
 * 3. If an agent gave no decision, the flow gets its host's verdict under the active policy.
 * 4. Each end gets the mark of its address's holder. A report that spans a handover is divided (`spanning.ts`).
 * 5. Flows of the same kind and hour merge into one record, a bucket.
 */
import { Either } from "effect"
import { type Address, familyOf, parseAddress } from "../base/addresses/address.js"
import { AddressSet } from "../base/addresses/AddressSet.js"
import type { InvalidInput } from "../base/errors.js"
import { daySeconds } from "../base/runtime/time.js"
import { parseInBulk } from "../base/schema/guard.js"
import { invalid } from "../base/schema/parse.js"
import { distinctBuckets, hourOf } from "../base/storage/buckets.js"
import type { FlowBucket } from "../base/storage/FlowStore.js"
import type { View } from "../records/catalog/View.js"
import { hasPorts } from "../records/services.js"
import { holderOf } from "../records/workload-addresses.js"
import { collectorOf } from "./collector.js"
import { type EndMarks, marker, type Marks, unmarked } from "./holders.js"
import { trafficLimits, trafficOf, type FlowTraits, type Transmission } from "./model.js"
import { addressOfName } from "./names.js"
import { remember } from "./remember.js"
import { FlowReport, type Receipt } from "./report.js"
import type { ReporterPlace, Reporter } from "./Reporter.js"
import { divided, spansHandover } from "./spanning.js"
import { addressKeyOf, receiverKey, stateCode } from "./stored.js"
import { parseSeconds, spellingsOfTime } from "./time.js"

type Checked<A> = Either.Either<A, InvalidInput>

interface Intake {
  readonly view: View
  readonly nowSeconds: number
  /** Null for an upload, which may speak of any host and whose flows are never judged. */
  readonly reporter: Reporter | null
}

const parseReport = parseInBulk(FlowReport)

const multicast = AddressSet.ofBlocks(["224.0.0.0/4", "ff00::/8"])
const limitedBroadcast = 0xff_ff_ff_ffn
const [lowestMulticast = 0n, lowestMulticastV6 = 0n] = multicast.ranges.map(({ first }) => first)

/** Stands in for a group whose report named a receiver in its place. */
const someGroup = (transmission: Transmission, receiver: Address): Address => {
  if (familyOf(receiver) === 6) return lowestMulticastV6
  return transmission === "broadcast" ? limitedBroadcast : lowestMulticast
}

const timesReader = (nowSeconds: number): ((report: FlowReport) => Checked<readonly [number, number]>) => {
  const refuse = (field: string, reason: string): Checked<never> => invalid(["timestampRange", field], reason)
  return ({ timestampRange: range }) => {
    const first = range?.firstDetected ? parseSeconds(range.firstDetected, "start") : null
    const last = range?.lastDetected ? parseSeconds(range.lastDetected, "start") : (first ?? nowSeconds)
    if (first === undefined) return refuse("firstDetected", `must be ${spellingsOfTime}`)
    if (last === undefined) return refuse("lastDetected", `must be ${spellingsOfTime}`)
    if (first !== null && first > last) return refuse("firstDetected", "must not be after `lastDetected`")
    if (first !== null && first < 0) return refuse("firstDetected", "must not be before 1970")
    if (last > nowSeconds + daySeconds) return refuse("lastDetected", "is more than a day ahead of the server's clock")
    if (last < nowSeconds - trafficLimits.retentionDays * daySeconds) {
      return refuse("lastDetected", `is beyond the ${trafficLimits.retentionDays} days for which flows are kept`)
    }
    return Either.right([first ?? last, last])
  }
}

/** A host's flows have few sets of traits, often one for each program, and comparing two is quicker than writing one. */
const traitsWriter = (): ((traits: FlowTraits & Marks) => string) => {
  const latest = new Map<string | undefined, { readonly values: ReadonlyArray<unknown>; readonly text: string }>()
  return (traits) => {
    const [values, known] = [Object.values(traits), latest.get(traits.processName)]
    if (known?.values.every((value, index) => value === values[index])) return known.text
    const text = JSON.stringify(traits)
    latest.set(traits.processName, { values, text })
    return text
  }
}

/** Reads one report. A flow that is sound but filtered out gives no bucket. */
const bucketReader = ({ view, nowSeconds, reporter }: Intake): ((report: FlowReport) => Checked<Array<FlowBucket>>) => {
  const collect = collectorOf(view)
  const timesOf = timesReader(nowSeconds)
  const textOf = traitsWriter()
  const marksOf = marker(view)
  const addressNamed = remember((name: string) => parseAddress(addressOfName(view, name) ?? "") ?? -1n)
  const misnamed = (end: "src" | "dst"): Checked<never> =>
    invalid([end, "name"], reporter ? "is not for an agent to give" : "must be that of the one workload at the address")
  const endOf = remember((text: string) => {
    const address = parseAddress(text)
    if (address === undefined) return undefined
    const isBroadcast = address === limitedBroadcast || reporter?.isBroadcast(address)
    const reach: Transmission = multicast.has(address) ? "multicast" : isBroadcast ? "broadcast" : "unicast"
    return { address, key: addressKeyOf(address), reach }
  })
  const fromEndpoint = reporter?.workload.agent.venType === "endpoint" || undefined
  const isUploaded = reporter === null || undefined

  return (report) => {
    const [from, to] = [endOf(report.src.ip), endOf(report.dst.ip)]
    if (from === undefined) return invalid(["src", "ip"], "must be an IPv4 or IPv6 address")
    if (to === undefined) return invalid(["dst", "ip"], "must be an IPv4 or IPv6 address")
    if (report.src.name && (reporter || addressNamed(report.src.name) !== from.address)) return misnamed("src")
    if (report.dst.name && (reporter || addressNamed(report.dst.name) !== to.address)) return misnamed("dst")
    const { service } = report
    const { proto } = service
    const port = service.port ?? (hasPorts(proto) ? null : 0)
    if (port === null) return invalid(["service", "port"], "is required for TCP and UDP")
    const times = timesOf(report)
    if (Either.isLeft(times)) return Either.left(times.left)

    const [source, destination] = [from.address, to.address]
    const transmission = to.reach === "unicast" ? (report.transmission ?? "unicast") : to.reach
    // A host knows of broadcast addresses that the server does not, such as that of an ignored interface.
    const isToGroup =
      to.reach !== "unicast" || (transmission === "broadcast" && reporter?.isVacant(destination) === true)
    const claimed = { direction: report.flowDirection ?? null, isToGroup }
    const place: Checked<ReporterPlace> =
      reporter?.placeIn(source, destination, claimed) ??
      Either.right({ direction: claimed.direction ?? "inbound", receiver: null })
    if (Either.isLeft(place)) return Either.left(place.left)
    const { direction, receiver } = place.right

    const sourcePort = report.src.port ?? null
    const action = collect({ transmission, proto, source, sourcePort, destination, port, fromEndpoint, isUploaded })
    if (action === "drop") return Either.right([])

    // A reporter's own end is its own, though the server may have learnt of its address only after the flow.
    const ownEnd = reporter === null ? null : direction
    const [firstSeconds, lastSeconds] = times.right
    const sourceMarks =
      ownEnd === "outbound"
        ? marksOf(source, Infinity, Infinity)
        : marksOf(source, firstSeconds, lastSeconds, report.src.name)
    const destinationMarks =
      action === "aggregate"
        ? unmarked
        : ownEnd === "inbound"
          ? marksOf(receiver ?? destination, Infinity, Infinity)
          : marksOf(destination, firstSeconds, lastSeconds, report.dst.name)
    // Clients send empty text for a name that they lack. The fields are in one order, so equal traits are equal text.
    const traits: { -readonly [K in keyof FlowTraits]: FlowTraits[K] } & Marks = {
      direction,
      processName: service.processName || undefined,
      userName: service.userName || undefined,
      windowsServiceName: service.windowsServiceName || undefined,
      fqdn: report.dst.fqdn || undefined,
      icmpType: report.icmpType ?? undefined,
      icmpCode: report.icmpCode ?? undefined,
      transmission: transmission === "unicast" ? undefined : transmission,
      boundary: report.boundaryDecision ?? undefined,
      fromEndpoint,
      isUploaded,
      answered: report.answered ?? undefined,
      sourceMark: sourceMarks.whole,
      destinationMark: destinationMarks.whole
    }
    const judged = report.policyDecision
      ? undefined
      : reporter?.judge(source, destination, place.right, trafficOf({ proto, port, traits }))
    const decision = report.policyDecision ?? judged?.decision ?? "unknown"
    if (reporter?.reports(decision) === false) return Either.right([])
    traits.boundary ??= judged?.boundary ?? undefined

    let destinationKey = receiver === null ? to.key : receiverKey(destination, receiver)
    if (action === "aggregate") {
      destinationKey = holderOf(view, destination) ? addressKeyOf(someGroup(transmission, destination)) : to.key
      if (direction === "inbound") traits.processName = traits.userName = traits.windowsServiceName = undefined
    }

    const bucket = {
      hour: hourOf(lastSeconds),
      span: hourOf(lastSeconds) - hourOf(firstSeconds),
      source: from.key,
      destination: destinationKey,
      proto,
      port,
      decision,
      traits: textOf(traits),
      firstSeconds,
      lastSeconds,
      state: stateCode(report.state === "timed out" ? "timed-out" : (report.state ?? null)),
      connections: report.numConnections ?? 1,
      bytesIn: report.dstBi ?? 0,
      bytesOut: report.dstBo ?? 0
    }
    if (!spansHandover(sourceMarks) && !spansHandover(destinationMarks)) return Either.right([bucket])
    const traitsOf = (part: keyof EndMarks): string =>
      textOf({ ...traits, sourceMark: sourceMarks[part], destinationMark: destinationMarks[part] })
    return Either.right(divided(bucket, traitsOf, nowSeconds - trafficLimits.retentionDays * daySeconds))
  }
}

/** Checks, judges and filters a batch, and merges what is left into hourly buckets. */
export const bucketsOfBatch = (
  reports: ReadonlyArray<unknown>,
  intake: Intake
): Omit<Receipt, "isRepeat"> & { readonly buckets: ReadonlyArray<FlowBucket> } => {
  const bucketOf = bucketReader(intake)
  const buckets: Array<FlowBucket> = []
  const refused: Array<Receipt["refused"][number]> = []
  let filtered = 0
  for (const [index, report] of reports.entries()) {
    const parsed = parseReport(report)
    const bucket = Either.isRight(parsed) ? bucketOf(parsed.right) : Either.left(parsed.left)
    if (Either.isLeft(bucket)) refused.push({ index, error: bucket.left })
    else if (bucket.right.length === 0) filtered++
    else buckets.push(...bucket.right)
  }
  return { buckets: distinctBuckets(buckets), filtered, refused }
}
