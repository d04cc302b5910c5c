// Builds the agent into one file that needs only Node, packages/agent/bin/firebreak-agent.cjs, unless that is newer than
// everything it is made from.
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { isOlderThanSources, readJson, root } from "./workspace.js"

const folder = join(root, "packages", "agent")
const [file, systemd] = [join(folder, "bin", "firebreak-agent.cjs"), join(folder, "systemd")]

if (isOlderThanSources(file, [join(folder, "src"), systemd])) {
  // These may have been installed only just now.
  const { build } = await import("esbuild")
  const { noticesOf } = await import("./bundle.js")
  const { effectIndexes, shakable } = await import("./bundle-plugins.js")
  const units = Object.fromEntries(
    readdirSync(systemd).map((name) => [name, readFileSync(join(systemd, name), "utf8")])
  )
  const { outputFiles, metafile } = await build({
    absWorkingDir: folder,
    entryPoints: ["src/main.ts"],
    bundle: true,
    platform: "node",
    target: "node20",
    // Installed, the file has no extension, and early releases of Node 20 run such a file only as CommonJS.
    format: "cjs",
    define: {
      FIREBREAK_BUILT: JSON.stringify({ version: readJson(folder, "package.json").version, units }),
      "import.meta.url": "undefined"
    },
    plugins: [shakable(effectIndexes)],
    write: false,
    metafile: true,
    logLevel: "warning"
  })
  const licences = [
    `Firebreak's agent is under the Apache License 2.0. It holds these packages.`,
    ...noticesOf(folder, Object.values(metafile.outputs))
  ]
  mkdirSync(dirname(file), { recursive: true })
  // A server that is running must never read a part of it.
  const partial = `${file}.${process.pid}`
  writeFileSync(partial, `${outputFiles[0].text}\n${licences.join("\n\n").replace(/^/gm, "// ")}\n`, { mode: 0o755 })
  renameSync(partial, file)
}
