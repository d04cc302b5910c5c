import { Effect } from "effect"
import { Agents } from "../agents/Agents.js"

export const agentsServices = { agents: Agents }

export const agentsBackground = Effect.void
