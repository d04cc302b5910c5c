import { Array as Arr } from "effect"
import { digestOf } from "../../base/digests.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { BoundaryInput } from "../../records/boundaries.js"
import type { IpListId } from "../../records/ip-lists.js"
import type { RuleSpec, Side } from "../../records/notation/model.js"
import type { Rule, RuleInput, RuleSetId } from "../../records/rule-sets.js"
import type { ServiceId } from "../../records/services.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Connection } from "../connections/Connection.js"
import { sightingsOf } from "./evidence.js"
import type { Suggestion } from "./model.js"
import type { AddressGroup } from "./Outside.js"
import type { Home } from "./RuleSetPicker.js"
import type { ServiceChoice } from "./ServicePicker.js"

/** Gives the ids of the IP lists and the services that are made together with a rule. */
export interface NewIds {
  readonly ipList: (list: AddressGroup) => IpListId
  readonly service: (choice: ServiceChoice) => ServiceId
}

export interface NewRule {
  readonly kind: "allow"
  readonly home: Home
  readonly lists: ReadonlyArray<AddressGroup>
  readonly services: ReadonlyArray<ServiceChoice>
  readonly input: (ids: NewIds) => RuleInput
}

/** What applying a suggestion does to the draft. */
export type Change =
  | NewRule
  | { readonly kind: "boundary"; readonly input: BoundaryInput }
  | {
      readonly kind: "edit"
      readonly ruleSet: RuleSetId
      readonly rule: Rule["id"]
      /** Null removes the rule. */
      readonly patch: Pick<Rule, "consumers" | "providers" | "ingressServices"> | null
    }

/** A suggestion with what lies behind it. It is shown only on demand, as most of a large estate's never are. */
export interface Proposal {
  readonly id: string
  readonly isRecommended: boolean
  /** The name of its ruleset, by which suggestions are sorted. */
  readonly heading: string
  readonly requires: ReadonlyArray<string>
  readonly change: Change
  /** Those that an allow rule is for. */
  readonly connections: ReadonlyArray<Connection>
  readonly show: () => Paced<Suggestion>
}

/** It is short enough to type, and too long for two suggestions to share by chance. */
export const idOf = (content: unknown): string => digestOf(content).slice(0, 12)

const termsOfSide = (side: Side): Array<string> =>
  Arr.ensure(side).flatMap((part) =>
    typeof part === "string"
      ? part
      : Object.entries(part).flatMap(([key, values]) => Arr.ensure(values).map((value) => `${key}=${value}`))
  )

/** Shows a suggestion together with what was seen of some connections, which may be very many. */
export const showingWith = (
  reading: Reading,
  connections: ReadonlyArray<Connection>,
  shown: () => Suggestion
): Proposal["show"] =>
  function* () {
    const evidence = yield* sightingsOf(reading, connections)
    return { ...shown(), evidence }
  }

export const termsOf = ({ from, to, services = [], extraScope = false }: RuleSpec): Suggestion["terms"] => ({
  from: termsOfSide(from),
  to: termsOfSide(to),
  services: Arr.ensure(services),
  extraScope
})

/** The fields that only some kinds of suggestion have. */
export const blank = {
  ruleSet: null,
  boundaryName: null,
  line: null,
  replaces: null,
  newIpLists: [],
  newServices: [],
  requires: [],
  evidence: null,
  opens: null
} as const satisfies Partial<Suggestion>
