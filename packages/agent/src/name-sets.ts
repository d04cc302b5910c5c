// An entry with domain names matches the addresses in sets of its own, which are filled from DNS answers.
import { Effect } from "effect"
import { createHash } from "node:crypto"
import type { Family } from "./addresses.js"
import type { Entry, Policy } from "./protocol.js"

/** The sets that stand for one list of names. They keep their elements for as long as a policy has that list. */
export interface NameSets {
  readonly fqdns: ReadonlyArray<string>
  /** Addresses whose lifetime has not ended. Each element has a timeout. */
  readonly live: Readonly<Record<Family, string>>
  /** Addresses to which an allowed connection may stay open, although no new one may be made. */
  readonly open: Readonly<Record<Family, string>>
}

export const nameSetPrefix = "names_"

export const nameSetsFor = ({ fqdns }: Pick<Entry, "fqdns">): NameSets => {
  const hash = createHash("sha256").update(JSON.stringify(fqdns.toSorted())).digest("hex")
  const name = nameSetPrefix + hash.slice(0, 16)
  return { fqdns, live: { 4: `${name}_v4`, 6: `${name}_v6` }, open: { 4: `${name}_open_v4`, 6: `${name}_open_v6` } }
}

/** Whoever learns the addresses of names. */
export interface NameSource {
  /** Runs before a policy is applied, so that open connections to its names are not cut. */
  prepare(policy: Policy): Effect.Effect<void>
  /** The commands that fill sets which are new and empty. They are part of the transaction that makes those sets. */
  fill(sets: ReadonlyArray<NameSets>): string
  /** Runs after each transaction that changes the rules, with all the sets that the table then has. */
  onApplied(sets: ReadonlyArray<NameSets>): Effect.Effect<void>
}

export const noNames: NameSource = { prepare: () => Effect.void, fill: () => "", onApplied: () => Effect.void }
