import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { SaxesParser } from "saxes"
import { describe, expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { newSqliteFile, on } from "./support/databases.js"
import { expectRefusal } from "./support/refusal.js"
import { forThisTest } from "./support/resources.js"

const odd = `=<b>&"x"|]`

const hosts = `hostname,ip,app,env,role
web,10.0.0.1,shop,prod,web
db,10.0.0.2,shop,prod,db
odd,10.0.0.3,"${odd.replaceAll('"', '""')}",prod,web`

const row = (daysAgo, flow) => `${new Date(Date.now() - daysAgo * 86_400_000).toISOString()},${flow},tcp,40`
const flows = [
  "time,src_ip,dst_ip,port,proto,count",
  ...[1, 2, 4, 5, 6].flatMap((daysAgo) => [row(daysAgo, "web,db,5432"), row(daysAgo, "odd,web,443")]),
  ...[1, 6].map((daysAgo) => row(daysAgo, "odd,db,5432"))
].join("\n")

const serve = async (database) => {
  const [server, cwd] = [await Server.start(on(database)), scratchFolder()]
  const ask = (...args) => firebreak([...args, "--url", server.url], { cwd })
  for (const [kind, text] of Object.entries({ workloads: hosts, flows })) {
    writeFileSync(join(cwd, `${kind}.csv`), text)
    expect(await ask("import", kind, `${kind}.csv`)).toMatchObject({ code: 0 })
  }
  return { server, ask }
}

const suggestsAndApplies = async (database) => {
  const { server, ask } = await serve(database)
  const { stdout } = await ask("suggest", "--apply", "--dry-run")
  expect(stdout).toMatch(
    /^Recommended \(2\)\n +New ruleset "shop"[^]*Seen 200 connections on 5 days[^]*Would write 2 suggestions/
  )
  const [, rare] = /For review \(1\)\n.*\n +(\w+) .*\n.*on 2 days.*\n +! It was seen too seldom/.exec(stdout)
  expect(await server.get("/orgs/1/sec_policy/draft/rule_sets")).toEqual([])

  expect((await ask("suggest", "--apply", "--include", rare)).stdout).toContain("Wrote 3 suggestions to the draft.")
  expect((await ask("suggest")).stdout).toContain("There is nothing to suggest.")
  expect(await server.get("/orgs/1/events?event_type=suggestions.apply")).toHaveLength(1)
  return ask
}

describe("firebreak suggest", () => {
  it("applies the recommended rules and those that are named, and refuses what it cannot do", async () => {
    const ask = await suggestsAndApplies(newSqliteFile())
    const { suggestions, num_days } = JSON.parse((await ask("suggest", "db", "--days", "3", "--json")).stdout)
    expect([num_days, suggestions.map(({ kind }) => kind)]).toEqual([2, []])
    expect((await ask("suggest", "--ransomware")).stdout).toMatch(
      /"Ransomware: unused services"[^]*Ransomware coverage is/
    )
    expectRefusal(await ask("suggest", "--apply", "--only", "abc"), /Nothing is suggested under the id abc/)
    expectRefusal(await ask("suggest", "--dry-run"), /go with --apply/)
  })
})

describeWith(anyPostgres, "firebreak suggest on PostgreSQL", () => {
  const database = usePostgres()
  it("counts the days of each flow", async () => void (await suggestsAndApplies(await forThisTest(database))))
})

describe("firebreak map", () => {
  it("writes each format, in which a label stays text", async () => {
    const { ask } = await serve("memory")
    const [table, csv, mermaid, svg] = await Promise.all(
      ["table", "csv", "mermaid", "svg"].map(async (format) => (await ask("map", "--format", format)).stdout)
    )
    expect(table).toMatch(/shop \| prod +shop \| prod +tcp\/5432 +200 +1 .* potentially blocked +potentially blocked/)
    expect(csv).toContain(`"'=<b>&""x""|] | prod",shop | prod,tcp/443 tcp/5432,280,2,0,`)
    expect(mermaid).toContain('n0["#61;#60;b#62;#38;#34;x#34;#124;#93; #124; prod<br/>1 host"]')
    const [parser, texts] = [new SaxesParser(), []]
    parser.on("text", (text) => texts.push(text))
    parser.write(svg).close()
    expect(texts).toEqual(expect.arrayContaining([`${odd} | prod`, "tcp/443 tcp/5432", "within: tcp/5432"]))

    expect((await ask("map", "role=db", "--by", "app", "--open", "app=shop")).stdout).toMatch(/\n +web +db +tcp\/5432/)
    expectRefusal(await ask("map", "--open", "app=shpo,env=prod"), /Did you mean app=shop,env=prod/)
  })
})
