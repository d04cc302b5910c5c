import { Effect } from "effect"
import { Authentication } from "../users/Authentication.js"

export const accessServices = { authentication: Authentication }

export const accessBackground = Effect.void
