import { Stream } from "effect"

/**
 * What compressed bytes hold, as far as it is read. A reader that stops early leaves the stream to the garbage collector:
 * if it were cancelled while a piece is on its way, Node would throw an error that nothing can catch, and end.
 */
export const decompressed = <E>(
  bytes: Uint8Array,
  format: "gzip" | "deflate",
  onDamage: () => E
): Stream.Stream<Uint8Array<ArrayBuffer>, E> =>
  Stream.fromReadableStream({
    evaluate: () =>
      new ReadableStream({
        start: (source) => {
          source.enqueue(bytes)
          source.close()
        }
      }).pipeThrough(new DecompressionStream(format)),
    onError: onDamage,
    releaseLockOnEnd: true
  })
