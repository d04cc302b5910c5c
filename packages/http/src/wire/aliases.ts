import type { EnforcementMode } from "@firebreak/core"
import { Schema } from "effect"

/**
 * Settles one value that has several names, which are given newest first. Clients send back a whole record with one of
 * them changed, so the first that differs from the stored value wins.
 */
export const changedAmong = <A>(stored: A | undefined, ...given: ReadonlyArray<A | undefined>): A | undefined =>
  given.find((value) => value !== undefined && value !== stored)

/** The enforcement modes under their older names. */
export const LegacyMode = Schema.Literal("idle", "illuminated", "selective", "enforced")
export type LegacyMode = typeof LegacyMode.Type

const modes: Record<LegacyMode, EnforcementMode> = {
  idle: "idle",
  illuminated: "visibility_only",
  selective: "selective",
  enforced: "full"
}

export const fromLegacyMode = (mode: LegacyMode | undefined): EnforcementMode | undefined => mode && modes[mode]

export const toLegacyMode = (mode: EnforcementMode): LegacyMode =>
  mode === "visibility_only" ? "illuminated" : mode === "full" ? "enforced" : mode
