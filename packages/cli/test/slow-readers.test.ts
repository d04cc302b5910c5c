import { NodeHttpServer } from "@effect/platform-node"
import { Budget, MemoryBudget } from "@firebreak/core/internal"
import { httpApp } from "@firebreak/http"
import { Effect, Fiber, Layer, Logger, LogLevel, Runtime } from "effect"
import { once } from "node:events"
import { createServer, get } from "node:http"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { basic, ownerKey, startApi } from "../../../test-support/api.js"

describe("a long answer on a socket", () => {
  it("is counted in the memory budget until its reader has taken it or has gone", async () => {
    const budget = new Budget(48 * 2 ** 20)
    const { engine } = await startApi({ provide: Layer.succeed(MemoryBudget, budget) })
    // The answer is longer than what the system's buffers take.
    for (let n = 0; n < 250; n++) {
      await engine.securityPrincipals.create(1, { sid: `S-1-5-${n}`, name: `p${n}`, description: "d".repeat(60_000) })
    }
    const server = createServer()
    const serving = Effect.gen(function* () {
      const app = yield* httpApp()
      yield* (yield* NodeHttpServer.make(() => server, { port: 0, host: "127.0.0.1" })).serve(app)
      yield* Effect.never
    }).pipe(Effect.scoped, Logger.withMinimumLogLevel(LogLevel.Error), Runtime.runFork(engine.runtime))
    onTestFinished(() => Effect.runPromise(Effect.asVoid(Fiber.interrupt(serving))))
    await vi.waitFor(() => expect(server.listenerCount("request")).toBe(1), 10_000)

    const headers = { authorization: basic(ownerKey.authUsername, ownerKey.secret) }
    const url = `http://127.0.0.1:${server.address().port}/api/v2/orgs/1/security_principals`
    const open = async () => (await once(get(url, { headers, agent: false }), "response"))[0]
    const [first, second, third] = [await open(), await open(), await open()]
    expect([first, second, third].map(({ statusCode }) => statusCode)).toEqual([200, 200, 429])
    expect(budget.heldBytes).toBe(2 * first.headers["content-length"])

    await Promise.all([first, third].map((reader) => once(reader.resume(), "end")))
    second.destroy()
    await vi.waitFor(() => expect(budget.heldBytes).toBe(0), 10_000)
  })
})
