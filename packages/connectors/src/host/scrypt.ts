import { Scrypt } from "@firebreak/core/ports"
import { Effect, Layer } from "effect"
import { scrypt } from "node:crypto"

/** Node's scrypt, which runs off the event loop. Its hashes are the same as those of core's portable one. */
export const nativeScrypt: Layer.Layer<never> = Layer.succeed(Scrypt, {
  derive: (password, salt, { N, r, p }) =>
    Effect.async((resume) => {
      // The default limit of 32 MiB is just below what core's cost needs.
      const maxmem = 256 * r * (N + p)
      scrypt(password, salt, 32, { N, r, p, maxmem }, (error, key) =>
        resume(error === null ? Effect.succeed(key) : Effect.die(error))
      )
    })
})
