import { Effect, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { createEngine, memoryStorage, NotFound, StorageError } from "../../src/index.js"
import { namesOf, org, refusal, start } from "../fixtures.js"

describe("createEngine", () => {
  it("starts with one org, whose built-in objects are version 1", async () => {
    const e = await start()
    expect(await e.services.get(org, 1, { version: 1 })).toMatchObject({
      name: "All Services",
      servicePorts: [{ proto: -1 }]
    })
    expect(namesOf(await e.ipLists.list(org, { version: "active" }))).toEqual(["Any (0.0.0.0/0 and ::/0)"])
    expect(
      (await e.labelDimensions.list(org)).items.map(({ key, displayInfo }) => [key, displayInfo.sortOrdinal])
    ).toEqual(["role", "app", "env", "loc"].map((key, index) => [key, (index + 1) * 1_000_000]))
    expect(await e.provisioning.pending(org)).toEqual([])
    expect(await refusal((await start(e.ports)).orgs.get(2))).toBeInstanceOf(NotFound)
  })

  it("closes its storage once, and takes no call after that", async () => {
    let closings = 0
    const storage = Layer.merge(
      memoryStorage,
      Layer.scopedDiscard(Effect.addFinalizer(() => Effect.sync(() => closings++)))
    )
    const engine = await createEngine({ storage })
    await engine.close()
    await engine.close()
    await expect(engine.labels.list(org)).rejects.toMatchObject({ _tag: "Unavailable", code: "engine_closed" })
    expect(closings).toBe(1)
    expect((await refusal(createEngine({ storage, firstOrg: { name: "" } })))._tag).toBe("InvalidInput")
    expect(closings).toBe(2)
  })

  it("names the mistakes of a host without types", async () => {
    await expect(createEngine({ database: "a.db" })).rejects.toThrow("database is not one of the options: storage,")
    await expect(createEngine("a.db")).rejects.toThrow("must be an object of options: storage,")
    await expect(createEngine({ storage: "a.db" })).rejects.toThrow("storage must be a layer")
    const e = await start()
    expect(() => e.as({ name: "ada", roles: [] })).toThrow("hostCaller()")
  })

  it("rejects with the error of a storage that cannot open", async () => {
    const error = new StorageError({ message: "The disk is full" })
    expect(await refusal(createEngine({ storage: Layer.fail(error) }))).toMatchObject({ message: error.message })
  })
})
