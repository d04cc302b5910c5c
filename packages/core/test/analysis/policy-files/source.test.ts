import { beforeAll, describe, expect, it } from "vitest"
import { createEngine, policyFileLimits } from "../../../src/index.js"
import { org } from "../../fixtures.js"
import { folder, problemsOf } from "./support.js"

let engine
beforeAll(async () => {
  engine = await createEngine()
  return engine.close
})

const plan = (content) => engine.policyFiles.plan(org, folder(content))

const clean = `labels:
  env: [no, "010"]
services:
  Web: [tcp/80, udp/53]
ruleSets:
  A:
    rules:
      - { from: { env: no }, to: { env: "010" }, services: [Web, tcp/22] }
`

describe("a file as people type it", () => {
  it.each([
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["CR", clean.replaceAll("\n", "\r")],
    ["a byte order mark", `\uFEFF${clean}`],
    ["upper-case protocols", clean.replaceAll("tcp", "TCP").replace("udp", "Udp")],
    ["the port first", clean.replace(/(tcp|udp)\/(\d+)/g, "$2/$1")],
    ["tabs after colons", clean.replaceAll(": ", ":\t")],
    ["comments, empty lines and a document mark", `# Title\n---\n${clean.replaceAll("\n", "  # why\n\n")}`],
    ["an empty section", `${clean}ipLists:\n`],
    ["an anchor", clean.replace('"010"', '&rack "010"').replace('env: "010"', "env: *rack")]
  ])("means the same with %s", async (_, content) => {
    const [wanted, found] = [await plan(clean), await plan(content)]
    expect(found.changes.map(({ name }) => name)).toEqual(["env=010", "env=no", "Web", "A"])
    expect(found.digest).toBe(wanted.digest)
  })

  it.each(["", "\n\n", "# Nothing yet\n", "---\n"])("may hold only %j", async (content) => {
    expect((await plan(content)).outcome).toBe("unchanged")
  })

  const rule = (fields) =>
    `ruleSets:\n  A:\n    rules:\n      - { from: all, to: all, services: tcp/1 }\n      - { ${fields} }`

  it.each([
    ["services:\n\tA: tcp/1", /^2 .*Tabs are not allowed/],
    ["services:\n  A: tcp/1\n  A: tcp/2", /^3 "A" is given twice/],
    ["services: {}\n---\nservices: {}", /^2 A second document/],
    ["rulesets: {}", /^1 There is no section "rulesets". The sections are .*ruleSets/],
    ["- a", /^1 A policy file must be a mapping/],
    ["owner: again", /^1 There is an owner in a.yaml:1 already/],
    ["labels:\n  rack: [010]", /^2 .* has 010, which YAML does not take for text. Write "010"/],
    ["labels:\n  env:\n    - a\n    - True", /^4 .* Write "True"/],
    ["services:\n  SSH: 22", /^2 .* as in tcp\/22$/],
    ['services:\n  SSH: { ports: ["22"] }', /^2 .* as in tcp\/22$/],
    ['assertions:\n  A: { from: all, reaches: never, to: all, services: "22" }', /^2 .* as in tcp\/22$/],
    ["services:\n  A: tcp/9-1", /^2 .* ends before it starts/],
    ["ipLists:\n  A:\n    - a.example.com\n    - 10.0.0.256", /^4 .* must be an IPv4 or IPv6 address/],
    ...["10.0.0.*", "10.*.*.*", "10.0.*", "10.0.x.x", "l0.0.0.1", "10.0.0.1-10.0.0.2O", "any"].map((slip) => [
      `ipLists:\n  A: [163.com, 0.pool.ntp.org,\n    ${slip}]`,
      /^3 .* must be an IPv4 or IPv6 address/
    ]),
    ["ipLists:\n  A: [*.example.com]", /^2 .* in quotes/],
    ["labelGroups:\n  A: { key: env, groups: [A] }", /^2 .* contain itself/],
    ["ruleSets:\n  A:\n    enabled: no", /^3 .* must be true or false/],
    ["ruleSets:\n  A:\n    scope: []", /^3 .* is empty/],
    ["ruleSets:\n  A:\n    scope: {}", /^3 .*`scope` is empty/],
    ["assertions:\n  A: { from: {}, reaches: always, to: all }", /^2 .*`from` is empty/],
    ["assertions:\n  A: { from: all, reaches: always, to: all, services: [] }", /^2 .*`services` is empty/],
    [rule("from: all, to: all, services: tcp/1, users: []"), /^5 .*`users` is empty/],
    [rule("from: all, to: all, services: tcp/1, egressServices: []"), /^5 .*`egressServices` is empty/],
    [rule("from: { env: !dev }, to: all, services: tcp/1"), /^5 .* in quotes/],
    [rule("form: all, to: all, services: tcp/1"), /^5 .*`form` is not a known field/],
    [rule("from: { role: wbe }, to: all, services: tcp/1"), /^5 .*"role=wbe", which does not exist/],
    [rule("from: {}, to: all, services: tcp/1"), /^5 .* is empty/],
    [rule("from: [{ app: a, env: b }, { app: c }], to: all, services: tcp/1"), /^5 .* would be mixed/],
    [rule('from: all, to: all, services: "6"'), /^5 .* as in tcp\/6$/],
    [
      rule("from: ipList:any, to: ipList:any, services: tcp/1").replace("rules", "denyRules"),
      /^5 In the ruleset "A", a deny rule would block nothing/
    ]
  ])("is refused at its line: %j", async (content, reason) => {
    const { problems } = await plan(content)
    expect(problems.map(({ line, reason: text }) => `${line} ${text}`)).toEqual([expect.stringMatching(reason)])
  })

  it("names both places of an object that two files hold", async () => {
    const files = [...folder("services: { A: tcp/1 }").files, { path: "b.yml", content: "\nservices: { A: tcp/1 }" }]
    expect(problemsOf(await engine.policyFiles.plan(org, { files }))).toEqual([
      'b.yml:2 There is the service "A" in a.yaml:1 already'
    ])
  })
})

describe("a file that would take too much", () => {
  const bomb = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`)

  it.each([
    ["aliases that multiply", ["a0: &a0 [x]", ...bomb].join("\n"), "aliases repeat too much"],
    ["an alias inside its own anchor", "a: &a [*a]", "There is no anchor"],
    ["deep nesting", "[".repeat(1_000_000), "nested too deeply"],
    ["its length", "#".repeat(policyFileLimits.fileLength + 1), "at most 8 MiB"]
  ])("is refused for %s", async (_, content, reason) => {
    expect(problemsOf(await plan(content))).toEqual([expect.stringContaining(reason)])
  })
})
