import { engineLayer, firstOrg, InvalidInput, memoryStorage, onBehalfOf, systemCaller } from "@firebreak/core"
import type { Double, DoubleOptions } from "@firebreak/testing"
import { Console, Effect, Layer, Runtime, type Scope } from "effect"
import { readFileSync } from "node:fs"
import { isIPv4 } from "node:net"
import type { Environment, Outcome } from "../command/Command.js"
import { attempt, cannot, Failure } from "../command/Failure.js"
import { optionOf } from "../command/Flag.js"
import { blame, randomHex, showCredentials } from "../orgs/owner.js"
import { ownerVariables } from "../orgs/ownerVariables.js"
import { banner } from "./banner.js"
import { concealed, ownerFieldIn } from "./firstStart.js"
import { type ServeFlags, serveFlags, testFlags } from "./flags.js"
import { listen } from "./Listener.js"
import { loadTls } from "./tls.js"

/** A double has no adapters to other systems, so the flags that are not listed would do nothing. */
const doubleFlags = new Set([
  ...Object.keys(testFlags),
  ...["host", "port", "dataDir", "database", "tlsCert", "tlsKey", "noTls", "rateLimit", "demo"],
  ...["clientCompat", "strictSpec"]
])

const givenAmong = (flags: ServeFlags, isWanted: (key: string) => boolean): string | undefined => {
  const values = new Map<string, unknown>(Object.entries(flags))
  const [key] =
    Object.entries(serveFlags).find(([key, flag]) => isWanted(key) && values.get(key) !== flag.fallback) ?? []
  return key && `--${optionOf(key)}`
}

const isLoopback = (host: string): boolean =>
  host === "localhost" || host === "::1" || (isIPv4(host) && host.startsWith("127."))

const complaintAbout = (flags: ServeFlags): string | undefined => {
  if (!flags.testControls) {
    const stray = givenAmong(flags, (key) => key in testFlags)
    return stray && `${stray} needs --test-controls`
  }
  if (flags.database?.type !== "memory") return "--test-controls needs --database memory"
  if (!isLoopback(flags.host)) return "--test-controls needs a loopback --host, such as 127.0.0.1"
  const unfit = givenAmong(flags, (key) => !doubleFlags.has(key))
  return unfit && `${unfit} cannot go with --test-controls`
}

/** The controls wipe the database and a seed gives every secret away, so neither may reach real data or a network. */
export const checkTestFlags = (flags: ServeFlags): Effect.Effect<void, Failure> => {
  const message = complaintAbout(flags)
  return message === undefined ? Effect.void : new Failure({ message })
}

const ownerIn = (environment: Environment): Effect.Effect<DoubleOptions["owner"], Failure> => {
  const given = ownerFieldIn(environment)
  const [authUsername, secret] = [given("authUsername"), given("secret")]
  if ((authUsername === undefined) !== (secret === undefined)) {
    return new Failure({ message: `${ownerVariables.authUsername} and ${ownerVariables.secret} go together` })
  }
  const apiKey = authUsername && secret ? { authUsername, secret } : undefined
  return Effect.succeed({ username: given("username"), password: given("password"), apiKey })
}

const addDemo = ({ engine }: Double, testing: typeof import("@firebreak/testing")): Effect.Effect<void, Failure> =>
  attempt("add the demo company", () =>
    Runtime.runPromise(engine.runtime, onBehalfOf(systemCaller)(testing.buildDemo(firstOrg)))
  )

/** Serves a test double in the place of the engine. */
export const serveDouble = (flags: ServeFlags, environment: Environment): Outcome<Scope.Scope> =>
  Effect.gen(function* () {
    const { clientCompat, strictSpec, rateLimit, estate: file } = flags
    const testing = yield* Effect.promise(() => import("@firebreak/testing"))
    const estate =
      file === null ? null : yield* attempt(`read the estate in ${file}`, () => testing.parseEstate(readFileSync(file)))
    const owner = yield* ownerIn(environment)
    const tls = yield* loadTls(flags)
    const { port, present, serve } = yield* listen(flags, tls)
    // The double's own store can be reset and its clock moved, and neither may touch the certificate.
    if (tls !== null) {
      yield* Effect.provide(
        tls.keepCurrent(present),
        yield* Layer.build(Layer.provideMerge(engineLayer, memoryStorage))
      )
    }

    const seed = flags.seed ?? randomHex(16)
    const double = yield* Effect.acquireRelease(
      Effect.tryPromise({
        try: () =>
          testing.createDouble({ seed, now: flags.clock ?? undefined, owner, clientCompat, strictSpec, rateLimit }),
        catch: (cause) => (cause instanceof InvalidInput ? blame(ownerVariables)(cause) : cannot("start")(cause))
      }),
      ({ close }) => Effect.promise(close)
    )
    if (flags.demo) yield* addDemo(double, testing)
    if (estate !== null) yield* attempt(`build the estate in ${file}`, () => double.load(estate))

    const controls = yield* Effect.promise(() => testing.createTestControls(double))
    yield* serve(controls.listener)
    // Closing comes before the wait for requests in flight, since some of those may wait for the double's clock.
    yield* Effect.addFinalizer(() => Effect.promise(controls.close))

    const credentials = concealed(double.owner, environment)
    yield* Console.log(
      `Test controls are on under /test. The seed is ${seed}, and the clock stands at ${double.now().toISOString()}.\n\n` +
        `${showCredentials(credentials)}\n\n${banner({ flags, port, tls, credentials })}`
    )
    yield* Effect.never
  })
