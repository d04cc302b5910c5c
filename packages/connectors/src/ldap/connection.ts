import {
  type LdapConnection,
  type LdapEndpoint,
  type LdapEntry,
  type LdapSearch,
  type LoginFault
} from "@firebreak/core/ports"
import { Effect, Predicate, Redacted, type Scope } from "effect"
import { AndFilter, Client, type Entry, EqualityFilter, type Filter, FilterParser, ResultCodeError } from "ldapts"
import { once } from "node:events"
import * as net from "node:net"
import * as tls from "node:tls"
import { faultOf } from "../login/fault.js"
import { resolve } from "../login/resolve.js"

const startTlsOid = "1.3.6.1.4.1.1466.20037"

/** Result codes of RFC 4511, appendix A. */
const result = {
  operationsError: 1,
  constraintViolation: 19,
  noSuchObject: 32,
  invalidDnSyntax: 34,
  inappropriateAuthentication: 48,
  invalidCredentials: 49,
  insufficientAccessRights: 50,
  unwillingToPerform: 53
}

const denials = [
  result.noSuchObject,
  result.invalidDnSyntax,
  result.inappropriateAuthentication,
  result.insufficientAccessRights,
  result.unwillingToPerform
]

/** Some directories give a locked or disabled account a code of its own, which must look like a wrong password. */
const refusedBind = [...denials, result.invalidCredentials, result.constraintViolation]

/** Active Directory answers a stranger's search with an operations error. */
const hiddenBase = [...denials, result.operationsError]

const orWhen =
  <A>(codes: ReadonlyArray<number>, value: A) =>
  (error: unknown): A => {
    if (error instanceof ResultCodeError && codes.includes(error.code)) return value
    throw error
  }

/** A socket that is ready, and that is destroyed with the scope. */
const opened = (
  open: () => net.Socket,
  readyEvent: "connect" | "secureConnect",
  onFailure: (cause: unknown) => LoginFault
): Effect.Effect<net.Socket, LoginFault, Scope.Scope> =>
  Effect.gen(function* () {
    const { socket, ready } = yield* Effect.acquireRelease(
      Effect.try({
        try: () => {
          const made = open().on("error", () => {})
          return { socket: made, ready: once(made, readyEvent).then(() => Effect.void, Effect.fail<unknown>) }
        },
        catch: onFailure
      }),
      (acquired) => Effect.sync(() => acquired.socket.destroy())
    )
    yield* Effect.mapError(Effect.flatten(Effect.promise(() => ready)), onFailure)
    return socket
  })

/** Left to itself ldapts reconnects after a break, and would then send a password without STARTTLS. */
const clientOn = (socket: net.Socket): Client =>
  new Client({
    url: "ldap://connected",
    createConnection: () => {
      if (socket.readyState !== "open") throw new Error("The server closed the connection")
      return socket
    }
  })

const secured = (
  socket: net.Socket,
  { address, trusted, verifyCertificate }: LdapEndpoint
): Effect.Effect<net.Socket, LoginFault, Scope.Scope> =>
  opened(
    () =>
      tls.connect({
        socket,
        host: address,
        rejectUnauthorized: verifyCertificate,
        ...(net.isIP(address) === 0 && { servername: address.replace(/\.$/, "") }),
        ...(trusted !== null && { ca: [...trusted] })
      }),
    "secureConnect",
    faultOf("tls_failed", "The TLS handshake failed")
  )

/** ldapts takes each escaped byte for a character, whereas RFC 4515 has the bytes spell UTF-8. */
const parseFilter = (text: string): Filter =>
  FilterParser.parseString(
    text.trim().replace(/(?:\\[89a-f][\da-f])+/gi, (bytes) => decodeURIComponent(bytes.replaceAll("\\", "%")))
  )

/** The value goes out as a field of the request and is never part of a filter's text, so it needs no escaping. */
const filterOf = ({ equals, filter }: LdapSearch): Filter => {
  const configured = parseFilter(filter ?? "(objectClass=*)")
  return equals === null ? configured : new AndFilter({ filters: [new EqualityFilter(equals), configured] })
}

const entryOf = ({ dn, ...attributes }: Entry): LdapEntry => ({
  dn,
  attributes: new Map(
    Object.entries(attributes).map(([name, values]) => [name.toLowerCase(), [values].flat().filter(Predicate.isString)])
  )
})

const connectionOver = (client: Client): LdapConnection => ({
  bind: (dn, password) =>
    Effect.tryPromise({
      try: () => client.bind(dn, Redacted.value(password)).then(() => true, orWhen(refusedBind, false)),
      catch: faultOf("bind_failed", "The bind failed")
    }),

  search: (search) =>
    Effect.gen(function* () {
      const { base, scope, attributes, limit: sizeLimit } = search
      const filter = yield* Effect.try({
        try: () => filterOf(search),
        catch: faultOf("invalid_filter", "The user base filter is not valid")
      })
      // An empty list would ask for every attribute, and "1.1" asks for none.
      const options = { scope, filter, sizeLimit, attributes: attributes.length > 0 ? [...attributes] : ["1.1"] }
      return yield* Effect.tryPromise({
        try: () =>
          client
            .search(base, options)
            .then(({ searchEntries }) => searchEntries.map(entryOf), orWhen(hiddenBase, null)),
        catch: faultOf("search_failed", "The search failed")
      })
    })
})

export const connect = (endpoint: LdapEndpoint): Effect.Effect<LdapConnection, LoginFault, Scope.Scope> =>
  Effect.gen(function* () {
    const { address: host, port, protocol } = endpoint
    const addresses = yield* resolve(endpoint)
    const lookup: net.LookupFunction = (_host, _options, found) => process.nextTick(found, null, addresses)
    const plain = yield* opened(
      () => net.connect({ host, port, lookup, autoSelectFamily: true, noDelay: true }),
      "connect",
      faultOf("connection_failed", "Cannot connect")
    )
    if (protocol === "STARTTLS") {
      // This client is thrown away, and with it anything that somebody slipped in ahead of the handshake.
      yield* Effect.tryPromise({
        try: () => clientOn(plain).exop(startTlsOid),
        catch: faultOf("tls_failed", "The server refused STARTTLS")
      })
      plain.removeAllListeners("data")
    }
    const client = clientOn(protocol === "LDAP" ? plain : yield* secured(plain, endpoint))
    // The unbind is written at once, and a server that has stopped reading is not waited for.
    yield* Effect.addFinalizer(() => Effect.sync(() => void client.unbind().catch(() => {})))
    return connectionOver(client)
  })
