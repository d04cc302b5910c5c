import { SamlConfigId } from "@firebreak/core"
import { OptionalText } from "@firebreak/core/internal"
import { Schema } from "effect"
import { emptyBody, rawBody } from "../operations/body.js"
import { handmade, json, noContent, operation, textAs } from "../operations/Operation.js"
import { query } from "../operations/query.js"

/** A browser brings no credentials, and the identity provider's signature stands in for them. */
const forBrowsers = { atRoot: true, open: true } as const
const params = { id: SamlConfigId }
const form = rawBody("application/x-www-form-urlencoded")
const redirect = handmade({ ...noContent, status: 303 })

export const metadataType = "application/samlmetadata+xml"

export const samlApi = {
  start: operation({
    ...forBrowsers,
    method: "GET",
    path: "/login",
    summary: "Send the browser to the SAML identity provider. With console=true, it comes back to the console",
    query: query(Schema.Struct({ console: Schema.optional(Schema.Boolean) })),
    reply: redirect
  }),
  metadata: operation({
    ...forBrowsers,
    method: "GET",
    path: "/login/metadata",
    summary: "Get this server's SAML metadata, as XML",
    reply: textAs(metadataType)
  }),
  finish: operation({
    ...forBrowsers,
    method: "POST",
    path: "/login/acs/:id",
    summary: "Exchange a SAML response for an auth token",
    params,
    body: form,
    reply: handmade(json(Schema.Struct({ authToken: Schema.String })))
  }),
  logout: operation({
    atRoot: true,
    method: "POST",
    path: "/login/logout",
    summary: "End the calling SAML user's sessions, and get the URL that ends theirs at the identity provider",
    body: emptyBody,
    reply: json(Schema.Struct({ logoutUrl: OptionalText }))
  }),
  receiveLogoutRedirect: operation({
    ...forBrowsers,
    method: "GET",
    path: "/login/logout/:id",
    summary: "Take a SAML logout message in the query",
    auditable: true,
    hasRawQuery: true,
    params,
    reply: redirect
  }),
  receiveLogoutPost: operation({
    ...forBrowsers,
    method: "POST",
    path: "/login/logout/:id",
    summary: "Take a SAML logout message in a form",
    params,
    body: form,
    reply: redirect
  })
}
