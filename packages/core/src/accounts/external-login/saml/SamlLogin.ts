import { Clock, Effect } from "effect"
import { type EngineError, Forbidden, IllegalState } from "../../../base/errors.js"
import { Entropy } from "../../../base/runtime/Entropy.js"
import { Presence } from "../../../base/storage/Presence.js"
import { CurrentCaller } from "../../../store/access/Caller.js"
import type { Throttled } from "../../../store/access/Throttle.js"
import type { EventType } from "../../../store/audit/types.js"
import { Store } from "../../../store/catalog/Store.js"
import { keyFor, SecretKey } from "../../../store/secrets/SecretKey.js"
import { signInExternal, signOutExternal } from "../../users/external.js"
import { LoginAttempts } from "../../users/LoginAttempts.js"
import { LoginRefused } from "../../users/LoginRefused.js"
import { userNamed } from "../../users/model.js"
import {
  adapterFor,
  LoginFault,
  type SamlAssertion,
  type SamlMessage,
  SamlProtocol,
  type SamlTrust
} from "../adapters.js"
import { loginLimits, methodIn } from "../model.js"
import { hasGroupOverage, identityOf, unreadGroupAttributes } from "./attributes.js"
import { checkIssuer, samlRefusal } from "./issuer.js"
import { SamlMemory } from "./memory.js"
import { type SamlConfigId, samlConfigId, samlConfigIn } from "./model.js"
import { issuedAtMillis, makeRequestId, requestLifeMillis } from "./requests.js"
import { clockSkewMillis, serviceIn, trustIn } from "./trust.js"

type Step<A, E = never> = Effect.Effect<A, EngineError | E, CurrentCaller>

const protocol = adapterFor("SAML", SamlProtocol)
const requestKey = Effect.flatMap(SecretKey, (key) => keyFor(key, "saml-requests"))

const misconfigured = ({ code, message }: LoginFault): IllegalState => new IllegalState({ code, message })

const bounded = (parameters: string): Effect.Effect<string, LoginFault> =>
  parameters.length <= loginLimits.samlMessageCharacters ? Effect.succeed(parameters) : samlRefusal("It is too large")

/** An unsigned request can be edited in the browser, so what it asked for is checked again in the answer. */
const checkAnswer = (trust: SamlTrust, assertion: SamlAssertion): Effect.Effect<void, LoginFault | IllegalState> =>
  Effect.gen(function* () {
    const askedMillis = issuedAtMillis(yield* requestKey, assertion.inResponseTo)
    if (askedMillis === null) return yield* samlRefusal("It answers no request of ours")
    if ((yield* Clock.currentTimeMillis) > askedMillis + requestLifeMillis) {
      return yield* samlRefusal("The request that it answers has expired")
    }
    if (trust.authnContext !== null && assertion.authnContext !== trust.authnContext) {
      return yield* samlRefusal(`Its authentication context is ${assertion.authnContext}, not ${trust.authnContext}`)
    }
    if (trust.forceAuthn && assertion.authenticatedAtMillis < askedMillis - clockSkewMillis) {
      return yield* samlRefusal("The user did not authenticate anew")
    }
  })

const overage =
  "The user is in too many groups for Entra ID, which sent its overage claim (groups.link) in their place. " +
  "Have it send only the groups that are assigned to the application"

const warnOfUnreadGroups = (assertion: SamlAssertion): Effect.Effect<void> => {
  const [name] = unreadGroupAttributes(assertion)
  return name === undefined
    ? Effect.void
    : Effect.logWarning(
        `The SAML attribute ${JSON.stringify(name.slice(0, 300))} gives no groups. Send them as User.MemberOf`
      )
}

/** The browser's side of SAML. All but `logout` are open to anybody, since a signature is what they go by. */
export class SamlLogin extends Effect.Service<SamlLogin>()("firebreak/SamlLogin", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const attempts = yield* LoginAttempts
    const memory = new SamlMemory(yield* Presence)

    /**
     * A refused message counts as a failed login of its source, and only the log says why. The reason may quote the
     * message, so it is bounded and kept to one line.
     */
    const guarded =
      (event: EventType) =>
      <A>(step: Step<A, LoginFault>): Step<A, Throttled> =>
        attempts.throttled(
          Effect.catchTag(step, "LoginFault", ({ message }) =>
            Effect.zipRight(
              Effect.logWarning(`A SAML message was refused: ${JSON.stringify(message.slice(0, 300))}`),
              attempts.refuse({ event, username: null, user: undefined })
            )
          )
        )

    const { serverView } = store.unchecked
    const enabledView = Effect.filterOrFail(
      serverView,
      (view) => methodIn(view) === "SAML",
      () => new IllegalState({ code: "saml_not_enabled", message: "The authentication type is not SAML" })
    )

    const metadata = (): Step<string> =>
      Effect.gen(function* () {
        const service = yield* serviceIn(yield* serverView, samlConfigId)
        return yield* Effect.mapError((yield* protocol).metadata(service), misconfigured)
      })

    const start = (relayState = ""): Step<string> =>
      Effect.gen(function* () {
        const trust = yield* trustIn(yield* enabledView, samlConfigId)
        const id = makeRequestId(yield* requestKey, yield* Entropy, yield* Clock.currentTimeMillis)
        return yield* Effect.mapError((yield* protocol).loginUrl(trust, id, relayState), misconfigured)
      })

    const finish = (id: SamlConfigId, form: string): Step<string, Throttled> =>
      Effect.gen(function* () {
        const view = yield* enabledView
        const trust = yield* trustIn(view, id)
        const assertion = yield* (yield* protocol).readAssertion(trust, yield* bounded(form))
        yield* checkAnswer(trust, assertion)
        // Twice the request's life covers a server whose clock is behind this one's.
        if (!(yield* memory.isFirstUse(assertion.inResponseTo, 2 * requestLifeMillis))) {
          return yield* samlRefusal("Its request has been answered before")
        }
        yield* checkIssuer(store, trust, assertion.issuer)
        const identity = identityOf(assertion)
        if (identity === null) return yield* samlRefusal("Its NameID is transient, and it has no e-mail address")
        const { username } = identity
        const attempt = { event: "user.authenticate", username, user: userNamed(view, username) } as const
        if (hasGroupOverage(assertion)) return yield* attempts.refuseExternal(attempt, new LoginRefused(overage, true))
        yield* warnOfUnreadGroups(assertion)
        const token = yield* Effect.catchTag(signInExternal(store, identity), "Unauthenticated", (error) =>
          attempts.refuseExternal(attempt, error)
        )
        yield* memory.rememberLogin(username, assertion.subject)
        return token
      }).pipe(guarded("user.authenticate"))

    const logout = (relayState = ""): Step<string | null> =>
      Effect.gen(function* () {
        const { type, name, apiKeyId } = yield* CurrentCaller
        const subject = type === "user" && apiKeyId === undefined ? yield* memory.subjectOf(name) : undefined
        if (subject === undefined) return yield* new Forbidden({ permission: "saml.logout" })
        yield* signOutExternal(store, name)
        const view = yield* serverView
        if ((yield* samlConfigIn(view, samlConfigId)).idpSloTargetUrl === null) return null
        const trust = yield* trustIn(view, samlConfigId)
        return yield* Effect.mapError((yield* protocol).logoutUrl(trust, subject, relayState), misconfigured)
      })

    const receiveLogout = (id: SamlConfigId, received: SamlMessage): Step<string | null, Throttled> =>
      Effect.gen(function* () {
        const view = yield* serverView
        const trust = yield* trustIn(view, id)
        const { binding, parameters } = received
        const message = yield* (yield* protocol).readLogout(trust, { binding, parameters: yield* bounded(parameters) })
        if (message.type === "response") return null
        if (!(yield* memory.isFirstUse(message.id)))
          return yield* samlRefusal("The logout request has been used before")
        yield* signOutExternal(store, (yield* memory.usernameOf(message.nameId)) ?? message.nameId)
        return (yield* samlConfigIn(view, id)).idpSloTargetUrl === null ? null : message.replyUrl
      }).pipe(guarded("user.logout"))

    return {
      /** The metadata to give the identity provider. It is served before SAML is configured or on. */
      metadata,
      /** The URL at the identity provider to which the browser goes to log in. It brings `relayState` back with it. */
      start,
      /** Turns the form that the browser brings back into a one-time auth token. */
      finish,
      /** Ends the calling user's sessions, and gives the URL that ends theirs at the identity provider, if it has one. */
      logout,
      /** Takes the identity provider's logout request or its answer to ours. Gives the URL to go on to, if any. */
      receiveLogout
    }
  })
}) {}
