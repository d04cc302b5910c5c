/** The items of each part in turn. Effect's `Iterable.flatten` recurses past empty parts, so thousands overflow the stack. */
export function* concatenated<A>(parts: Iterable<Iterable<A>>): Generator<A, void> {
  for (const part of parts) yield* part
}
