import { Effect } from "effect"

export const containersServices = {}

export const containersBackground = Effect.void
