// Installs Firebreak as its users do, each way in an empty folder outside the checkout, and tries the command and the
// library there. The git URL installs the last commit, not the working tree.
import assert from "node:assert/strict"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { pathToFileURL } from "node:url"
import { entryPoints, readJson, root, run } from "./workspace.js"

const scratch = mkdtempSync(join(tmpdir(), "firebreak-install-"))
const { devDependencies, version } = readJson(root, "package.json")
const tools = ["typescript", "@types/node", "vitest", "@effect/vitest"].map(
  (name) => `${name}@${devDependencies[name]}`
)

const hostProgram = (core) => `
import { createEngine, firstOrg } from "${core}"

const engine = await createEngine()
const label = await engine.labels.create(firstOrg, { key: "env", value: "Production" })
const value: string = label.value
// @ts-expect-error The types are real, so they refuse a wrong call.
export const wrong = () => engine.labels.create(firstOrg, { key: 1 })
await engine.close()
console.log(value)
`

/** Compiling SQLite takes minutes and tests nothing of ours, so its installer is offered the checkout's build. */
const withPrebuiltSqlite = () => {
  const sqlite = join(root, "node_modules", "better-sqlite3")
  const target = `node-v${process.versions.modules}-${process.platform}-${process.arch}`
  const archive = join(scratch, `better-sqlite3-v${readJson(sqlite, "package.json").version}-${target}.tar.gz`)
  run("tar", ["-czf", archive, "build/Release/better_sqlite3.node"], { cwd: sqlite })
  return { ...process.env, npm_config_better_sqlite3_local_prebuilds: scratch }
}

const install = (folder, specifiers) => {
  mkdirSync(folder)
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }))
  run("npm", ["install", "--no-audit", "--no-fund", ...specifiers, ...tools], {
    cwd: folder,
    env: withPrebuiltSqlite()
  })
  const copies = execFileSync("npm", ["ls", "effect", "--all", "--parseable"], { cwd: folder, encoding: "utf8" })
  assert.equal(copies.trim().split("\n").length, 1, `There must be one copy of Effect:\n${copies}`)
}

const checkLibrary = (folder, prefix, core) => {
  const imports = entryPoints.map(({ path }, index) => `export * as entry${index} from "${prefix}/${path}"\n`)
  writeFileSync(join(folder, "entries.ts"), imports.join(""))
  writeFileSync(join(folder, "host.ts"), hostProgram(core))
  const [, example] = /```ts\n([^`]*)```/.exec(readFileSync(join(root, "README.md"), "utf8"))
  writeFileSync(join(folder, "readme.ts"), example.replaceAll('"firebreak/', `"${prefix}/`))
  const options = ["--strict", "--module", "nodenext", "--target", "es2022"]
  run("npx", ["--no", "--", "tsc", ...options, "host.ts", "entries.ts", "readme.ts"], { cwd: folder })
  assert.equal(execFileSync(process.execPath, ["host.js"], { cwd: folder, encoding: "utf8" }), "Production\n")
  run(process.execPath, ["readme.js"], { cwd: folder })
  // Some entry points load only inside Vitest.
  writeFileSync(join(folder, "entries.test.js"), 'import "./entries.js"\nit("loads", () => {})\n')
  run("npx", ["--no", "--", "vitest", "run", "--globals"], { cwd: folder })
}

const checkCommand = async (folder) => {
  const options = { cwd: folder, detached: true, stdio: ["ignore", "pipe", "inherit"] }
  const server = spawn("npx", ["--no", "--", "firebreak", "serve", "--port", "0", "--demo"], options)
  const closed = once(server, "close")
  // npx starts the server through a shell, so the signal goes to the whole group.
  const stop = () => server.exitCode === null && process.kill(-server.pid, "SIGTERM")
  const watchdog = setTimeout(stop, 120_000)
  try {
    for await (const line of createInterface({ input: server.stdout })) {
      if (!line.trim().startsWith("curl ")) continue
      const curl = (command) =>
        execFileSync("sh", ["-c", `${command} --fail -sS`], { cwd: folder, encoding: "utf8", maxBuffer: Infinity })
      assert.ok(JSON.parse(curl(line)))
      // A preview reads flows on a worker thread, which has to find its code too.
      assert.equal(JSON.parse(curl(`${line.replace(/health\b/, "orgs/1/analysis/preview")} -d {}`)).outcome, "break")
      assert.match(curl(line.replace(/\/api\/v2\S*/, "/docs")), /<html/)
      assert.match(curl(line.replace(/\/api\/v2\S*/, "/console/")), /<script type="module"/)
      return
    }
    assert.fail("firebreak serve ended without printing a curl line")
  } finally {
    clearTimeout(watchdog)
    stop()
    server.stdout.resume()
    await closed
  }
}

/** Rendering a file needs no root and applies nothing. */
const checkAgent = (folder, units) => {
  const agent = (...args) =>
    execFileSync("npx", ["--no", "--", "firebreak-agent", ...args], { cwd: folder, encoding: "utf8" })
  assert.equal(agent("--version").trim(), version)
  assert.match(
    agent("render", "--policy", join(root, "packages/agent/test/policy.json")),
    /tcp dport 5432 goto inbound_allowed/
  )
  assert.ok(readdirSync(join(folder, "node_modules", units)).includes("firebreak-agent.service"))
}

const ways = {
  tarballs: () => {
    run("npm", ["run", "build"])
    run("npm", ["pack", "--workspaces", "--ignore-scripts", "--loglevel=warn", "--pack-destination", scratch])
    const tarballs = readdirSync(scratch).filter((file) => file.endsWith(".tgz"))
    return { specifiers: tarballs.map((file) => join(scratch, file)), prefix: "@firebreak", core: "@firebreak/core" }
  },
  git: () => ({ specifiers: [`git+${pathToFileURL(root)}`], prefix: "firebreak", core: "firebreak" })
}

try {
  for (const way of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ways)) {
    const { specifiers, prefix, core } = ways[way]()
    const folder = join(scratch, way)
    install(folder, specifiers)
    checkLibrary(folder, prefix, core)
    await checkCommand(folder)
    checkAgent(folder, way === "git" ? "firebreak/packages/agent/systemd" : "@firebreak/agent/systemd")
    console.log(`Installed from ${way}, the command serves, the agent renders and the library imports with its types.`)
  }
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
