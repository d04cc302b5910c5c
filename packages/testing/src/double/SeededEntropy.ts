import type { RandomBytes } from "@firebreak/core/ports"
import { shake256 } from "@noble/hashes/sha3"

/** Bytes that follow from a seed and from the number of draws before them. Anybody who has the seed has the secrets. */
export class SeededEntropy implements RandomBytes {
  constructor(
    private readonly seed: string,
    private draws = 0
  ) {}

  readonly bytes = (length: number): Uint8Array => shake256(`${this.draws++} ${this.seed}`, { dkLen: length })

  /** A source that goes on from here as this one will. */
  copy(): SeededEntropy {
    return new SeededEntropy(this.seed, this.draws)
  }
}
