import { Effect, type Scope } from "effect"
import type { View } from "../../../records/catalog/View.js"
import { foldName } from "../../../store/access/names.js"
import { SecretKey } from "../../../store/secrets/SecretKey.js"
import { openSecret } from "../../../store/secrets/vault.js"
import {
  adapterFor,
  LdapClient,
  type LdapConnection,
  type LdapEntry,
  type LdapSearch,
  LoginFault
} from "../adapters.js"
import { certificatesIn } from "../model.js"
import { type Answer, hostOf, type PasswordLogin, type PasswordMethod, type ServerFailure } from "../servers.js"
import { type LdapConfig, ldapConfigKind, ldapServersOf } from "./model.js"
import { userDn } from "./names.js"
import { searchWhole } from "./ranges.js"

const inTime =
  ({ requestTimeoutSeconds: seconds }: LdapConfig) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | LoginFault, R> =>
    Effect.timeoutFail(effect, {
      duration: seconds * 1000,
      onTimeout: () => new LoginFault({ code: "timeout", message: `The server did not answer within ${seconds} s` })
    })

/** Connects, and binds as the configured account if there is one. */
const open = (server: LdapConfig, view: View): Effect.Effect<LdapConnection, ServerFailure, Scope.Scope> =>
  Effect.gen(function* () {
    const client = yield* adapterFor("LDAP", LdapClient)
    const connection = yield* client.connect({
      ...hostOf(server),
      protocol: server.authenticationMethod,
      trusted: server.tlsCaBundle === null ? null : certificatesIn(server.tlsCaBundle),
      verifyCertificate: !server.insecureDisableTlsCertificateVerification
    })
    if (server.bindDistinguishedName === null) return connection
    const password = yield* openSecret(view, yield* SecretKey, server.id)
    if (yield* connection.bind(server.bindDistinguishedName, password)) return connection
    return yield* new LoginFault({ code: "bind_failed", message: "The server refused the bind DN and its password" })
  })

const noBase = (): LoginFault =>
  new LoginFault({ code: "base_not_found", message: "The user base DN does not exist, or may not be searched" })

const searchFor = (server: LdapConfig, username: string): LdapSearch => {
  const { userBaseDistinguishedName: base, userDistinguishedNamePattern: pattern, usernameAttribute } = server
  const attributes = [usernameAttribute, server.fullNameAttribute, server.userMemberofAttribute]
  // A second entry is enough to tell that the name is ambiguous.
  const common = { filter: server.userBaseFilter, attributes: attributes.filter((name) => name !== null), limit: 2 }
  return pattern === null
    ? { ...common, base, scope: "sub", equals: { attribute: usernameAttribute, value: username } }
    : { ...common, base: userDn(pattern, base, username), scope: "base", equals: null }
}

/**
 * Directories ignore case and spare spaces, so the name is the entry's own spelling rather than what was typed. Of
 * several names only the typed one is known to be this entry's alone, so if it cannot be told which, none is taken.
 */
const identityOf = (server: LdapConfig, { attributes }: LdapEntry, typed: string): Answer => {
  const valuesOf = (name: string | null): ReadonlyArray<string> => attributes.get(name?.toLowerCase() ?? "") ?? []
  const names = valuesOf(server.usernameAttribute)
  const plain = foldName(typed.trim())
  const username = names.length > 1 ? names.find((name) => foldName(name) === plain) : (names[0] ?? plain)
  if (username === undefined) return "refused"
  return {
    username,
    otherNames: names,
    fullName: valuesOf(server.fullNameAttribute)[0] ?? null,
    groups: valuesOf(server.userMemberofAttribute)
  }
}

const ask = (server: LdapConfig, view: View, login: PasswordLogin): Effect.Effect<Answer | LoginFault, ServerFailure> =>
  Effect.gen(function* () {
    const search = searchFor(server, login.username)
    const hasPattern = search.scope === "base"
    const isAnonymous = server.bindDistinguishedName === null
    const [connection, found] = yield* open(server, view).pipe(
      Effect.flatMap((opened) => Effect.map(searchWhole(opened, search), (entries) => [opened, entries] as const)),
      inTime(server)
    )
    if (found === null && !hasPattern) return yield* noBase()
    const [entry, rival] = found ?? []
    if (rival !== undefined) return "refused"

    /** Directories often show a user their own groups and hide them from strangers, so those read again. */
    const confirm = (dn: string, refusal: Answer): Effect.Effect<Answer, LoginFault> =>
      Effect.gen(function* () {
        if (!(yield* connection.bind(dn, login.password))) return refusal
        const [own] = isAnonymous
          ? ((yield* searchWhole(connection, { ...search, base: dn, scope: "base" })) ?? [])
          : []
        const best = own ?? entry
        return best === undefined ? refusal : identityOf(server, best, login.username)
      }).pipe(inTime(server))

    // Once a server has the user, no other may judge the password, even if this one then fails.
    if (entry !== undefined) return yield* Effect.merge(confirm(entry.dn, "refused"))
    // A pattern is how users log in to a directory that shows strangers nothing.
    return hasPattern && isAnonymous ? yield* confirm(search.base, "unknown_user") : "unknown_user"
  }).pipe(Effect.scoped)

const probe = (server: LdapConfig, view: View): Effect.Effect<void, ServerFailure> =>
  Effect.gen(function* () {
    const connection = yield* open(server, view)
    const { userBaseDistinguishedName: base, userBaseFilter: filter } = server
    const found = yield* connection.search({ base, scope: "base", equals: null, filter, attributes: [], limit: 1 })
    const needsBase = server.userDistinguishedNamePattern === null || server.bindDistinguishedName !== null
    if (found === null && needsBase) return yield* noBase()
  }).pipe(inTime(server), Effect.scoped)

/** A region that has no servers of its own asks the others', so that its promotion locks nobody out. */
const serversOf = (view: View, region: string): ReadonlyArray<LdapConfig> => {
  const own = ldapServersOf(view, region)
  return own.length > 0 ? own : view.table(ldapConfigKind).allLive()
}

export const ldap: PasswordMethod<LdapConfig> = { kind: ldapConfigKind, serversOf, ask, probe }
