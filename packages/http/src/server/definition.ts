import { HttpApi, HttpApiEndpoint, type HttpApiError, HttpApiGroup, HttpApiSchema, OpenApi } from "@effect/platform"
import { JSONSchema, Predicate, Schema, SchemaAST } from "effect"
import type { Body } from "../operations/body.js"
import { Problems } from "../operations/bulk.js"
import type { Group, Route } from "../operations/Group.js"
import { fullPath, isExportable, type Operation, type Reply } from "../operations/Operation.js"
import type { Parameter } from "../operations/query.js"
import { release } from "../system/release.js"
import { documented } from "../wire/document.js"
import { alternativesOf, formOf } from "../wire/forms.js"
import { snakeCase } from "../wire/names.js"
import { bodyLimitOf, mebibyte } from "./body-limits.js"

type Endpoint = HttpApiEndpoint.HttpApiEndpoint<string, Operation["method"], never, never, unknown, never, unknown>
type EndpointGroup = HttpApiGroup.HttpApiGroup<string, Endpoint, never>
type Definition = HttpApi.HttpApi<"firebreak", EndpointGroup, HttpApiError.HttpApiDecodeError>

const wireSchema = (ast: SchemaAST.AST): Schema.Schema<unknown> => Schema.make(documented(ast))

const payloadOf = ({ ast, required = [] }: Body<unknown>): Schema.Schema<unknown> => {
  const shape = documented(ast)
  if (required.length === 0 || shape._tag !== "TypeLiteral") return Schema.make(shape)
  const names = new Set<PropertyKey>(required.map(snakeCase))
  const isDefined = (type: SchemaAST.AST): boolean => type._tag !== "UndefinedKeyword"
  const fields = shape.propertySignatures.map((field) => {
    const { name, type } = field
    if (!names.has(name)) return field
    const given = type._tag === "Union" ? SchemaAST.Union.make(type.types.filter(isDefined), type.annotations) : type
    return new SchemaAST.PropertySignature(name, given, false, true, field.annotations)
  })
  return Schema.make(new SchemaAST.TypeLiteral(fields, shape.indexSignatures, shape.annotations))
}

const queryParameters = ({ wireNames, type, description, ast }: Parameter): Array<object> => {
  const values = alternativesOf(ast)
    .flatMap((inner) => alternativesOf(formOf(inner)?.shape.ast ?? inner))
    .map((inner) => (inner._tag === "Literal" ? inner.literal : undefined))
  // A version of the policy is a number or one of a few words.
  const words = type === "integer" ? values.filter((value) => typeof value === "string") : []
  const open = words.length === 0 ? { type } : { anyOf: [{ type: "string", enum: words }, { type }] }
  const schema = values.includes(undefined) ? open : { type, enum: values }
  return wireNames.map((name) => ({ name, in: "query", required: false, schema, ...(description && { description }) }))
}

const pathParameters = (path: string): Array<object> =>
  [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: name === "org" ? "integer" : "string" },
    ...(name === "pversion" && { description: "draft, active, or the number of a version" })
  }))

const isConditionalWrite = ({ conditional, method }: Operation): boolean =>
  conditional === true && (method === "PUT" || method === "DELETE")

const ifMatch = { name: "If-Match", in: "header", required: false, schema: { type: "string" } }

const failures = (operation: Operation): object => {
  const content = { "application/json": { schema: { $ref: "#/components/schemas/Problems" } } }
  const meanings = {
    ...(!operation.open && { 401: "The credentials are missing or wrong", 403: "The caller lacks the permission" }),
    404: "The resource does not exist",
    406: "The input is refused, and nothing has changed",
    ...(isConditionalWrite(operation) && {
      ...(operation.body && { 409: "The write would undo a change that was made after the body's `updated_at`" }),
      412: "The record has changed since the ETag in `If-Match`"
    }),
    ...(operation.body && { 413: `The body is over ${bodyLimitOf(operation) / mebibyte} MiB` }),
    429: "There have been too many such requests. `Retry-After` says when to try again",
    503: "Storage is unavailable, or the server takes no changes for now"
  }
  return Object.fromEntries(Object.entries(meanings).map(([status, description]) => [status, { description, content }]))
}

const asText = (type: string | undefined): object =>
  type === undefined ? {} : { [type]: { schema: { type: "string" } } }

const contentOf = (part: unknown): object =>
  Predicate.hasProperty(part, "content") && Predicate.isRecord(part.content) ? part.content : {}

const asJson = (ast: SchemaAST.AST): object => ({
  "application/json": { schema: JSONSchema.fromAST(documented(ast), { definitions: {}, target: "openApi3.1" }) }
})

const queued: Reply<never>["otherStatuses"] = {
  202: { description: "With `Prefer: respond-async`: `Location` names the job that reads it" }
}

const successes = (operation: Operation, generated: object): object => {
  const { status, textType, otherStatuses } = operation.reply
  const others: NonNullable<typeof otherStatuses> = {
    ...otherStatuses,
    ...(isExportable(operation) ? queued : undefined)
  }
  return {
    [status]: { ...generated, ...(textType && { content: { ...contentOf(generated), ...asText(textType) } }) },
    ...Object.fromEntries(
      Object.entries(others).map(([other, { description, ast }]) => [
        other,
        { description, ...(ast && { content: asJson(ast) }) }
      ])
    )
  }
}

const rawRequest = ({ ast, textType }: Body<unknown>, generated: unknown): object => ({
  required: true,
  content: { ...asText(textType), ...(ast._tag !== "StringKeyword" && contentOf(generated)) }
})

/** Effect gives one `$id` to every schema of any value or of an empty object, and validators refuse an id that recurs. */
const withoutIds = (paths: unknown): unknown =>
  JSON.parse(JSON.stringify(paths, (key, value: unknown) => (key === "$id" ? undefined : value)))

/** The platform lists a 400 that we never answer, and knows nothing of our marks or of parameters that we read ourselves. */
const describe =
  (operation: Operation) =>
  (generated: Readonly<Record<string, unknown>>): Record<string, unknown> => {
    // The platform loses the status of a reply that is a union, so the status is taken from the operation.
    const [, success] = Object.entries(generated["responses"] ?? {}).find(([status]) => status !== "400") ?? []
    return {
      ...generated,
      summary: operation.summary,
      deprecated: operation.deprecated ?? false,
      "x-exposure": operation.experimental ? "experimental" : "stable",
      "x-auditable": operation.auditable ?? operation.method !== "GET",
      security: operation.open ? [] : [{ basic: [] }],
      parameters: [
        ...pathParameters(operation.path),
        ...(operation.query?.parameters.flatMap(queryParameters) ?? []),
        ...(isConditionalWrite(operation) ? [ifMatch] : [])
      ],
      ...(operation.body?.textType && { requestBody: rawRequest(operation.body, generated["requestBody"]) }),
      responses: { ...successes(operation, success), ...failures(operation) }
    }
  }

const endpointOf = ({ name, operation }: Route): Endpoint => {
  const { method, body, reply } = operation
  const success = reply.ast === null ? HttpApiSchema.Empty(reply.status) : wireSchema(reply.ast)
  const endpoint = HttpApiEndpoint.make(method)(name, fullPath(operation))
    .addSuccess(Schema.make<unknown>(success.ast), { status: reply.status })
    .annotate(OpenApi.Transform, describe(operation))
  // The payload's type depends on the method, which is known here only at run time.
  return (
    body === undefined
      ? endpoint
      : (endpoint as HttpApiEndpoint.HttpApiEndpoint<string, "POST">).setPayload(payloadOf(body))
  ) as Endpoint
}

const groupOf = ({ name, routes }: Group): EndpointGroup =>
  routes.map(endpointOf).reduce<EndpointGroup>((group, endpoint) => group.add(endpoint), HttpApiGroup.make(name))

/** The `HttpApi` of the groups, from which the OpenAPI document is made. */
export const define = (groups: ReadonlyArray<Group>): Definition =>
  groups
    .reduce<Definition>((api, group) => api.add(groupOf(group)), HttpApi.make("firebreak"))
    .annotateContext(
      OpenApi.annotations({
        title: "Firebreak",
        version: release,
        description: "The REST API of Firebreak, an open policy engine for host segmentation.",
        transform: (document) => ({
          ...document,
          paths: withoutIds(document["paths"]),
          components: {
            schemas: {
              ...document["components"]?.schemas,
              Problems: JSONSchema.fromAST(Problems.ast, { definitions: {} })
            },
            securitySchemes: { basic: { type: "http", scheme: "basic" } }
          }
        })
      })
    )
