import { getEventListeners } from "node:events"
import { setImmediate } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import { createEngine, hostCaller, InvalidInput, NotFound } from "../../src/index.js"
import { org, refusal, start } from "../fixtures.js"

const latest = async ({ events }) => (await events.list(org, { limit: 1 })).items[0].position

const collect = async (events, each = () => {}) => {
  const types = []
  for await (const { type } of events) each(types.push(type))
  return types
}

describe("following events", () => {
  it("gives stored events and then new ones, in order, until the signal aborts", async () => {
    const e = await start()
    const [after, stop] = [await latest(e), new AbortController()]
    const label = await e.label("app", "a")
    const followed = collect(e.events.follow(org, { after, signal: stop.signal }), (n) => n === 3 && stop.abort())
    await e.labels.update(org, label, { value: "b" })
    await e.labels.delete(org, label)
    await e.label("app", "c")
    expect(await followed).toEqual(["label.create", "label.update", "label.delete"])
  })

  it("ends while it waits, and leaves no listener on the signal", async () => {
    const e = await start()
    const stop = new AbortController()
    const { signal } = stop
    await e.label("app", "a")
    for await (const { type } of e.events.follow(org, { signal, types: ["label.create"] })) {
      expect(type).toBe("label.create")
      break
    }
    expect(getEventListeners(signal, "abort")).toEqual([])
    const waiting = collect(e.events.follow(org, { after: await latest(e), signal }))
    await setImmediate()
    stop.abort()
    expect([await waiting, await collect(e.events.follow(org, { signal }))]).toEqual([[], []])
  })

  it("refuses a caller without the permission, and a wrong option", async () => {
    const e = await start()
    const nobody = e.as(hostCaller({ name: "Nobody", roles: [] }))
    expect((await refusal(collect(nobody.events.follow(org))))._tag).toBe("Forbidden")
    await expect(collect(e.events.follow(org, { afer: 1 }))).rejects.toThrow("afer is not a known field")
    await expect(collect(e.events.follow(org, { signal: new AbortController() }))).rejects.toThrow("an AbortSignal")
  })
})

describe("closing", () => {
  it("ends the calls that wait", async () => {
    const engine = await createEngine()
    const after = await latest(engine)
    const waiting = [
      engine.events.next(org, { after, waitSeconds: 300 }),
      collect(engine.events.follow(org, { after }))
    ]
    await setImmediate()
    await engine.close()
    expect(await Promise.all(waiting)).toEqual([[], []])
    await expect(collect(engine.events.follow(org))).rejects.toMatchObject({ code: "engine_closed" })
  })

  it("happens at the end of an `await using` block", async () => {
    const engine = await createEngine()
    await engine[Symbol.asyncDispose]()
    await expect(engine.labels.list(org)).rejects.toMatchObject({ code: "engine_closed" })
  })
})

describe("an error", () => {
  it("begins its stack at the caller, even one that does not await", async () => {
    const e = await start()
    function lookUpLabel() {
      return e.labels.get(org, 99)
    }
    const error = await refusal(lookUpLabel())
    expect(error).toBeInstanceOf(NotFound)
    expect(error.stack).toMatch(/^NotFound: There is no label 99\n +at lookUpLabel .*habits\.test\.ts/)
  })

  it("calls a wrong argument that", async () => {
    const e = await start()
    const label = await e.labels.create(org, { key: "app", value: "a" })
    const admin = e.as(hostCaller({ name: "Ada", roles: [{ role: "admin" }] }))
    const errors = await Promise.all(
      [
        e.labels.create({ key: "app", value: "b" }),
        admin.labels.list(),
        e.labels.get(org, label),
        e.labels.get(org, String(label.id)),
        e.ruleSets.delete(org, Promise.resolve(1))
      ].map(refusal)
    )
    expect(errors.filter((error) => !(error instanceof InvalidInput))).toEqual([])
    expect(errors.map(({ message }) => message)).toEqual([
      "orgId must be an org's id, such as firstOrg, but the argument is an object",
      "orgId must be an org's id, such as firstOrg, but the argument is undefined",
      "labelId must be an id, but the argument is a record. Give its `id`",
      "labelId must be a number, but the argument is a string",
      "ruleSetId must be an id, but the argument is a promise. Await it first"
    ])
  })

  it("is never a defect, nor a record that is missing, when any operation is called without its first argument", async () => {
    const e = await start()
    const misleading = []
    for (const [service, operations] of Object.entries(e.as(hostCaller({ name: "Ada", roles: [{ role: "owner" }] })))) {
      for (const [name, operation] of Object.entries(operations)) {
        const result = operation({ name: "a" })
        await (name === "follow" ? collect(result) : result).catch((error) => {
          if (error._tag === undefined || error._tag === "NotFound" || error._tag === "ParseError")
            misleading.push(`${service}.${name}: ${error.message}`)
        })
      }
    }
    expect(misleading).toEqual([])
  })
})

it("gives decisions that survive JSON, the first time and from what the decider has kept", async () => {
  const e = await start()
  const ids = [await e.workload([]), await e.workload([])]
  for (const id of ids) await e.agents.attach(org, id)
  const decide = await e.decisions.decider(org)
  for (const destination of [{ workload: ids[1] }, { workload: ids[1] }, { address: "2001:db8::1" }]) {
    const decision = decide({ workload: ids[0] }, destination, { proto: 6, port: 80 })
    expect(JSON.parse(JSON.stringify(decision))).toStrictEqual(decision)
    expect(Object.keys(decision)).toEqual(["decision", "boundary", "outbound", "inbound"])
  }
})
