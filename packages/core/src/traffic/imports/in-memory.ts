// What a run needs, for logs that a program holds as text.
import { sha256 } from "@noble/hashes/sha2"
import { bytesToHex } from "@noble/hashes/utils"
import { Effect, Option, Stream } from "effect"
import { Pacer } from "../../base/runtime/pacing.js"
import type { Log } from "./plan.js"
import type { RunOptions } from "./run.js"

const pieceBytes = 65_536

export const logOfText = ({ name, text }: { readonly name: string; readonly text: string }): Log<never> => {
  const all = new TextEncoder().encode(text)
  const pacer = new Pacer(10)
  const pieceAt = (offset: number): Option.Option<readonly [Uint8Array, number]> =>
    offset < all.length ? Option.some([all.subarray(offset, offset + pieceBytes), offset + pieceBytes]) : Option.none()
  return { name, bytes: Stream.unfoldEffect(0, (offset) => Effect.as(pacer.pause, pieceAt(offset))) }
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
