import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { scratchFolder } from "../../../../test-support/folder.js"

/** Puts shell lines in the place of an agent's transactions. In them `$nft` is the real program, and `$here` a folder. */
export const shimTransactions = (...lines: Array<string>) => {
  const here = scratchFolder()
  const nft = execFileSync("sh", ["-c", "command -v nft"], { encoding: "utf8" }).trim()
  const script = [
    "#!/bin/sh",
    `nft=${nft} here=${here}`,
    `case "$*" in *--file*) ;; *) exec $nft "$@" ;; esac`,
    ...lines
  ]
  writeFileSync(join(here, "nft"), script.join("\n"), { mode: 0o755 })
  return { here, env: { PATH: `${here}:${process.env.PATH}` } }
}
