import { HttpServerResponse } from "@effect/platform"
import { type SamlConfigId, SamlLogin } from "@firebreak/core"
import type { SamlMessage } from "@firebreak/core/ports"
import { Effect } from "effect"
import { type Call, type Handled, implement } from "../operations/Group.js"
import { respond } from "../server/respond.js"
import { attempt } from "../users/handlers.js"
import { metadataType, samlApi } from "./api.js"

type Response = HttpServerResponse.HttpServerResponse

/** Each of these answers holds something that works only once. */
const headers = { "cache-control": "no-store" }

const redirect = (location: string): Response => HttpServerResponse.redirect(location, { status: 303, headers })

/** The relay state of a login that the console began. It is no address, so nobody can have a token sent elsewhere. */
const toConsole = "console"

const utf8 = new TextDecoder()

const receiveLogout = (call: Call<{ readonly id: SamlConfigId }>, message: SamlMessage): Handled<Response> =>
  Effect.flatMap(SamlLogin, (saml) => attempt(call, saml.receiveLogout(call.params.id, message))).pipe(
    Effect.map((url) => (url === null ? HttpServerResponse.text("You are logged out.\n", { headers }) : redirect(url)))
  )

export const saml = implement("saml", samlApi, {
  start: ({ query }) =>
    Effect.flatMap(SamlLogin, ({ start }) => Effect.map(start(query.console ? toConsole : ""), redirect)),
  metadata: () =>
    Effect.flatMap(SamlLogin, ({ metadata }) => metadata()).pipe(
      Effect.map((xml) => HttpServerResponse.text(xml, { contentType: metadataType }))
    ),
  finish: (call) => {
    const form = utf8.decode(call.body)
    return Effect.flatMap(SamlLogin, ({ finish }) => attempt(call, finish(call.params.id, form))).pipe(
      Effect.map((token) =>
        new URLSearchParams(form).get("RelayState") === toConsole
          ? redirect(`../../console/#auth_token=${token}`)
          : respond(200, { json: { auth_token: token }, headers })
      )
    )
  },
  logout: () => Effect.flatMap(SamlLogin, ({ logout }) => Effect.map(logout(), (logoutUrl) => ({ logoutUrl }))),
  receiveLogoutRedirect: (call) =>
    receiveLogout(call, { binding: "redirect", parameters: call.request.url.replace(/^[^?]*\??/, "") }),
  receiveLogoutPost: (call) => receiveLogout(call, { binding: "post", parameters: utf8.decode(call.body) })
})
