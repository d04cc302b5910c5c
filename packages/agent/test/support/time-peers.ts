// The part of peers.bench.ts that runs inside the namespace. It prints its times in milliseconds.
import { Effect, Either, Logger, LogLevel, Option } from "effect"
import { execFile } from "node:child_process"
import { readFileSync } from "node:fs"
import { promisify } from "node:util"
import { median } from "../../../../bench/measure.js"
import { Enforcer } from "../../src/Enforcer.js"
import { completed, setsWorthNaming } from "../../src/held-sets.js"
import { AbridgedPolicy, read } from "../../src/protocol.js"

const sample = JSON.parse(readFileSync(new URL("../policy.json", import.meta.url), "utf8"))
const addressAt = (number: number) => `10.${number >> 16}.${(number >> 8) & 255}.${number & 255}`
const addresses = Array.from({ length: 100_000 }, (_, index) => addressAt(index * 3))

const answer = (id: string, sets: object) =>
  JSON.stringify({
    ...sample,
    digest: id,
    inbound: [{ ...sample.inbound[0], address_set: id }],
    outbound: [],
    address_sets: [],
    ...sets
  })

const nft = (...args: Array<string>) =>
  Effect.promise(() =>
    promisify(execFile)("nft", args).then(
      ({ stdout }) => stdout,
      () => ""
    )
  )

const millisOf = (work) =>
  Effect.gen(function* () {
    // What went before has ended, such as the monitor's reading of a full load.
    yield* Effect.sleep("1500 millis")
    const start = performance.now()
    yield* work
    return performance.now() - start
  })

const program = Effect.gen(function* () {
  const server = { url: "https://server", ca: null, addresses: [] }
  const state = { status: "paired", server, policy: null, isSuspendedLocally: false, sparesOlderConnections: false }
  const enforcer = new Enforcer(process.argv[2], { ...state, workload: "", credentials: "" })
  yield* Effect.fork(enforcer.watch())
  const take = (body: string) =>
    Effect.gen(function* () {
      const abridged = Either.getOrThrow(read(AbridgedPolicy, "the policy", body))
      const policy = Option.getOrThrow(completed(abridged, setsWorthNaming(enforcer.state.policy)))
      yield* enforcer.take({ digest: policy.digest, policy: Either.right(policy) })
      if (enforcer.applied?.digest !== policy.digest) throw new Error("The policy was not applied")
    })
  const change = (id, base, removed, added) => take(answer(id, { address_set_changes: [{ id, base, removed, added }] }))
  const repairOf = (command: string) =>
    Effect.zipRight(
      nft(command),
      Effect.repeat(Effect.delay(nft("--terse", "list ruleset inet"), "10 millis"), {
        until: (rules) => rules.includes("goto")
      })
    )

  const times = { full: [], add: [], remove: [], check: [], repair: [], reload: [] }
  for (let round = 0; round < 3; round++) {
    yield* take(answer("none", { address_sets: [{ id: "none", addresses: [] }] }))
    const whole = answer("all", { address_sets: [{ id: "all", addresses }] })
    times.full.push(yield* millisOf(take(whole)))
    yield* enforcer.check()
    for (const one of ["11.0.0.1", "11.0.0.2"]) {
      times.add.push(yield* millisOf(change("more", "all", [], [one])))
      times.remove.push(yield* millisOf(change("all", "more", [one], [])))
    }
    times.check.push(yield* millisOf(enforcer.check()))
    times.repair.push(yield* millisOf(repairOf("flush table inet firebreak")))
    times.reload.push(yield* millisOf(repairOf("flush ruleset")))
  }
  console.log(JSON.stringify(Object.fromEntries(Object.entries(times).map(([name, all]) => [name, median(all)]))))
})

await Effect.runPromise(Logger.withMinimumLogLevel(program, LogLevel.None))
