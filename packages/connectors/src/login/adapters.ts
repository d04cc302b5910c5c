import { LdapClient, RadiusClient, SamlProtocol } from "@firebreak/core/ports"
import { Effect, Layer } from "effect"
import { authenticate } from "../radius/client.js"

// The libraries behind these are slow to load, and most servers never use them.
const ldap = Effect.promise(() => import("../ldap/connection.js"))
const saml = Effect.promise(() => import("../saml/protocol.js"))

/** Lets an engine check passwords with LDAP directories. */
export const ldapClient: Layer.Layer<never> = Layer.succeed(LdapClient, {
  connect: (endpoint) => Effect.flatMap(ldap, ({ connect }) => connect(endpoint))
})

/** Lets an engine check passwords with RADIUS servers. */
export const radiusClient: Layer.Layer<never> = Layer.succeed(RadiusClient, { authenticate })

/** Lets an engine be a SAML service provider. */
export const samlProtocol: Layer.Layer<never> = Layer.succeed(SamlProtocol, {
  makeSigningPair: (certificate) => Effect.flatMap(saml, (loaded) => loaded.makeSigningPair(certificate)),
  metadata: (service) => Effect.flatMap(saml, (loaded) => loaded.metadata(service)),
  loginUrl: (...request) => Effect.flatMap(saml, (loaded) => loaded.loginUrl(...request)),
  logoutUrl: (trust, subject, relayState) =>
    Effect.flatMap(saml, (loaded) => loaded.logoutUrl(trust, subject, relayState)),
  readAssertion: (trust, form) => Effect.flatMap(saml, (loaded) => loaded.readAssertion(trust, form)),
  readLogout: (trust, message) => Effect.flatMap(saml, (loaded) => loaded.readLogout(trust, message))
})
