import { Effect, Exit, Option, type Scope } from "effect"
import { X509Certificate } from "node:crypto"
import { readFile } from "node:fs/promises"
import { checkNft } from "./check-nft.js"
import * as Client from "./client.js"
import { hold } from "./control.js"
import { chooseCredential, type CredentialFlags } from "./credentials/choice.js"
import { applyState } from "./Enforcer.js"
import { attempt, Failure } from "./Failure.js"
import { fetchAuthority, parseFingerprint } from "./fingerprint.js"
import { saveFirewallCopy } from "./host-firewall/restore.js"
import { readFacts } from "./host.js"
import { resolveServer } from "./lookup.js"
import { listTable, orWarning } from "./nft.js"
import { ipsecCapabilities } from "./secure-connect/SecureConnect.js"
import {
  enforcedBy,
  hasState,
  loadState,
  makeFolder,
  type PairedState,
  saveState,
  type State,
  withServer
} from "./state.js"

export interface PairOptions {
  readonly server: string | undefined
  readonly credential: CredentialFlags
  readonly caFile: string | undefined
  readonly caFingerprint: string | undefined
  readonly labels: ReadonlyArray<string>
  readonly force: boolean
  /** Withholds the saved credentials, as a host must that was cloned from a paired one. */
  readonly newWorkload: boolean
}

const originOf = (text = ""): Effect.Effect<string, Failure> => {
  const url = URL.canParse(text) ? new URL(text) : null
  return url?.protocol === "https:" && url.href === `${url.origin}/`
    ? Effect.succeed(url.origin)
    : new Failure({ message: "--server must be an https URL with no path, such as https://firebreak.example.com:8443" })
}

const labelOf = (text: string): Effect.Effect<{ readonly key: string; readonly value: string }, Failure> => {
  const [, key, value] = /^([^=]+)=(.+)$/.exec(text) ?? []
  return key && value
    ? Effect.succeed({ key, value })
    : new Failure({ message: `--label must be KEY=VALUE, not ${text}` })
}

const readCa = (file: string): Effect.Effect<string, Failure> =>
  Effect.gen(function* () {
    const pem = yield* attempt(`read ${file}`, () => readFile(file, "utf8"))
    yield* Effect.try({
      try: () => new X509Certificate(pem),
      catch: () => new Failure({ message: `${file} is not a PEM certificate` })
    })
    return pem
  })

/** The rules in force exempt only the former server, and may block the new one. They return if the pairing fails. */
const exempt = (former: State, server: PairedState["server"]): Effect.Effect<void, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    if (enforcedBy(former) === null || (yield* listTable).ruleCount === 0) return
    yield* Effect.acquireRelease(applyState(withServer(former, server)), (_, exit) =>
      Exit.isSuccess(exit)
        ? Effect.void
        : Effect.catchAll(applyState(former), ({ message }) => Effect.logWarning(message))
    )
  })

/** Whatever can fail on this host is tried first, since pairing may use the key up. */
export const pair = (folder: string, options: PairOptions): Client.Call<string> =>
  Effect.gen(function* () {
    const { caFile, caFingerprint, force, newWorkload } = options
    const url = yield* originOf(options.server)
    const makeCredential = yield* chooseCredential(options.credential)
    const labels = yield* Effect.forEach(options.labels, labelOf)
    if (caFile !== undefined && caFingerprint !== undefined) {
      return yield* new Failure({ message: "--ca and --ca-fingerprint cannot both be given" })
    }
    const fingerprint = caFingerprint === undefined ? null : yield* parseFingerprint(caFingerprint)
    const givenCa = caFile === undefined ? null : yield* readCa(caFile)
    yield* checkNft
    yield* makeFolder(folder)
    yield* hold(folder)
    const former = Option.getOrNull(yield* Effect.option(loadState(folder)))
    if (hasState(folder) && former?.status !== "unpaired" && !force && !newWorkload) {
      return yield* new Failure({ message: "This host is paired already. Unpair it on the server, or add --force" })
    }

    // While the agent's rules are in force, as in a quarantine that outlasts its pairing, the first copy is the one to keep.
    if (former === null || enforcedBy(former) === null)
      yield* orWarning("Unpairing will only remove the agent's rules", saveFirewallCopy(folder))

    const located = { url, addresses: yield* resolveServer(url) }
    const credential = yield* makeCredential(url)
    const facts = yield* attempt("read the host's facts", readFacts)
    const capabilities = [...facts.capabilities, ...(yield* ipsecCapabilities(folder))]
    if (former !== null) yield* exempt(former, { ...located, ca: null })
    const ca = fingerprint === null ? givenCa : yield* fetchAuthority(located, fingerprint)
    const server = { ...located, ca }
    const kept = former && enforcedBy(former)
    const previous = former?.status === "paired" && !newWorkload ? former : null
    const { workload, authUsername, secret } = yield* Client.pair(
      { server, credentials: previous?.credentials },
      { ...facts, capabilities, ...credential, labels }
    ).pipe(
      Effect.catchIf(
        ({ message }) => ca === null && /self.signed|unable to (get|verify)/.test(message),
        ({ message }) => new Failure({ message: `${message}. Give the certificate to trust with --ca` })
      )
    )
    yield* saveState(folder, {
      status: "paired",
      server,
      formerServer: null,
      workload: workload.href,
      credentials: `${authUsername}:${secret}`,
      // A host that pairs again stays protected until its new policy comes.
      policy: kept?.policy ?? null,
      isSuspendedLocally: false,
      sparesOlderConnections: kept?.sparesOlderConnections ?? false
    })
    const isAnother = previous !== null && previous.workload !== workload.href
    const note = isAnother ? ` The host was ${previous.workload}, whose labels it has not kept.` : ""
    return `Paired as ${workload.href}.${note} Policy is enforced once the agent runs.`
  }).pipe(Effect.scoped)
