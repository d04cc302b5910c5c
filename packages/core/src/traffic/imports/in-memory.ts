// What a run needs, for logs that a program holds as text or as the bytes of a file.
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js"
import { sha256 } from "@noble/hashes/sha2"
import { bytesToHex } from "@noble/hashes/utils"
import { Effect, Option, Stream } from "effect"
import { InvalidInput } from "../../base/errors.js"
import { decompressed } from "../../base/runtime/decompressed.js"
import { Pacer } from "../../base/runtime/pacing.js"
import type { Log } from "./plan.js"
import type { RunOptions } from "./run.js"

const pieceBytes = 65_536

const piecesOf = (all: Uint8Array): Stream.Stream<Uint8Array> =>
  Stream.unfold(0, (offset) =>
    offset < all.length
      ? Option.some([all.subarray(offset, offset + pieceBytes), offset + pieceBytes] as const)
      : Option.none()
  )

/** Whoever reads the pieces gives way to other requests between them. */
const pausing = <E>(pieces: Stream.Stream<Uint8Array, E>): Stream.Stream<Uint8Array, E> => {
  const pacer = new Pacer(10)
  return Stream.mapEffect(pieces, (piece) => Effect.as(pacer.pause, piece))
}

/** Spreadsheets and PowerShell write UTF-16, and say so in a byte order mark. */
export const inUtf8 = <E>(bytes: Stream.Stream<Uint8Array, E>): Stream.Stream<Uint8Array, E> =>
  Stream.suspend(() => {
    let decoder: InstanceType<typeof TextDecoder> | null | undefined
    return Stream.map(bytes, (piece) => {
      if (decoder === undefined) {
        const encoding = getBOMEncoding(piece) ?? "utf-8"
        decoder = encoding === "utf-8" ? null : new TextDecoder(encoding)
      }
      return decoder === null ? piece : new TextEncoder().encode(decoder.decode(piece, { stream: true }))
    })
  })

export const logOfText = ({ name, text }: { readonly name: string; readonly text: string }): Log<never> => ({
  name,
  bytes: pausing(piecesOf(new TextEncoder().encode(text)))
})

const unzipped = (name: string, content: Uint8Array): Stream.Stream<Uint8Array, InvalidInput> =>
  decompressed(content, "gzip", () => new InvalidInput({ path: [name], reason: "is a damaged gzip file" }))

export const logOfFile = ({
  name,
  content
}: {
  readonly name: string
  readonly content: Uint8Array
}): Log<InvalidInput> => {
  const isGzip = content[0] === 0x1f && content[1] === 0x8b
  return { name, bytes: inUtf8(pausing<InvalidInput>(isGzip ? unzipped(name, content) : piecesOf(content))) }
}

export const inMemory: Pick<RunOptions<never>, "newHash" | "newSpool" | "onProgress"> = {
  newHash: () => {
    const hash = sha256.create()
    return { update: (bytes) => void hash.update(bytes), hex: () => bytesToHex(hash.clone().digest()) }
  },
  newSpool: Effect.sync(() => {
    const batches: Array<Uint8Array> = []
    return {
      add: (json) => Effect.sync(() => void batches.push(json)),
      get: (index) => Effect.orDie(Effect.fromNullable(batches[index]))
    }
  }),
  onProgress: () => {}
}
