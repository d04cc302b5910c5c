import { execFile } from "node:child_process"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { describe, expect, it } from "vitest"

const linesFrom = async (example) => {
  const cwd = fileURLToPath(new URL("../../..", import.meta.url))
  const args = ["--conditions", "firebreak-source", "--import", "tsx", `examples/${example}`]
  return (await promisify(execFile)(process.execPath, args, { cwd })).stdout.trim().split(/\r?\n/)
}

describe("the examples", () => {
  it("embed the engine without Effect", async () => {
    expect(await linesFrom("embed.ts")).toEqual([
      expect.stringMatching(/^blocked: No rule allows inbound TCP 5432 from web-1/),
      'allowed: Rule 1 of the ruleset "Shop" allows inbound TCP 5432 from web-1 (10.0.0.1).'
    ])
  })

  it("embed the engine with Effect", async () => {
    expect(await linesFrom("embed-effect.ts")).toEqual(
      ["lb-prod-1", "db-prod-1", "db-prod-2", "cache-prod-1", "worker-prod-1", "worker-prod-2"].map(
        (host) => `shop-${host} would lose the payments API`
      )
    )
  })
})
