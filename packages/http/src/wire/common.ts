import { type Label, LabelId } from "@firebreak/core"
import { type Author, OptionalText, UpdateType } from "@firebreak/core/internal"
import { Schema } from "effect"
import { href, RefShape, written } from "./forms.js"
import { hrefOf } from "./hrefs.js"
import { writtenAs } from "./write.js"

/** Clients know the engine itself as user 0. A host product's own user is named by the host's id for them. */
export const AuthorRef = written<Author>(RefShape, ({ type, id }, place) => {
  if (id === null) return { href: "/users/0" }
  // Here alone, a service account is named without its org.
  return { href: type === "service_account" ? `/service_accounts/${id}` : hrefOf(place, { kind: type, id }) }
})

export const stamps = { createdAt: Schema.String, updatedAt: Schema.String, createdBy: AuthorRef, updatedBy: AuthorRef }

export const deletionStamps = { ...stamps, deletedAt: OptionalText, deletedBy: Schema.NullOr(AuthorRef) }

export const policyStamps = { ...deletionStamps, updateType: Schema.NullOr(UpdateType) }

/** What the caller may do to the record. */
export const Caps = Schema.Array(Schema.String)

export const Usage = Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Boolean }))

export const LabelSummary = writtenAs(
  Schema.Struct({ href: href(LabelId), key: Schema.String, value: Schema.String }),
  (label: Label) => ({
    href: label.id,
    key: label.key,
    value: label.value
  })
)

export const Empty = Schema.Struct({})

/** The fields that most records have on the wire and not in core. */
export const presented = <
  A extends { readonly id: unknown; readonly deletedAt: string | null; readonly permitted: ReadonlyArray<string> }
>(
  record: A
): A & { readonly href: A["id"]; readonly deleted: boolean; readonly caps: ReadonlyArray<string> } =>
  Object.assign({}, record, { href: record.id, deleted: record.deletedAt !== null, caps: record.permitted })

export const nullWhenEmpty = <A>(items: ReadonlyArray<A>): ReadonlyArray<A> | null =>
  items.length === 0 ? null : items
