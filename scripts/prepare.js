// npm runs this before it packs the repository or installs it elsewhere, and also after an install in the checkout.
// Only the first two need a build: in the checkout, everything runs from source.
import { realpathSync } from "node:fs"
import { sep } from "node:path"
import { root } from "./workspace.js"

const { INIT_CWD = root, npm_command, npm_config_global } = process.env
const isInCheckout = (realpathSync(INIT_CWD) + sep).startsWith(root + sep)
const isLocalInstall = ["install", "ci"].includes(npm_command) && npm_config_global !== "true" && isInCheckout

if (!isLocalInstall) await import("./build.js")
