import { Effect } from "effect"

export const loginServices = {}

export const loginBackground = Effect.void
