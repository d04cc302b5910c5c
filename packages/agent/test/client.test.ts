import { Effect, Fiber, Option, TestClock, TestContext } from "effect"
import { once } from "node:events"
import { createServer } from "node:https"
import { generate } from "selfsigned"
import { describe, expect, it, onTestFinished } from "vitest"
import { awaitPolicy } from "../src/client.js"

/** A link to a server that gives one answer to every request, at once. */
const answering = async (status) => {
  const { cert, private: key } = await generate([{ name: "commonName", value: "Firebreak" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames: [{ type: 2, value: "pce.test" }] }]
  })
  const server = createServer({ cert, key }, (_, response) => response.writeHead(status, { etag: '"next"' }).end())
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return { server: { url: `https://pce.test:${server.address().port}`, ca: cert, addresses: ["127.0.0.1"] } }
}

const onTestClock = (effect) => Effect.runPromise(Effect.provide(effect, TestContext.TestContext))

describe("the wait for policy", () => {
  it("lasts five seconds when the server ends it at once with nothing new", async () => {
    const link = await answering(304)
    await onTestClock(
      Effect.gen(function* () {
        const waiting = yield* Effect.fork(awaitPolicy(link, "known"))
        while (![...(yield* TestClock.sleeps())].includes(5000)) {
          expect(yield* Fiber.poll(waiting)).toEqual(Option.none())
          yield* Effect.promise(() => new Promise((resolve) => setTimeout(resolve, 10)))
        }
        yield* TestClock.adjust("5 seconds")
        expect(yield* Fiber.join(waiting)).toBeNull()
      })
    )
  })

  it("ends without delay when there is another policy, even one that cannot be read", async () => {
    const offer = await onTestClock(awaitPolicy(await answering(200), "known"))
    expect(offer).toMatchObject({ digest: "next", policy: { _tag: "Left" } })
  })
})
