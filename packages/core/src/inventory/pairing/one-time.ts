import { Either } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { timestampOf, daySeconds } from "../../base/runtime/time.js"
import { invalid } from "../../base/schema/parse.js"
import { shellWord } from "../../base/shellWord.js"
import { type Label, labelKind, labelsOf } from "../../records/labels.js"
import { type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { forbidden } from "../../store/access/Access.js"
import { changeOf } from "../../store/audit/events.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { checkReferences } from "../../store/resources/integrity.js"
import { checkOnePerKey } from "../labels/rules.js"
import { workloads } from "../workloads/resource.js"
import { isUsable, mintKey, termsOf } from "./keys.js"
import { type OneTimeKeyRequest, pairingKeyKind } from "./model.js"
import type { ServerContact } from "./PairingTarget.js"

export interface OneTimeKey {
  /** It is shown only this once. A dry run gives none. */
  readonly activationCode: string | null
  /** The line to paste into a root shell on the host. A dry run has the word KEY in the place of the code. */
  readonly command: string
  /** The same for a host without the agent: it fetches, installs and starts that too. Null if the server hands out none. */
  readonly installCommand: string | null
  readonly serverUrl: string
  readonly caFingerprint: string | null
  readonly expiresAt: string
  readonly labels: ReadonlyArray<Label>
  readonly workload: { readonly id: WorkloadId; readonly name: string } | null
  /** Why the line will work on no other machine, if it will not. */
  readonly warning: string | null
}

export const toPair = ["pairing", "write"] as const

/** The key is in a variable, which keeps it out of the host's list of processes. */
const commandsOf = (
  code: string,
  { url, fingerprint, agentFile }: ServerContact,
  isPaired: boolean
): Pick<OneTimeKey, "command" | "installCommand"> => {
  const flags = [
    "--server",
    url,
    ...(fingerprint ? ["--ca-fingerprint", fingerprint] : []),
    ...(isPaired ? ["--force"] : [])
  ]
  const pairWith = (program: string): string =>
    `FIREBREAK_ACTIVATION_CODE=${code} ${program} ${flags.map(shellWord).join(" ")}`
  // The host trusts no certificate yet, so it is the checksum that vouches for the file.
  const steps = agentFile && [
    "f=$(mktemp -d)/firebreak-agent.cjs",
    `curl -fsSk ${shellWord(url + agentFile.path)} -o "$f"`,
    `echo "${agentFile.sha256}  $f" | sha256sum -c`,
    pairWith('node "$f" install')
  ]
  return { command: pairWith("firebreak-agent pair"), installCommand: steps?.join(" && ") ?? null }
}

const warningOf = ({ url }: ServerContact): string | null => {
  const remedy = "Start the server with a --public-url that hosts can reach"
  if (!url.startsWith("https:")) return `Agents speak only HTTPS. ${remedy}`
  return /^https:\/\/(localhost|127(\.\d+){3}|\[::1\])(:|$)/.test(url)
    ? `This works only on the server's own machine. ${remedy}`
    : null
}

/** A workload keeps its labels when it pairs, so a key for it can only add others. */
const labelsFor = (
  tx: Transaction,
  given: ReadonlyArray<Label>,
  workload: Workload | null
): OrRefusal<Array<Label>> => {
  const own = labelsOf(tx.view, workload?.labels ?? [])
  const clash = own.find(({ key, id }) => given.some((label) => label.key === key && label.id !== id))
  return clash === undefined
    ? Either.right([...new Set([...own, ...given])])
    : invalid(
        "labels",
        `cannot replace the workload's own label of the key "${clash.key}". Relabel the workload instead`
      )
}

export const makeOneTimeKey = (
  tx: Transaction,
  request: typeof OneTimeKeyRequest.Type,
  contact: ServerContact
): OrRefusal<OneTimeKey> =>
  Either.gen(function* () {
    const { view } = tx
    yield* checkReferences(view, [
      ...request.labels.map((id) => ({ kind: labelKind.name, id })),
      ...(request.workload === null ? [] : [{ kind: workloadKind.name, id: request.workload }])
    ])
    yield* checkOnePerKey(view, request.labels)
    const workload = request.workload === null ? null : yield* workloads.findWritable(tx, request.workload)
    const labels = yield* labelsFor(tx, labelsOf(view, request.labels), workload)
    const ids = labels.map(({ id }) => id)
    if (!tx.access.reach(toPair)?.coversLabels(ids)) return yield* forbidden(toPair)
    const expiresAt = timestampOf(tx.circumstances.nowMillis + 1000 * daySeconds)
    const activationCode = request.dryRun
      ? null
      : mintKey(tx, { profile: null, labels: ids, workload: request.workload })
    if (activationCode !== null) {
      const type = "pairing_key.create"
      const info = { labels: labels.map(({ key, value }) => `${key}=${value}`), expiresAt }
      const changes = workload === null ? [] : [changeOf(workloadKind.name, [workload, workload])]
      tx.raise({ type, changes, notifications: [{ type, info }] })
    }
    return {
      activationCode,
      ...commandsOf(activationCode ?? "KEY", contact, Boolean(workload?.agent)),
      serverUrl: contact.url,
      caFingerprint: contact.fingerprint,
      expiresAt,
      labels,
      workload: workload && { id: workload.id, name: workload.name || workload.hostname || workload.id },
      warning: warningOf(contact)
    }
  })

/** Voids the one-time keys in the caller's scope that could still be used, and says how many there were. */
export const revokeOneTimeKeys = (tx: Transaction, dryRun: boolean): number => {
  const { view, access, circumstances } = tx
  const usable = view
    .table(pairingKeyKind)
    .allLive()
    .filter((key) => key.profile === null && isUsable(view, key, circumstances.nowMillis))
    .filter((key) => access.reach(toPair)?.coversLabels(termsOf(view, key)?.labels ?? []))
  if (dryRun || usable.length === 0) return usable.length
  for (const { id } of usable) tx.remove(pairingKeyKind, id)
  const type = "pairing_keys.delete"
  tx.raise({ type, notifications: [{ type, info: { count: usable.length } }] })
  return usable.length
}
