// Finds the primary among a URL's hosts. The endpoint that last served is tried first, and when it fails or turns out to
// be a standby, the others are tried in the URL's order. Each has pools of its own, which are opened on first use.
import { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import { PgClient } from "@effect/sql-pg"
import { StorageError } from "@firebreak/core"
import { inRealTime } from "@firebreak/core/internal"
import { type Driver, failure, writes } from "@firebreak/storage-sql/driver"
import { Array as Arr, Context, Effect, Either, Exit, ExecutionStrategy, Layer, Scope } from "effect"
import { connect, type StandbyUse } from "./driver.js"
import type { Endpoint, Target } from "./url.js"

interface Settings {
  readonly poolSize: number
  readonly timeoutMillis: number
  readonly readsStandby: () => boolean
}

const unavailable = "PostgreSQL is unavailable"

/** The server has no TLS, or its pg_hba.conf admits this client only without. */
const declinesTls = ({ message }: StorageError): boolean => /does not support SSL|pg_hba\.conf/.test(message)

/** Runs `acquire` in a part of `scope`, which is closed at once if it fails. */
const keptOnSuccess = <A, E>(acquire: Effect.Effect<A, E, Scope.Scope>, scope: Scope.Scope): Effect.Effect<A, E> =>
  Effect.flatMap(Scope.fork(scope, ExecutionStrategy.sequential), (part) =>
    Effect.onError(Scope.extend(acquire, part), (cause) => Scope.close(part, Exit.failCause(cause)))
  )

export const openEndpoints = (
  { endpoints, connectTimeoutMillis }: Target,
  { poolSize, timeoutMillis, readsStandby }: Settings
): Effect.Effect<Pick<Driver, "sql" | "connect">, StorageError, Scope.Scope> =>
  Effect.gen(function* () {
    const scope = yield* Effect.scope
    const connectTimeout = connectTimeoutMillis ?? timeoutMillis
    // Writers that queue for a lock cannot use up the connections that reads need.
    const pools = { writers: new Map<Endpoint, SqlClient>(), readers: new Map<Endpoint, SqlClient>() }
    let current = endpoints[0]

    const poolOf = (endpoint: Endpoint, kept: Map<Endpoint, SqlClient>): Effect.Effect<SqlClient, StorageError> =>
      Effect.suspend(() => {
        const known = kept.get(endpoint)
        if (known !== undefined) return Effect.succeed(known)
        const config = { url: endpoint.url, applicationName: "firebreak", connectTimeout, maxConnections: poolSize }
        return keptOnSuccess(Layer.build(PgClient.layer(config)), scope).pipe(
          // Of pools that were opened side by side, one is kept. The others' connections close once they are idle.
          Effect.map((built) => kept.get(endpoint) ?? Context.get(built, SqlClient)),
          Effect.tap((pool) => kept.set(endpoint, pool)),
          Effect.catchAllDefect(Effect.fail),
          Effect.mapError((cause) => failure(unavailable, cause)),
          inRealTime
        )
      })

    const atAny = <A, R>(
      reach: (endpoint: Endpoint) => Effect.Effect<A, SqlError | StorageError, R>
    ): Effect.Effect<A, StorageError, R> =>
      Effect.gen(function* () {
        const first = current
        const failures = new Map<string, StorageError>()
        for (const endpoint of [first, ...endpoints.filter((other) => other !== first)]) {
          const former = failures.get(endpoint.name)
          if (endpoint.isFallback && endpoint !== first && !(former && declinesTls(former))) continue
          const outcome = yield* Effect.either(reach(endpoint))
          if (Either.isRight(outcome)) {
            current = endpoint
            return outcome.right
          }
          const error = failure(unavailable, outcome.left)
          if (former === undefined || declinesTls(former)) failures.set(endpoint.name, error)
        }
        const [only, ...others] = failures.values()
        if (only !== undefined && Arr.isEmptyArray(others)) return yield* only
        const reasons = [...failures].map(([name, { message }]) => message.replace(unavailable, name))
        return yield* new StorageError({ message: `${unavailable}: ${reasons.join("; ")}` })
      })

    return {
      sql: yield* atAny((endpoint) => poolOf(endpoint, pools.writers)),
      connect: (mode) =>
        Effect.flatMap(Effect.scope, (callers) => {
          const linkTo = (endpoint: Endpoint, standby: StandbyUse) =>
            Effect.flatMap(poolOf(endpoint, writes(mode) ? pools.writers : pools.readers), (pool) =>
              keptOnSuccess(connect(pool, mode, { timeoutMillis, standby }), callers)
            )
          if (!writes(mode) && readsStandby()) return atAny((endpoint) => linkTo(endpoint, "always"))
          const primary = atAny((endpoint) => linkTo(endpoint, "never"))
          return mode === "long_read" ? Effect.orElse(primary, () => atAny((each) => linkTo(each, "once"))) : primary
        })
    }
  })
