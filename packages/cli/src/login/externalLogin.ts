import { ldapClient, radiusClient, samlProtocol } from "@firebreak/connectors"
import { type EngineError, onBehalfOf, PublicOrigin, SecretKey, Secrets, systemCaller } from "@firebreak/core"
import { Effect, Layer, Redacted } from "effect"
import { rmSync } from "node:fs"
import { attempt, Failure } from "../command/Failure.js"
import { locate } from "../database/Location.js"
import { type KeyFlags, newKey, openKeyFile } from "./keyFile.js"

const remedy =
  "Copy secret.key from the data folder of the database's first server, or name it with --secret-key-file. " +
  "If it is lost, see: firebreak secret-key replace --help"

/** Whether a server with this key, or with none, can read all that the database holds. */
const fits = (key: Redacted.Redacted | null): Effect.Effect<boolean, EngineError, Secrets> =>
  Effect.flatMap(Secrets, (secrets) => secrets.checkKey()).pipe(
    Effect.as(true),
    Effect.catchTag("IllegalState", () => Effect.succeed(false)),
    Effect.provideService(SecretKey, key),
    onBehalfOf(systemCaller)
  )

/**
 * A database never has two keys. A server that was given none, such as a second one or one on a restored backup, goes
 * without for as long as nothing is encrypted.
 */
const loadSecretKey = (flags: KeyFlags): Effect.Effect<Redacted.Redacted | null, Failure | EngineError, Secrets> =>
  Effect.gen(function* () {
    if (flags.secretKeyFile === null && locate(flags).type === "memory") return Redacted.make(newKey())
    const { path, key, isNew } = yield* openKeyFile(flags)
    if (yield* fits(key)) return key
    if (!isNew) return yield* new Failure({ message: `The secret key in ${path} is not this database's. ${remedy}` })

    yield* attempt(`remove ${path}`, () => rmSync(path))
    const lack = `This database has a secret key, and ${path} does not exist.`
    if (!(yield* fits(null))) return yield* new Failure({ message: `${lack} ${remedy}` })
    yield* Effect.logWarning(
      `${lack} LDAP, RADIUS, SAML and Kerberos cannot be set up on this server without it. ${remedy}`
    )
    return null
  })

/** What an engine needs for LDAP, RADIUS and SAML. `origin` is where browsers reach the server. */
export const externalLogin = (flags: KeyFlags, origin: string): Layer.Layer<never, Failure | EngineError, Secrets> =>
  Layer.mergeAll(
    ldapClient,
    radiusClient,
    samlProtocol,
    Layer.succeed(PublicOrigin, origin),
    Layer.effect(SecretKey, loadSecretKey(flags))
  )
