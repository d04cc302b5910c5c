import { describe, expect, it } from "vitest"
import { startShop } from "../analysis/preview/support.js"
import { org } from "../fixtures.js"

const gap = (since, until, reason = "set_full") => ({ since, until, reason })
const lastNight = gap("2024-12-31T20:00:00Z", "2024-12-31T22:00:00Z")

const gapsOf = async ({ previewMode }) => (await previewMode("db")).evidence.hosts[0].gaps

describe("the gaps that an agent reports", () => {
  it("are no flows, are cut to the retention, and expire as flows do", async () => {
    const shop = await startShop()
    const gaps = [lastNight, gap("2001-01-01T00:00:00Z", "2024-10-04T00:00:00Z"), gap("2001-01-01", "2001-01-02")]
    expect(await shop.report("db", { gaps })).toMatchObject({ status: 200, body: { num_flows_received: 0 } })
    expect(await gapsOf(shop)).toEqual([lastNight, gap("2024-10-03T00:00:00Z", "2024-10-04T00:00:00Z")])
    expect(await shop.engine.flows.search(org, { startDate: "2001-01-01" })).toEqual([])
    expect((await shop.engine.flows.metrics(org)).days).toBe(0)

    await shop.advance("3 days", { step: "1 days" })
    expect(await gapsOf(shop)).toEqual([lastNight])
  })

  it.each([
    ["since", [gap("yesterday", lastNight.until)]],
    ["since", [gap(lastNight.until, lastNight.since)]],
    ["reason", [{ ...lastNight, reason: "bored" }]],
    ["100", Array(101).fill(lastNight)]
  ])("are refused with a word on %s, and nothing is stored", async (word, gaps) => {
    const shop = await startShop()
    expect(await shop.report("db", { gaps })).toMatchObject({
      status: 406,
      body: [{ message: expect.stringContaining(word) }]
    })
    expect(await gapsOf(shop)).toEqual([])
  })
})
