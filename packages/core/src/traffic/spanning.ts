/**
 * Divides a report during which one of its addresses changed hands, such as an Explorer row that sums up a month.
 *
 * All that is known is that whoever held the address at the first sighting had such a flow, and so did the holder at the
 * last. Each gets that sighting. The other connections and the bytes may be anybody's, so they stay with the plain address.
 */
import { hourOf } from "../base/storage/buckets.js"
import type { FlowBucket } from "../base/storage/FlowStore.js"
import type { EndMarks } from "./holders.js"

export const spansHandover = ({ first, last, whole }: EndMarks): boolean => first !== whole || last !== whole

export const divided = (
  bucket: FlowBucket,
  traitsOf: (part: keyof EndMarks) => string,
  keptSinceSeconds: number
): Array<FlowBucket> => {
  const { firstSeconds, lastSeconds, connections } = bucket
  const each = connections >= 2 ? 1 : 0
  const sighting = (part: keyof EndMarks, seconds: number, state: number): FlowBucket => ({
    ...bucket,
    traits: traitsOf(part),
    hour: hourOf(seconds),
    span: 0,
    firstSeconds: seconds,
    lastSeconds: seconds,
    state,
    connections: each,
    bytesIn: 0,
    bytesOut: 0
  })
  const known = [sighting("first", firstSeconds, 0), sighting("last", lastSeconds, bucket.state)].filter(
    (part) => part.traits !== bucket.traits && part.lastSeconds >= keptSinceSeconds
  )
  const rest = { ...bucket, connections: connections - each * known.length }
  const isAllKnown = known.length === 2 && rest.connections + rest.bytesIn + rest.bytesOut === 0
  return isAllKnown ? known : [...known, rest]
}
