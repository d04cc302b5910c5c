const mostEntries = 250_000

/** Caches a function for the length of one job. A full cache starts afresh, so a scan of strangers cannot fill memory. */
export const remember = <K, V>(compute: (key: K) => V): ((key: K) => V) => {
  const known = new Map<K, V>()
  return (key) => {
    const held = known.get(key)
    if (held !== undefined) return held
    if (known.size >= mostEntries) known.clear()
    const value = compute(key)
    known.set(key, value)
    return value
  }
}
