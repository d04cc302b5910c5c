import { Clock, DateTime, Effect, Either, Predicate, Redacted, Struct } from "effect"
import type { IllegalState, Refusal } from "../../../base/errors.js"
import { ServerIdentity } from "../../../base/runtime/ServerIdentity.js"
import { firstOrg } from "../../../base/schema/ids.js"
import { invalid, parse } from "../../../base/schema/parse.js"
import { type Read, Store, type Write } from "../../../store/catalog/Store.js"
import { type Patch, patched } from "../../../store/resources/Resource.js"
import { changedFields, checkRevision, type Conditions, revise } from "../../../store/resources/revise.js"
import { SecretKey } from "../../../store/secrets/SecretKey.js"
import { hasSecret, putSecret } from "../../../store/secrets/vault.js"
import { adapterFor, SamlProtocol } from "../adapters.js"
import { authorNamesAfter } from "../model.js"
import { issuerAfter, storeSamlConfig } from "./issuer.js"
import {
  type SamlAddresses,
  samlAddresses,
  type SamlConfig,
  type SamlConfigId,
  samlConfigId,
  samlConfigIn,
  SamlConfigInput
} from "./model.js"

export type ShownSamlConfig = SamlConfig & SamlAddresses

const permission = ["authentication", "write"] as const
const parseInput = parse(SamlConfigInput)
const inputOf = Struct.pick(...Struct.keys(SamlConfigInput.fields))

interface SigningPair {
  readonly shown: Pick<SamlConfig, "pceSigningCert" | "pceSigningCertExpiresAt">
  readonly privateKey: Redacted.Redacted
}

const makePair: Effect.Effect<SigningPair, IllegalState> = Effect.gen(function* () {
  const protocol = yield* adapterFor("SAML", SamlProtocol)
  // A certificate's times have no milliseconds.
  const now = DateTime.startOf(DateTime.unsafeMake(yield* Clock.currentTimeMillis), "second")
  const expiry = DateTime.add(now, { years: 10 })
  const { certificate, privateKey } = yield* protocol.makeSigningPair({
    commonName: (yield* ServerIdentity).fqdn,
    // The identity provider's clock may be behind.
    notBefore: DateTime.toDate(DateTime.subtract(now, { hours: 1 })),
    notAfter: DateTime.toDate(expiry)
  })
  return { shown: { pceSigningCert: certificate, pceSigningCertExpiresAt: DateTime.formatIso(expiry) }, privateKey }
})

/** The server's one SAML configuration, which can be neither created nor deleted. */
export class SamlConfigs extends Effect.Service<SamlConfigs>()("firebreak/SamlConfigs", {
  effect: Effect.map(Store, (store) => {
    const show = (config: SamlConfig): Effect.Effect<ShownSamlConfig> =>
      Effect.map(samlAddresses, (addresses) => ({ ...config, ...addresses }))

    const get = (id: SamlConfigId): Read<ShownSamlConfig> =>
      store.read(firstOrg, ["authentication", "read"]).pipe(
        Effect.flatMap(({ view }) => samlConfigIn(view, id)),
        Effect.flatMap(show)
      )

    /** A key pair is slow to make, so that happens before the write and only for a caller who may store it. */
    const change = (
      id: SamlConfigId,
      patch: object,
      pairs: "keep" | "ensure" | "renew",
      conditions?: Conditions
    ): Write<ShownSamlConfig, Refusal> =>
      Effect.gen(function* () {
        const { view } = yield* store.read(firstOrg, permission)
        yield* samlConfigIn(view, id)
        const pair = pairs === "renew" || (pairs === "ensure" && !hasSecret(view, id)) ? yield* makePair : null
        const key = yield* SecretKey
        const config = yield* store.write(firstOrg, { permission, event: "saml_config.update" }, (tx) =>
          Either.gen(function* () {
            const previous = yield* samlConfigIn(tx.view, id)
            const fields = yield* parseInput(patched(inputOf(previous), patch))
            const wanted = { ...previous, ...fields, ...issuerAfter(previous, fields), ...pair?.shown }
            const edit = {
              basedOn: yield* checkRevision(previous, conditions),
              fields: changedFields(previous, wanted)
            }
            const next = yield* revise(tx, previous, { ...wanted, ...authorNamesAfter(tx, previous) }, edit)
            if (pair !== null) yield* putSecret(tx, key, id, Redacted.value(pair.privateKey))
            storeSamlConfig(tx, previous, next)
            return next
          })
        )
        return yield* show(config)
      })

    return {
      /** Gives the SAML settings as a list of one, from which to learn their id. */
      list: (): Read<ReadonlyArray<ShownSamlConfig>> => Effect.all([get(samlConfigId)]),

      /** Gives the SAML settings, with the addresses that the identity provider needs. */
      get,

      /** Changes the SAML settings that the patch gives. Turning signing on makes a key pair if there is none. */
      update: (
        id: SamlConfigId,
        patch: Patch<SamlConfigInput>,
        conditions?: Conditions
      ): Write<ShownSamlConfig, Refusal> =>
        Predicate.isRecord(patch)
          ? change(id, patch, patch.signAuthnRequest === true ? "ensure" : "keep", conditions)
          : invalid([], "must be an object"),

      /** Replaces the key pair that signs requests. The identity provider needs the new certificate at once. */
      renewSigningCertificate: (id: SamlConfigId): Write<ShownSamlConfig, Refusal> => change(id, {}, "renew")
    }
  })
}) {}
