import { Effect } from "effect"

export const reportsServices = {}

export const reportsBackground = Effect.void
