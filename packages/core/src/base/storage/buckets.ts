import { daySeconds } from "../runtime/time.js"
import type { FlowBucket, StoredFlow } from "./FlowStore.js"

export const hourOf = (seconds: number): number => Math.floor(seconds / 3600)

export const dayOf = (seconds: number): number => Math.floor(seconds / daySeconds)

const kindFields = ["port", "source", "destination", "proto", "decision", "traits"] as const

export type FlowKind = Pick<StoredFlow, (typeof kindFields)[number]>

/** When and how much a kind of flow was seen. */
export type Sightings = Omit<StoredFlow, keyof FlowKind | "days">

export const kindOfFlow = ({ source, destination, proto, port, decision, traits }: FlowKind): string =>
  `${source} ${destination} ${proto} ${port} ${decision} ${traits}`

const compare = (a: string, b: string): number => (a === b ? 0 : a < b ? -1 : 1)

export const byKind = (a: FlowKind, b: FlowKind): number =>
  compare(a.source, b.source) ||
  compare(a.destination, b.destination) ||
  a.proto - b.proto ||
  a.port - b.port ||
  compare(a.decision, b.decision) ||
  compare(a.traits, b.traits)

export const flowOf = (kind: FlowKind, seen: Sightings): StoredFlow => ({
  source: kind.source,
  destination: kind.destination,
  proto: kind.proto,
  port: kind.port,
  decision: kind.decision,
  traits: kind.traits,
  firstSeconds: seen.firstSeconds,
  lastSeconds: seen.lastSeconds,
  state: seen.state,
  connections: seen.connections,
  bytesIn: seen.bytesIn,
  bytesOut: seen.bytesOut
})

const sum = (a: number, b: number): number => Math.min(a + b, Number.MAX_SAFE_INTEGER)

/** Positive when `a` was seen after `b`. */
const recency = (a: Sightings, b: Sightings): number => a.lastSeconds - b.lastSeconds || a.state - b.state

/** Flows that were seen in the same second come in one order from every store, so a limit cuts off the same ones. */
export const newestFirst = (a: StoredFlow, b: StoredFlow): number => {
  if (recency(b, a) !== 0) return recency(b, a)
  const field = kindFields.find((name) => a[name] !== b[name])
  return field === undefined ? 0 : a[field] < b[field] ? -1 : 1
}

export const merged = (a: Sightings, b: Sightings): Sightings => {
  const { lastSeconds, state } = recency(b, a) > 0 ? b : a
  return {
    firstSeconds: Math.min(a.firstSeconds, b.firstSeconds),
    lastSeconds,
    state,
    connections: sum(a.connections, b.connections),
    bytesIn: sum(a.bytesIn, b.bytesIn),
    bytesOut: sum(a.bytesOut, b.bytesOut)
  }
}

const byBucket = (a: FlowBucket, b: FlowBucket): number => byKind(a, b) || a.hour - b.hour || a.span - b.span

/** Merges those of one kind, hour and span. They come out sorted by kind, as a store will want them. */
export const distinctBuckets = (buckets: ReadonlyArray<FlowBucket>): Array<FlowBucket> => {
  const distinct: Array<FlowBucket> = []
  for (const bucket of buckets.toSorted(byBucket)) {
    const last = distinct.at(-1)
    if (last === undefined || byBucket(last, bucket) !== 0) distinct.push(bucket)
    else distinct[distinct.length - 1] = { ...last, ...merged(last, bucket) }
  }
  return distinct
}
