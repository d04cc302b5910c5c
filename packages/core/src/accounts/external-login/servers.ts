import { Effect, Either, Redacted } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import { outboundRefusal } from "../../base/addresses/outbound.js"
import { IllegalState, type Refusal, type OrRefusal } from "../../base/errors.js"
import { firstOrg } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import type { Kind, Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { changeOf } from "../../store/audit/events.js"
import { eventTypeOf } from "../../store/audit/types.js"
import type { Read, Store, Write } from "../../store/catalog/Store.js"
import { crud } from "../../store/resources/crud.js"
import type { Limit, Page } from "../../store/resources/listing.js"
import type { Patch, Resource, Shown } from "../../store/resources/Resource.js"
import type { Conditions } from "../../store/resources/revise.js"
import type { Paging } from "../../store/resources/sorting.js"
import { type GivenKey, SecretKey } from "../../store/secrets/SecretKey.js"
import { hasSecret } from "../../store/secrets/vault.js"
import type { ExternalIdentity } from "../users/external.js"
import { LoginFault, type LoginHost } from "./adapters.js"
import { loginLimits, TrialLogin } from "./model.js"

export interface PasswordLogin {
  readonly username: string
  readonly password: Redacted.Redacted
}

/** What one server says about a login. Only `unknown_user` lets the next server have a say. */
export type Answer = ExternalIdentity | "unknown_user" | "refused"

export type ServerFailure = LoginFault | IllegalState

/** One way of checking a password against a list of servers. */
export interface PasswordMethod<A extends Stored> {
  readonly kind: Kind<A>
  /** The servers that a region asks, in order. */
  serversOf(view: View, region: string): ReadonlyArray<A>
  /** A failure passes the login on to the next server, unless it is returned as an answer. */
  ask(server: A, view: View, login: PasswordLogin): Effect.Effect<Answer | LoginFault, ServerFailure>
  /** Checks all that can be checked without a user. */
  probe(server: A, view: View): Effect.Effect<void, ServerFailure>
}

/**
 * Null for what no server may be asked. LDAP takes an empty password for an anonymous bind, which succeeds, and
 * servers written in C stop reading at a NUL.
 */
export const sendableLogin = (username: string, password: string): PasswordLogin | null =>
  /^[^\p{Cc}\p{Cs}]{1,255}$/u.test(username) && username.trim() !== "" && /^[^\0]{1,1024}$/u.test(password)
    ? { username, password: Redacted.make(password) }
    : null

const refusalOf = (ip: string): string | null => outboundRefusal(ip, firstOrg, [])

export const hostOf = ({ address, port }: Omit<LoginHost, "refusalOf">): LoginHost => ({ address, port, refusalOf })

/** Whether a server may take its place in a list. A hostname can be judged only when it is dialled. */
export const checkServer = (
  kind: Kind,
  { id, address }: Stored & { readonly address: string },
  rivals: ReadonlyArray<Stored>
): OrRefusal<void> => {
  const refusal = parseAddress(address) === undefined ? null : refusalOf(address)
  if (refusal !== null) return invalid("address", refusal)
  if (rivals.filter((other) => other.id !== id).length < loginLimits.servers) return Either.void
  const message = `There can be at most ${loginLimits.servers} servers. Delete one first`
  return Either.left(new IllegalState({ code: `${kind.name}_limit_exceeded`, message }))
}

/**
 * Whether a server may go on using its stored secret. A change to `route`, the fields that decide who receives the
 * secret, needs it again: otherwise somebody who does not know it could have it sent to a host of their own.
 */
export const checkKeptSecret = <A extends Stored<string>>(
  view: View,
  [previous, next]: readonly [A | undefined, A],
  { field, route }: { readonly field: string; readonly route: ReadonlyArray<keyof A & string> }
): OrRefusal<void> => {
  if (previous === undefined || !hasSecret(view, next.id)) return invalid(field, "is required")
  const changed = route.find((name) => previous[name] !== next[name])
  return changed === undefined ? Either.void : invalid(field, `must be given again when \`${changed}\` changes`)
}

export interface ConnectionReport {
  readonly verified: boolean
  readonly errors: ReadonlyArray<{ readonly code: string; readonly message: string }>
  /** Who the trial login turned out to be. The groups are spelled as principals must name them. */
  readonly user: ExternalIdentity | null
}

const refusals = {
  unknown_user: new LoginFault({ code: "user_not_found", message: "The server does not know the user" }),
  refused: new LoginFault({ code: "login_refused", message: "The login was refused" })
}

const tryLogin = <A extends Stored>(
  method: PasswordMethod<A>,
  [server, view]: readonly [A, View],
  login: PasswordLogin | null
): Effect.Effect<ExternalIdentity, ServerFailure> =>
  Effect.gen(function* () {
    const answer = login === null ? "refused" : yield* method.ask(server, view, login)
    if (typeof answer === "string") return yield* refusals[answer]
    return answer instanceof LoginFault ? yield* answer : answer
  })

const parseTrial = parse(TrialLogin)

export interface ServerQuery extends Paging, Limit {}

export interface ServerList<I, S, Input> {
  /** Lists the servers. In the order of creation, which is the order in which the servers are tried. */
  readonly list: (query?: ServerQuery) => Read<Page<S>, Refusal>
  /** Gives one server's settings, without its secret. */
  readonly get: (id: I) => Read<S, Refusal>
  /** Adds a server to the end of the list. */
  readonly create: (input: Input) => Write<S, Refusal>
  /** Changes those of a server's settings that the patch gives. */
  readonly update: (id: I, patch: Patch<Input>, conditions?: Conditions) => Write<S, Refusal>
  /** Takes a server off the list. */
  readonly delete: (id: I, conditions?: Conditions) => Write<void, Refusal>
  /** Tests one server, and a login there if one is given. A server that fails the test is a report, not an error. */
  readonly verifyConnection: (id: I, trial?: TrialLogin) => Write<ConnectionReport, Refusal>
}

/** The operations on a list of servers. The list is the whole server's, so they are all authorized in the first org. */
export const serverList = <A extends Stored, Fields, Input, Details>(
  store: Store,
  method: PasswordMethod<A>,
  resource: (key: GivenKey) => Resource<A, Fields, Input, Record<never, never>, Details>
): ServerList<A["id"], Shown<A, Details>, Input> => {
  const operations = Effect.map(SecretKey, (key) => crud(store, resource(key)))
  const { name } = method.kind

  const verifyConnection = (id: A["id"], trial: TrialLogin = {}): Write<ConnectionReport, Refusal> =>
    Effect.gen(function* () {
      const { view } = yield* store.read(firstOrg, ["authentication", "write"])
      const server = yield* view.require(method.kind, id)
      const { username, password } = yield* parseTrial(trial)
      if (username === undefined && password !== undefined) return yield* invalid("password", "needs a `username`")
      if (username !== undefined && password === undefined) return yield* invalid("username", "needs a `password`")

      const test: Effect.Effect<ExternalIdentity | null, ServerFailure> =
        username === undefined || password === undefined
          ? Effect.as(method.probe(server, view), null)
          : tryLogin(method, [server, view], sendableLogin(username, password))
      const report = yield* Effect.match(test, {
        onSuccess: (user): ConnectionReport => ({ verified: true, errors: [], user }),
        onFailure: ({ code, message }) => ({ verified: false, errors: [{ code, message }], user: null })
      })
      yield* store.unchecked.write(firstOrg, (tx) => {
        const status = report.verified ? "success" : "failure"
        tx.raise({ type: eventTypeOf(name, "verify_connection"), status, changes: [changeOf(name, [server, server])] })
        return Either.void
      })
      return report
    })

  return {
    list: (query) => Effect.flatMap(operations, ({ list }) => list(firstOrg, query)),
    get: (id) => Effect.flatMap(operations, ({ get }) => get(firstOrg, id)),
    create: (input) => Effect.flatMap(operations, ({ create }) => create(firstOrg, input)),
    update: (id, patch, conditions) =>
      Effect.flatMap(operations, ({ update }) => update(firstOrg, id, patch, conditions)),
    delete: (id, conditions) => Effect.flatMap(operations, (all) => all.delete(firstOrg, id, conditions)),
    verifyConnection
  }
}
