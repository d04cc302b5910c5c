import type { Conditions, OrgId, Page, Patch, Version } from "@firebreak/core"
import { type Id, mapPage, patchOf, queries } from "@firebreak/core/internal"
import { Effect, Schema } from "effect"
import { body, type Body, type BodyOptions } from "./body.js"
import type { Call, Handled } from "./Group.js"
import { collection, created, json, noContent, type Operation, policy } from "./Operation.js"
import { query, type Query } from "./query.js"

interface ResourceSpec<I extends Id, Q, Input, Fields, R, Wire, Parents> extends BodyOptions<Input> {
  /** The collection's path. One below `policy` is provisionable. */
  readonly path: `/${string}`
  /** The resource in a sentence, such as "an IP list", and its plural. */
  readonly nouns: readonly [one: string, many: string]
  readonly experimental?: boolean
  readonly id: Schema.Schema<I>
  /** The parameters of the path, for a resource that lives inside another. */
  readonly parents?: Parents
  readonly query: Query<Q>
  readonly input: Schema.Schema<Fields, Input>
  readonly record: Schema.Schema<R, Wire>
}

const readOptions = query(Schema.Struct({ usage: Schema.optional(Schema.Boolean) }))
type ReadOptions = { readonly usage?: boolean | undefined }
const noReadOptions = query<ReadOptions>(Schema.Struct({}))

type One<I, Parents> = Parents & { readonly id: Schema.Schema<I> }

export type ResourceApi<I, Q, Input, R, Parents = Record<never, never>> = {
  readonly list: Operation<Parents, Q, undefined, Page<R>>
  readonly get: Operation<One<I, Parents>, ReadOptions, undefined, R>
  readonly create: Operation<Parents, undefined, Input, R>
  readonly update: Operation<One<I, Parents>, undefined, Patch<Input>, unknown>
  readonly delete: Operation<One<I, Parents>, undefined, undefined, unknown>
}

/** The bodies with which a resource is created and changed. */
export const bodiesOf = <Input, Fields>(
  spec: BodyOptions<Input> & { readonly input: Schema.Schema<Fields, Input>; readonly record: Schema.Schema.Any }
): { readonly create: Body<Input>; readonly update: Body<Patch<Input>> } => {
  const echoes = [spec.record, ...(spec.echoes ?? [])]
  return { create: body(spec.input, { ...spec, echoes }), update: body(patchOf(spec.input), { echoes }) }
}

/** The five operations that nearly every resource has. */
export const resourceApi = <I extends Id, Q, Input, Fields, R, Wire, Parents extends object = Record<never, never>>(
  spec: ResourceSpec<I, Q, Input, Fields, R, Wire, Parents>
): ResourceApi<I, Q, Input, R, Parents> => {
  const {
    path,
    nouns: [one, many],
    experimental = false,
    parents,
    id,
    record
  } = spec
  const all = { path, experimental, params: parents }
  const single = {
    path: `${path}/:id` as const,
    experimental,
    conditional: true,
    params: Object.assign({ id }, parents)
  }
  const editsDraft = path.startsWith(policy)
  const bodies = bodiesOf(spec)
  const hasUsage = spec.query.parameters.some(({ name }) => name === "usage")
  return {
    list: { ...all, method: "GET", summary: `List ${many}`, query: spec.query, reply: collection(record) },
    get: {
      ...single,
      method: "GET",
      summary: `Get ${one}`,
      query: hasUsage ? readOptions : noReadOptions,
      reply: json(record)
    },
    create: {
      ...all,
      method: "POST",
      summary: `Create ${one}`,
      editsDraft,
      body: bodies.create,
      reply: created(record)
    },
    update: { ...single, method: "PUT", summary: `Change ${one}`, editsDraft, body: bodies.update, reply: noContent },
    delete: { ...single, method: "DELETE", summary: `Delete ${one}`, editsDraft, reply: noContent }
  }
}

type At = { readonly version?: Version }

interface ResourceService<I, Q, Input, S> {
  readonly list: (orgId: OrgId, query: Q & At) => Handled<Page<S>>
  readonly get: (orgId: OrgId, id: I, options: ReadOptions & At) => Handled<S>
  readonly create: (orgId: OrgId, input: Input) => Handled<S>
  readonly delete: (orgId: OrgId, id: I, conditions?: Conditions) => Handled<unknown>
}

type OneCall<I, Q = undefined, B = undefined> = Call<{ readonly id: I }, Q, B>

interface FixedResourceHandlers<I, Q, Input, R> {
  readonly list: (call: Call<unknown, Q, undefined>) => Handled<Page<R>>
  readonly get: (call: OneCall<I, ReadOptions>) => Handled<R>
  readonly create: (call: Call<unknown, undefined, Input>) => Handled<R>
  readonly delete: (call: OneCall<I>) => Handled<unknown>
}

/** Only a provisionable resource is read at a version, and the draft is the default there. */
const at = ({ version }: Call): At => (version === "draft" ? {} : { version })

/** The handlers of a resource that has no update. `present` gives a record the fields that it has only on the wire. */
export const fixedResourceHandlers = <I, Q, Input, S, R>(
  service: Handled<ResourceService<I, Q, Input, S>>,
  present: (record: S) => R
): FixedResourceHandlers<I, Q, Input, R> => ({
  list: (call) =>
    Effect.flatMap(service, ({ list }) => list(call.orgId, { ...call.query, ...at(call) })).pipe(
      Effect.map((page) => mapPage(page, present))
    ),
  get: (call) =>
    Effect.flatMap(service, ({ get }) => get(call.orgId, call.params.id, { ...call.query, ...at(call) })).pipe(
      Effect.map(present)
    ),
  create: (call) => Effect.flatMap(service, ({ create }) => create(call.orgId, call.body)).pipe(Effect.map(present)),
  delete: (call) =>
    Effect.flatMap(service, (operations) => operations.delete(call.orgId, call.params.id, call.conditions))
})

export const resourceHandlers = <I, Q, Input, S, R>(
  service: Handled<
    ResourceService<I, Q, Input, S> & {
      readonly update: (orgId: OrgId, id: I, patch: Patch<NoInfer<Input>>, conditions?: Conditions) => Handled<unknown>
    }
  >,
  present: (record: S) => R
): FixedResourceHandlers<I, Q, Input, R> & {
  readonly update: (call: OneCall<I, undefined, Patch<Input>>) => Handled<unknown>
} => ({
  ...fixedResourceHandlers(service, present),
  update: (call) =>
    Effect.flatMap(service, ({ update }) => update(call.orgId, call.params.id, call.body, call.conditions))
})

/** The specification caps two lists, whatever `max_results` says. Clients ask for more and do not notice the cut. */
export const capped = <C extends Call<unknown, { readonly limit?: number | undefined }>>(call: C): C =>
  !call.strictSpec || call.isExport
    ? call
    : { ...call, query: { ...call.query, limit: Math.min(call.query.limit ?? defaultLimit, defaultLimit) } }

export const defaultLimit = 500

/** The query of a list that has no filters. */
export const unfiltered = query(queries.unfiltered)

/** The query of a resource that has no filters. */
export const paged = query(queries.paged)

/** Pages a list that is already whole. */
export const pageOf = <A>(items: ReadonlyArray<A>, { limit }: { readonly limit?: number | undefined }): Page<A> => ({
  items: items.slice(0, limit),
  total: items.length,
  matched: items.length
})
