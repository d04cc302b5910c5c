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

/** Puts a flow in a map, merged with the one that has its key. */
export const mergeInto = <F extends StoredFlow>(flows: Map<string, F>, key: string, flow: F): void => {
  const held = flows.get(key)
  flows.set(key, held === undefined ? flow : { ...held, ...merged(held, flow) })
}

export const addBucket = (buckets: Map<string, FlowBucket>, bucket: FlowBucket): void =>
  mergeInto(buckets, `${bucket.hour} ${bucket.span} ${kindOfFlow(bucket)}`, bucket)
