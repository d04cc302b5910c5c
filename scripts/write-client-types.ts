// Writes the REST client's routes, and its types from the OpenAPI document. With --check it only says whether they are current.
import { openApiDocument } from "@firebreak/http"
import { String as Text } from "effect"
import { groups as routeGroups } from "../packages/http/src/groups.js"
import type { Route } from "../packages/http/src/operations/Group.js"
import { fullPath } from "../packages/http/src/operations/Operation.js"
import { writeGenerated } from "./generated.js"

interface JsonSchema {
  readonly $ref?: string
  /** A reference with a description of its own is wrapped in this. */
  readonly allOf?: readonly [JsonSchema]
  readonly type?: string
  readonly enum?: ReadonlyArray<unknown>
  readonly anyOf?: ReadonlyArray<JsonSchema>
  readonly items?: JsonSchema | false
  readonly properties?: Readonly<Record<string, JsonSchema>>
  readonly required?: ReadonlyArray<string>
  readonly additionalProperties?: JsonSchema | boolean
}

interface Content {
  readonly content?: Readonly<Record<string, { readonly schema: JsonSchema }>>
}

interface Operation {
  readonly operationId: string
  readonly summary: string
  readonly parameters: ReadonlyArray<{ readonly name: string; readonly in: string; readonly schema: JsonSchema }>
  readonly requestBody?: Content
  readonly responses: Readonly<Record<string, Content>>
}

const document: {
  readonly paths: Readonly<Record<string, Readonly<Record<string, Operation>>>>
  readonly components: { readonly schemas: Readonly<Record<string, JsonSchema>> }
} = JSON.parse(JSON.stringify(openApiDocument()))

/** Each large shape is declared once, under the name of the first place that has it. */
const namesByShape = new Map<string, string>()

const declared = (shape: string, wanted: string): string => {
  if (shape.length < 80) return shape
  const taken = new Set(namesByShape.values())
  let name = namesByShape.get(shape)
  for (let serial = 1; name === undefined; serial++) {
    const candidate = serial === 1 ? wanted : `${wanted}${serial}`
    if (!taken.has(candidate)) name = candidate
  }
  namesByShape.set(shape, name)
  return name
}

const primitives: Readonly<Record<string, string>> = {
  string: "string",
  integer: "number",
  number: "number",
  boolean: "boolean",
  null: "null"
}

const pascal = (name: string): string => Text.capitalize(name.replace(/[\W_]+(.?)/g, (_, next) => next.toUpperCase()))

const objectOf = ({ properties = {}, required = [], additionalProperties: rest }: JsonSchema, name: string): string => {
  const fields = Object.entries(properties).map(
    ([key, value]) => `${JSON.stringify(key)}${required.includes(key) ? "" : "?"}: ${typeOf(value, name + pascal(key))}`
  )
  if (fields.length > 0) return declared(`{ ${fields.join("; ")} }`, name)
  return `Record<string, ${typeof rest === "object" ? typeOf(rest, name) : "unknown"}>`
}

const typeOf = (schema: JsonSchema, name: string): string => {
  if (schema.$ref) return typeOf(document.components.schemas[schema.$ref.split("/").at(-1) ?? ""] ?? {}, name)
  if (schema.allOf) return typeOf(schema.allOf[0], name)
  if (schema.enum) return declared(schema.enum.map((value) => JSON.stringify(value)).join(" | "), name)
  if (schema.anyOf) return [...new Set(schema.anyOf.map((member) => typeOf(member, name)))].join(" | ")
  if (schema.type === "array") return `ReadonlyArray<${typeOf(schema.items || {}, name)}>`
  return schema.type === "object" ? objectOf(schema, name) : (primitives[schema.type ?? ""] ?? "unknown")
}

const schemaIn = ({ content = {} }: Content = {}): JsonSchema | undefined => Object.values(content)[0]?.schema

const membersOf = ({ operationId, parameters, requestBody, responses }: Operation): Array<string> => {
  const name = pascal(operationId)
  const inPath = parameters.filter((parameter) => parameter.in === "path")
  const inQuery = parameters.filter((parameter) => parameter.in === "query")
  const query = { type: "object", properties: Object.fromEntries(inQuery.map((each) => [each.name, each.schema])) }
  const body = schemaIn(requestBody)
  const reply = schemaIn(Object.values(responses)[0])
  const orNothing = "204" in responses ? " | undefined" : ""
  const isBodyOptional = body?.type !== "array" && body?.type !== "string" && !body?.required?.length
  return [
    inPath.length > 0 && `params?: Params<${inPath.map((each) => JSON.stringify(each.name)).join(" | ")}>`,
    inQuery.length > 0 && `query?: ${typeOf(query, `${name}Query`)}`,
    body !== undefined && `body${isBodyOptional ? "?" : ""}: ${typeOf(body, `${name}Body`)}`,
    `reply: ${reply === undefined ? "void" : typeOf(reply, `${name}Reply`) + orNothing}`
  ].filter((member) => member !== false)
}

const groups = new Map<string, Array<string>>()
for (const operation of Object.values(document.paths).flatMap(Object.values<Operation>)) {
  const [group = "", name] = operation.operationId.split(".")
  const entry = `/** ${operation.summary} */\n${name}: { ${membersOf(operation).join("; ")} }`
  groups.set(group, [...(groups.get(group) ?? []), entry])
}

const types = [
  "type Params<Name extends string> = { [N in Name]?: string | number }",
  "/** The input and the reply of each operation, as they are on the wire. */\nexport interface ApiOperations {" +
    [...groups].map(([group, entries]) => `${Text.snakeToCamel(group)}: {\n${entries.join("\n")}\n}`).join("\n") +
    "}",
  ...[...namesByShape].map(([shape, name]) => `type ${name} = ${shape}`)
]

const entryOf = ({ name, operation }: Route): string => {
  const isPaged = operation.query?.parameters.some((parameter) => parameter.name === "cursor")
  const traits = isPaged ? ["paged"] : operation.body?.textType ? ["text"] : []
  return `${name}: ${JSON.stringify([operation.method, fullPath(operation), ...traits])}`
}

const table = routeGroups.map(({ name, routes }) => `${Text.snakeToCamel(name)}: {\n${routes.map(entryOf).join()}}`)
const routes = [
  'import type { Route } from "./Route.js"',
  `export const routes: Readonly<Record<string, Readonly<Record<string, Route>>>> = {\n${table.join()}}`
]

for (const [name, parts] of Object.entries({ operations: types, routes })) {
  const file = `packages/client/src/${name}.generated.ts`
  const source = ["// Generated from the API by `npm run client-types`. Do not edit.", ...parts].join("\n\n")
  await writeGenerated(file, source, "npm run client-types")
}
