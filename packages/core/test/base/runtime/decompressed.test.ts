import { Effect, Stream } from "effect"
import { gzipSync } from "node:zlib"
import { expect, it, onTestFinished } from "vitest"
import { decompressed } from "../../../src/base/runtime/decompressed.js"

it("can be left at any point of a whole or a damaged file, with no error that would end the process", async () => {
  const uncaught: Array<unknown> = []
  const note = (error: unknown) => uncaught.push(error)
  process.on("uncaughtExceptionMonitor", note)
  onTestFinished(() => void process.off("uncaughtExceptionMonitor", note))
  const whole = gzipSync(Array.from({ length: 20_000 }, (_, n) => `line ${n} of a long log\n`).join(""))
  for (const bytes of [whole, whole.subarray(0, whole.length / 2)]) {
    for (let pieces = 1; pieces <= 6; pieces++) {
      // A pause lets the pieces queue up, and the read after it asks for more.
      const read = Stream.runFoldWhileEffect(
        decompressed(bytes, "gzip", () => "damaged"),
        0,
        (count) => count < pieces,
        (count) => (count + 1 === pieces ? Effect.succeed(pieces) : Effect.as(Effect.sleep(5), count + 1))
      )
      expect(await Effect.runPromise(read)).toBe(pieces)
    }
  }
  await Effect.runPromise(Effect.sleep(20))
  expect(uncaught).toEqual([])
})
