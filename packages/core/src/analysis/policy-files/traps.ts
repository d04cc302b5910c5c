/** Refuses what is valid notation, and would allow or deny something other than it seems to. Each throws `InvalidInput`. */
import { Array as Arr, Predicate } from "effect"
import { eachIn, mistake } from "../../records/notation/mistakes.js"
import type { BoundarySpec, Side } from "../../records/notation/model.js"
import type { AssertionSpec, RuleSetSpec, ServiceSpec } from "../../records/notation/object-specs.js"
import { refuseBareNumber } from "../../records/notation/terms.js"

const checkSide = (field: string, side: Side): void => {
  const keys = Arr.ensure(side).flatMap((actor) => (typeof actor === "string" ? [] : [Object.keys(actor)]))
  if (Arr.ensure(side).length === 0 || keys.some(({ length }) => length === 0)) {
    throw mistake("is empty. Write `all` for every workload", field)
  }
  // A side holds one set of labels, so `[{ app: a, env: prod }, { app: b, env: dev }]` would take in `a` in `dev` too.
  if (keys.length > 1 && new Set(keys.flat()).size > 1) {
    throw mistake("has several sets of labels, which would be mixed. Write one set, or a rule for each", field)
  }
}

export const checkSides = ({ from, to }: Pick<BoundarySpec, "from" | "to">): void => {
  checkSide("from", from)
  checkSide("to", to)
}

export const checkRuleSet = ({ scope, rules, denyRules, ipTablesRules }: RuleSetSpec): void => {
  if (Array.isArray(scope) && scope.length === 0)
    throw mistake("is empty. Leave it out to cover the whole org", "scope")
  eachIn("rules", rules, checkSides)
  eachIn("denyRules", denyRules, checkSides)
  eachIn("ipTablesRules", ipTablesRules, ({ hosts }) => checkSide("hosts", hosts))
}

const isPorts = (spec: ServiceSpec): spec is string | ReadonlyArray<string> => !Predicate.isRecord(spec)

export const checkService = (spec: ServiceSpec): void => {
  if (isPorts(spec)) return void eachIn(null, spec, refuseBareNumber)
  eachIn("ports", spec.ports, refuseBareNumber)
  eachIn("windows", spec.windows, ({ port }) => eachIn("port", port, refuseBareNumber))
}

export const checkAssertion = ({ services }: AssertionSpec): void => void eachIn("services", services, refuseBareNumber)
