// The certificate of a server that was given none. At its start, and every minute after that, the server:
//
// 1. Chooses what to present. That is the self-signed certificate from before the authority, if its folder has one,
//    for as long as that can serve: agents fetch the authority meanwhile, but nothing can tell when other clients have
//    the new certificate.pem. Otherwise it is a certificate of the authority's.
// 2. Refuses, before anything has changed, if that would cut agents off.
// 3. Enrols with the database, which has one authority for all its servers. The first server brings it. The others
//    decrypt its key with the secret key, and each keeps a copy in its data folder.
// 4. Issues itself a new certificate of the authority's when a name is missing or the last one grows old.
// 5. Writes certificate.pem, with all that a client needs to reach any of the servers.
import { type HealthNotice, SecretKey } from "@firebreak/core"
import {
  type AuthorityRecord,
  enrolServer,
  readAuthority,
  retireSelfSigned,
  selfSignedInUse
} from "@firebreak/core/internal"
import { Array as Arr, Effect, Either, Redacted } from "effect"
import { X509Certificate } from "node:crypto"
import { existsSync } from "node:fs"
import { Failure } from "../command/Failure.js"
import { filesIn, type Folder, readFolder, savePair, saveTrusted } from "./files.js"
import { expiryNotices, type Served, type Source, type Step } from "./Source.js"
import { type Former, isInUse, newIssuer, refuseToStrand, strandedHosts } from "./stranding.js"
import {
  covers,
  dayMillis,
  expiryOf,
  fingerprintOf,
  issue,
  namesIn,
  newAuthority,
  type Pair,
  pairOf,
  publicPartOf
} from "./x509.js"

export interface LocalSettings {
  readonly dataDir: string
  /** The host of the public URL, which all servers answer to. */
  readonly publicNames: ReadonlyArray<string>
  readonly localNames: ReadonlyArray<string>
  /** Whether a proxy ends the clients' TLS, so that agents may never have seen a certificate of this server's. */
  readonly isBehindProxy: boolean
}

const renewalDays = 120

const keyRemedy =
  "Copy secret.key, or authority-key.pem, from the data folder of another of its servers. " +
  "If both are lost, see: firebreak certificate replace --help"

const warning = (token: string, message: string): HealthNotice => ({ status: "warning", token, message })

const retireHelp = "firebreak certificate retire --help"

/** What agents have been shown, as far as the folder and the database can tell. Null if that is the authority. */
const formerOf = (
  { dataDir, isBehindProxy }: LocalSettings,
  { selfSigned, authority }: Folder,
  record: AuthorityRecord | null
): Former | null => {
  const name = "the self-signed certificate"
  if (selfSigned !== null) {
    const remedy = `Upgrade or unpair them first. To give them up, see: ${retireHelp}`
    return isInUse(record, selfSigned) ? { fingerprints: [fingerprintOf(selfSigned.certificate)], name, remedy } : null
  }
  const copy = `Copy certificate.pem and certificate-key.pem to ${dataDir} from the data folder that has them`
  if (record !== null) {
    const fingerprints = selfSignedInUse(record, Date.now()).map(({ fingerprint }) => fingerprint)
    return fingerprints.length > 0
      ? { fingerprints, name, remedy: `${copy}. If they are lost, see: ${retireHelp}` }
      : null
  }
  // The database is older than any authority. Its agents can know this folder's only through its self-signed certificate.
  if (isBehindProxy || (authority !== null && existsSync(filesIn(dataDir).selfSignedKey))) return null
  const remedy =
    `${copy}, or start with the --tls-cert, --no-tls or --trusted-proxies that they were served with. ` +
    "If the files are lost, or agents reach only a proxy, run: firebreak certificate replace --cut-off-agents"
  return { fingerprints: ["lost"], name: "a certificate that this folder lacks", remedy }
}

/** Why a self-signed certificate that is in use must go, or null while it can serve. */
const reasonToRetire = ({ certificate }: Pair, folder: Folder, record: AuthorityRecord | null): Step<string | null> =>
  Effect.gen(function* () {
    const [own, authority] = [fingerprintOf(certificate), record?.authority.fingerprint ?? newIssuer]
    const pinned = strandedHosts([own], authority)
    // Release 0.1.0 makes a new one when it is started again in a folder that has served under the authority.
    if (folder.server !== null && record?.selfSigned.every(({ fingerprint }) => fingerprint !== own)) {
      // An agent that has not reported is in both lists, and gives no reason to prefer either certificate.
      const mayBePinned = new Set((yield* pinned).map(({ key }) => key))
      const underAuthority = yield* strandedHosts([authority], own)
      if (underAuthority.some(({ key }) => !mayBePinned.has(key))) return "agents trust the authority instead"
    }
    // Pinned agents keep it to its last moment.
    const isEnding = expiryOf(certificate) - Date.now() <= dayMillis
    return isEnding && (yield* pinned).length === 0 ? "it is about to expire" : null
  })

/** Only the operator can know that API clients are ready for the authority, so a new name does not end the certificate. */
const requireNames = ({ certificate }: Pair, names: ReadonlyArray<string>): Effect.Effect<void, Failure> => {
  const missing = names.find((name) => !covers(certificate, name))
  if (missing === undefined) return Effect.void
  const lack = `The self-signed certificate, which clients have pinned, does not name ${missing}`
  return new Failure({ message: `${lack}. Start as before, or retire it first. See: ${retireHelp}` })
}

/** A key without its certificate, in a folder that has served nothing else, is of a pair that somebody may trust. */
const requireWholePair = (dataDir: string, { server, selfSigned }: Folder): Effect.Effect<void, Failure> => {
  const { trust, selfSignedKey } = filesIn(dataDir)
  return server === null && selfSigned === null && existsSync(selfSignedKey) && !existsSync(trust)
    ? new Failure({ message: `${trust} is missing. Put it back, or remove ${selfSignedKey} if nothing trusts it` })
    : Effect.void
}

/** A new authority's key must be kept somewhere before any client can come to trust it. */
const createAuthority = (dataDir: string): Step<Pair> =>
  Effect.tap(newAuthority, (authority) =>
    Effect.flatMap(SecretKey, (secretKey) =>
      secretKey === null ? savePair(dataDir, "authority", authority) : Effect.void
    )
  )

/** The database's record, and its authority if this server can get the key of that. */
const enrol = (
  { dataDir, publicNames }: LocalSettings,
  { authority: held, selfSigned }: Folder,
  stored: AuthorityRecord | null
) =>
  Effect.gen(function* () {
    const own = held ?? stored?.authority ?? (yield* createAuthority(dataDir))
    const { record, privateKey } = yield* enrolServer({
      authority: "key" in own ? publicPartOf(own.certificate) : own,
      privateKey: "key" in own ? Redacted.make(own.key) : null,
      selfSigned: selfSigned && publicPartOf(selfSigned.certificate),
      names: [...publicNames, ...(selfSigned === null ? [] : namesIn(selfSigned.certificate))]
    })
    return { record, shared: privateKey && pairOf(record.authority.pem, Redacted.value(privateKey)) }
  })

const renewed = (former: Pair | null, authority: Pair, names: ReadonlyArray<string>): Effect.Effect<Pair, Failure> => {
  if (former === null) return issue(authority, names)
  const { certificate } = former
  const isFit =
    certificate.verify(authority.certificate.publicKey) &&
    names.every((name) => covers(certificate, name)) &&
    Date.parse(certificate.validFrom) < Date.now() &&
    expiryOf(certificate) - Date.now() > renewalDays * dayMillis
  return isFit ? Effect.succeed(former) : issue(authority, Arr.union(names, namesIn(certificate)))
}

const expiries = (record: AuthorityRecord, pair: Pair, isSelfSigned: boolean): Served["notices"] => {
  const authority = new X509Certificate(record.authority.pem)
  return (nowMillis) => [
    ...expiryNotices("The certificate authority", authority, {
      nowMillis,
      warningDays: 365,
      advice: "See: firebreak certificate replace --help"
    }),
    ...expiryNotices(isSelfSigned ? "The self-signed certificate" : "The certificate", pair.certificate, {
      nowMillis,
      warningDays: 90,
      advice: isSelfSigned ? "Give API clients the present certificate.pem" : "The server's log says why"
    })
  ]
}

export const localSource = (settings: LocalSettings): Effect.Effect<Source, Failure> =>
  Effect.map(readFolder(settings.dataDir, null), (first) => {
    const { dataDir } = settings
    const files = filesIn(dataDir)
    const names = Arr.union(settings.publicNames, settings.localNames)
    // These stand in for the files of a folder that cannot be written.
    let last: Pick<Folder, "authority" | "server"> = first
    let wasSaved = true

    // The issuer of what this server presents. Agents are checked at the start, and whenever it is to change.
    let presented: string | null = null

    const settle: Step<Served> = Effect.gen(function* () {
      const stored = yield* readAuthority
      const found = yield* readFolder(dataDir, stored)
      const folder = { ...found, authority: found.authority ?? last.authority, server: found.server ?? last.server }
      yield* requireWholePair(dataDir, folder)
      const inUse = folder.selfSigned !== null && isInUse(stored, folder.selfSigned) ? folder.selfSigned : null
      const reason = inUse && (yield* reasonToRetire(inUse, folder, stored))
      const selfSigned = reason === null ? inUse : null
      if (selfSigned !== null) yield* requireNames(selfSigned, names)

      const former = formerOf(settings, folder, stored)
      const next = selfSigned ? fingerprintOf(selfSigned.certificate) : (stored?.authority.fingerprint ?? newIssuer)
      if (former !== null && next !== presented) yield* refuseToStrand("The authority's certificate", former, next)

      const enrolled = yield* enrol(settings, folder, stored)
      let { record } = enrolled
      const notices: Array<HealthNotice> = []
      if (enrolled.shared === null) {
        const lack = "This server cannot read the key of the database's certificate authority"
        if (presented === null) {
          const shared = { fingerprints: [record.authority.fingerprint], name: "that one", remedy: keyRemedy }
          if (selfSigned === null) yield* refuseToStrand(`${lack}, and another`, shared, newIssuer)
          yield* Effect.logWarning(`${lack}, so it does not share that authority. ${keyRemedy}`)
        }
        notices.push(warning("certificate_authority_not_shared", `${lack}. ${keyRemedy}`))
      }
      const authority = enrolled.shared ?? folder.authority ?? (yield* newAuthority)
      const server = yield* renewed(folder.server, authority, Arr.union(names, record.names))

      if (inUse !== null && reason !== null) {
        record = yield* retireSelfSigned(record, [publicPartOf(inUse.certificate)])
        yield* Effect.logWarning(`Retired the self-signed certificate, as ${reason}. Clients need ${files.trust}.`)
      }

      const trusted = [
        ...(selfSigned === null ? [] : [selfSigned.cert]),
        ...[record.authority, publicPartOf(authority.certificate)].map(({ pem }) => pem),
        ...selfSignedInUse(record, Date.now()).map(({ pem }) => pem)
      ]
      const saving = Effect.all([
        authority.cert === found.authority?.cert ? Effect.void : savePair(dataDir, "authority", authority),
        savePair(dataDir, "server", server),
        saveTrusted(dataDir, trusted)
      ])
      const saved = yield* Effect.either(saving)
      if (Either.isLeft(saved)) {
        if (!existsSync(files.trust)) return yield* saved.left
        if (wasSaved) yield* Effect.logWarning(saved.left.message)
        notices.push(warning("certificate_not_saved", "The data folder's certificates cannot be brought up to date"))
      }
      wasSaved = Either.isRight(saved)
      last = { authority, server }
      presented = next

      // A new host knows the authority only by its fingerprint, and takes the certificate itself from the chain.
      const pair = selfSigned ?? { ...server, cert: `${server.cert.trimEnd()}\n${authority.cert}` }
      const expiring = expiries(record, pair, selfSigned !== null)
      return { pair, notices: (nowMillis: number) => [...notices, ...expiring(nowMillis)] }
    })

    return {
      initial: first.selfSigned ?? first.server,
      trustFile: files.trust,
      start: settle,
      refresh: settle,
      interval: "1 minute"
    }
  })
