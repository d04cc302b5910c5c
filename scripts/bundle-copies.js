// What a library's bundle holds a copy of. Every other package stays outside, so that the host shares it.
import { basename, join } from "node:path"
import { fileURLToPath } from "node:url"

/** These take Node longer to find and link than to run, and no value of theirs reaches a host. */
const helpers = /^(@noble\/\w+|csv-parse|csv-stringify|fastest-levenshtein|fflate|ipaddr\.js|saxes|sorted-btree|yaml)(\/|$)/

/**
 * Effect's `Schema` imports all of fast-check, 239 modules that no engine uses. These are `Schema`, the modules whose
 * internals it calls, and the platform's that import it, apart from the docs page's. They keep no state of their own, and
 * a schema is data that any copy reads. The runtime, and all the rest of Effect, is always the host's.
 */
const schemas = /^effect\/(Schema|SchemaAST|ParseResult|JSONSchema|Inspectable)$/
const platform = /^@effect\/platform\/(?!HttpApiSwagger|HttpLayerRouter)/

/** The packages that an engine or a double loads. */
const withOwnSchemas = new Set(["core", "http", "testing"])

const isIn = (name, file) => file.includes(join("node_modules", name, "dist"))

export const copies = (name) => ({
  name: "copies",
  setup: ({ onResolve }) => {
    const isCopied = (path) => withOwnSchemas.has(name) && (schemas.test(path) || platform.test(path))
    const fromEffect = (path) =>
      isCopied(path)
        ? { path: fileURLToPath(import.meta.resolve(path)), sideEffects: false }
        : { path, external: true, sideEffects: false }

    onResolve({ filter: /^@?effect\// }, ({ path }) => fromEffect(path))
    // Effect's modules import each other by relative paths. The public ones begin with a capital.
    onResolve({ filter: /^\.[./]*\/[A-Z]\w*\.js$/ }, ({ path, importer }) =>
      isIn("effect", importer) ? fromEffect(`effect/${basename(path, ".js")}`) : null
    )
    onResolve({ filter: /^[^./]/ }, ({ path, importer }) =>
      importer.endsWith(".ts") && !helpers.test(path) ? { path, external: true } : null
    )
  }
})
