// Builds everything, and writes to tarballs/ the whole distribution, firebreak-VERSION.tgz, and each package by itself.
import "./build.js"
import { mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { root, run } from "./workspace.js"

const folder = join(root, "tarballs")
rmSync(folder, { recursive: true, force: true })
mkdirSync(folder)
const flags = ["--workspaces", "--include-workspace-root", "--ignore-scripts", "--loglevel=warn"]
run("npm", ["pack", ...flags, "--pack-destination", folder])
