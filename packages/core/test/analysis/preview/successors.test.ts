import { describe, expect, it } from "vitest"
import { startEstate, x } from "../../traffic/estate.js"

describe("a preview of a flow whose address has passed to another workload", () => {
  it.each([
    ["the same name", "old", "db", true, "break"],
    ["the same labels", "new", "mail", true, "break"],
    ["no holder at the time", "new", "db", false, "break"],
    ["another name and other labels", "new", "db", true, "pass"]
  ])("judges it as that one's, if that may go on with it: %s", async (_, name, role, wasHeld, outcome) => {
    const { add, remove, talk, advance, previewMode } = await startEstate()
    const old = await add("old", "mail", x)
    await advance("2 days", { step: "2 days" })
    await talk("10.0.0.1")
    if (wasHeld) await talk(x)
    await remove(old)
    if (!wasHeld) await talk(x)
    await add(name, role, x)
    expect(await previewMode("db")).toMatchObject({ outcome, displacedFlows: outcome === "pass" ? 1 : 0 })
  })
})
