import { Effect, Either, Predicate } from "effect"
import { InvalidInput, type OrRefusal, type Refusal } from "../../../base/errors.js"
import { type Paced, paced } from "../../../base/runtime/pacing.js"
import { exactlyOneOf, patchOf } from "../../../base/schema/fields.js"
import type { OrgId } from "../../../base/schema/ids.js"
import { invalid, parse } from "../../../base/schema/parse.js"
import { type Read, Store, type Write } from "../../../store/catalog/Store.js"
import { crud, type Crud, extending, type QueryOf, type ShownBy } from "../../../store/resources/crud.js"
import { describedFilters } from "../../../store/resources/filters.js"
import { type Making, type Patch, Resource } from "../../../store/resources/Resource.js"
import type { Conditions } from "../../../store/resources/revise.js"
import { type GivenKey, SecretKey } from "../../../store/secrets/SecretKey.js"
import { hasSecret, putSecret, removeSecret } from "../../../store/secrets/vault.js"
import type { KeytabEntry } from "./keytab.js"
import {
  type PairingAuthority,
  PairingAuthorityId,
  PairingAuthorityInput,
  pairingAuthorityKind,
  type RevocationList
} from "./model.js"
import { withNewLists } from "./revocations.js"

/** What was read from the files of one call. That takes time, so it is done before the write. */
interface Files {
  readonly trusted?: Pick<PairingAuthority, "certificates" | "issuers"> | undefined
  readonly lists?: PairingAuthority["lists"] | undefined
  readonly keytab?: { readonly entries: ReadonlyArray<KeytabEntry>; readonly secretKey: GivenKey } | undefined
}

const build = (
  { name, description, certificates, keytab }: typeof PairingAuthorityInput.Type,
  { tx, stored, previous }: Making<PairingAuthority>,
  files: Files
): OrRefusal<PairingAuthority> =>
  Either.gen(function* () {
    const hasKeytab = keytab !== undefined || previous?.type === "kerberos"
    const complaint = exactlyOneOf({ certificates, keytab: hasKeytab || null }, ["certificates", "keytab"])
    if (complaint !== undefined) return yield* invalid([], complaint)
    const type = hasKeytab ? "kerberos" : "certificate"
    if (previous !== undefined && previous.type !== type)
      return yield* invalid("keytab", "is only for a Kerberos realm")
    const trusted = files.trusted ?? { certificates: previous?.certificates ?? null, issuers: previous?.issuers ?? [] }
    const hasIssuer = (list: RevocationList): boolean => trusted.issuers.some(({ signer }) => signer === list.signer)
    if (files.lists?.every(hasIssuer) === false) {
      return yield* invalid("revocationLists", "is for certificates that have been replaced meanwhile")
    }
    const held = files.lists?.length === 0 ? [] : (previous?.lists.filter(hasIssuer) ?? [])
    const lists = yield* withNewLists(held, files.lists ?? [])
    if (files.keytab !== undefined) {
      yield* putSecret(tx, files.keytab.secretKey, stored.id, files.keytab.entries.map(({ key }) => key).join(" "))
    }
    const serviceKeys = files.keytab?.entries.map(({ shown }) => shown) ?? previous?.serviceKeys ?? []
    const issuers = trusted.issuers.map((issuer) => ({
      ...issuer,
      revocationLists: lists
        .filter(({ signer }) => signer === issuer.signer)
        .map(({ issuedAt, nextUpdate, serials }) => ({ issuedAt, nextUpdate, revoked: serials.length }))
    }))
    return { name, description, type, ...trusted, issuers, lists, serviceKeys, ...stored }
  })

const resourceWith = (files: Files) =>
  new Resource({
    kind: pairingAuthorityKind,
    capability: "pairing_authorities",
    input: PairingAuthorityInput,
    id: (tx) => PairingAuthorityId.make(tx.uuid()),
    build: (fields, making) => build(fields, making, files),
    filters: describedFilters,
    hidden: ["certificates", "lists"],
    details: ({ id }, { view }) => ({ isKeytabSet: hasSecret(view, id) }),
    onDelete: ({ id }, tx) => Either.right(removeSecret(tx, id))
  })

export const pairingAuthorities = resourceWith({})

/** A reader says what is wrong where it can. Whatever else it throws means that the file is not what it should be. */
const refusalOf =
  (field: keyof PairingAuthorityInput, expected: string) =>
  (error: unknown): InvalidInput =>
    error instanceof InvalidInput ? error : new InvalidInput({ path: [field], reason: `cannot be read as ${expected}` })

const issuers = Effect.promise(() => import("./issuers.js"))

const readTrusted = (pem: string): Effect.Effect<Files["trusted"], InvalidInput> =>
  Effect.tryMap(issuers, {
    try: ({ readIssuers }) => readIssuers(pem),
    catch: refusalOf("certificates", "certificates in PEM")
  })

const readLists = (pem: string, certificates: string): Effect.Effect<Files["lists"], InvalidInput> =>
  Effect.gen(function* () {
    const { parseLists, checkLists } = yield* issuers
    const refusal = refusalOf("revocationLists", "revocation lists in PEM")
    const lists = yield* yield* paced(function* (): Paced<
      Either.Either<Parameters<typeof checkLists>[0], InvalidInput>
    > {
      try {
        return Either.right(yield* parseLists(pem))
      } catch (error) {
        return Either.left(refusal(error))
      }
    })
    return yield* Effect.tryPromise({ try: () => checkLists(lists, certificates), catch: refusal })
  })

const readKeys = (base64: string): Effect.Effect<Files["keytab"], InvalidInput> =>
  Effect.tryMap(
    Effect.zip(
      Effect.promise(() => import("./keytab.js")),
      SecretKey
    ),
    {
      try: ([{ readKeytab }, secretKey]) => ({ entries: readKeytab(base64), secretKey }),
      catch: refusalOf("keytab", "a keytab in base64")
    }
  )

const parsePatch = parse(patchOf(PairingAuthorityInput))

export interface ShownPairingAuthority extends ShownBy<typeof pairingAuthorities> {}
export interface PairingAuthorityQuery extends QueryOf<typeof pairingAuthorities> {}

type Operations = Crud<PairingAuthorityId, ShownPairingAuthority, PairingAuthorityQuery, PairingAuthorityInput>

/** The certificate authorities and Kerberos realms on whose word a host may pair. */
export class PairingAuthorities extends Effect.Service<PairingAuthorities>()("firebreak/PairingAuthorities", {
  effect: Effect.map(Store, (store) => {
    const readFiles = (orgId: OrgId, input: unknown, id?: PairingAuthorityId): Read<Files, Refusal> =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, ["pairing_authorities", "write"])
        const former = id === undefined ? undefined : yield* pairingAuthorities.find(reading, id)
        const { certificates, revocationLists, keytab } = yield* parsePatch(input)
        const trusted = Predicate.isString(certificates) ? yield* readTrusted(certificates) : undefined
        const signers = (trusted ?? former)?.certificates ?? ""
        return {
          trusted,
          lists: revocationLists === undefined ? undefined : yield* readLists(revocationLists, signers),
          keytab: keytab === undefined ? undefined : yield* readKeys(keytab)
        }
      })

    return extending<Operations>(crud(store, pairingAuthorities))({
      /** Trusts certificates or a Kerberos keytab, so that a host can pair by showing its own credential. */
      create: (orgId: OrgId, input: PairingAuthorityInput): Write<ShownPairingAuthority, Refusal> =>
        Effect.flatMap(readFiles(orgId, input), (files) => crud(store, resourceWith(files)).create(orgId, input)),

      /**
       * Changes the fields of an authority that the patch gives. New certificates keep the revocation lists of those
       * among them that were there before.
       */
      update: (
        orgId: OrgId,
        id: PairingAuthorityId,
        patch: Patch<PairingAuthorityInput>,
        conditions?: Conditions
      ): Write<ShownPairingAuthority, Refusal> =>
        Effect.flatMap(readFiles(orgId, patch, id), (files) =>
          crud(store, resourceWith(files)).update(orgId, id, patch, conditions)
        )
    })
  })
}) {}
