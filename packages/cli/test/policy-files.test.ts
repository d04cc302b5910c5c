import { Effect } from "effect"
import { appendFileSync, existsSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { planMarkdown } from "../src/policy-files/markdown.js"
import { newSqliteFile, on } from "./support/databases.js"
import { expectRefusal } from "./support/refusal.js"

const folderWith = (files = {}) => {
  const cwd = scratchFolder()
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true })
    writeFileSync(join(cwd, path), content)
  }
  return cwd
}

const tests = `tests:
  hosts:
    web: { labels: { app: shop, env: prod, role: web } }
    cache: { labels: { app: shop, env: prod, role: cache } }
  expect:
    - web reaches cache on tcp/6379
`

describe("the commands for policy files and versions", () => {
  it("export, test, plan, apply, compare and roll back on a real server", async () => {
    const cwd = folderWith({ "p/tests.yml": tests })
    const server = await Server.start(["--demo"], { cwd })
    const ask = (...args) => firebreak([...args, "--url", server.url], { cwd })
    const shop = join(cwd, "p/rulesets/shop.yaml")

    expect((await ask("policy", "export", "p")).stdout).toContain("Wrote p/rulesets/shop.yaml")
    expect(await ask("policy", "plan", "p")).toMatchObject({ code: 0, stdout: expect.stringContaining("No changes") })
    const exported = readFileSync(shop, "utf8")
    writeFileSync(shop, exported.replace(/.*uses the cache.*\n/, ""))

    const tested = await firebreak(["policy", "test", "p"], { cwd, env: {} })
    expect(tested).toMatchObject({ code: 1, stdout: expect.stringContaining("FAILED    p/tests.yml:6: web reaches") })
    const plan = await ask("policy", "plan", "p", "--format", "markdown")
    expect(plan).toMatchObject({ code: 2, stderr: "" })
    expect(plan.stdout).toMatch(
      /An apply would be refused[^]*```diff\n~ ruleset "Shop"\n- +allow .*Redis[^]*Newly blocked/
    )
    expectRefusal(await ask("policy", "export", "p"), /would replace p\/rulesets\/shop.yaml.*--overwrite/)

    const digest = /--expect (\w+)/.exec(plan.stdout)[1]
    expect(await ask("policy", "apply", "p")).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") })
    const applied = await ask("policy", "apply", "p", "--force", "--expect", digest, "-m", "No cache")
    expect(applied.stdout).toContain("Version 3 is active.\n1 other pending change stays in the draft.")
    expect((await ask("diff", "2", "3")).stdout).toMatch(/~ ruleset "Shop".*\n- +allow .*Redis/)
    expect((await ask("rollback", "2")).stdout).toContain("Version 4 is active")
    expect((await ask("policy", "plan", "p")).stdout).toMatch(/^Drift: changed on the server.*\n {2}ruleset "Shop"/)
    expect(await ask("provision")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/"Payments"[^]*Newly blocked/)
    })

    await ask("policy", "export", "p", "--overwrite")
    expect(readFileSync(shop, "utf8")).toBe(exported)
    await ask("policy", "export", "p", "--overwrite", "--from", "1")
    expect([existsSync(shop), existsSync(join(cwd, "p/tests.yml"))]).toEqual([false, true])

    appendFileSync(join(cwd, "p/tests.yml"), "services: { SSH: 22 }\n")
    expect(await ask("policy", "plan", "p")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^p\/tests.yml:7: /)
    })
    expectRefusal(await ask("policy", "export", "p", "--overwrite"), /did not write p\/tests.yml/)
  })

  it("export over no tests, and over no export in a folder below", async () => {
    const head = "# yaml-language-server: $schema=./policy.schema.json\n# Exported by Firebreak.\n"
    const files = {
      "copied/tests.yaml": head + tests,
      "mixed/owner.yaml": `${head}owner: main\n${tests}`,
      "teams/hr/owner.yaml": `${head}owner: hr\n`
    }
    const cwd = folderWith(files)
    const { url } = await Server.start(["--demo"], { cwd })
    const exportTo = (folder) => firebreak(["policy", "export", folder, "--overwrite", "--url", url], { cwd })
    expect((await exportTo("copied")).code).toBe(0)
    expectRefusal(await exportTo("mixed"), /tests in mixed\/owner.yaml would be lost/)
    expectRefusal(await exportTo("teams"), /did not write teams\/hr\/owner.yaml/)
    expect(Object.keys(files).map((path) => readFileSync(join(cwd, path), "utf8"))).toEqual(Object.values(files))
  })

  it("read UTF-16, either ending in any case, and no hidden folder", async () => {
    const rules = "ruleSets:\r\n  A:\r\n    rules:\r\n      - { from: all, to: all, services: TCP/6379 }\r\n"
    const cwd = folderWith({
      "deep/er/Rules.YAML": Buffer.from(`\uFEFF${rules}`, "utf16le"),
      "tests.yml": `\uFEFF${tests}`,
      "empty.yaml": "",
      ".github/ci.yml": "jobs: {}",
      "README.md": "# Policy"
    })
    const { code, stdout } = await firebreak(["policy", "test", ".", "--json"], { cwd, env: {} })
    expect([code, JSON.parse(stdout).results]).toMatchObject([0, [{ file: "tests.yml", status: "passed" }]])
  })

  it.each([
    ["none", /Cannot read none: no such file/],
    ["latin/a.yaml", /is a file/],
    ["latin", /latin\/a.yaml is not UTF-8/],
    ["other", /no .yaml or .yml file/],
    ["huge", /at most 10,000 YAML files and 16 MiB/]
  ])("refuse the folder %s", async (folder, reason) => {
    const cwd = folderWith({ "latin/a.yaml": Buffer.from("# é", "latin1"), "other/a.txt": "", "huge/a.yaml": "" })
    truncateSync(join(cwd, "huge/a.yaml"), 2 ** 30)
    expectRefusal(await firebreak(["policy", "test", folder], { cwd }), reason)
  })
})

describe("a plan in markdown", () => {
  const planOf = (names) => ({
    changes: names.map((name) => ({ kind: "service", name, action: "create", edited: null, differences: [] })),
    preview: null,
    problems: [],
    notes: [],
    obstacles: [],
    num_left_pending: 0
  })

  it("keeps a name inside its code block", () => {
    expect(planMarkdown(planOf(["\n```\n@all"]))).toContain('````diff\n+ service "\\n```\\n@all"\n````')
  })

  it("fits in a comment, and says what it left out", () => {
    const text = planMarkdown(planOf(Array(5000).fill("a long name for a service")))
    expect([text.length < 65_536, text]).toEqual([true, expect.stringMatching(/5,000 new[^]*Cut short by 4,\d+ lines/)])
  })
})

/** The next apply deletes an object only if the store has kept whose it is. */
const checkOwnershipIsKept = async (database, reopen = async () => database) => {
  const apply = async (server, services) => {
    const files = [{ path: "a.yaml", content: `owner: main\nservices: { ${services} }` }]
    const { changes } = await server.ok("POST", "/orgs/1/policy_files/apply", { files })
    await server.stop()
    return changes.map(({ action, name }) => `${action} ${name}`)
  }
  expect(await apply(await Server.start(on(database)), "A: tcp/1, B: tcp/2")).toEqual(["create A", "create B"])
  expect(await apply(await Server.start(on(await reopen())), "A: tcp/1")).toEqual(["delete B"])
}

describe("on SQLite", () => {
  it("files still own their objects after a backup and a restore", async () => {
    const [from, to, backup] = [newSqliteFile(), newSqliteFile(), join(scratchFolder(), "backup")]
    await checkOwnershipIsKept(from, async () => {
      expect((await firebreak(["backup", backup, "--database", from])).code).toBe(0)
      expect((await firebreak(["restore", backup, "--database", to])).code).toBe(0)
      return to
    })
  })
})

describeWith(anyPostgres, "on PostgreSQL", () => {
  const database = usePostgres()

  it("files still own their objects after a restart", () =>
    Effect.runPromise(
      Effect.scoped(Effect.flatMap(database, (url) => Effect.promise(() => checkOwnershipIsKept(url))))
    ))
})
