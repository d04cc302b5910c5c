/** Writes suggestions to the draft, through the same checks as any other edit. */
import { Either, Option } from "effect"
import { formatAddress } from "../../base/addresses/address.js"
import { Conflict, type OrRefusal } from "../../base/errors.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { invalid } from "../../base/schema/parse.js"
import { boundaries } from "../../policy/boundaries/Boundaries.js"
import { ipLists } from "../../policy/ip-lists/IpLists.js"
import { ruleSets } from "../../policy/rule-sets/RuleSets.js"
import { services } from "../../policy/services/Services.js"
import type { IpListId } from "../../records/ip-lists.js"
import { type RuleSetId, ruleSetKind } from "../../records/rule-sets.js"
import type { ServiceId } from "../../records/services.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { type AddressGroup, rangeTexts } from "./Outside.js"
import type { Change, NewIds, Proposal } from "./Proposal.js"

export const changedMeanwhile = (message: string): Either.Either<never, Conflict> =>
  Either.left(new Conflict({ code: "suggestions_differ", message }))

/** An id is a digest of what would be written, so one that is still found stands for just what its caller saw. */
export const chosenAmong = (
  proposals: ReadonlyArray<Proposal>,
  ids: ReadonlyArray<string>
): OrRefusal<Array<Proposal>> => {
  const wanted = new Set(ids)
  const chosen = proposals.filter(({ id }) => wanted.has(id))
  const found = new Set(chosen.map(({ id }) => id))
  const gone = ids.find((id) => !found.has(id))
  if (gone !== undefined) {
    return changedMeanwhile(
      `Nothing is suggested under the id ${gone}. The traffic, the labels or the draft may have changed, so ask again`
    )
  }
  for (const { id, requires } of chosen) {
    const missing = requires.filter((other) => !found.has(other))
    if (missing.length > 0)
      return invalid("ids", `has the boundary ${id} without the rules for its real use: ${missing.join(", ")}`)
  }
  return Either.right(chosen)
}

const listInput = ({ name, addresses, fqdns }: AddressGroup) => {
  const texts = rangeTexts(addresses)
  const ipRanges = addresses.ranges.map(({ first, last }, index) =>
    texts[index]?.includes("-")
      ? { fromIp: formatAddress(first), toIp: formatAddress(last) }
      : { fromIp: texts[index] ?? "" }
  )
  return { name, ipRanges, fqdns: fqdns.map((fqdn) => ({ fqdn })) }
}

/** Makes the IP lists and services that the rules need, each once. */
function* madeFor(tx: Transaction, changes: ReadonlyArray<Change>): Paced<OrRefusal<NewIds>> {
  const rules = changes.filter((change) => change.kind === "allow")
  const [listIds, serviceIds] = [new Map<string, IpListId>(), new Map<string | null, ServiceId>()]
  for (const list of rules.flatMap(({ lists }) => lists)) {
    if (list.id !== null || listIds.has(list.key)) continue
    const made = ipLists.create(tx, listInput(list))
    if (Either.isLeft(made)) return Either.left(made.left)
    yield void listIds.set(list.key, made.right.id)
  }
  for (const choice of rules.flatMap((rule) => rule.services)) {
    if (choice.id !== null || choice.name === null || serviceIds.has(choice.name)) continue
    const made = services.create(tx, { name: choice.name, servicePorts: [choice.ports] })
    if (Either.isLeft(made)) return Either.left(made.left)
    yield void serviceIds.set(choice.name, made.right.id)
  }
  return Either.right({
    ipList: ({ key }) => Option.getOrThrow(Option.fromNullable(listIds.get(key))),
    service: ({ name }) => Option.getOrThrow(Option.fromNullable(serviceIds.get(name)))
  })
}

type RuleChange = Exclude<Change, { readonly kind: "boundary" }>

const ruleSetOf = (change: RuleChange): RuleSetId | string =>
  change.kind === "edit" ? change.ruleSet : (change.home.id ?? change.home.name)

const writeRuleSet = (
  tx: Transaction,
  changes: readonly [RuleChange, ...Array<RuleChange>],
  ids: NewIds
): OrRefusal<unknown> => {
  const [first] = changes
  const added = changes.flatMap((change) => (change.kind === "allow" ? change.input(ids) : []))
  const id = ruleSetOf(first)
  if (typeof id === "string") {
    const scopes = first.kind === "allow" ? first.home.scopes.map((scope) => scope.map((label) => ({ label }))) : []
    return ruleSets.create(tx, { name: id, scopes, rules: added })
  }
  const patches = new Map(changes.flatMap((change) => (change.kind === "edit" ? [[change.rule, change.patch]] : [])))
  const kept = (tx.view.table(ruleSetKind).get(id)?.rules ?? [])
    .filter((rule) => rule.deletedAt === null && patches.get(rule.id) !== null)
    .map((rule) => ({ id: rule.id, ...patches.get(rule.id) }))
  return ruleSets.update(tx, id, { rules: [...kept, ...added] })
}

export function* writeProposals(tx: Transaction, proposals: ReadonlyArray<Proposal>): Paced<OrRefusal<void>> {
  const changes = proposals.map(({ change }) => change)
  const ids = yield* madeFor(tx, changes)
  if (Either.isLeft(ids)) return Either.left(ids.left)
  const ofRules = changes.filter((change) => change.kind !== "boundary")
  for (const same of groupBy(ofRules, ruleSetOf).values()) {
    const written = writeRuleSet(tx, same, ids.right)
    if (Either.isLeft(written)) return Either.left(written.left)
    yield
  }
  const made = changes.flatMap((change) => (change.kind === "boundary" ? [boundaries.create(tx, change.input)] : []))
  return Either.map(Either.all(made), () => undefined)
}
