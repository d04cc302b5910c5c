import { searchSettings } from "@firebreak/testing/properties"
import { Effect, Either, FastCheck as fc } from "effect"
import { readdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { scratchFolder } from "../../../test-support/folder.js"
import { changeBetween } from "../src/changes.js"
import { Policy, read } from "../src/protocol.js"
import { differenceBetween, revise } from "../src/revisions.js"
import { render } from "../src/ruleset.js"
import { loadState, saveState } from "../src/state.js"

const { seed, effort } = searchSettings()
const sample = Either.getOrThrow(read(Policy, "", readFileSync(new URL("policy.json", import.meta.url), "utf8")))
const long = Array.from({ length: 200 }, (_, index) => `10.0.${index}.1`)

const policyWith = (addresses) => ({
  ...sample,
  inbound: [sample.inbound[0]],
  outbound: [],
  addressSets: [{ id: "41d0", addresses }]
})
const rulesetWith = (addresses) => render(policyWith(addresses), { addresses: [], port: 443 })

describe("a revised list", () => {
  it("differs from any earlier one by just what they do not share", () => {
    const item = fc.nat(12).map(String)
    const property = fc.property(
      fc.array(fc.uniqueArray(item), { minLength: 2, maxLength: 6 }),
      ([first, ...steps]) => {
        const lists = [first]
        for (const toggled of steps) {
          const last = lists.at(-1)
          lists.push(
            revise(last, {
              removed: toggled.filter((each) => last.includes(each)),
              added: toggled.filter((each) => !last.includes(each))
            })
          )
        }
        for (const from of lists) {
          for (const to of [...lists, [...lists.at(-1)]]) {
            const { removed, added } = differenceBetween(from, to)
            expect(removed.toSorted()).toEqual(from.filter((each) => !to.includes(each)).sort())
            expect(added.toSorted()).toEqual(to.filter((each) => !from.includes(each)).sort())
          }
        }
      }
    )
    fc.assert(property, { seed, numRuns: 100 * effort })
  })

  it.each([
    [["c"], []],
    [[], ["a"]],
    [["a", "a"], []]
  ])("is refused when %j is to go from a and b, and %j to come", (removed, added) => {
    expect(revise(["a", "b"], { removed, added })).toBeNull()
  })
})

describe("the change between two tables", () => {
  it("is nothing for the same peers", () => {
    expect(changeBetween(rulesetWith(long), rulesetWith([...long])).commands).toBe("")
  })

  it("is one element when an address joins its neighbour in a block", () => {
    const next = revise(long, { removed: ["10.0.7.1"], added: ["10.0.7.0/31"] })
    expect(changeBetween(rulesetWith(long), rulesetWith(next))).toMatchObject({
      isStructural: false,
      commands: "add element inet firebreak peers_allow_1_1_hosts_v4 { 10.0.7.0 }\nflush set inet firebreak passed\n"
    })
  })

  it("leaves the other peers when a list gains its first address of a family", () => {
    const { commands } = changeBetween(
      rulesetWith(long),
      rulesetWith(revise(long, { removed: [], added: ["fd00::1"] }))
    )
    expect(commands).toContain("fd00::1")
    expect(commands).not.toContain("10.0.")
  })
})

describe("a saved state", () => {
  const stateWith = (addresses) => ({
    status: "paired",
    server: { url: "https://server", ca: null, addresses: [] },
    formerServer: null,
    workload: "/orgs/1/workloads/1",
    credentials: "a:b",
    policy: policyWith(addresses),
    isSuspendedLocally: false,
    sparesOlderConnections: false
  })

  it("holds a long list once, whatever changes in it, and is refused without that file", async () => {
    const folder = scratchFolder()
    const save = (addresses) => Effect.runPromise(saveState(folder, stateWith(addresses)))
    const lists = () => readdirSync(folder).filter((name) => name !== "state.json")
    await save(long)
    const [first] = lists()
    const [{ addresses }] = (await Effect.runPromise(loadState(folder))).policy.addressSets
    const next = revise(addresses, { removed: [long[0]], added: ["10.9.0.0/16"] })
    await save(next)
    expect(lists()).toEqual([first])
    expect(await Effect.runPromise(loadState(folder))).toEqual(stateWith(next))

    await save([...long])
    expect(lists()).toEqual([expect.not.stringContaining(first)])
    rmSync(join(folder, lists()[0]))
    await expect(Effect.runPromise(loadState(folder))).rejects.toThrow("Cannot read")
  })
})
