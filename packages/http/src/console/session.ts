import { anonymousCaller, CurrentCaller, Logins, OrgId, SamlLogin, Unauthenticated, UserId } from "@firebreak/core"
import { Abilities, OptionalText, RuleSetScopes } from "@firebreak/core/internal"
import { Effect, Schema } from "effect"
import { emptyBody } from "../operations/body.js"
import { implement } from "../operations/Group.js"
import { handmade, json, noContent, type Operation, operation } from "../operations/Operation.js"
import { invalidInput } from "../server/ApiError.js"
import { authenticate, basicCredentials } from "../server/credentials.js"
import { respond } from "../server/respond.js"
import { authToken, tokenOnly } from "../users/credentials.js"
import { toConsole } from "../saml/handlers.js"
import { attempt } from "../users/handlers.js"
import { href } from "../wire/forms.js"
import { browserHeader, cookieHeader, isFromPage } from "./cookie.js"

const Standing = Schema.Struct({
  name: Schema.String,
  user: Schema.NullOr(Schema.Struct({ href: href(UserId), local: Schema.Boolean })),
  org: Schema.Struct({ href: href(OrgId), id: Schema.Int, name: Schema.String }),
  abilities: Abilities,
  ruleSetScopes: RuleSetScopes
})

/** A page that opens without a session has made no failed attempt, so nothing is recorded. A wrong key is refused as ever. */
const orNobody: NonNullable<Operation["authenticate"]> = (request, sourceIp) =>
  Effect.catchTag(authenticate(request, sourceIp), "Unauthenticated", (error) =>
    isFromPage(request) && basicCredentials(request) === undefined ? Effect.succeed(anonymousCaller) : error
  )

const at = { path: "/session", experimental: true } as const

const api = {
  open: operation({
    ...at,
    method: "POST",
    summary: "Trade an auth token, sent as `Authorization: Token token=...`, for a session in a cookie",
    authenticate: tokenOnly,
    body: emptyBody,
    reply: handmade(noContent)
  }),
  get: operation({
    ...at,
    method: "GET",
    summary: "Find out who is calling, if anybody, what they may do, and how people log in",
    authenticate: orNobody,
    reply: json(
      Schema.Struct({
        caller: Schema.NullOr(Standing),
        authenticationType: Schema.Literal("Local", "RADIUS", "SAML", "LDAP")
      })
    )
  }),
  close: operation({
    ...at,
    method: "DELETE",
    summary:
      "End this session and remove its cookie. A SAML user gets the URL that ends theirs at the identity provider",
    reply: handmade(json(Schema.Struct({ logoutUrl: OptionalText })))
  })
}

export const session = implement("session", api, {
  open: (call) =>
    Effect.gen(function* () {
      if (!isFromPage(call.request)) return yield* invalidInput(`The header ${browserHeader} must be "cookie"`)
      const { authUsername, sessionToken } = yield* attempt(call, (yield* Logins).open(authToken(call.request) ?? ""))
      if (sessionToken === null) return yield* new Unauthenticated()
      return respond(204, { json: undefined, headers: cookieHeader(call.request, [authUsername, sessionToken]) })
    }),

  get: (call) =>
    Effect.gen(function* () {
      const logins = yield* Logins
      const authenticationType = yield* logins.method()
      if ((yield* CurrentCaller).grants.length === 0) return { caller: null, authenticationType }
      const { name, user, org, abilities, ruleSetScopes } = yield* attempt(call, logins.standing())
      const caller = {
        name,
        user: user && { href: user.id, local: user.isLocal },
        org: { ...org, href: org.id },
        abilities,
        ruleSetScopes
      }
      return { caller, authenticationType }
    }),

  close: (call) =>
    Effect.gen(function* () {
      const logins = yield* Logins
      const own = Effect.flatMap(logins.current(), ({ user }) => Effect.as(logins.logout(user.id), null))
      const logoutUrl = yield* attempt(
        call,
        Effect.catchTag((yield* SamlLogin).logout(toConsole), "Forbidden", () => own)
      )
      return respond(200, { json: { logout_url: logoutUrl }, headers: cookieHeader(call.request, null) })
    })
})
