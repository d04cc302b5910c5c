import { Effect } from "effect"

export const trafficServices = {}

export const trafficBackground = Effect.void
