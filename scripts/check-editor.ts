// Checks what an editor shows of the Promise API: each operation has a sentence and a short signature of types that can
// be imported, and a mistyped event type does not compile. With --built it reads the declarations that are published.
import { join } from "node:path"
import ts from "typescript"

const longestHover = 250

const root = join(import.meta.dirname, "..")
const entry = join(root, "packages/core", process.argv.includes("--built") ? "dist" : "src", "index.js")
const file = join(root, "probe.ts")

let source = `import { type Engine, firstOrg, type Operations } from ${JSON.stringify(entry)}
declare const operations: Operations
declare const engine: Engine
await engine.events.list(firstOrg, { type: "workload.create" })
// @ts-expect-error
await engine.events.list(firstOrg, { type: "workload.created" })
// @ts-expect-error
engine.events.follow(firstOrg, { types: ["workload.created"] })
for await (const event of engine.events.follow(firstOrg, { types: ["label.create"] })) {
  // @ts-expect-error
  if (event.type === "label.created") break
}
`

const editor = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => ({
    strict: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    types: []
  }),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getScriptFileNames: () => [file],
  getScriptVersion: (name) => (name === file ? String(source.length) : ""),
  getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(name === file ? source : (ts.sys.readFile(name) ?? ""))
})

/** The path of each service and operation, and the names that a program can import. */
const surface = (): { readonly paths: Array<string>; readonly exported: Set<string> } => {
  const program = editor.getProgram()
  const [checker, probe] = [program?.getTypeChecker(), program?.getSourceFile(file)]
  const imported = probe?.statements.find(ts.isImportDeclaration)?.moduleSpecifier
  const module = imported && checker?.getSymbolAtLocation(imported)
  const declared = probe?.statements.find(ts.isVariableStatement)?.declarationList.declarations[0]
  if (!checker || !module || !declared) throw new Error(`${entry} has no types`)
  const membersOf = (service: ts.Symbol): Array<ts.Symbol> => checker.getTypeOfSymbol(service).getProperties()
  const services = checker.getTypeAtLocation(declared).getProperties()
  return {
    paths: services.flatMap((service) => [
      service.name,
      ...membersOf(service).map(({ name }) => `${service.name}.${name}`)
    ]),
    exported: new Set(checker.getExportsOfModule(module).map(({ name }) => name))
  }
}

const { paths, exported } = surface()
const positions = paths.map((path) => (source += `operations.${path}\n`).length - 2)
const standard = new Set([
  "AsyncGenerator",
  "Promise",
  "Readonly",
  "ReadonlyMap",
  "Record",
  "Uint8Array",
  "ArrayBufferLike"
])

const problems = editor
  .getSemanticDiagnostics(file)
  .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, " "))
const lengths: Array<number> = []
for (const [index, path] of paths.entries()) {
  const { displayParts = [], documentation } =
    editor.getQuickInfoAtPosition(file, positions[index] ?? 0, Infinity) ?? {}
  if (!ts.displayPartsToString(documentation).endsWith(".")) problems.push(`${path} has no doc comment`)
  if (!path.includes(".")) continue
  const signature = ts.displayPartsToString(displayParts)
  lengths.push(signature.length)
  if (/\{|Brand</.test(signature) || signature.length > longestHover) {
    problems.push(`${path} shows a type that needs a name: ${signature.replace(/\s+/g, " ").slice(0, longestHover)}`)
    continue
  }
  for (const { kind, text } of displayParts) {
    const isType = ["aliasName", "className", "interfaceName", "localName"].includes(kind)
    if (isType && !exported.has(text) && !standard.has(text))
      problems.push(`${path} shows ${text}, which is not exported`)
  }
}

console.log(`${lengths.length} operations, of which the longest signature has ${Math.max(...lengths)} characters`)
for (const problem of new Set(problems)) console.error(problem)
if (problems.length > 0) process.exitCode = 1
