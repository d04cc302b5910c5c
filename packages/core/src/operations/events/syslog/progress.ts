// How far each destination has got, and why it last failed. Both are in `Presence`, so every server can read them.
import { Array as Arr, Effect, Schema } from "effect"
import type { StorageError } from "../../../base/errors.js"
import { Presence } from "../../../base/storage/Presence.js"
import type { View } from "../../../records/catalog/View.js"
import { type SyslogDestination, syslogDestinationKind } from "./model.js"

const positionSpace = "syslog"
export const faultSpace = "syslog-faults"

/** What a sender takes to a destination. Each has its own last fault. */
const channels = ["events", "buffered"] as const
export type Channel = (typeof channels)[number]

// A backup picks these keys out by their space and their ending.
const positionKey = ({ id }: SyslogDestination): string => `${id}/position`
const faultKeys = ({ id }: SyslogDestination) => channels.map((channel) => `${id}/${channel}`)

type InPresence<A = void> = Effect.Effect<A, StorageError, Presence>

/** Gives each of the keys this value. Null removes them. */
const put = (space: string, keys: ReadonlyArray<string>, value: string | null): InPresence =>
  Effect.flatMap(Presence, (presence) => presence.write(space, new Map(keys.map((key) => [key, value]))))

const read = (space: string, keys: ReadonlyArray<string>) =>
  Effect.flatMap(Presence, (presence) => presence.read(space, keys))

/** The position of the last event that the destination is known to have. Null until there is one. */
export const storedPosition = (destination: SyslogDestination): InPresence<number | null> =>
  Effect.map(
    read(positionSpace, [positionKey(destination)]),
    (found) => Number(found.get(positionKey(destination))) || null
  )

export const storePosition = (destination: SyslogDestination, position: number): InPresence =>
  put(positionSpace, [positionKey(destination)], String(position))

const decodeFault = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ revision: Schema.Number, message: Schema.String }))
)

export const storeFault = ({ id, revision }: SyslogDestination, channel: Channel, message: string | null): InPresence =>
  put(faultSpace, [`${id}/${channel}`], message && JSON.stringify({ revision, message }))

export const forgetProgress = (destination: SyslogDestination): InPresence =>
  Effect.zipRight(put(faultSpace, faultKeys(destination), null), put(positionSpace, [positionKey(destination)], null))

/** The org's destinations at which the last attempt failed. A fault from before a destination was edited is past. */
export const failingDestinations = (view: View): InPresence<Array<{ readonly id: string; readonly message: string }>> =>
  Effect.gen(function* () {
    const destinations = view.table(syslogDestinationKind).allLive()
    if (destinations.length === 0) return []
    const stored = yield* read(faultSpace, destinations.flatMap(faultKeys))
    return destinations.flatMap((destination) => {
      const faults = Arr.filterMap(faultKeys(destination), (key) => decodeFault(stored.get(key)))
      const fault = faults.find(({ revision }) => revision === destination.revision)
      return fault === undefined ? [] : [{ id: destination.id, message: fault.message }]
    })
  })
