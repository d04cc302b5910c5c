import { sqliteStorage } from "@firebreak/storage-sqlite"
import { Context, Effect, Layer, ManagedRuntime, Stream } from "effect"
import { describe, expect, it, onTestFinished } from "vitest"
import { scratchFolder } from "../../../../test-support/folder.js"
import { FlowStore } from "../../src/base/storage/FlowStore.js"
import { createEngine } from "../../src/index.js"
import { Budget, MemoryBudget } from "../../src/store/access/MemoryBudget.js"
import { Store } from "../../src/store/catalog/Store.js"
import { flowBytes } from "../../src/traffic/read-ahead.js"
import { flowsIn, readTraffic } from "../../src/traffic/read.js"
import { inside, org } from "../fixtures.js"

describe("an ordered read of a past window", () => {
  it("counts the flows that the store holds back against the memory budget, until it ends", async () => {
    const storage = ManagedRuntime.make(sqliteStorage({ filename: `${scratchFolder()}/flows.db` }))
    const { context } = await storage.runtime()
    const engine = await createEngine({ storage: Layer.succeedContext(context) })
    onTestFinished(() => engine.close().then(() => storage.dispose()))
    const nowSeconds = Math.floor(Date.now() / 1000)
    const rows = [7200, 0].flatMap((ago) => [1, 2, 3].map((port) => `${nowSeconds - ago},10.0.0.1,10.0.0.2,${port},6`))
    await engine.flows.uploadCsv(org, ["time,src,dst,port,proto", ...rows].join("\n"))

    const budget = new Budget()
    const held = Effect.flatMap(Store, (store) => store.read(org, readTraffic)).pipe(
      Effect.map((reading) => flowsIn(reading, { fromSeconds: 0, toSeconds: nowSeconds - 3600 })),
      Effect.flatMap((flows) => Stream.runCollect(Stream.map(flows, () => budget.heldBytes))),
      Effect.provideService(FlowStore, Context.get(context, FlowStore)),
      Effect.provideService(MemoryBudget, budget)
    )
    expect([...(await inside(engine, held)), budget.heldBytes]).toEqual([3 * flowBytes, 0])
  })
})
