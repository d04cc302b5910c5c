import { searchSettings } from "@firebreak/testing/properties"
import { Hash, Predicate, Utils } from "effect"
import { times } from "../support.js"

const { seed } = searchSettings()

/** A sequence of its own for each name, so that a test which is run alone sends what it does among the others. */
export const diceFor = (name: string) => {
  const random = new Utils.PCGRandom(Hash.string(`${name} ${seed}`), seed)
  const below = (limit: number) => random.integer(limit)
  return {
    below,
    chance: (share: number) => random.number() < share,
    pick: (items) => items[below(items.length)],
    /** At most `count` different items. */
    some: (items, count: number) => {
      const left = [...items]
      return times(Math.min(count, left.length), () => left.splice(below(left.length), 1)[0])
    }
  }
}

// A schema only describes these forms, so here are values of each, some of them at its edges.
const addresses = [
  "10.0.0.1",
  "10.0.0.3",
  "192.0.2.9",
  "0.0.0.0",
  "255.255.255.255",
  "::",
  "2001:db8::1",
  "::ffff:10.0.0.1"
]
const blocks = [...addresses, "10.0.0.0/8", "0.0.0.0/0", "::/0", "10.0.0.1/32", "2001:db8::/127"]
const instants = [
  "2025-01-01T00:00:00Z",
  "2024-12-31T12:00:00.123456+14:00",
  "2025-02-01T00:00:00Z",
  "1969-12-31T23:59:59Z",
  "0001-01-01T00:00:00Z",
  "9999-12-31T23:59:59-12:00"
]
const forms: Array<[RegExp, Array<string>]> = [
  [/CIDR/, blocks],
  [/IPv4|^ip|_ip$|address/, addresses],
  [/RFC 3339|_at$|_date$|_detected$/, instants],
  [/domain name|host ?name|fqdn/, ["a.invalid", "*.b.invalid", "c", "xn--bcher-kva.invalid."]],
  [/time zone/, ["UTC", "Pacific/Kiritimati"]],
  [/URL/, ["https://a.invalid/b?c=d#e", "http://a.invalid"]],
  [/distinguished name with/, ["uid=*,ou=people"]],
  [/distinguished name/, ["dc=example,dc=com"]],
  [/LDAP filter/, ["(objectClass=person)"]],
  [/colour/, ["#fff", ""]]
]
const awkward = ["constructor", "__proto__", " ", "é𝒳\u202e", "a\r\nb", "%s'\"\\/..", ".*[(", "=1+1", "1", "true"]

const isRef = (schema) => schema.properties?.href !== undefined && Object.keys(schema.properties).length === 1

/** The values that a server has shown or taken, by field. They let a generated request name what really exists. */
export class Examples {
  private readonly byField = new Map<string, Array<unknown>>()
  readonly hrefs: Array<string> = []

  learn(value: unknown, field = "") {
    if (Array.isArray(value)) return value.forEach((item) => this.learn(item, field))
    if (!Predicate.isRecord(value)) return this.add(field, value)
    for (const [name, part] of Object.entries(value)) if (name !== "href") this.learn(part, name)
    if (typeof value.href !== "string") return
    // `/orgs/1/labels/2` serves for the fields `labels` and `label`, besides the one in which it stood.
    const collection = value.href.split("/").at(-2) ?? ""
    for (const name of [field, collection, collection.slice(0, -1)]) this.add(`${name}.href`, value.href)
    if (!this.hrefs.includes(value.href)) this.hrefs.push(value.href)
  }

  private add(field: string, value: unknown) {
    if (value !== null && !this.of(field).includes(value)) this.byField.set(field, [...this.of(field), value])
  }

  of(field: string) {
    return this.byField.get(field) ?? []
  }

  /** A field such as `src_workload` or `assign_labels` is taken by its last words. */
  hrefsFor(field: string) {
    const endings = field.split("_").map((_, index, words) => this.of(`${words.slice(index).join("_")}.href`))
    return endings.find(({ length }) => length > 0) ?? this.hrefs
  }
}

/** Makes values from JSON Schemas. A rule that no schema states, such as that a name is unique, may still refuse one. */
export const generator = ({ below, chance, pick }: ReturnType<typeof diceFor>, examples: Examples) => {
  const text = ({ description = "", minLength = 0, maxLength = 300 }, field) => {
    const form = forms.find(([words]) => words.test(description) || words.test(field))?.[1]
    if (form) return pick(form)
    const known = examples.of(field).filter(Predicate.isString)
    if (known.length > 0 && chance(0.5)) return pick(known)
    if (chance(0.1)) return "x".repeat(pick([minLength, maxLength]))
    return (chance(0.3) ? pick(awkward) : `n${below(1e9)}`).slice(0, maxLength)
  }

  const number = ({ minimum = -Number.MAX_SAFE_INTEGER, maximum = Number.MAX_SAFE_INTEGER }, field) => {
    const usual = [0, 1, 2, 6, 80, ...examples.of(field).filter(Predicate.isNumber)]
    return pick([minimum, maximum, ...usual.filter((value) => value >= minimum && value <= maximum)])
  }

  const generate = (schema, field = "") => {
    if (schema.enum) return pick(schema.enum)
    if (schema.anyOf) return generate(pick(schema.anyOf), field)
    if (schema.title === "href") return pick(examples.hrefsFor(field))
    if (isRef(schema)) return { href: pick(examples.hrefsFor(field)) }
    const { type = pick(["string", "integer", "null"]), properties = {}, required = [], minItems = 0 } = schema
    if (type === "null") return null
    if (type === "boolean") return chance(0.5)
    if (type === "string") return text(schema, field)
    if (type === "array")
      return times(Math.max(minItems, pick([0, 1, 1, 1, 2])), () => generate(schema.items ?? {}, field))
    if (type !== "object") return number(schema, field)
    // Fields often exclude each other, so few optional ones are sent together.
    const optional = Object.keys(properties).filter((name) => !required.includes(name))
    const names = [...required, ...times(Math.min(optional.length, pick([1, 1, 2, 4])), () => pick(optional))]
    return Object.fromEntries(names.map((name) => [name, generate(properties[name], name === "href" ? field : name)]))
  }

  /** A value that is known to be taken, with one part generated anew. `name` chooses the field at the top. */
  const vary = (schema, value, name?: string, field = "") => {
    if (schema.anyOf) return vary(pick(schema.anyOf), value, name, field)
    if (schema.items && Array.isArray(value) && value.length > 0)
      return [vary(schema.items, value[0], name, field), ...value.slice(1)]
    if (!schema.properties || isRef(schema) || !Predicate.isRecord(value)) return generate(schema, field)
    const key = name ?? pick(Object.keys(schema.properties))
    const part = schema.properties[key]
    if (part === undefined) return value
    return { ...value, [key]: chance(0.5) ? generate(part, key) : vary(part, value[key], undefined, key) }
  }

  return { generate, vary }
}
