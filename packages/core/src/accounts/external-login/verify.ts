import { Effect, Either } from "effect"
import { type StorageError, Unavailable } from "../../base/errors.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import type { Store } from "../../store/catalog/Store.js"
import type { ExternalIdentity } from "../users/external.js"
import { LoginFault } from "./adapters.js"
import { ldap } from "./ldap/login.js"
import { methodIn } from "./model.js"
import { radius } from "./radius/login.js"
import { sendableLogin, type PasswordLogin, type PasswordMethod, type ServerFailure } from "./servers.js"

/** The caller is still a stranger, so what went wrong with which server goes only to the log. */
const unavailable = (): Unavailable =>
  new Unavailable({
    code: "directory_unavailable",
    message: "No authentication server could check the login. The server's log has the cause"
  })

const askInOrder = <A extends Stored & { readonly address: string; readonly port: number }>(
  method: PasswordMethod<A>,
  view: View,
  login: PasswordLogin
): Effect.Effect<ExternalIdentity | null, Unavailable> =>
  Effect.gen(function* () {
    const servers = method.serversOf(view, (yield* ServerIdentity).fqdn)
    const report = ({ address, port }: A, { message }: ServerFailure): Effect.Effect<void> =>
      Effect.logWarning(`The authentication server ${address} port ${port} could not check a login: ${message}`)

    let isAnswered = servers.length === 0
    for (const server of servers) {
      const outcome = yield* Effect.either(method.ask(server, view, login))
      if (Either.isLeft(outcome)) {
        yield* report(server, outcome.left)
        continue
      }
      const answer = outcome.right
      if (answer instanceof LoginFault) return yield* Effect.zipRight(report(server, answer), unavailable())
      if (answer !== "unknown_user") return answer === "refused" ? null : answer
      isAnswered = true
    }
    return isAnswered ? null : yield* unavailable()
  })

/** Checks a password with the LDAP or RADIUS servers, if one of those methods is on. Null is a refusal. */
export const verifyExternal = (
  store: Store,
  username: string,
  password: string
): Effect.Effect<ExternalIdentity | null, Unavailable | StorageError> =>
  Effect.flatMap(store.unchecked.serverView, (view) => {
    const method = methodIn(view)
    const login = sendableLogin(username, password)
    if (login !== null && method === "LDAP") return askInOrder(ldap, view, login)
    if (login !== null && method === "RADIUS") return askInOrder(radius, view, login)
    return Effect.succeed(null)
  })
