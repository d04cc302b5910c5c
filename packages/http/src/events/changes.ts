import type { ResourceChange, ShownEvent } from "@firebreak/core"
import { auditedShape, kindOfId, type Paced } from "@firebreak/core/internal"
import { Predicate, type SchemaAST } from "effect"
import { alternativesOf } from "../wire/forms.js"
import { hrefOf, type Place } from "../wire/hrefs.js"
import { snakeCase } from "../wire/names.js"

/**
 * Puts stored values in the wire's terms: snake case, and references for ids. The schemas serve only to find the ids,
 * because an event outlives the release that wrote it and may hold fields that no schema knows. What they say is worked
 * out once, since the event of a bulk call has a thousand records of one shape.
 */
export class Translator {
  private readonly fields = new Map<string, readonly [wireName: string, Translator]>()
  private readonly idKind: string | undefined
  private ofItems: Translator | undefined

  constructor(private readonly shapes: ReadonlyArray<SchemaAST.AST> = []) {
    this.idKind = shapes.map(kindOfId).find(Predicate.isString)
  }

  field(name: string): readonly [wireName: string, Translator] {
    let known = this.fields.get(name)
    if (known === undefined) {
      const shapes = this.shapes
        .flatMap((shape) => (shape._tag === "TypeLiteral" ? shape.propertySignatures : []))
        .flatMap((field) => (field.name === name ? alternativesOf(field.type) : []))
      this.fields.set(name, (known = [snakeCase(name), new Translator(shapes)]))
    }
    return known
  }

  write(value: unknown, place: Place): unknown {
    if (Array.isArray(value)) return value.map((item) => this.items().write(item, place))
    if (Predicate.isRecord(value)) {
      const json: Record<string, unknown> = {}
      for (const name of Object.keys(value)) {
        const [wireName, translator] = this.field(name)
        json[wireName] = translator.write(value[name], place)
      }
      return json
    }
    if (this.idKind === undefined || !(Predicate.isString(value) || Predicate.isNumber(value))) return value
    const isLiteral = this.shapes.some((shape) => shape._tag === "Literal" && shape.literal === value)
    return isLiteral ? value : { href: hrefOf(place, { kind: this.idKind, id: value }) }
  }

  items(): Translator {
    return (this.ofItems ??= new Translator(
      this.shapes
        .flatMap((shape) => (shape._tag === "TupleType" ? shape.rest : []))
        .flatMap(({ type }) => alternativesOf(type))
    ))
  }
}

function* mapped<A, B>(items: ReadonlyArray<A>, convert: (item: A) => B): Paced<Array<B>> {
  const results: Array<B> = []
  for (const item of items) if (results.push(convert(item)) % 100 === 0) yield
  return results
}

function* missingFrom(others: ReadonlyArray<unknown>, items: ReadonlyArray<unknown>): Paced<ReadonlyArray<unknown>> {
  if (others.length === 0 || items.length === 0) return items
  const known = new Set<string>()
  yield* mapped(others, (item) => known.add(JSON.stringify(item)))
  const isKnown = yield* mapped(items, (item) => known.has(JSON.stringify(item)))
  return items.filter((_, index) => !isKnown[index])
}

/** A list shows what it gained and lost. One that only changed its order is shown whole, as updated. */
function* difference(
  { before, after }: ResourceChange["fields"][string],
  field: Translator,
  place: Place
): Paced<object> {
  const [former, latter] = [before ?? [], after ?? []]
  if (!Array.isArray(former) || !Array.isArray(latter)) {
    return { before: field.write(before, place), after: field.write(after, place) }
  }
  const write = (items: ReadonlyArray<unknown>) => mapped(items, (item) => field.items().write(item, place))
  const created = yield* write(yield* missingFrom(former, latter))
  const deleted = yield* write(yield* missingFrom(latter, former))
  if (created.length + deleted.length === 0) return latter.length === 0 ? {} : { updated: yield* write(latter) }
  return { ...(created.length > 0 && { created }), ...(deleted.length > 0 && { deleted }) }
}

const resourceNames: Readonly<Record<string, string>> = {
  policy_version: "sec_policy",
  interface: "workload_interface"
}

const hrefOfChange = ({ kind, id, parent }: ResourceChange, place: Place): string | undefined => {
  if (kind === "api_key" && parent !== null) return `${hrefOf(place, parent)}/api_keys/${id}`
  const href = hrefOf(place, { kind, id }, parent?.id)
  // Some of what is audited, such as listen-only mode, is no resource of the API.
  return href.startsWith("/") ? href : undefined
}

/** Makes the writer of one event's changes. */
export const changeWriter = ({ orgId, labels }: ShownEvent): ((change: ResourceChange) => Paced<object>) => {
  const place: Place = { orgId, version: "draft" }
  const labelsById = new Map<unknown, object>(
    labels.map(({ id, key, value }) => [id, { href: hrefOf(place, { kind: "label", id }), key, value }])
  )
  const translators = new Map<string, Translator>()
  return function* (change) {
    const record = translators.get(change.kind) ?? new Translator(alternativesOf(auditedShape(change.kind)))
    translators.set(change.kind, record)
    const write = (name: string, value: unknown): unknown => record.field(name)[1].write(value, place)
    const summary = Object.entries(change.summary).map(([name, value]) => [
      name,
      name === "labels" && Array.isArray(value) && value.every((id) => labelsById.has(id))
        ? value.map((id) => labelsById.get(id))
        : write(name, value)
    ])
    const fields: Array<readonly [string, object]> = []
    for (const [name, field] of Object.entries(change.fields)) {
      const [wireName, translator] = record.field(name)
      const shown = yield* difference(field, translator, place)
      if (Object.keys(shown).length > 0) fields.push([wireName, shown])
    }
    const resource = { href: hrefOfChange(change, place), ...Object.fromEntries(summary) }
    return {
      resource: { [resourceNames[change.kind] ?? change.kind]: resource },
      changes: Object.fromEntries(fields),
      change_type: change.change
    }
  }
}
