import { queries } from "@firebreak/core/internal"
import { Schema, SchemaAST } from "effect"
import { describe, expect, it } from "vitest"
import { complaint, org, search, start } from "../support.js"

describe("a filter that names nothing", () => {
  it.each(["workloads", "vens", "sec_policy/draft/rule_sets"])("is refused as the labels of %s", async (collection) => {
    const api = await start()
    const { href } = await api.label("role", "web")
    // workloader makes the first of a file that has only its header, and the others of a row that is blank.
    for (const labels of [[], [[]], [[href], []]]) {
      const answer = api.send("GET", `${org}/${collection}?${search({ labels })}`)
      expect(await complaint(answer)).toMatch(/^labels\S* must be a list of 1 to/)
    }
  })

  it("is refused by the library as text", async () => {
    const { engine, workload } = await start()
    await workload("web")
    await expect(engine.workloads.list(1, { hostname: "" })).rejects.toThrow("hostname must not be empty")
    await expect(engine.vens.list(1, { ipAddress: "" })).rejects.toThrow("ipAddress must not be empty")
  })

  it("is taken as text by no list", () => {
    const taken = Object.entries(queries).flatMap(([list, query]) =>
      SchemaAST.getPropertySignatures(query.ast)
        .filter(({ name }) => Schema.is(query)({ [name]: "" }))
        .map(({ name }) => `${list}.${String(name)}`)
    )
    expect(taken).toEqual([])
  })
})
