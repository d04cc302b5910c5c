import { describe, expect, it } from "@effect/vitest"
import { StorageError } from "@firebreak/core"
import { Effect } from "effect"
import { makePresence } from "../src/ports/presence.js"

describe("updates that share a commit", () => {
  it.live("fail when the driver gives up waiting for a connection", () =>
    Effect.gen(function* () {
      const error = new StorageError({ message: "No connection" })
      const use = () => Effect.timeoutFail(Effect.never, { duration: 1, onTimeout: () => error })
      const { update } = makePresence({ use })
      const updates = ["a", "b"].map((key) => Effect.flip(update("space", key, () => "value")))
      expect(yield* Effect.all(updates, { concurrency: 2 })).toEqual([error, error])
    })
  )
})
