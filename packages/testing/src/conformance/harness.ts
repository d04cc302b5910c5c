import {
  Catalog,
  type Changes,
  type Commit,
  type EncodedEvent,
  type EncodedRecord,
  EventLog,
  type EventSelection,
  FlowStore,
  type Head,
  JobStore,
  Leases,
  origin,
  Presence,
  type Storage,
  type StoredEvent
} from "@firebreak/core/ports"
import { Context, Effect, Either, Layer, type Scope } from "effect"
import type { rules } from "./rules.js"

/** Makes a new, empty store that lasts for the scope. Each build of the layer is another connection to that store. */
export type MakeStore = Effect.Effect<Layer.Layer<Storage, unknown>, unknown, Scope.Scope>

export interface Ports {
  readonly catalog: Catalog["Type"]
  readonly events: EventLog["Type"]
  readonly flows: FlowStore["Type"]
  readonly jobs: JobStore["Type"]
  readonly leases: Leases["Type"]
  readonly presence: Presence["Type"]
}

/** One trial of one rule, on two connections to a new store. */
export interface Check {
  readonly rule: keyof typeof rules
  readonly name: string
  readonly body: (a: Ports, b: Ports) => Effect.Effect<void, unknown>
}

export const check = (rule: Check["rule"], name: string, body: Check["body"]): Check => ({ rule, name, body })

export const connect = <E>(layer: Layer.Layer<Storage, E>): Effect.Effect<Ports, E, Scope.Scope> =>
  Effect.map(Layer.build(layer), (context) => ({
    catalog: Context.get(context, Catalog),
    events: Context.get(context, EventLog),
    flows: Context.get(context, FlowStore),
    jobs: Context.get(context, JobStore),
    leases: Context.get(context, Leases),
    presence: Context.get(context, Presence)
  }))

export const record = (id: string, body: string | null = "{}", rest: Partial<EncodedRecord> = {}): EncodedRecord => ({
  kind: "label",
  orgId: 1,
  id,
  ordinal: 1,
  body,
  ...rest
})

export const event = (id: string, rest: Partial<EncodedEvent> = {}): EncodedEvent => ({
  id,
  orgId: 1,
  timestampMillis: 1_800_000_000_000,
  type: "label.create",
  severity: "info",
  status: "success",
  author: "user/1",
  body: "{}",
  ...rest
})

export const commitAfter = ({ head }: Pick<Changes, "head">, contents: Partial<Commit>): Commit => ({
  head: { revision: head.revision + 1, token: crypto.randomUUID() },
  records: [],
  archived: [],
  events: [],
  lease: null,
  ...contents
})

/** Commits on top of whatever the head is, and gives the new head. */
export const write = ({ catalog }: Ports, contents: Partial<Commit>, since: Head = origin) =>
  Effect.suspend(() => {
    let head = origin
    const stored = catalog.transact(since, (changes) => {
      const commit = commitAfter(changes, contents)
      head = commit.head
      return Either.right(commit)
    })
    return Effect.map(stored, () => head)
  })

const sortKey = ({ kind, orgId, id }: EncodedRecord): string => JSON.stringify([kind, orgId, id])

export const sorted = (records: ReadonlyArray<EncodedRecord>): Array<EncodedRecord> =>
  records.toSorted((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1))

export const allEvents = { order: "oldest_first", limit: 1_000_000 } as const

/** Reads on where a store stops short. */
export const readEvents = (
  { events }: Ports,
  selection: EventSelection = {},
  { order, limit }: Parameters<Ports["events"]["read"]>[1] = allEvents
): Effect.Effect<Array<StoredEvent>, unknown> =>
  Effect.gen(function* () {
    const found: Array<StoredEvent> = []
    const bound = order === "oldest_first" ? "afterPosition" : "beforePosition"
    for (let rest = selection; ;) {
      const page = yield* events.read(rest, { order, limit: limit - found.length })
      const last = page.at(-1)
      found.push(...page)
      if (last === undefined || found.length >= limit || last.position === rest[bound]) return found
      rest = { ...selection, [bound]: last.position }
    }
  })

/** Strings that a careless store would refuse, change, or take for one another. */
export const awkwardTexts: ReadonlyArray<string> = [
  ...["", " ", "a", "A", "a ", "1", "01", "1.0", "NULL", "null", "__proto__", "%", "_", "?", "$1", "{a,b}"],
  ...["'; drop table firebreak_records; --", '"', "\\", "\\u0000", "line\r\nbreak", "\u2028", "\ufeffmark"],
  ...["\u00e9", "e\u0301", "🔥", "\u0000", "a\u0000b", "\u0001", "\u00010000", "\ud800", "\udc00", "\ufffd"],
  Array.from({ length: 512 }, (_, index) => String.fromCharCode(0x4e00 + ((index * 7919) % 20_000))).join("")
]
