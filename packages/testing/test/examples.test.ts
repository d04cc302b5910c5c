import { describe, expect, it, vi } from "vitest"
import "../../../examples/integration.test.js"
import "../../../examples/store/store.test.js"

/** Importing an example runs it. A process for each would spend most of its time loading the same modules. */
const linesFrom = async (example) => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {})
  try {
    await import(`../../../examples/${example}.ts`)
    return log.mock.calls.map((words) => words.join(" "))
  } finally {
    log.mockRestore()
  }
}

describe("the examples", () => {
  it("embed the engine without Effect", async () => {
    expect(await linesFrom("embed")).toEqual([
      expect.stringMatching(/^blocked: No rule allows inbound TCP 5432 from web-1/),
      'allowed: Rule 1 of the ruleset "Shop" allows inbound TCP 5432 from web-1 (10.0.0.1).'
    ])
  })

  it("embed the engine with Effect", async () => {
    expect(await linesFrom("embed-effect")).toEqual(
      ["lb-prod-1", "db-prod-1", "db-prod-2", "cache-prod-1", "worker-prod-1", "worker-prod-2"].map(
        (host) => `shop-${host} would lose the payments API`
      )
    )
  })

  it("mount the API in Fastify", async () => {
    expect(await linesFrom("mount")).toEqual(["admin: created /orgs/1/labels/1", "read_only: refused with 403"])
  })

  it("test an agent of one's own", async () => {
    expect(await linesFrom("own-agent")).toEqual([
      "00:00:00 200",
      "00:05:00 502",
      "00:05:10 502",
      "00:05:30 200",
      "The fault struck 2 times"
    ])
  })

  it("simulate agents", async () => {
    expect(await linesFrom("agent-simulator")).toEqual([
      "Before db-1 syncs, tcp/5432 fails: out allowed, in blocked",
      "Afterwards, tcp/5432 connects: out allowed, in allowed",
      "Afterwards, tcp/22 fails: out blocked, in null"
    ])
  })
})
