// Runs the README's commands as they are typed, and compares what they print with what it shows. A block of commands
// counts when a block of output follows it. The servers take ports 8443 and 8444, and their data goes in a temporary folder.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, openSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { root } from "./workspace.js"

const readme = readFileSync(join(root, "README.md"), "utf8")
const examples = [...readme.matchAll(/```sh\n([^`]*)```\n\n```text\n([^`]*)```/g)]
if (examples.length === 0) throw new Error("The README has no commands with their output")

const folder = mkdtempSync(join(tmpdir(), "firebreak-readme-"))
const log = join(folder, "output")
const output = openSync(log, "a")
const shell = spawn("sh", ["-c", examples.map(([, commands]) => commands).join("")], {
  cwd: root,
  env: { ...process.env, FIREBREAK_DATA_DIR: join(folder, "data") },
  stdio: ["ignore", output, output],
  timeout: 600_000,
  // The servers outlive the shell, so they get a process group that can be stopped whole.
  detached: true
})
await once(shell, "exit")
const printed = readFileSync(log, "utf8")
process.kill(-shell.pid, "SIGKILL")
rmSync(folder, { recursive: true, maxRetries: 5 })

// The demo's traffic ends at the present, so its times and counts differ from run to run.
const steady = (text) => text.replace(/[\d,]+ +\d{4}-\d\d-\d\d \d\d:\d\d/g, "").replace(/ +/g, " ")
const missing = examples
  .flatMap(([, , shown]) => shown.split("\n"))
  .filter((line) => !steady(printed).includes(steady(line)))
if (missing.length > 0)
  throw new Error(`The commands did not print:\n${missing.join("\n")}\n\nThey printed:\n${printed}`)
console.log(`The README's ${examples.length} examples work as typed.`)
