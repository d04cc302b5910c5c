import type { Client } from "@firebreak/client"
import type { ReactNode } from "react"
import type { May } from "../../api/caller.js"
import { Mistake } from "../../api/problems.js"

export interface Stored {
  readonly href: string
  readonly updated_at: string
  readonly description?: string | null
  readonly enabled?: boolean
  /** Only a kind that is provisioned has it. */
  readonly update_type?: "create" | "update" | "delete" | null
  readonly deleted?: boolean
}

/** One record, by its href or by the id in a URL. */
export type Address = { readonly href: string } | { readonly params: { readonly id: string } }

/** A write that goes ahead only if the record is still as it was read. */
export interface Conditional {
  readonly href: string
  readonly headers: Readonly<Record<string, string>>
}

interface Routes<R, B> {
  readonly get: (input: Address & { readonly signal?: AbortSignal }) => Promise<R>
  readonly create: (input: { readonly href?: string | undefined; readonly body: B }) => Promise<R>
  readonly update: (input: Conditional & { readonly body: Partial<B> }) => Promise<void>
  readonly delete: (input: Conditional) => Promise<void>
}

export interface FieldsProps<R, V> {
  readonly values: V
  readonly set: (change: Partial<V>) => void
  /** Undefined for a new one. */
  readonly record: R | undefined
}

/**
 * What sets one kind of record apart, for the lists and dialogs that all kinds share. `R` is the record, `V` what its form
 * holds, and `B` the body that creates one. A field has the same name in all three.
 *
 * An update sends only the fields that were edited, so the rest of a record stays as it is, whether the form shows it or not.
 */
export interface Editable<R extends Stored, V extends object, B extends object> {
  readonly noun: string
  readonly routes: (client: Client) => Routes<R, B>
  /** The href of the record that holds those of this kind. */
  readonly parent?: string
  readonly nameOf: (record: R) => string
  /** What the record says. In a list it may leave out the end of something long, if it says so. */
  readonly Summary: (props: { readonly record: R; readonly isWhole?: boolean }) => ReactNode

  readonly mayCreate: (may: May) => boolean
  /** The default is `mayCreate`. */
  readonly mayChange?: (record: R, may: May) => boolean
  readonly mayDelete?: (record: R) => boolean

  readonly blank: V
  /** What the form calls each field. */
  readonly labels: Readonly<Record<keyof V, string>>
  readonly valuesOf: (record: R) => V
  /** It throws a `Mistake` for what cannot be read, and for a field that is empty and must not be. */
  readonly bodyOf: (values: V, record: R | undefined) => B
  /** The items of a body's lists as they are written, so that a refusal can quote the one that it is about. */
  readonly itemsOf?: (body: B) => Readonly<Record<string, ReadonlyArray<string>>>
  readonly Fields: (props: FieldsProps<R, V>) => ReactNode
  readonly isWide?: boolean

  /** Set for a kind that is not provisioned, whose changes take effect at once. */
  readonly isImmediate?: boolean
  /** Set for a kind that other records refer to. */
  readonly usedAs?: "label" | "label_group" | "service" | "ip_list"
  /** What deleting the record means for traffic. */
  readonly loss?: (record: R) => string
}

export interface OfKind<R extends Stored, V extends object, B extends object> {
  readonly kind: Editable<R, V, B>
}

export const isDeleted = ({ update_type, deleted }: Stored): boolean => update_type === "delete" || deleted === true

export const isChangeable = <R extends Stored, V extends object, B extends object>(
  kind: Editable<R, V, B>,
  record: R,
  may: May
): boolean => !isDeleted(record) && (kind.mayChange?.(record, may) ?? kind.mayCreate(may))

/** The value, unless it is empty. */
export const required = <A extends string | ReadonlyArray<unknown>>(field: string, value: A, advice: string): A => {
  if ((typeof value === "string" ? value.trim() : value).length === 0) throw new Mistake(field, advice)
  return value
}
