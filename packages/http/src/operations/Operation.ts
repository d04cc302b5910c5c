import type { HttpServerRequest, HttpServerResponse } from "@effect/platform"
import type { Caller, EngineError, EngineServices, Page, Version } from "@firebreak/core"
import { onFirstCall } from "@firebreak/core/internal"
import { type Effect, Schema, SchemaAST, type Stream } from "effect"
import type { ApiError } from "../server/ApiError.js"
import type { Spellings } from "../server/errors.js"
import type { Place } from "../wire/hrefs.js"
import { writerOf } from "../wire/write.js"
import type { Body } from "./body.js"
import type { Query } from "./query.js"

type Method = "GET" | "POST" | "PUT" | "DELETE"

export interface Rendered {
  /** Undefined for a response with no body. */
  readonly json: unknown
  readonly headers?: Readonly<Record<string, string>> | undefined
}

/** What an operation answers when it succeeds. */
export interface Reply<A> {
  readonly status: number
  readonly ast: SchemaAST.AST | null
  /** The media type of the text that it is, or where there is an `ast`, that it can be in the place of JSON. */
  readonly textType?: string
  /** The other statuses with which it succeeds. One without an `ast` has no body. */
  readonly otherStatuses?: Readonly<Record<number, { readonly description: string; readonly ast?: SchemaAST.AST }>>
  /** A collection has count headers and a default for `max_results`, and can be read by a background job. */
  readonly isCollection: boolean
  render(value: A, place: Place): Rendered | HttpServerResponse.HttpServerResponse
}

export interface JsonReply<A> extends Reply<A> {
  render(value: A, place: Place): Rendered
}

export const json = <A, I>(schema: Schema.Schema<A, I>, status = 200): JsonReply<A> => {
  const ast = SchemaAST.typeAST(schema.ast)
  const write = onFirstCall(() => writerOf(ast))
  return { status, ast, isCollection: false, render: (value, place) => ({ json: write(value, place) }) }
}

export const created = <A, I>(schema: Schema.Schema<A, I>): JsonReply<A> => json(schema, 201)

export const noContent: Reply<unknown> = {
  status: 204,
  ast: null,
  isCollection: false,
  render: () => ({ json: undefined })
}

/** A response that the handler builds itself, such as a stream or a redirect. `like` only documents it. */
export const handmade = (like: Reply<never>): Reply<HttpServerResponse.HttpServerResponse> => ({
  ...like,
  isCollection: false,
  render: (response) => response
})

/** A handmade response that is text and not JSON. */
export const textAs = (textType: string): Reply<HttpServerResponse.HttpServerResponse> =>
  handmade({ ...noContent, status: 200, textType })

export const countHeaders = ({ total, matched, next }: Omit<Page<unknown>, "items">): Rendered["headers"] => ({
  "x-total-count": String(total),
  "x-matched-count": String(matched),
  ...(next !== undefined && { "x-next-cursor": next })
})

/** A page that may go on in batches, for a collection that is too large for memory. */
export interface Listing<A> extends Page<A> {
  readonly more?: Stream.Stream<ReadonlyArray<A>, EngineError> | undefined
}

export const collection = <A, I>(record: Schema.Schema<A, I>): Reply<Listing<A>> => {
  const items = json(Schema.Array(record))
  return {
    ...items,
    isCollection: true,
    render: (page, place) => ({
      ...items.render(page.items, place),
      headers: countHeaders(page)
    })
  }
}

export type Params = Readonly<Record<string, Schema.Schema.AnyNoContext>>
export type ParamValues<P> = { readonly [K in keyof P]: P[K] extends { readonly Type: infer I } ? I : never }

/** One route. Its schemas are in core's terms, and the wire form is derived from them. */
export interface Operation<P = Params, Q = unknown, B = unknown, R = never> {
  readonly method: Method
  /** Below `/api/v2`. `:org` and `:pversion` are read for every operation, and other parameters are listed in `params`. */
  readonly path: `/${string}`
  /** The path is not below `/api/v2` but below the server's root. */
  readonly atRoot?: boolean
  readonly summary: string
  readonly experimental?: boolean
  readonly deprecated?: boolean
  /** The default is true for every method but GET. */
  readonly auditable?: boolean
  /** An open operation needs no credentials, and ignores any that are sent. */
  readonly open?: boolean
  /** Finds the caller of an operation that takes other credentials than an API key or a session. */
  readonly authenticate?: (
    request: HttpServerRequest.HttpServerRequest,
    sourceIp: string | null
  ) => Effect.Effect<Caller, EngineError | ApiError, EngineServices>
  /** The operation changes the draft, so it is refused under `active`, and under a version's number it goes to the draft. */
  readonly editsDraft?: boolean
  /**
   * The operation is about one record. A result that has a `revision` is sent with an ETag, and a write's handler passes
   * the call's `conditions` on to core.
   */
  readonly conditional?: boolean
  readonly params?: P
  readonly query?: Query<Q>
  /** The query string is another system's message, which the handler reads whole. Any parameter may be in it. */
  readonly hasRawQuery?: boolean
  /** How many items a collection gives without `max_results`, where that is not the usual 500. */
  readonly defaultLimit?: number
  /** The version of the policy, for an operation that takes it in the query rather than in the path. */
  versionIn?(query: Q): Version
  readonly body?: Body<B>
  /** What to do with a body that is over the limit. The refusal says so. */
  readonly oversizeAdvice?: string
  /** Room in the memory budget that is set aside first, where the handler reads something large from storage. */
  readonly reservesBytes?: number
  readonly reply: Reply<R>
  /** The wire's names for fields in core's errors. */
  readonly spellings?: Spellings
}

export const operation = <R, P extends Params = Record<never, never>, Q = undefined, B = undefined>(
  declaration: Operation<P, Q, B, R>
): Operation<P, Q, B, R> => declaration

/** Whether a client may ask, with `Prefer: respond-async`, for a background job to read it. */
export const isExportable = ({ method, reply }: Operation): boolean => method === "GET" && reply.isCollection

export const apiPrefix = "/api/v2"

export const fullPath = ({ path, atRoot }: Operation): `/${string}` => (atRoot ? path : `${apiPrefix}${path}`)

export const org = "/orgs/:org"
export const policy = `${org}/sec_policy/:pversion` as const
