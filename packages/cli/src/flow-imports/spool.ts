import type { Spool } from "@firebreak/core/internal"
import { Effect, type Scope } from "effect"
import { randomUUID } from "node:crypto"
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { constants, deflateSync, inflateSync } from "node:zlib"
import { attempt, type Failure } from "../command/Failure.js"

const using = `use a temporary file in ${tmpdir()}`

/** Keeps batches in a temporary file, compressed. The file has no name, so not even a kill leaves it behind. */
export const spoolOnDisk: Effect.Effect<Spool<Failure>, Failure, Scope.Scope> = Effect.gen(function* () {
  const path = join(tmpdir(), `firebreak-${randomUUID()}`)
  const descriptor = yield* Effect.acquireRelease(
    attempt(using, () => openSync(path, "wx+", 0o600)),
    (descriptor) => Effect.sync(() => closeSync(descriptor))
  )
  yield* attempt(using, () => unlinkSync(path))
  const offsets = [0]
  return {
    add: (json) =>
      attempt(using, () => {
        const packed = deflateSync(json, { level: constants.Z_BEST_SPEED })
        writeFileSync(descriptor, packed)
        offsets.push((offsets.at(-1) ?? 0) + packed.length)
      }),
    get: (index) =>
      attempt(using, () => {
        const [start = 0, end = 0] = offsets.slice(index, index + 2)
        const packed = Buffer.alloc(end - start)
        readSync(descriptor, packed, 0, packed.length, start)
        return inflateSync(packed)
      })
  }
})
