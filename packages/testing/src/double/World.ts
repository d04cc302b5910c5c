import { SecretKey } from "@firebreak/core"
import { makeMemoryStore, type MemoryStore, randomHex } from "@firebreak/core/internal"
import { Entropy, Scrypt } from "@firebreak/core/ports"
import { sha256 } from "@noble/hashes/sha2"
import { Effect, Layer, Redacted } from "effect"
import { SeededEntropy } from "./SeededEntropy.js"
import { Timeline } from "./Timeline.js"

/** A double's passwords protect nothing, and scrypt would take half a second for each. */
const quickHash = Layer.succeed(Scrypt, {
  derive: (password, salt) => Effect.sync(() => sha256.create().update(salt).update(password).digest())
})

/** All that an engine would take from outside itself: storage, time and chance. Several engines may share one world. */
export class World {
  private constructor(
    private readonly seed: string,
    readonly store: MemoryStore,
    readonly timeline: Timeline,
    readonly entropy: SeededEntropy,
    /** Request ids have a sequence of their own, so that the ids of records do not depend on how often a client reads. */
    readonly requestEntropy: SeededEntropy
  ) {}

  static make(seed: number | string, nowMillis: number): World {
    const [records, requests] = [new SeededEntropy(`records ${seed}`), new SeededEntropy(`requests ${seed}`)]
    return new World(String(seed), makeMemoryStore(), new Timeline(nowMillis), records, requests)
  }

  /** What `createEngine` takes as `provide`. */
  get adapters(): Layer.Layer<never> {
    const secretKey = Redacted.make(randomHex(new SeededEntropy(`key ${this.seed}`), 64))
    return Layer.mergeAll(
      this.timeline.layer,
      Layer.succeed(Entropy, this.entropy),
      Layer.succeed(SecretKey, secretKey),
      quickHash
    )
  }

  copy(): World {
    const timeline = new Timeline(this.timeline.nowMillis)
    return new World(this.seed, this.store.copy(), timeline, this.entropy.copy(), this.requestEntropy.copy())
  }
}
