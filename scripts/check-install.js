// Takes Firebreak as its users do, on a machine with only Node, in empty folders outside the checkout. It checks the last
// commit, not the working tree. An argument names one of the `ways` below, and the default is all of them.
import assert from "node:assert/strict"
import { execFileSync, spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync
} from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { pathToFileURL } from "node:url"
import { entryPoints, packages, readJson, root, run } from "./workspace.js"

const scratch = mkdtempSync(join(tmpdir(), "firebreak-install-"))
const { dependencies, devDependencies, version } = readJson(root, "package.json")
const tools = ["typescript", "@types/node", "vitest"].map((name) => `${name}@${devDependencies[name]}`)

/** Node, and what npm needs for scripts and git URLs. There is no compiler, no Python and no server. */
const onlyNode = () => {
  const folder = join(scratch, "bin")
  mkdirSync(folder)
  for (const name of ["node", "npm", "npx", "sh", "git", "basename", "sed", "uname"]) {
    symlinkSync(execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim(), join(folder, name))
  }
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(CI$|INIT_CWD$|FIREBREAK_|npm_config_local_prefix$)/.test(name)
  )
  return { ...Object.fromEntries(kept), PATH: folder, npm_config_prefer_offline: "true", npm_config_loglevel: "error" }
}

/** On Node 20, SQLite's installer downloads a build from GitHub. The checkout's own build stands in for that. */
const withPrebuiltSqlite = () => {
  const sqlite = join(root, "node_modules", "better-sqlite3")
  const built = "build/Release/better_sqlite3.node"
  if (!existsSync(join(sqlite, built))) return {}
  const target = `node-v${process.versions.modules}-${process.platform}-${process.arch}`
  const archive = join(scratch, `better-sqlite3-v${readJson(sqlite, "package.json").version}-${target}.tar.gz`)
  run("tar", ["-czf", archive, built], { cwd: sqlite })
  return { npm_config_better_sqlite3_local_prebuilds: scratch }
}

const env = { ...onlyNode(), ...(Number(process.versions.napi) < 10 && withPrebuiltSqlite()) }

/** Runs a program that must succeed, and gives all that it printed. */
const output = (cwd, program, ...args) => {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8", maxBuffer: Infinity })
  assert.equal(status, 0, `${program} ${args.join(" ")} failed:\n${stdout}${stderr}`)
  return stdout + stderr
}

const npx = (folder, ...args) => output(folder, "npx", "--no", "--", ...args)

const install = (name, specifiers) => {
  const folder = join(scratch, name)
  if (!existsSync(folder)) {
    mkdirSync(folder)
    writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }))
  }
  run("npm", ["install", "--no-audit", "--no-fund", ...specifiers], { cwd: folder, env })
  return folder
}

const installedIn = (folder) => Object.entries(readJson(folder, "node_modules", ".package-lock.json").packages)

const effectsIn = (folder) =>
  installedIn(folder).flatMap(([path, { version }]) => (path.endsWith("node_modules/effect") ? version : []))

const checkSize = (what, folder, most) => {
  const modules = join(folder, "node_modules")
  const files = readdirSync(modules, { recursive: true }).map((file) => lstatSync(join(modules, file)))
  const megabytes = Math.round(files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) / 1e6)
  const count = installedIn(folder).length
  console.log(`${what}: ${count} packages, ${megabytes} MB.`)
  assert.ok(count <= most.packages && megabytes <= most.megabytes, `That is more than ${JSON.stringify(most)}`)
}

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

/** A call through the double crosses four packages. */
const doubleProgram = (prefix) => `
import { createDouble } from "${prefix}/testing"

const double = await createDouble({ estate: { workloads: { "web-1": { address: "10.0.0.1", agent: true } } } })
double.fleet.agent("web-1").fallSilent()
await double.advance("2 hours")
const [silent] = await double.client.workloads.list({ query: { online: false } })
const refusal = await double.client.labels.create({ body: { key: "env", value: "" } }).catch((error) => error)
await double.close()
console.log(silent?.name, refusal.status)
`

const conformanceTest = (prefix) => `
import { memoryStorage } from "${prefix}/core"
import { describeStorage } from "${prefix}/testing/conformance"
import { Effect, Layer } from "effect"
import "./entries.js"

describeStorage("memory", Effect.map(Layer.build(memoryStorage), Layer.succeedContext))
`

const checkDouble = (folder, prefix) =>
  assert.equal(output(folder, "node", "--input-type=module", "--eval", doubleProgram(prefix)), "web-1 406\n")

const checkLibrary = (folder, prefix, core) => {
  const imports = entryPoints.map(({ path }, index) => `export * as entry${index} from "${prefix}/${path}"\n`)
  writeFileSync(join(folder, "entries.ts"), imports.join(""))
  writeFileSync(join(folder, "host.ts"), hostProgram(core))
  const [, example] = /```ts\n([^`]*)```/.exec(readFileSync(join(root, "README.md"), "utf8"))
  writeFileSync(join(folder, "readme.ts"), example.replaceAll('"firebreak/', `"${prefix}/`))
  npx(folder, "tsc", "--strict", "--module", "nodenext", "--target", "es2022", "host.ts", "entries.ts", "readme.ts")
  assert.equal(output(folder, "node", "host.js"), "Production\n")
  output(folder, "node", "readme.js")
  // Some entry points load only inside Vitest.
  writeFileSync(join(folder, "entries.test.js"), conformanceTest(prefix))
  assert.match(npx(folder, "vitest", "run"), /Tests .*\d passed/)
}

/** The server keeps its data in SQLite, as it does by default. */
const checkServer = async (folder, program, ...args) => {
  const options = { cwd: folder, env, detached: true, stdio: ["ignore", "pipe", "inherit"] }
  const server = spawn(program, [...args, "--port", "0", "--demo"], options)
  const closed = once(server, "close")
  // npm starts the server through a shell, so the signal goes to the whole group.
  const stop = () => server.exitCode === null && process.kill(-server.pid, "SIGTERM")
  const watchdog = setTimeout(stop, 1_200_000)
  try {
    for await (const line of createInterface({ input: server.stdout })) {
      if (!line.trim().startsWith("curl ")) continue
      const curl = (command) =>
        execFileSync("sh", ["-c", `${command} --fail -sS`], { cwd: folder, encoding: "utf8", maxBuffer: Infinity })
      const at = (path) => line.replace(/\/api\/v2\S*/, path)
      assert.ok(JSON.parse(curl(line)))
      // A preview reads flows on a worker thread, which has to find its code too.
      assert.equal(JSON.parse(curl(`${at("/api/v2/orgs/1/analysis/preview")} -d {}`)).outcome, "break")
      assert.match(curl(at("/docs")), /<html/)
      const [, script] = /<script type="module"[^>]* src="\.\/(.*?)"/.exec(curl(at("/console/")))
      assert.ok(curl(at(`/console/${script}`)))
      // No package lies beside or above this copy.
      const agent = join(scratch, "firebreak-agent.cjs")
      writeFileSync(agent, curl(at("/download/firebreak-agent.cjs")))
      checkAgent((...args) => output(scratch, "node", agent, ...args))
      return
    }
    assert.fail("The server ended without printing a curl line")
  } finally {
    clearTimeout(watchdog)
    stop()
    server.stdout.resume()
    await closed
  }
}

/** Rendering a file needs no root and applies nothing. */
const checkAgent = (agent) => {
  assert.equal(agent("--version").trim(), version)
  assert.match(
    agent("render", "--policy", join(root, "packages/agent/test/policy.json")),
    /tcp dport 5432 goto inbound_allowed/
  )
}

const checkWhole = async (folder, prefix) => {
  const isOnePackage = prefix === "firebreak"
  assert.equal(effectsIn(folder).length, 1, "There must be one copy of Effect")
  checkLibrary(folder, prefix, isOnePackage ? "firebreak" : "@firebreak/core")
  assert.equal(npx(folder, "firebreak", "--version").trim(), version)
  await checkServer(folder, "npx", "--no", "--", "firebreak", "serve")
  checkAgent((...args) => npx(folder, "firebreak-agent", ...args))
  for (const unit of ["agent/systemd/firebreak-agent.service", "cli/systemd/firebreak.service"]) {
    assert.ok(existsSync(join(folder, "node_modules", prefix, isOnePackage ? "packages" : "", unit)), unit)
  }
}

const clone = join(scratch, "clone")

const requireClone = () => existsSync(clone) || run("git", ["clone", "--quiet", root, clone])

/** The tarball of the distribution, or of the package with this name. */
const tarball = (name) => {
  requireClone()
  if (!existsSync(join(clone, "tarballs"))) run("npm", ["run", "tarballs"], { cwd: clone, env })
  return join(clone, "tarballs", `firebreak-${name ? `${name}-` : ""}${version}.tgz`)
}

const ways = {
  /** The README's two commands. Of the tests it runs a file that needs SQLite, and one that needs a missing program. */
  clone: async () => {
    requireClone()
    await checkServer(clone, "npm", "start", "--")
    assert.match(output(clone, "npm", "test", "--", "packages/storage-sqlite"), /Tests .*passed/)
    assert.match(output(clone, "npm", "run", "test:slow", "--", "agent/test/kernel"), /Skipped ".*nftables/)
    assert.equal(output(clone, "git", "status", "--short"), "")
  },
  tarballs: async () => {
    const own = [...packages.map(({ name }) => tarball(name)), `effect@${dependencies.effect}`, ...tools]
    await checkWhole(install("tarballs", own), "@firebreak")
  },
  parts: () => {
    const folder = install("parts", [tarball("core")])
    checkSize("Core", folder, { packages: 40, megabytes: 52 })
    output(
      folder,
      "node",
      "--input-type=module",
      "--eval",
      'await (await (await import("@firebreak/core")).createEngine()).close()'
    )
    install("parts", ["client", "http", "testing"].map(tarball))
    checkSize("Core and testing", folder, { packages: 55, megabytes: 80 })
    checkDouble(folder, "@firebreak")
    checkSize("The distribution", install("whole", [tarball()]), { packages: 145, megabytes: 130 })
  },
  /** Hosts whose own Effect and Vitest are not ours. Each package of Firebreak then has its own Effect. */
  beside: () => {
    install("newer", ["effect@4", "vitest@5"])
    checkDouble(install("newer", ["core", "client", "http", "testing"].map(tarball)), "@firebreak")
    install("older", ["effect@3.17", "@effect/platform@0.90"])
    // Without its script SQLite is as good as missing, which memory must not mind.
    checkDouble(install("older", [tarball(), "--ignore-scripts"]), "firebreak")
    assert.match(effectsIn(join(scratch, "older"))[0], /^3\.17\./)
  },
  git: () => checkWhole(install("git", [`git+${pathToFileURL(root)}`, ...tools]), "firebreak")
}

try {
  for (const way of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ways)) {
    const started = Date.now()
    await ways[way]()
    console.log(`Passed in ${Math.round((Date.now() - started) / 1000)} s: ${way}.`)
  }
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
