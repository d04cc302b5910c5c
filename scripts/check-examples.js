// Runs the commands of the README and of the tutorial as they are typed, and compares what they print with what the page
// shows. The commands above a page's first section are left out. The server takes port 8443.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, openSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { root } from "./workspace.js"

const blocks = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))].map(([, block]) => block).join("")

/** What some commands print, on either stream. */
const run = async (commands) => {
  const folder = mkdtempSync(join(tmpdir(), "firebreak-examples-"))
  const log = join(folder, "output")
  const output = openSync(log, "a")
  const shell = spawn("sh", ["-c", commands], {
    cwd: root,
    env: { ...process.env, TMPDIR: folder },
    stdio: ["ignore", output, output],
    timeout: 600_000,
    // The server outlives the shell, so they get a process group that can be stopped whole.
    detached: true
  })
  await once(shell, "exit")
  const printed = readFileSync(log, "utf8")
  process.kill(-shell.pid, "SIGKILL")
  rmSync(folder, { recursive: true, maxRetries: 5 })
  return printed
}

/** A text without what differs from run to run: its times, and the widths of its columns. */
const steady = (text) => text.replace(/\d{4}-\d\d-\d\d( \d\d:\d\d)?/g, "").replace(/ +/g, " ")

for (const page of ["README.md", "docs/tutorial.md"]) {
  const text = readFileSync(join(root, page), "utf8")
  const sections = text.slice(text.indexOf("\n## "))
  const shown = blocks(sections, "text").split("\n").filter(Boolean)
  if (shown.length === 0) throw new Error(`${page} shows no output`)

  const printed = await run(blocks(sections, "sh"))
  const lines = steady(printed)
  let from = 0
  for (const line of shown) {
    from = lines.indexOf(steady(line), from)
    if (from === -1) throw new Error(`The commands of ${page} did not print:\n${line}\n\nThey printed:\n${printed}`)
  }
  console.log(`The commands of ${page} work as typed.`)
}
