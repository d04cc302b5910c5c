import { InvalidInput, WorkloadSheets } from "@firebreak/core"
import { type Paced, paced } from "@firebreak/core/internal"
import { Effect, Either, Encoding, Stream } from "effect"
import { presentPreview } from "../analysis/handlers.js"
import { implement } from "../operations/Group.js"
import { using } from "../operations/using.js"
import { respondWithStream } from "../server/streams.js"
import { joined } from "../wire/JsonBytes.js"
import { workloadSheetsApi } from "./api.js"

const use = using(WorkloadSheets)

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

function* fileJson(name: string, bytes: Uint8Array): Generator<string> {
  const step = (pieceLength / 4) * 3
  yield `{"name":${JSON.stringify(name)},"base64":"`
  for (let at = 0; at < bytes.length; at += step) yield Encoding.encodeBase64(bytes.subarray(at, at + step))
  yield '"}'
}

export const workloadSheets = implement("workloadSheets", workloadSheetsApi, {
  import: ({ orgId, body }) =>
    Effect.gen(function* () {
      const files = yield* Effect.forEach(body.files, ({ name, base64 }, index) =>
        Effect.map(Effect.flatten(paced(() => bytesOf(base64, index))), (content) => ({ name, content }))
      )
      const result = yield* use((sheets) => sheets.import(orgId, { ...body, files }))
      return { ...result, preview: result.preview && presentPreview(result.preview) }
    }),

  export: ({ orgId, query: { format = "csv" }, request }) =>
    Effect.flatMap(
      use((sheets) => sheets.export(orgId, { format })),
      (bytes) =>
        respondWithStream(request, Stream.fromIteratorSucceed(fileJson(`workloads.${format}`, bytes), 1), {
          whenFull: "exceed"
        })
    )
})
