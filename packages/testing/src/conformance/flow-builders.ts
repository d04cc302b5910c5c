import type { StorageError } from "@firebreak/core"
import type { FlowBucket, FlowSelection, StoredFlow } from "@firebreak/core/ports"
import { Chunk, Effect, Stream } from "effect"
import type { Ports } from "./harness.js"

export const noon = 500_000 * 3600

export const flow = (rest: Partial<StoredFlow> = {}): StoredFlow => ({
  source: "a",
  destination: "b",
  proto: 6,
  port: 443,
  decision: "allowed",
  traits: "{}",
  firstSeconds: noon,
  lastSeconds: rest.firstSeconds ?? noon,
  state: 0,
  connections: 1,
  bytesIn: 10,
  bytesOut: 20,
  ...rest
})

export const bucket = (rest: Partial<StoredFlow> = {}): FlowBucket => {
  const given = flow(rest)
  const hour = Math.floor(given.lastSeconds / 3600)
  return { ...given, hour, span: hour - Math.floor(given.firstSeconds / 3600) }
}

export const everything: FlowSelection = {
  orgId: 1,
  fromSeconds: -Infinity,
  toSeconds: Infinity,
  sources: null,
  destinations: null,
  eitherEnd: false,
  ports: null,
  decisions: null
}

export const read = (
  { flows }: Ports,
  selection: Partial<FlowSelection> = {}
): Effect.Effect<Array<StoredFlow>, StorageError> =>
  flows
    .read({ ...everything, ...selection })
    .pipe(Stream.flattenIterables, Stream.runCollect, Effect.map(Chunk.toArray))

/** For checks that are not about the order, of flows that differ in their ports. */
export const byPort = (flows: ReadonlyArray<StoredFlow>): Array<StoredFlow> => flows.toSorted((a, b) => a.port - b.port)
