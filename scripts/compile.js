import { rmSync } from "node:fs"
import { dirname, join, resolve, sep } from "node:path"
import ts from "typescript"
import { entryPoints, packages, readJson, root } from "./workspace.js"

const packagesFolder = join(root, "packages")
const packageOf = (file) => packages.find(({ folder }) => resolve(file).startsWith(join(folder, "src") + sep))

/**
 * Writes each package's dist/, without checking types. Only the modules that an entry point's types lead to get
 * declarations, so an internal module may infer types that another package does not export.
 */
export const compile = () => {
  const compilerOptions = { noEmit: false, noCheck: true, declaration: true, rootDir: "packages" }
  const config = { ...readJson(root, "tsconfig.json"), include: ["packages/*/src"] }
  Object.assign(config.compilerOptions, compilerOptions)
  const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, root)

  const destination = (file) =>
    resolve(file).replace(join(packageOf(file).folder, "src"), (src) => join(src, "..", "dist"))
  for (const { folder } of packages) rmSync(join(folder, "dist"), { recursive: true, force: true })

  const emit = (program, file, write) => {
    const { diagnostics } = program.emit(file && program.getSourceFile(file), (output, text) => {
      ts.sys.writeFile(destination(output), text)
      write?.(text)
    })
    const host = { getCurrentDirectory: () => root, getCanonicalFileName: (name) => name, getNewLine: () => "\n" }
    if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, host))
  }

  const scripts = ts.createProgram(fileNames, { ...options, declaration: false })
  emit(scripts)

  const host = { ...ts.createCompilerHost(options), getSourceFile: (file) => scripts.getSourceFile(file) }
  const declarations = ts.createProgram(fileNames, { ...options, emitDeclarationOnly: true }, host)
  const reached = new Set(entryPoints.map(({ source }) => join(packagesFolder, source)))
  for (const file of reached) {
    emit(declarations, file, (text) => {
      // The scan misses `export * as name from`.
      const { importedFiles } = ts.preProcessFile(text.replace(/^export \* as \w+ /gm, "export * "))
      for (const { fileName } of importedFiles) {
        if (!fileName.startsWith(".")) continue
        const imported = resolve(dirname(file), fileName).replace(/\.js$/, ".ts")
        if (packageOf(imported) !== packageOf(file)) {
          throw new Error(`The types of ${file} need ${imported}, which no entry point exports. Add an annotation.`)
        }
        reached.add(imported)
      }
    })
  }
}
