import { Effect } from "effect"
import { Health } from "../health/Health.js"

export const eventsServices = { health: Health }

export const eventsBackground = Effect.void
