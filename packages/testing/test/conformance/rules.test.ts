import { makeMemoryStore } from "@firebreak/core/internal"
import { Catalog, EventLog, FlowStore, JobStore, Leases, Presence } from "@firebreak/core/ports"
import { Array as Arr, Context, Effect, Either, Layer, Option, Stream } from "effect"
import { readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { format, resolveConfig } from "prettier"
import { describe, expect, it } from "vitest"
import { checks, runCheck } from "../../src/conformance/checks.js"
import { rules } from "../../src/conformance/rules.js"

const inRepository = (path) => fileURLToPath(new URL(`../../../../${path}`, import.meta.url))

/** Each `@rule` in a port's comments, as its name and its text. */
const rulesOf = (port) =>
  [
    ...readFileSync(inRepository(`packages/core/src/base/storage/${port}.ts`), "utf8").matchAll(
      /\* @rule (\S+) (.*(?:\n +\* {3}.*)*)/g
    )
  ].map(([, name, text]) => [name, text.replace(/\n +\* +/g, " ")])

const ports = ["Storage", "Catalog", "EventLog", "FlowStore", "JobStore", "Leases", "Presence"]
const stated = ports.flatMap(rulesOf)

const expectFile = async (path, text) => {
  const filepath = inRepository(path)
  await expect(await format(text, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(filepath)
}

describe("the rules in the ports' comments", () => {
  it("are each stated once, and are those that the suite checks", () => {
    expect(stated.map(([name]) => name).sort()).toEqual(Arr.dedupe(checks.map(({ rule }) => rule)).sort())
  })

  it("are what the suite quotes and the reference lists", async () => {
    const notice = "Generated from the comments of the ports by `npx vitest run conformance/rules -u`."
    const table = JSON.stringify(Object.fromEntries(stated), null, 2)
    await expectFile("packages/testing/src/conformance/rules.ts", `// ${notice}\nexport const rules = ${table}`)
    const sections = ports.map((port) =>
      [`## ${port}\n`, ...rulesOf(port).map(([name, text]) => `- **${name}.** ${text}`)].join("\n")
    )
    const lead =
      "The conformance suite checks these rules and no others. [Writing a store](../library/stores.md) is the guide."
    await expectFile(
      "docs/reference/store-rules.md",
      ["# The rules of a store", `<!-- ${notice} -->`, lead, ...sections].join("\n\n")
    )
  })
})

/** Changes each commit on its way into the store. */
const committing = (change) => (catalog) => ({
  transact: (since, decide) =>
    catalog.transact(since, (changes) => Either.map(decide(changes), (commit) => commit && change(commit, changes)))
})

const mistakes = [
  [
    "catalog/next-revision",
    Catalog,
    committing((commit, { head }) => ({ ...commit, head: { ...commit.head, revision: head.revision + 1 } }))
  ],
  [
    "catalog/event-ids",
    Catalog,
    committing((commit) => ({ ...commit, events: Arr.dedupeWith(commit.events, (a, b) => a.id === b.id) }))
  ],
  ["catalog/lease", Catalog, committing((commit) => ({ ...commit, lease: null }))],
  ["catalog/contains", Catalog, () => ({ contains: () => Effect.succeed(true) })],
  ["events/prune", EventLog, (events) => ({ prune: (orgId, millis) => events.prune(orgId, millis + 1) })],
  [
    "flows/order",
    FlowStore,
    (flows) => ({
      read: (selection) =>
        Stream.map(flows.read(selection), (page) =>
          page.toSorted((a, b) => b.lastSeconds - a.lastSeconds || a.port - b.port)
        )
    })
  ],
  ["flows/batches", FlowStore, (flows) => ({ record: (orgId, buckets) => flows.record(orgId, buckets, null) })],
  ["jobs/prune", JobStore, (jobs) => ({ prune: (millis) => jobs.prune(millis - 1) })],
  [
    "leases/fence",
    Leases,
    (leases) => ({
      acquire: (...args) =>
        Effect.map(
          leases.acquire(...args),
          Option.map((lease) => ({ ...lease, fence: 1 }))
        )
    })
  ],
  [
    "presence/read",
    Presence,
    (presence) => ({ read: (space, keys) => presence.read(space, keys?.length ? keys : undefined) })
  ]
]

describe("a store with one mistake", () => {
  it.each(mistakes)("is told that it breaks %s", async (rule, port, spoil) => {
    const makeStore = Effect.sync(() =>
      Layer.map(makeMemoryStore().layer, (ports) => {
        const right = Context.get(ports, port)
        return Context.add(ports, port, { ...right, ...spoil(right) })
      })
    )
    const failure = await runCheck(
      checks.find((check) => check.rule === rule),
      makeStore
    ).catch((error) => error)
    expect(failure.message).toBe(`The store breaks the rule ${rule}: ${rules[rule]}`)
    expect(failure.cause.name).toBe("AssertionError")
  })

  it("is blamed for no rule when it cannot be opened", async () => {
    await expect(runCheck(checks[0], Effect.fail(new Error("No database")))).rejects.toThrow(/^No database$/)
  })
})
