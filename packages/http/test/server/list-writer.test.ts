import { LabelId } from "@firebreak/core"
import { Arbitrary, FastCheck, Schema } from "effect"
import { describe, expect, it } from "vitest"
import { listWriter } from "../../src/wire/emit.js"
import { href } from "../../src/wire/forms.js"
import { omittedWhenNull, writerOf } from "../../src/wire/write.js"
import { counts, org, start, times } from "../support.js"

const Inner = Schema.Struct({ someText: Schema.optional(Schema.String), label: Schema.NullOr(LabelId) })
const Item = Schema.Struct({
  href: href(LabelId),
  anyNumber: Schema.Number,
  isSet: Schema.NullOr(Schema.Boolean),
  leftOut: omittedWhenNull(Schema.String),
  inner: Schema.optional(Inner),
  inners: Schema.Array(Schema.NullOr(Inner)),
  byName: Schema.Record({ key: Schema.String, value: Schema.Int }),
  nothing: Schema.Struct({})
})

describe("a list that is written in one pass", () => {
  const place = { orgId: 1, version: "draft" }
  const write = listWriter(Item.ast, (item) => item)
  const expectSame = (items) => {
    const text = JSON.stringify(writerOf(Schema.Array(Item).ast)(items, place))
    expect(Buffer.from(write(items, place)).toString()).toBe(text)
  }

  it("is what JSON.stringify makes of it", () => {
    FastCheck.assert(FastCheck.property(FastCheck.array(Arbitrary.make(Item)), expectSame), { seed: 1, numRuns: 50 })
  })

  it("keeps any text whole, however long", () => {
    const texts = ['"\\', "\n\u0000\u007f", "Ünï \u{1f525}", "\ud800", "é".repeat(1_200_000), "", null]
    expectSame(texts.map((leftOut) => ({ href: 1, leftOut, inners: [] })))
  })

  it("is sent in batches when it is long, with its counts and its cursor", async () => {
    const api = await start()
    for (const size of [1000, 2])
      await api.engine.workloads.bulkCreate(
        1,
        times(size, () => ({ name: "é" }))
      )
    const answer = await api.send("GET", `${org}/workloads?sort=created&max_results=1001`)
    expect([answer.body.length, counts(answer), answer.headers.has("x-next-cursor")]).toEqual([
      1001,
      [1002, 1002],
      true
    ])
  })
})
