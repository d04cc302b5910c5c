import { firstOrg } from "@firebreak/core"
import { describe, expect, it, onTestFinished } from "vitest"
import { createDouble } from "../../src/index.js"

/** Two agents, of which `web` has just fallen silent. */
const start = async () => {
  const host = (address) => ({ address, mode: "full", agent: true })
  const double = await createDouble({ estate: { workloads: { web: host("10.0.0.1"), db: host("10.0.0.2") } } })
  onTestFinished(double.close)
  double.fleet.agent("web").fallSilent()
  return double
}

const online = async ({ engine }) => (await engine.workloads.list(firstOrg, { online: true })).items.map((w) => w.name)

describe("a step of the test's choosing", () => {
  it("dates what falls due within one step", async () => {
    const double = await start()
    const workloadDisconnectedTimeoutSeconds = [{ scope: [], value: 20.25 * 3600 }]
    await double.engine.settings.updateWorkloads(firstOrg, { workloadDisconnectedTimeoutSeconds })
    await double.advance("1 day", { step: "1 hour" })
    const { items } = await double.engine.events.list(firstOrg, { type: "system_task.agent_offline_check" })
    expect(items.map(({ timestamp }) => timestamp)).toEqual(["2025-01-01T21:00:00.000Z"])
  })

  it("may span the whole time, and still takes only the silent host offline", async () => {
    const double = await start()
    await double.advance("90 days", { step: "90 days" })
    expect(await online(double)).toEqual(["db"])
  })

  it.each(["0 seconds", "1 millis", "soon"])("is refused when it is %s", async (step) => {
    const double = await start()
    await expect(double.advance("1 day", { step })).rejects.toMatchObject({ _tag: "InvalidInput" })
    expect(double.now().toISOString()).toBe("2025-01-01T00:00:00.000Z")
  })
})

describe("a closed double", () => {
  it("opens no socket, and neither loads nor advances", async () => {
    const double = await start()
    await double.close()
    for (const call of [() => double.listen(), () => double.load({}), () => double.advance("1 hour")]) {
      await expect(call()).rejects.toThrow("The double has been closed")
    }
  })
})
