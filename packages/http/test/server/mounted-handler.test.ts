import { Workloads } from "@firebreak/core"
import { withoutIsolation } from "@firebreak/core/internal"
import { Context } from "effect"
import { describe, expect, it, vi } from "vitest"
import { org, start } from "../support.js"

describe("a mounted handler", () => {
  it("calls the services that share their records, although its runtime holds those that copy them", async () => {
    const api = await start()
    await api.workload("web")
    const { context } = api.engine.runtime
    const [copying, sharing] = [context, withoutIsolation(context)].map((services) =>
      vi.spyOn(Context.get(services, Workloads), "list")
    )
    expect(await api.found(`${org}/workloads`)).toEqual(["web"])
    expect([copying.mock.calls.length, sharing.mock.calls.length]).toEqual([0, 1])
  })
})
