/** Folds a number into a hash. */
export const mix = (hash: number, value: number): number => {
  const product = Math.imul(hash ^ value, 0x9e_37_79_b1)
  return product ^ (product >>> 15)
}

export const hashOfText = (text: string, seed = 1): number => {
  let hash = seed
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash, 0x01_00_01_93) ^ text.charCodeAt(index)
  return mix(hash, text.length)
}

/** A search looks no further back, so that input with many equal hashes stays quick. */
const longestSearch = 32

/**
 * A hash table that holds a fixed number of entries, and makes room by retiring one that has not been used lately.
 *
 * 1. Entries stand in a ring. Each gets the next turn number, which also gives its place.
 * 2. Each hash leads to its latest turn, and each turn to the one before it with that hash. A turn that the ring has
 *    overtaken ends the chain, so nothing is ever unlinked.
 * 3. When the ring comes round, an entry that was used in the last half of the lap gets a new turn. Any other is
 *    retired, and its object is filled again. A `Map` of new objects would leave several times its size in garbage.
 */
export class RecentTable<Entry> {
  private readonly entries: Array<Entry> = []
  private readonly latest: Float64Array
  private readonly previous: Float64Array
  private readonly used: Float64Array
  private readonly hashes: Int32Array
  private readonly mask: number
  private turn: number

  /** The capacity is a power of two. */
  constructor(
    private readonly capacity: number,
    private readonly create: () => Entry,
    private readonly retire: (entry: Entry) => void
  ) {
    this.latest = new Float64Array(capacity)
    this.previous = new Float64Array(capacity)
    this.used = new Float64Array(capacity)
    this.hashes = new Int32Array(capacity)
    this.mask = capacity - 1
    // The first lap is skipped, so that the zeros of a new table are turns that have been overtaken.
    this.turn = 2 * capacity
  }

  /** The newest entry with this hash that fits the key. */
  find<Key>(hash: number, key: Key, fits: (entry: Entry, key: Key) => boolean): Entry | undefined {
    let turn = this.latest[hash & this.mask] ?? 0
    for (let step = 0; step < longestSearch && turn >= this.turn - this.capacity; step++) {
      const place = turn & this.mask
      const entry = this.hashes[place] === hash ? this.entries[place] : undefined
      if (entry !== undefined && fits(entry, key)) {
        this.used[place] = this.turn
        return entry
      }
      turn = this.previous[place] ?? 0
    }
    return undefined
  }

  /** Makes room for an entry. The caller sets every field of it, since it may hold those of a retired one. */
  add(hash: number): Entry {
    while (this.turn - (this.used[this.turn & this.mask] ?? 0) < this.capacity / 2) {
      this.link(this.hashes[this.turn & this.mask] ?? 0)
    }
    const place = this.turn & this.mask
    const retired = this.entries[place]
    if (retired !== undefined) this.retire(retired)
    this.used[place] = this.turn
    this.link(hash)
    return retired ?? (this.entries[place] = this.create())
  }

  /** The entries that have not been retired, the oldest first. */
  *[Symbol.iterator](): Generator<Entry> {
    for (let turn = this.turn - this.entries.length; turn < this.turn; turn++) {
      const entry = this.entries[turn & this.mask]
      if (entry !== undefined) yield entry
    }
  }

  private link(hash: number): void {
    const place = this.turn & this.mask
    this.hashes[place] = hash
    this.previous[place] = this.latest[hash & this.mask] ?? 0
    this.latest[hash & this.mask] = this.turn++
  }
}
