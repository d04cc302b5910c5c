import { utf8ToBytes } from "@noble/hashes/utils"
import { Effect, Redacted } from "effect"
import { Entropy, randomHex } from "../../../base/runtime/Entropy.js"
import { ServerIdentity } from "../../../base/runtime/ServerIdentity.js"
import type { View } from "../../../records/catalog/View.js"
import { SecretKey } from "../../../store/secrets/SecretKey.js"
import { openSecret } from "../../../store/secrets/vault.js"
import { adapterFor, RadiusClient } from "../adapters.js"
import { type Answer, hostOf, type PasswordLogin, type PasswordMethod, type ServerFailure } from "../servers.js"
import { type RadiusConfig, radiusConfigKind } from "./model.js"

/** RFC 2865 has no room for more. */
const fits = ({ username, password }: PasswordLogin): boolean =>
  utf8ToBytes(username).length <= 253 && utf8ToBytes(Redacted.value(password)).length <= 128

/** A reject does not tell an unknown user from a wrong password, so the first server that answers decides. */
const ask = (server: RadiusConfig, view: View, login: PasswordLogin): Effect.Effect<Answer, ServerFailure> =>
  Effect.gen(function* () {
    if (!fits(login)) return "refused"
    const client = yield* adapterFor("RADIUS", RadiusClient)
    const groups = yield* client.authenticate({
      ...hostOf(server),
      secret: yield* openSecret(view, yield* SecretKey, server.id),
      clientName: (yield* ServerIdentity).fqdn,
      timeoutMillis: server.requestTimeoutSeconds * 1000,
      ...login
    })
    return groups === null ? "refused" : { username: login.username, fullName: null, groups }
  })

/** Many servers ignore Status-Server, but all answer a login, and even a reject proves the shared secret. */
const probe = (server: RadiusConfig, view: View): Effect.Effect<void, ServerFailure> =>
  Effect.flatMap(Entropy, (entropy) =>
    ask(server, view, { username: "firebreak-connection-test", password: Redacted.make(randomHex(entropy, 32)) })
  )

export const radius: PasswordMethod<RadiusConfig> = {
  kind: radiusConfigKind,
  serversOf: (view) => view.table(radiusConfigKind).allLive(),
  ask,
  probe
}
