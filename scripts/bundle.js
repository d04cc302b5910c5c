// Replaces the modules in each package's dist/ with a few bundles. Node takes about a millisecond to find and link a
// module, and core alone has hundreds. The declarations stay as they are.
import { build } from "esbuild"
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, join, posix, resolve } from "node:path"
import { copies } from "./bundle-copies.js"
import { coreIndexes, effectIndexes, shakable } from "./bundle-plugins.js"
import { packages, readJson } from "./workspace.js"

/** The licence of each package of which a bundle holds code. */
export const noticesOf = (folder, outputs) => {
  const held = outputs.flatMap(({ inputs }) => Object.keys(inputs))
  const roots = new Set(held.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []))
  return [...roots].sort().map((path) => {
    const root = resolve(folder, path)
    const { name, version, license, author } = readJson(root, "package.json")
    const licence = readdirSync(root).find((file) => /^licen[cs]e/i.test(file))
    const text = licence ? readFileSync(join(root, licence), "utf8") : `${license}, by ${author}\n`
    return `${name} ${version}\n\n${text}`
  })
}

/** esbuild makes a chunk for each `import()` that it has read, even in code that it then left out. */
const chunksInUse = (outputs, entryPoints) => {
  const used = new Set(Object.keys(outputs).filter((file) => entryPoints.includes(outputs[file].entryPoint)))
  for (const file of used) for (const { path, external } of outputs[file].imports) if (!external) used.add(path)
  return used
}

const write = async (folder, outdir, entryPoints, options) => {
  const { metafile } = await build({
    absWorkingDir: folder,
    entryPoints,
    outbase: "src",
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    target: "es2023",
    metafile: true,
    logLevel: "warning",
    ...options
  })
  const { outputs } = metafile
  const used = chunksInUse(
    outputs,
    entryPoints.map((file) => posix.normalize(file))
  )
  for (const file of Object.keys(outputs)) if (!used.has(file)) rmSync(resolve(folder, file))
  const notices = noticesOf(
    folder,
    [...used].map((file) => outputs[file])
  )
  if (notices.length > 0) writeFileSync(join(outdir, "licenses.txt"), notices.join("\n\n"))
}

/** A module with a library that runs code as it loads gets a chunk of its own, which a host's bundler can leave out. */
const chunkRoots = (folder) =>
  readdirSync(join(folder, "src"), { recursive: true })
    .map((file) => join("src", file))
    .filter(
      (file) =>
        file.endsWith(".ts") &&
        /from "(csv-|fflate|ipaddr|saxes|sorted-btree|yaml)/.test(readFileSync(join(folder, file), "utf8"))
    )

const forNode = {
  platform: "node",
  // The CommonJS packages in a bundle require Node's own modules.
  banner: {
    js: 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);'
  }
}

const bundleLibrary = (folder, outdir, entryPoints, options) =>
  write(folder, outdir, entryPoints, {
    entryPoints: [...entryPoints, ...chunkRoots(folder)],
    platform: "neutral",
    mainFields: ["module", "main"],
    plugins: [copies(basename(folder)), shakable(effectIndexes, /\.ts$|node_modules.(effect|@noble)\W/)],
    ...options
  })

/**
 * A command that only asks a server holds the little that it uses of Effect and of core, and so loads no package.
 * The others are a library beside it, `local.js`.
 */
const bundleCommand = async (folder, outdir) => {
  await bundleLibrary(folder, outdir, ["src/local.ts"], forNode)
  await write(folder, outdir, ["src/main.ts"], {
    ...forNode,
    conditions: ["firebreak-source"],
    external: ["./local.js"],
    plugins: [shakable(new Map([...effectIndexes, ...coreIndexes]))]
  })
}

/** Bundles the package of this name into a folder. */
export const bundlePackage = (wanted, outdir) => {
  const { folder, manifest } = packages.find(({ name }) => name === wanted)
  if (wanted === "cli") return bundleCommand(folder, outdir)
  const sources = Object.values(manifest.exports).map((target) => target["firebreak-source"])
  return bundleLibrary(folder, outdir, sources.filter(Boolean))
}

export const bundle = async () => {
  for (const { name, folder, manifest } of packages) {
    if (name !== "cli" && manifest.exports === undefined) continue
    const dist = join(folder, "dist")
    for (const file of readdirSync(dist, { recursive: true })) if (file.endsWith(".js")) rmSync(join(dist, file))
    await bundlePackage(name, dist)
  }
}
