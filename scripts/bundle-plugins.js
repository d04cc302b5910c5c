// Rewrites of the source on its way into a bundle. None changes what it does.
import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import ts from "typescript"
import { entryPoints, root } from "./workspace.js"

const parse = (path) => ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true)

/** The modules of an Effect package are the names in its index. The few functions there are those of `Function`. */
const fromEffect = (index) => (name, alias) =>
  /^[A-Z]/.test(name)
    ? `import * as ${alias} from "${index}/${name}"`
    : `import { ${name} as ${alias} } from "effect/Function"`

/** `import { Effect } from "effect"` loads every module of Effect, and esbuild cannot shake it. */
export const effectIndexes = new Map(
  ["effect", "@effect/platform", "@effect/platform-node", "@effect/sql"].map((index) => [index, fromEffect(index)])
)

const fromWorkspace = (path) => {
  const homes = new Map(
    parse(path)
      .statements.filter((statement) => ts.isExportDeclaration(statement) && statement.moduleSpecifier)
      .flatMap(({ exportClause, moduleSpecifier }) =>
        (exportClause?.elements ?? []).map(({ name, propertyName = name }) => [
          name.text,
          [propertyName.text, join(dirname(path), moduleSpecifier.text)]
        ])
      )
  )
  return (name, alias) => {
    const [original, file] = homes.get(name) ?? [name, path]
    return `import { ${original} as ${alias} } from ${JSON.stringify(file)}`
  }
}

/** esbuild puts all that is imported through one index in one chunk, which each command would then load whole. */
export const coreIndexes = new Map(
  entryPoints
    .filter(({ path }) => path.split("/")[0] === "core")
    .map(({ path, source }) => [`@firebreak/${path}`, fromWorkspace(join(root, "packages", source))])
)

/** Imports each name from the module that has it. */
const pastIndex = (statement, indexes) => {
  const importOf = ts.isImportDeclaration(statement) && indexes.get(statement.moduleSpecifier.text)
  if (!importOf || statement.importClause.isTypeOnly) return []
  const names = statement.importClause.namedBindings.elements.filter(({ isTypeOnly }) => !isTypeOnly)
  return [[statement, names.map(({ name, propertyName = name }) => importOf(propertyName.text, name.text)).join(";")]]
}

const isDestructured = ({ parent }) => ts.isVariableDeclaration(parent) && !ts.isIdentifier(parent.name)

const isInert = (node) => ts.isFunctionLike(node) || ts.isLiteralExpression(node) || ts.isIdentifier(node)

const awaits = (node) => ts.isAwaitExpression(node) || (!ts.isFunctionLike(node) && ts.forEachChild(node, awaits))

/** What a declaration computes when its module loads. */
const computedBy = (statement) => {
  if (ts.isVariableStatement(statement)) return statement.declarationList.declarations.map((it) => it.initializer)
  if (!ts.isClassDeclaration(statement)) return []
  const parent = statement.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)
  const statics = statement.members.filter((it) => ts.getCombinedModifierFlags(it) & ts.ModifierFlags.Static)
  return [parent?.types[0].expression, ...statics.map((it) => it.initializer)]
}

const pure = (code) => `/* @__PURE__ */ (() => ${code})()`

const namesIn = (binding) =>
  ts.isIdentifier(binding) ? [binding.text] : binding.elements.flatMap(({ name }) => (name ? namesIn(name) : []))

/** No bundler drops a destructuring, so each of its names gets a declaration of its own. */
const takenApart = (declaration) => {
  const [names, whole] = [namesIn(declaration.name), `parts${declaration.pos}`]
  const parts = names.map((name) => `${name} = ${pure(`${whole}.${name}`)}`)
  return [`${whole} = ${pure(`{ const ${declaration.getText()}; return { ${names.join()} } }`)}`, ...parts].join()
}

/** Tells bundlers, ours and the host's, that a schema or a service which nothing uses need not be made. */
const markedPure = (statement) =>
  computedBy(statement)
    .filter((node) => node !== undefined && (isDestructured(node) || !isInert(node)) && !awaits(node))
    .map((node) =>
      isDestructured(node) ? [node.parent, takenApart(node.parent)] : [node, pure(`(${node.getText()})`)]
    )

/** `files` is a pattern of the paths to rewrite. */
export const shakable = (indexes, files = /\.ts$/) => ({
  name: "shakable",
  setup: ({ onLoad }) =>
    onLoad({ filter: files }, ({ path }) => {
      const source = parse(path)
      const contents = source.statements
        .flatMap((statement) => [...pastIndex(statement, indexes), ...markedPure(statement)])
        .reduceRight((text, [node, edit]) => text.slice(0, node.getStart()) + edit + text.slice(node.end), source.text)
      return { contents, loader: "ts" }
    })
})
