import { InvalidInput, LabelGroupId, LabelId, type Role, type ShownEntry } from "@firebreak/core"
import { GrantEntry, list, RoleName, sameData } from "@firebreak/core/internal"
import { Predicate, Schema } from "effect"
import { unknownField } from "../server/ApiError.js"
import { HrefText, type Path, readId, RefShape, withForm, written } from "../wire/forms.js"
import { hrefOf, type Place } from "../wire/hrefs.js"

const readRole = readId("role", RoleName.ast)

/** A role is a reference on the wire. A filter may also give its bare name. */
export const RoleRef: Schema.Schema<Role> = withForm(RoleName, {
  shape: RefShape,
  read: (json, place, path) => (Schema.is(RoleName)(json) ? json : readRole(json, place, path)),
  write: (id, place) => ({ href: hrefOf(place, { kind: "role", id }) })
})

const EntryShape = Schema.partial(
  Schema.Struct({
    href: HrefText,
    key: Schema.String,
    value: Schema.String,
    label: Schema.Struct({
      href: HrefText,
      key: Schema.optional(Schema.String),
      value: Schema.optional(Schema.String)
    }),
    labelGroup: Schema.Struct({
      href: HrefText,
      key: Schema.optional(Schema.String),
      name: Schema.optional(Schema.String)
    })
  })
)

const readLabel = readId("label", LabelId.ast)
const readGroup = readId("label_group", LabelGroupId.ast)

const readReference = (json: unknown, place: Place, path: Path): object => {
  const href = Predicate.hasProperty(json, "href") ? json.href : json
  if (!Predicate.isString(href) || !href.includes("/label_groups/")) return { label: readLabel(json, place, path) }
  return { labelGroup: readGroup(json, place, path), namedAs: href.includes("/draft/") ? "draft" : "active" }
}

const entryFields = new Set(["href", "key", "value", "label", "label_group", "exclusion"])

/** Clients send back both spellings. If they edited only one, guessing which could grant a role in the wrong place. */
const readEntry = (json: unknown, place: Place, path: Path): unknown => {
  if (!Predicate.isRecord(json)) return readReference(json, place, path)
  const unknown = Object.keys(json).find((name) => !entryFields.has(name))
  if (unknown !== undefined) throw unknownField(path, unknown)
  if (json["exclusion"]) throw new InvalidInput({ path, reason: "cannot be an exclusion" })
  const named = [json["href"], json["label"], json["label_group"]]
    .filter(Boolean)
    .map((one) => readReference(one, place, path))
  if (named.length > 0 && named.every((entry) => sameData(entry, named[0]))) return named[0]
  throw new InvalidInput({ path, reason: "must name exactly one label or label group" })
}

const ScopeInput = list(withForm(GrantEntry, { shape: EntryShape, read: readEntry }), { max: 100 })

/** Each entry has the flat spelling and the nested one, because some clients read only one of them. */
const ShownScope = Schema.Array(
  written<ShownEntry>(EntryShape, (entry, place) => {
    const { key, value } = entry
    if ("label" in entry) {
      const label = { href: hrefOf(place, { kind: "label", id: entry.label }), key, value }
      return { ...label, label }
    }
    const href = hrefOf({ ...place, version: entry.namedAs ?? "active" }, { kind: "label_group", id: entry.labelGroup })
    return { href, key, value, label_group: { href, key, name: value } }
  })
)

export const grantInput = { role: RoleRef, scope: ScopeInput }
export const shownGrant = { role: RoleRef, scope: ShownScope }
