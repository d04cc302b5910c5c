// What a library's bundle holds a copy of. Every other package stays outside, so that the host shares it.
import { basename, isAbsolute, join } from "node:path"

/** These take Node longer to find and link than to run, and no value of theirs reaches a host. */
const helpers =
  /^(@noble\/\w+|csv-parse|csv-stringify|fastest-levenshtein|fflate|ipaddr\.js|saxes|sorted-btree|yaml)(\/|$)/

/**
 * Effect's `Schema` imports all of fast-check, 239 modules that no engine uses. These are `Schema`, the modules whose
 * internals it calls, and the platform's that import it, apart from the docs page's. They keep no state of their own, and
 * a schema is data that any copy reads. The runtime, and all the rest of Effect, is always the host's.
 */
const schemas = /^effect\/(Schema|SchemaAST|ParseResult|JSONSchema|Inspectable|Predicate)$/
const platform = /^@effect\/platform\/(?!HttpApiSwagger|HttpLayerRouter)/

/** Of these the command uses a few modules, and installing them would bring many packages that it never loads. */
const forCommand = /^@effect\/(platform-node|platform-node-shared|opentelemetry)(\/|$)|^@dagrejs\//

/** The packages that an engine or a double loads. */
const withOwnSchemas = new Set(["core", "http", "testing"])

/** Effect's modules import each other by relative paths. The public ones begin with a capital. */
const specifierOf = ({ path, importer }) => {
  if (/^[^./]/.test(path)) return isAbsolute(path) ? null : path
  const isPublic = importer.includes(join("node_modules", "effect", "dist")) && /^[./]+[A-Z]\w*\.js$/.test(path)
  return isPublic ? `effect/${basename(path, ".js")}` : null
}

export const copies = (name) => ({
  name: "copies",
  setup: ({ onResolve }) =>
    onResolve({ filter: /./ }, (request) => {
      const path = specifierOf(request)
      if (path === null || helpers.test(path) || forCommand.test(path)) return null
      if (/^@?effect\//.test(path)) {
        const isCopied = withOwnSchemas.has(name) && (schemas.test(path) || platform.test(path))
        return isCopied ? null : { path, external: true, sideEffects: false }
      }
      // What a copied package imports is copied with it.
      return request.importer.endsWith(".ts") ? { path, external: true } : null
    })
})
