/** Refuses what is valid notation, and would allow or deny something other than it seems to. Each throws `InvalidInput`. */
import { Array as Arr, Predicate } from "effect"
import { eachIn, mistake } from "../../records/notation/mistakes.js"
import type { BoundarySpec, RuleSpec, Side } from "../../records/notation/model.js"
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

/** An empty list of what a rule is limited to would lift the limit, where it seems to let nothing through. */
const checkLimit = (field: string, limit: string | ReadonlyArray<string> | undefined, all: string): void => {
  if (Array.isArray(limit) && limit.length === 0) throw mistake(`is empty. Leave it out to cover ${all}`, field)
}

const checkRule = (rule: Pick<RuleSpec, "from" | "to" | "users" | "egressServices">): void => {
  checkSides(rule)
  checkLimit("users", rule.users, "every user")
  checkLimit("egressServices", rule.egressServices, "every program")
}

export const checkRuleSet = ({ scope, rules, denyRules, ipTablesRules }: RuleSetSpec): void => {
  const keys = scope && Arr.ensure(scope).flatMap((selector) => Object.keys(selector))
  checkLimit("scope", keys, "the whole org")
  eachIn("rules", rules, checkRule)
  eachIn("denyRules", denyRules, checkRule)
  eachIn("ipTablesRules", ipTablesRules, ({ hosts }) => checkSide("hosts", hosts))
}

const isPorts = (spec: ServiceSpec): spec is string | ReadonlyArray<string> => !Predicate.isRecord(spec)

export const checkService = (spec: ServiceSpec): void => {
  if (isPorts(spec)) return void eachIn(null, spec, refuseBareNumber)
  eachIn("ports", spec.ports, refuseBareNumber)
  eachIn("windows", spec.windows, ({ port }) => eachIn("port", port, refuseBareNumber))
}

export const checkAssertion = (assertion: AssertionSpec): void => {
  checkSides(assertion)
  checkLimit("services", assertion.services, "all traffic")
  eachIn("services", assertion.services, refuseBareNumber)
}
