// Installs the dependencies unless they already match the lock file, so that a fresh clone needs no first step.
import { existsSync } from "node:fs"
import { join } from "node:path"
import { readJson, root, run } from "./workspace.js"

// npm writes this list once an install has succeeded.
const record = join(root, "node_modules", ".package-lock.json")
const installed = existsSync(record) ? readJson(record).packages : {}

const isMissing = ([path, { version, optional }]) =>
  path.includes("node_modules/") && !optional && (!(path in installed) || installed[path].version !== version)

if (Object.entries(readJson(root, "package-lock.json").packages).some(isMissing)) {
  console.error("Installing dependencies.")
  // The lock file has the SQLite for Node 20. The one for later releases comes compiled, and needs no second download.
  const sqlite = Number(process.versions.napi) >= 10 ? ["better-sqlite3@13"] : []
  // An outer `npm install --global` or `npm pack --dry-run` would pass its setting down.
  run("npm", [
    "install",
    "--no-save",
    "--include=dev",
    "--no-audit",
    "--no-fund",
    "--global=false",
    "--dry-run=false",
    ...sqlite
  ])
}
