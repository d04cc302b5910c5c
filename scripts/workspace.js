import { spawnSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import { fileURLToPath } from "node:url"

export const root = resolve(fileURLToPath(new URL("..", import.meta.url)))

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"))

/** Every package of the workspace. `name` is its folder's, which is also its name without the scope. */
export const packages = readdirSync(join(root, "packages"))
  .map((name) => ({ name, folder: join(root, "packages", name) }))
  .filter(({ folder }) => existsSync(join(folder, "package.json")))
  .map((entry) => ({ ...entry, manifest: readJson(entry.folder, "package.json") }))

/**
 * Every entry point. `path` follows `firebreak/` or `@firebreak/` in an import. Its module is `source` below packages/,
 * and `file` below dist/.
 */
export const entryPoints = packages.flatMap(({ name, manifest }) =>
  Object.entries(manifest.exports ?? {}).map(([subpath, target]) => ({
    path: name + subpath.slice(1),
    source: join(name, target["firebreak-source"]),
    file: target.default.replace("./dist", name)
  }))
)

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file))

/** Whether a built file is missing, or older than the lock file or than a file in one of the folders. */
export const isOlderThanSources = (built, folders) =>
  [...folders.flatMap(filesIn), join(root, "package-lock.json")].some((file) => changedAt(file) > changedAt(built))

/** Runs a program and fails if it does. Its output goes to stderr, since npm reads the stdout of some scripts. */
export const run = (program, args, options = {}) => {
  // On Windows, npm is a batch file that only a shell can start.
  const shell = process.platform === "win32" && program === "npm"
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], shell, ...options })
  if (status !== 0) throw error ?? new Error(`${program} ${args.join(" ")} failed`)
}
