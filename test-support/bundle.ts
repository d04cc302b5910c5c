import { build, type Plugin } from "esbuild"
import { chmodSync, copyFileSync, mkdtempSync, symlinkSync } from "node:fs"
import { isBuiltin } from "node:module"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { inject } from "vitest"

const inRepository = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url))

const isLeftOut = (name: string) =>
  isBuiltin(name) || /^(better-sqlite3|pg|pg-.*|selfsigned|@peculiar\/x509)$/.test(name)

/** Loads what is left out of the bundle with `require`, because a script can hold no import statement. */
const requireTheRest: Plugin = {
  name: "require-the-rest",
  setup: ({ onResolve, onLoad }) => {
    onResolve({ filter: /^[^./]/ }, ({ path, namespace }) => {
      if (namespace === "required") return { path, external: true }
      return isLeftOut(path) ? { path, namespace: "required" } : null
    })
    onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({ contents: `module.exports = require("${path}")` }))
  }
}

/**
 * Bundles a package's command into one script, which starts several times faster than the source, and gives the
 * arguments with which Node runs it. The script is compiled once, as far as its first process gets: see launch.cjs.
 */
export const bundleCommand = async (name: "cli" | "agent"): Promise<Array<string>> => {
  const folder = mkdtempSync(join(inject("runFolder"), `${name}-`))
  chmodSync(folder, 0o755)
  await build({
    entryPoints: [inRepository(`packages/${name}/src/main.ts`)],
    outfile: join(folder, "src", "bundle.js"),
    bundle: true,
    platform: "node",
    // Only this format allows the top-level await, which the function around it then takes over.
    format: "esm",
    banner: { js: '(async (require, bundleUrl) => { "use strict"' },
    footer: { js: "})" },
    define: { "import.meta.url": "bundleUrl" },
    conditions: ["firebreak-source"],
    plugins: [requireTheRest]
  })
  const launcher = join(folder, "src", "launch.cjs")
  copyFileSync(inRepository("test-support/launch.cjs"), launcher)
  copyFileSync(inRepository(`packages/${name}/package.json`), join(folder, "package.json"))
  symlinkSync(inRepository("packages/console/site"), join(folder, "site"))
  symlinkSync(inRepository("packages/agent/bin"), join(folder, "bin"))
  symlinkSync(inRepository("node_modules"), join(folder, "node_modules"))
  return [
    // These processes end before optimized code would repay its compilation.
    "--no-opt",
    "--min-semi-space-size=16",
    // V8 rejects a cache that was made under other flags, and a server sets this one unless it is given.
    "--heap-growing-percent=50",
    launcher
  ]
}
