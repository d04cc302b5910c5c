import { Effect, Either } from "effect"
import type { OrRefusal } from "../../../base/errors.js"
import { invalid } from "../../../base/schema/parse.js"
import { checkRegion, regionFor, termOf } from "../../../records/regions.js"
import { Store } from "../../../store/catalog/Store.js"
import type { Transaction } from "../../../store/catalog/Transaction.js"
import type { ShownBy } from "../../../store/resources/crud.js"
import { Resource } from "../../../store/resources/Resource.js"
import type { GivenKey } from "../../../store/secrets/SecretKey.js"
import { hasSecret, putSecret, removeSecret } from "../../../store/secrets/vault.js"
import { authorNamesAfter } from "../model.js"
import { checkKeptSecret, checkServer, serverList, type ServerList } from "../servers.js"
import { ldap } from "./login.js"
import { type LdapConfig, LdapConfigId, LdapConfigInput, ldapConfigKind, ldapServersOf } from "./model.js"

const route = [
  "address",
  "port",
  "authenticationMethod",
  "tlsCaBundle",
  "insecureDisableTlsCertificateVerification"
] as const

/** An undefined password leaves the stored one in place. Clearing the DN clears its password too. */
const storePassword = (
  tx: Transaction,
  key: GivenKey,
  [previous, config]: readonly [LdapConfig | undefined, LdapConfig],
  password: string | null | undefined
): OrRefusal<void> => {
  const { id, bindDistinguishedName: dn } = config
  if (dn === null) {
    return password ? invalid("bindPassword", "needs a `bindDistinguishedName`") : Either.right(removeSecret(tx, id))
  }
  if (password) return putSecret(tx, key, id, password)
  return password === undefined && hasSecret(tx.view, id)
    ? checkKeptSecret(tx.view, [previous, config], { field: "bindPassword", route })
    : invalid("bindPassword", "is required with a `bindDistinguishedName`")
}

const ldapConfigs = (key: GivenKey) =>
  new Resource({
    kind: ldapConfigKind,
    capability: "authentication",
    input: LdapConfigInput,
    id: (tx) => LdapConfigId.make(tx.uuid()),
    build: ({ bindPassword, ...fields }, { tx, stored, previous }) =>
      Either.gen(function* () {
        const port = fields.port ?? (fields.authenticationMethod === "LDAPS" ? 636 : 389)
        const pceFqdn = fields.pceFqdn ?? (termOf(tx.view).leader || null)
        const config = { ...fields, port, pceFqdn, ...authorNamesAfter(tx, previous), ...stored }
        if (pceFqdn !== null && pceFqdn !== previous?.pceFqdn) yield* checkRegion(tx.view, "pceFqdn", pceFqdn)
        yield* checkServer(ldapConfigKind, config, ldapServersOf(tx.view, pceFqdn))
        yield* storePassword(tx, key, [previous, config], bindPassword)
        return config
      }),
    filters: {},
    hidden: ["creator", "editor"],
    details: ({ id, pceFqdn }, { view }) => ({
      isBindPasswordSet: hasSecret(view, id),
      pceFqdn: regionFor(view, pceFqdn)?.id ?? pceFqdn
    }),
    onDelete: ({ id }, tx) => Either.right(removeSecret(tx, id))
  })

export interface ShownLdapConfig extends ShownBy<ReturnType<typeof ldapConfigs>> {}

/** The directories that check passwords while the method is LDAP. */
export class LdapConfigs extends Effect.Service<LdapConfigs>()("firebreak/LdapConfigs", {
  effect: Effect.map(Store, (store): ServerList<LdapConfigId, ShownLdapConfig, LdapConfigInput> =>
    serverList(store, ldap, ldapConfigs)
  )
}) {}
