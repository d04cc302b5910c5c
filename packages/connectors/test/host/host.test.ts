import { describe, expect, it } from "@effect/vitest"
import { HostProbe, Scrypt } from "@firebreak/core/ports"
import { Effect } from "effect"
import { execFileSync } from "node:child_process"
import { hostname, tmpdir } from "node:os"
import { describeWith, installed } from "../../../../test-support/requirement.js"
import { hostProbe, nativeScrypt } from "../../src/index.js"

const read = (folder) => Effect.flatMap(HostProbe, (probe) => probe.read).pipe(Effect.provide(hostProbe({ folder })))

describeWith(installed("coreutils", "df"), "hostProbe beside df", () => {
  it.effect("measures the machine, and agrees with df about the disk", () =>
    Effect.gen(function* () {
      const reading = yield* read(tmpdir())
      const df = Number(/(\d+)%/.exec(execFileSync("df", ["-P", tmpdir()], { encoding: "utf8" }))[1])
      expect(reading.hostname).toBe(hostname())
      expect(Math.abs(reading.diskPercent - df)).toBeLessThanOrEqual(2)
      for (const percent of [reading.cpuPercent, reading.memoryPercent]) {
        expect(percent).toBeGreaterThanOrEqual(0)
        expect(percent).toBeLessThanOrEqual(100)
      }
    })
  )
})

describe("hostProbe", () => {
  it.effect("reports no figure for a folder that is gone", () =>
    Effect.map(read("/no/such/folder"), (reading) => expect(reading.diskPercent).toBeNull())
  )
})

describe("nativeScrypt", () => {
  it.effect("derives the same key as the portable scrypt, at a cost above Node's default memory limit", () =>
    Effect.gen(function* () {
      const derive = Effect.flatMap(Scrypt, (scrypt) =>
        scrypt.derive(Buffer.from("pässword"), Buffer.from("salt"), { N: 2 ** 15, r: 8, p: 1 })
      )
      expect([...(yield* Effect.provide(derive, nativeScrypt))]).toEqual([...(yield* derive)])
    })
  )
})
