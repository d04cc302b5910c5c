// Files travel within JSON both ways, so that every client can carry an xlsx or a gzip file whole.
import { InvalidInput } from "@firebreak/core"
import { type Paced, paced } from "@firebreak/core/internal"
import { Effect, Either, Encoding, Schema } from "effect"
import { joined } from "./JsonBytes.js"

export const SentFile = Schema.Struct({ name: Schema.String, base64: Schema.String })

/** A multiple of four, so that each piece is base64 by itself. */
const pieceLength = 65_536

/** The `base64` command breaks its output into lines. */
function* bytesOf(base64: string, index: number): Paced<Either.Either<Uint8Array, InvalidInput>> {
  const text = base64.replace(/[\r\n]/g, "")
  const chunks: Array<Uint8Array> = []
  for (let at = 0; at < text.length; at += pieceLength) {
    const chunk = Encoding.decodeBase64(text.slice(at, at + pieceLength))
    if (Either.isLeft(chunk))
      return Either.left(new InvalidInput({ path: ["files", index, "base64"], reason: "must be base64" }))
    chunks.push(chunk.right)
    yield
  }
  return Either.right(joined(chunks))
}

export function* fileJson(name: string, bytes: Uint8Array): Generator<string> {
  const step = (pieceLength / 4) * 3
  yield `{"name":${JSON.stringify(name)},"base64":"`
  for (let at = 0; at < bytes.length; at += step) yield Encoding.encodeBase64(bytes.subarray(at, at + step))
  yield '"}'
}

export const contentsOf = (
  files: ReadonlyArray<typeof SentFile.Type>
): Effect.Effect<Array<{ readonly name: string; readonly content: Uint8Array }>, InvalidInput> =>
  Effect.forEach(files, ({ name, base64 }, index) =>
    Effect.map(Effect.flatten(paced(() => bytesOf(base64, index))), (content) => ({ name, content }))
  )

/** A file of at most so many bytes. */
export const sentFile = (maxBytes: number, advice?: string): Schema.Schema<typeof SentFile.Type> => {
  const description = `at most ${maxBytes / 2 ** 20} MiB, in base64${advice === undefined ? "" : `. ${advice}`}`
  const base64 = Schema.String.pipe(Schema.maxLength(Math.ceil(maxBytes / 3) * 4, { description }))
  return Schema.Struct({ ...SentFile.fields, base64 })
}
