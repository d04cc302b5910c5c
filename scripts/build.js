// Builds each package, then gathers them all in dist/ as the one package `firebreak`, since that is all that a git URL
// installs.
import "./build-console.js"
import "./build-agent.js"
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join, posix } from "node:path"
import { entryPoints, packages, readJson, root } from "./workspace.js"

const dist = join(root, "dist")
const distribution = readJson(root, "package.json")

for (const { manifest } of packages) {
  for (const field of ["dependencies", "optionalDependencies", "peerDependencies"]) {
    for (const name of Object.keys(manifest[field] ?? {})) {
      if (!name.startsWith("@firebreak/") && !(name in distribution[field])) {
        throw new Error(`${manifest.name} needs ${name}, so the root package.json must list it in ${field}`)
      }
    }
  }
}

// The compiler may have been installed only just now.
const { compile } = await import("./compile.js")
compile()
await (await import("./bundle.js")).bundle()

rmSync(dist, { recursive: true, force: true })
for (const { name, folder } of packages) cpSync(join(folder, "dist"), join(dist, name), { recursive: true })

cpSync(join(root, "packages", "console", "site"), join(dist, "site"), { recursive: true })
cpSync(join(root, "packages", "agent", "bin"), join(dist, "bin"), { recursive: true })

const workspaceImport = /\b(from |import |import\()"@firebreak\//g
const isModule = (file) => /\.(js|d\.ts)$/.test(file) && !file.startsWith("site")
for (const file of readdirSync(dist, { recursive: true }).filter(isModule)) {
  writeFileSync(join(dist, file), readFileSync(join(dist, file), "utf8").replace(workspaceImport, '$1"firebreak/'))
}

// One pattern in the root's `exports` leads here, so a new package or entry point needs no edit there.
for (const { path, file } of entryPoints) {
  const stub = join(dist, "exports", path)
  const source = `export * from "${posix.relative(posix.dirname(`exports/${path}`), file)}"\n`
  mkdirSync(dirname(stub), { recursive: true })
  for (const extension of [".js", ".d.ts"]) writeFileSync(stub + extension, source)
}

for (const file of Object.values(distribution.bin)) chmodSync(join(root, file), 0o755)
