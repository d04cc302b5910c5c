import { openApiDocument } from "@firebreak/http"
import { Ajv2020 } from "ajv/dist/2020.js"
import { JSONSchema, SchemaAST } from "effect"
import { groups } from "../../src/groups.js"
import { fullPath } from "../../src/operations/Operation.js"
import { documented } from "../../src/wire/document.js"
import { expand, type Row } from "../access/table.js"

const document = openApiDocument()
const operations = groups.flatMap(({ routes }) => routes.map(({ operation }) => operation))

/** The document calls a parameter text even where that text is JSON or an href, so its shape is read off the operation. */
const parameterOf = ({ wireNames, ast }) => {
  const holder = new SchemaAST.TypeLiteral([new SchemaAST.PropertySignature("it", documented(ast), true, true)], [])
  return { names: wireNames, schema: JSONSchema.fromAST(holder, { definitions: {} }).properties.it }
}

/** A row of the route table, which has a request that is known to work, with the route's schemas. */
export const routeOf = (row: Row) => {
  const operation = operations.find(({ method, path }) => `${method} ${path}` === expand(row.route))
  const { method, query } = operation
  const path = fullPath(operation)
  const { requestBody, responses } = document.paths[path.replace(/:(\w+)/g, "{$1}")][method.toLowerCase()]
  const schema = requestBody?.content["application/json"]?.schema
  return { ...row, method, path, responses, schema, parameters: query?.parameters.map(parameterOf) ?? [] }
}

export type Route = ReturnType<typeof routeOf>

const ajv = new Ajv2020({ strict: false, validateFormats: false, validateSchema: false, code: { optimize: false } })
const validators = new Map()

/** How a value differs from a schema of the document, if it does. */
export const mismatch = (schema: object, value: unknown) => {
  if (!validators.has(schema)) validators.set(schema, ajv.compile({ ...schema, components: document.components }))
  const validate = validators.get(schema)
  return validate(value) ? undefined : ajv.errorsText(validate.errors)
}

/** What is wrong with an answer, whatever the request was. */
export const flawIn = ({ responses }: Route, { status, headers, text, body }) => {
  // Once a request has switched logins to a directory, this is the right answer of a double that reaches none.
  if (status === 503 && body[0].token === "directory_unavailable") return undefined
  if (status >= 500) return "the server failed"
  if (status >= 400) return body?.[0]?.token && body[0].message ? undefined : "the refusal names no cause"
  if (!(status in responses)) return "the status is not documented"
  const { content } = responses[status]
  if (text === "" && content === undefined) return undefined
  const type = headers.get("content-type")?.split(";")[0]
  if (content?.[type] === undefined) return `the type ${type} is not documented`
  return mismatch(content[type].schema, body === undefined ? text : body)
}
