// The logs that a command's operands stand for, and their text.
import { NodeStream } from "@effect/platform-node"
import { inUtf8, type Log } from "@firebreak/core/internal"
import { Effect, Option, Predicate, Stream } from "effect"
import { closeSync, createReadStream, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs"
import { open } from "node:fs/promises"
import { join } from "node:path"
import { pipeline, type Readable } from "node:stream"
import { createGunzip } from "node:zlib"
import { attempt, cannot, Failure } from "../command/Failure.js"

/** The text of a piece stays below the 128 KiB from which V8 gives an object pages of its own. */
const pieceBytes = 120_000

const isGzip = (path: string): boolean => {
  const [descriptor, head] = [openSync(path, "r"), Buffer.alloc(2)]
  try {
    readSync(descriptor, head, 0, 2, 0)
    return head[0] === 0x1f && head[1] === 0x8b
  } finally {
    closeSync(descriptor)
  }
}

/** The last stream of a pipeline is destroyed with any error, and so reports it to its reader. */
const unzipped = (path: string): Readable =>
  pipeline(createReadStream(path), createGunzip({ chunkSize: pieceBytes }), () => {})

/** The codes of zlib's errors would be taken for those of the system. */
const unreadable =
  (path: string) =>
  (cause: unknown): Failure =>
    cause instanceof Error && Predicate.hasProperty(cause, "code") && String(cause.code).startsWith("Z_")
      ? new Failure({ message: `${path} is a damaged gzip file: ${cause.message}` })
      : cannot(`read ${path}`)(cause)

/** All pieces are read into one buffer, since V8 would collect its whole heap for every 64 MB of new ones. */
const plainBytes = (path: string): Stream.Stream<Uint8Array, Failure> => {
  const opened = Effect.acquireRelease(Effect.tryPromise({ try: () => open(path), catch: unreadable(path) }), (file) =>
    Effect.promise(() => file.close())
  )
  return Stream.flatMap(Stream.scoped(opened), (file) => {
    const buffer = Buffer.allocUnsafe(pieceBytes)
    return Stream.repeatEffectOption(
      Effect.flatMap(
        Effect.asSomeError(Effect.tryPromise({ try: () => file.read(buffer), catch: unreadable(path) })),
        ({ bytesRead }) =>
          bytesRead === 0 ? Effect.fail(Option.none()) : Effect.succeed(buffer.subarray(0, bytesRead))
      )
    )
  })
}

const logAt = (path: string): Log<Failure> => ({
  name: path,
  bytes: Stream.flatMap(
    attempt(`read ${path}`, () => isGzip(path)),
    (isCompressed) =>
      inUtf8(isCompressed ? NodeStream.fromReadable(() => unzipped(path), unreadable(path)) : plainBytes(path))
  )
})

/** Names with numbers sort as a person would put them, so that the logs of a folder come in the order of time. */
const { compare } = new Intl.Collator("en", { numeric: true })

export const filesAt = (path: string, seen: Set<string>): Effect.Effect<Array<string>, Failure> =>
  Effect.gen(function* () {
    const stats = yield* attempt(`read ${path}`, () => statSync(path))
    if (stats.isFile()) return [path]
    if (!stats.isDirectory()) {
      return yield* new Failure({
        message: `${path} is no file or folder. A log is read twice, so save it to a file first`
      })
    }
    const [real, names] = yield* attempt(`read ${path}`, () => [realpathSync(path), readdirSync(path)] as const)
    // A link may lead back to a folder above it.
    if (seen.has(real)) return []
    seen.add(real)
    const shown = names.filter((name) => !name.startsWith(".")).sort(compare)
    return (yield* Effect.forEach(shown, (name) => filesAt(join(path, name), seen))).flat()
  })

/** Files stay in the order given. A folder stands for all files below it, but for hidden ones. */
export const logsAt = (paths: ReadonlyArray<string>): Effect.Effect<Array<Log<Failure>>, Failure> =>
  Effect.gen(function* () {
    const seen = new Set<string>()
    const files = (yield* Effect.forEach(paths, (path) => filesAt(path, seen))).flat()
    if (files.length === 0) return yield* new Failure({ message: `There is no file in ${paths.join(" or ")}` })
    return files.map(logAt)
  })
