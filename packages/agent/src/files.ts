import { Effect, Option, type Schema } from "effect"
import { open, rename } from "node:fs/promises"
import { dirname } from "node:path"
import { attempt, type Failure } from "./Failure.js"
import { read } from "./protocol.js"
import { readIfThere } from "./sockets.js"

const flush = async (path: string, content?: string, mode = 0o600): Promise<void> => {
  const handle = await open(path, content === undefined ? "r" : "w", 0o600)
  try {
    if (content !== undefined) await handle.writeFile(content)
    if (mode !== 0o600) await handle.chmod(mode)
    await handle.sync()
  } finally {
    await handle.close()
  }
}

/** A power cut leaves the old content or the new one, and never a part. */
export const replaceFile = (path: string, content: string, mode?: number): Effect.Effect<void, Failure> =>
  attempt(`write ${path}`, async () => {
    await flush(`${path}.partial`, content, mode)
    await rename(`${path}.partial`, path)
    await flush(dirname(path))
  }).pipe(Effect.uninterruptible)

/** Reads a file without which the agent can still start. */
export const readSaved = <A, I>(schema: Schema.Schema<A, I>, path: string): Effect.Effect<Option.Option<A>> =>
  Effect.gen(function* () {
    const json = yield* Effect.promise(() => readIfThere(path))
    if (json === "") return Option.none()
    return yield* read(schema, path, json).pipe(
      Effect.tapError(({ message }) => Effect.logWarning(message)),
      Effect.option
    )
  })
