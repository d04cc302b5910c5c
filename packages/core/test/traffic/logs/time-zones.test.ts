import { describe, expect, it } from "vitest"
import { org, refusal, start } from "../../fixtures.js"

const read = async (first, last, timeZone?) => {
  const logs = [{ name: "a", text: `start,end,src,dst,port,proto\n${first},${last},10.0.0.1,10.0.0.2,22,6` }]
  const { connections, assumedZone } = await (await start()).flowImports.readLogs(org, { logs, timeZone })
  return [...Object.values(connections[0].timestampRange), assumedZone].join(" ")
}

describe("a time in a log", () => {
  it.each([
    ["2025-03-01 10:00:00", "", undefined, "2025-03-01T10:00:00Z 2025-03-01T10:00:00Z UTC"],
    ["2025-03-01 10:00:00", "", "-03:30", "2025-03-01T13:30:00Z 2025-03-01T13:30:00Z -03:30"],
    [
      "2025-03-30 01:59:59",
      "2025-03-30 03:00:00",
      "Europe/Berlin",
      "2025-03-30T00:59:59Z 2025-03-30T01:00:00Z Europe/Berlin"
    ],
    [
      "2025-10-26 02:59:00",
      "2025-10-26 02:01:00",
      "Europe/Berlin",
      "2025-10-26T00:59:00Z 2025-10-26T01:01:00Z Europe/Berlin"
    ],
    ["2025-10-26 03:00:00", "", "Europe/Berlin", "2025-10-26T02:00:00Z 2025-10-26T02:00:00Z Europe/Berlin"],
    ["2025-03-01T10:00:00Z", "2025-03-01 12:00:00 +01:00", "Asia/Tokyo", "2025-03-01T10:00:00Z 2025-03-01T11:00:00Z "],
    ["1740823200", "", "Asia/Tokyo", "2025-03-01T10:00:00Z 2025-03-01T10:00:00Z "]
  ])("is in the given zone if it names none, which is then told: %s to %s in %s", async (first, last, zone, found) => {
    expect(await read(first, last, zone)).toBe(found)
  })

  it("is not read in a zone that does not exist", async () => {
    expect((await refusal(read("", "", "Mars/Olympus"))).message).toMatch(/^timeZone must be a time zone/)
  })
})
