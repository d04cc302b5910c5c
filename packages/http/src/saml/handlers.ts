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

/** The relay state of a login or a logout that the console began. It is no address, so nobody can have a token sent elsewhere. */
export const toConsole = "console"

const isFromConsole = (parameters: string): boolean => new URLSearchParams(parameters).get("RelayState") === toConsole

const consoleAt = (fragment: Record<string, string>): Response =>
  redirect(`../../console/#${new URLSearchParams(fragment)}`)

const utf8 = new TextDecoder()

const receiveLogout = (call: Call<{ readonly id: SamlConfigId }>, message: SamlMessage): Handled<Response> =>
  Effect.flatMap(SamlLogin, (saml) => attempt(call, saml.receiveLogout(call.params.id, message))).pipe(
    Effect.map((url) => {
      if (url !== null) return redirect(url)
      return isFromConsole(message.parameters)
        ? consoleAt({})
        : HttpServerResponse.text("You are logged out.\n", { headers })
    })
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
    const login = Effect.flatMap(SamlLogin, ({ finish }) => attempt(call, finish(call.params.id, form)))
    if (!isFromConsole(form))
      return Effect.map(login, (token) => respond(200, { json: { auth_token: token }, headers }))
    return login.pipe(
      Effect.map((token) => consoleAt({ auth_token: token })),
      Effect.catchTag("ApiError", ({ problems: [{ message }] }) => Effect.succeed(consoleAt({ refusal: message })))
    )
  },
  logout: () => Effect.flatMap(SamlLogin, ({ logout }) => Effect.map(logout(), (logoutUrl) => ({ logoutUrl }))),
  receiveLogoutRedirect: (call) =>
    receiveLogout(call, { binding: "redirect", parameters: call.request.url.replace(/^[^?]*\??/, "") }),
  receiveLogoutPost: (call) => receiveLogout(call, { binding: "post", parameters: utf8.decode(call.body) })
})
