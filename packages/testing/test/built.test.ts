// The packages as the build bundles them, installed beside a host. Every other test runs the source.
import { openApiDocument } from "@firebreak/http"
import { build } from "esbuild"
import { execFile } from "node:child_process"
import { cpSync, mkdtempSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { gzipSync } from "node:zlib"
import { chromium } from "playwright-core"
import { describe, expect, inject, it, onTestFinished } from "vitest"
import { bundlePackage } from "../../../scripts/bundle.js"
import { packages, root } from "../../../scripts/workspace.js"
import { describeWith, installed } from "../../../test-support/requirement.js"
import { createDouble } from "../src/index.js"

const outer = mkdtempSync(join(inject("runFolder"), "built-"))
symlinkSync(join(root, "node_modules"), join(outer, "node_modules"))
const host = join(outer, "host")
const homeOf = (name: string) => join(host, "node_modules", "@firebreak", name)
for (const { name, folder, manifest } of packages) {
  cpSync(join(folder, "package.json"), join(homeOf(name), "package.json"))
  if (name === "cli" || manifest.exports) await bundlePackage(name, join(homeOf(name), "dist"))
}

const node = async (args: Array<string>, env = {}) =>
  (await promisify(execFile)(process.execPath, args, { cwd: host, env, maxBuffer: Infinity })).stdout

const inNode = async (source: string) => JSON.parse(await node(["--input-type=module", "--eval", source]))

/** A host's program, as its bundler makes it for a browser: the script that loads first, and all by their paths. */
const forBrowser = async (contents: string) => {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: host },
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    outdir: "/",
    write: false,
    logLevel: "error"
  })
  return new Map(outputFiles.map(({ path, text }) => [path, text]))
}

/** With the chunks that it imports at once. */
const kilobytesOf = async (contents: string) => {
  const files = await forBrowser(contents)
  const loaded = new Set(["/stdin.js"])
  for (const path of loaded) {
    for (const [, chunk] of files.get(path).matchAll(/(?:from|import) ?"\.(\/chunk-\w+\.js)"/g)) loaded.add(chunk)
  }
  return gzipSync([...loaded].map((path) => files.get(path)).join("")).length / 1000
}

describe("a bundle for a browser", () => {
  it.each([
    ["*", "client", 30],
    ["{ LabelId, NotFound }", "core", 80],
    ["{ createEngine }", "core", 650]
  ])("holds %s of %s in at most %i kB gzipped", async (names, name, most) => {
    expect(await kilobytesOf(`export ${names} from "@firebreak/${name}"`)).toBeLessThan(most)
  })
})

/** It is run both as it stands and as text. */
const scenario = async (create: typeof createDouble) => {
  const double = await create({
    estate: {
      workloads: {
        "web-1": { labels: { role: "web" }, address: "10.0.0.1", mode: "full", agent: true },
        "db-1": { labels: { role: "db" }, address: "10.0.0.2", mode: "full", agent: true }
      },
      ruleSets: { Shop: { rules: [{ from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }] } }
    }
  })
  const connected = []
  for (const service of ["tcp/5432", "tcp/22"]) {
    connected.push((await double.fleet.connect({ from: "web-1", to: "db-1", service })).connected)
  }
  double.fleet.agent("web-1").fallSilent()
  await double.advance("2 hours")
  double.faults.add({ type: "latency", delay: "5 millis" })
  const offline = await double.client.workloads.list({ query: { online: false } })
  const refusal = await double.client.labels.create({ body: { key: "env", value: "" } }).catch((error) => error)
  await double.close()
  return { connected, offline, problems: refusal.problems }
}

const scenarioText = `import { createDouble } from "@firebreak/testing"; export const result = await (${scenario})(createDouble)`

const fromSource = await scenario(createDouble)

const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium"

describeWith(installed("chromium", executablePath), "the double in a browser", () => {
  it("gives the answers that it gives in Node", async () => {
    const files = await forBrowser(scenarioText)
    const browser = await chromium.launch({ executablePath })
    onTestFinished(() => browser.close())
    const page = await browser.newPage()
    await page.route("**", (route) => {
      const script = files.get(new URL(route.request().url()).pathname)
      return route.fulfill({ body: script ?? "", contentType: script ? "text/javascript" : "text/html" })
    })
    await page.goto("http://localhost/")
    const result = await page.evaluate('import("/stdin.js").then(({ result }) => result)')
    expect(result).toEqual(fromSource)
    expect(result).toMatchObject({ connected: [true, false], offline: [{ hostname: "web-1" }] })
  })
})

describe("the built libraries", () => {
  it("answer and describe the API as the source does", async () => {
    const built = await inNode(`${scenarioText}
      import { openApiDocument } from "@firebreak/http"
      const double = await createDouble()
      const page = await (await double.fetch("/docs")).text()
      await double.close()
      console.log(JSON.stringify({ result, document: openApiDocument(), hasDocs: page.includes("/sec_policy/") }))`)
    expect(built).toEqual({
      result: fromSource,
      document: JSON.parse(JSON.stringify(openApiDocument())),
      hasDocs: true
    })
  })

  it("run on the host's Effect, whose Schema reads theirs", async () => {
    const answer = await inNode(`
      import { Effect, Schema } from "effect"
      import { firstOrg, LabelId, Labels, NotFound } from "@firebreak/core"
      import { doubleLayer } from "@firebreak/testing"
      const { id } = Schema.decodeUnknownSync(Schema.Struct({ id: LabelId }))({ id: 99 })
      const error = await Labels.use((labels) => labels.get(firstOrg, id)).pipe(Effect.flip, Effect.provide(doubleLayer()), Effect.runPromise)
      console.log(JSON.stringify([Schema.encodeSync(NotFound)(error)._tag, Schema.is(LabelId)(0)]))`)
    expect(answer).toEqual(["NotFound", false])
  })

  it("load no fast-check for a double", async () => {
    const { metafile } = await build({
      stdin: { contents: 'export * from "@firebreak/testing"', resolveDir: host },
      bundle: true,
      external: ["@effect/platform", "@peculiar/x509"],
      write: false,
      metafile: true
    })
    expect(Object.keys(metafile.inputs).filter((file) => file.includes("fast-check"))).toEqual([])
  })

  // Their copy of Schema must fit any later Effect 3 that a host has.
  it.each(["core", "http", "testing"])("%s calls only what Effect declares", (name) => {
    const folder = join(homeOf(name), "dist")
    const undeclared = readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".js"))
      .map((file) => readFileSync(join(folder, file), "utf8"))
      .flatMap((code) => {
        const aliases = new Map(
          [...code.matchAll(/import \* as (\w+) from "effect\/(\w+)"/g)].map(([, a, m]) => [a, m])
        )
        const uses = [...code.matchAll(/(?<![\w./])(\w+)\.(\w+)\(/g)].filter(([, alias]) => aliases.has(alias))
        return [...new Set(uses.map(([, alias, member]) => `${aliases.get(alias)}.${member}`))]
      })
      .filter((use) => !use.startsWith("FastCheck."))
      .filter((use) => {
        const [module, member] = use.split(".")
        const declared = readFileSync(join(root, "node_modules/effect/dist/dts", `${module}.d.ts`), "utf8")
        return !new RegExp(`(const|class|function|as) ${member}\\b|^${member}\\b`, "m").test(declared)
      })
    expect(undeclared).toEqual([])
  })
})

describe("the built command", () => {
  it("asks a server without loading any package", async () => {
    const alone = mkdtempSync(join(inject("runFolder"), "alone-"))
    cpSync(homeOf("cli"), alone, { recursive: true })
    const double = await createDouble({ estate: { workloads: { "web-1": { address: "10.0.0.1" } } } })
    onTestFinished(double.close)
    const { authUsername, secret } = double.owner.apiKey
    const args = [join(alone, "dist", "main.js"), "export", "workloads", "--url", await double.listen()]
    expect(await node(args, { FIREBREAK_API_KEY: authUsername, FIREBREAK_API_SECRET: secret })).toContain("10.0.0.1")
  })

  it("loads every command to write a completion", async () => {
    const script = await node([join(homeOf("cli"), "dist", "main.js"), "completion", "fish"])
    expect(script).toMatch(/__firebreak_in "serve"' -l port/)
    expect(script).toMatch(/__firebreak_in "map"' -l format/)
  })
})
