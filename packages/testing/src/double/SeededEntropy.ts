import type { RandomBytes } from "@firebreak/core/ports"
import { createHash } from "node:crypto"

/** Bytes that follow from a seed and from the number of draws before them. Anybody who has the seed has the secrets. */
export class SeededEntropy implements RandomBytes {
  constructor(
    private readonly seed: string,
    private draws = 0
  ) {}

  readonly bytes = (length: number): Uint8Array =>
    new Uint8Array(createHash("shake256", { outputLength: length }).update(`${this.draws++} ${this.seed}`).digest())

  /** A source that goes on from here as this one will. */
  copy(): SeededEntropy {
    return new SeededEntropy(this.seed, this.draws)
  }
}
