// Notes the addresses that a write has moved from one holder to another. It runs at the end of every write and looks only at
// what changed, so no way of editing a workload can leave it out.
import { Predicate } from "effect"
import { daySeconds } from "../../base/runtime/time.js"
import { addressHistoryKind, firstMark, type Holder, holderIndex, workloadAt } from "../../records/address-history.js"
import { counterKind } from "../../records/catalog/counters.js"
import type { Snapshot } from "../../records/catalog/Snapshot.js"
import { View } from "../../records/catalog/View.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { heldSince, isUnpaired } from "../../records/workload-addresses.js"
import { addressIndex, type Workload, workloadKind } from "../../records/workloads.js"
import type { Transaction } from "../catalog/Transaction.js"
import { claimed, type History, released, untouchedHistory, withdrawn } from "./next-history.js"

/** How soon a first claim must be taken back to count as a mistake. */
const mistakeSeconds = 3600

const uploads = { name: "flow_upload" }
const vouched = new WeakSet<Transaction>()

/** Says that the addresses which a write claims have the word of somebody without a scope, though its caller has none. */
export const vouchForAddresses = (tx: Transaction): void => void vouched.add(tx)

/** Notes that flows are uploaded. They are meant for the workloads as they stand, whose claims are then no mistakes. */
export const noteUpload = (tx: Transaction): void => void tx.serial(uploads)

const secondsOf = (timestamp: string): number => Math.floor(Date.parse(timestamp) / 1000)

/** Whether two forms of a workload agree in all that decides who holds an address. */
const claimsAlike = (a: Workload, b: Workload): boolean =>
  a.deletedAt === b.deletedAt &&
  (a.agent === null) === (b.agent === null) &&
  a.addresses.length === b.addresses.length &&
  a.addresses.every(({ address, sinceRevision }, index) => {
    const other = b.addresses[index]
    return other?.address === address && other.sinceRevision === sinceRevision
  })

/**
 * Whether an older claim, which the write has left alone, makes this one count for nothing. Thousands of hosts may share an
 * address, and a write to one of them must not have to compare them all.
 */
const isOutranked = (claimant: Workload, address: string, before: View, after: View): boolean => {
  const oldest = before.table(workloadKind).first(addressIndex(address))
  if (oldest === undefined || heldSince(oldest, address) >= heldSince(claimant, address)) return false
  if (after.table(workloadKind).get(oldest.id) !== oldest) return false
  // Having an agent also displaces unpaired records, which changes nothing only where the older claim does that already.
  return oldest.agent !== null || [oldest, claimant].every((each) => each.agent === null && !isUnpaired(each))
}

/** The mistake, if a workload gives up its first claim within the hour, and that claim was typed in or unproven. */
const mistakeOf = (tx: Transaction, history: History, former: Workload, address: string): History["mistake"] => {
  const revision = heldSince(former, address)
  if (history.firstClaim !== revision) return null
  const next = tx.view.table(workloadKind).live(former.id)
  const isUnproven = history.holders.some(({ mark, isUnproven }) => mark === firstMark && isUnproven)
  const isRetyped = next !== undefined && former.agent === null && next.agent === null
  if (!(isRetyped || isUnproven) || heldSince(next, address) !== Infinity) return null
  if ((tx.view.table(counterKind).get(uploads.name)?.revision ?? 0) > revision) return null
  // A claim is dated only while it is the workload's last change. Otherwise it may be as old as the workload.
  const fromSeconds = secondsOf(former.revision === revision ? former.updatedAt : former.createdAt)
  const toSeconds = secondsOf(tx.now)
  return toSeconds - fromSeconds <= mistakeSeconds ? { workload: former.id, fromSeconds, toSeconds } : null
}

/** Whether a workload takes the place of one that was entered and deleted within a day, as when an import is done over. */
const isEnteredAgain = (earlier: Workload | undefined, { name, hostname }: Workload): boolean =>
  earlier !== undefined &&
  earlier.deletedAt !== null &&
  earlier.agent === null &&
  earlier.formerAgent === undefined &&
  secondsOf(earlier.deletedAt) - secondsOf(earlier.createdAt) <= daySeconds &&
  (earlier.hostname || earlier.name)?.toLowerCase() === (hostname || name)?.toLowerCase()

const recordHandover = (
  tx: Transaction,
  address: string,
  from: Workload | undefined,
  to: Workload | undefined
): void => {
  const { view } = tx
  const nowSeconds = secondsOf(tx.now)
  const stored = view.table(addressHistoryKind).get(address)
  const isUnscoped = vouched.has(tx) || tx.access.reach(["workloads", "write"])?.unlimited === true
  // A claim that has waited behind another was made by somebody else than whoever clears its way.
  const isVouchedFor = isUnscoped && heldSince(to, address) === tx.revision
  if (stored === undefined && from === undefined && isVouchedFor) return

  let history: History = stored ?? untouchedHistory(from && { workload: from.id, revision: heldSince(from, address) })
  if (from !== undefined) {
    const mistake = mistakeOf(tx, history, from, address)
    history = released(mistake === null ? history : withdrawn(history, mistake), nowSeconds)
  }
  if (to !== undefined) {
    const isSameHost = (id: string): boolean => isVouchedFor && isEnteredAgain(view.table(workloadKind).get(id), to)
    history = claimed(
      history,
      { workload: to.id, revision: heldSince(to, address), isVouchedFor, isSameHost },
      nowSeconds
    )
  }
  tx.put(addressHistoryKind, { ...history, ...(stored === undefined ? tx.created(address) : tx.updated(stored)) })
}

const keepLabels = (tx: Transaction, { id, labels }: Workload): void => {
  const labelled = <H extends Pick<Holder, "workload">>(holder: H): H =>
    holder.workload === id ? { ...holder, lastLabels: labels } : holder
  for (const history of tx.view.table(addressHistoryKind).find(holderIndex(id))) {
    const [holders, mistake] = [history.holders.map(labelled), history.mistake && labelled(history.mistake)]
    tx.put(addressHistoryKind, { ...history, holders, mistake, ...tx.updated(history) })
  }
}

/** `head` is the revision on which the transaction began. */
export const recordHandovers = (tx: Transaction, head: Snapshot): void => {
  const [before, after] = [new View(head, tx.orgId), tx.view]
  if (before.hasTablesOf(after)) return
  const workloads = before
    .table(workloadKind)
    .changesTo(after.table(workloadKind))
    .flatMap(([, was, is]) => (was && is && claimsAlike(was, is) ? [] : [was, is]))
    .filter(Predicate.isNotUndefined)
  const pods = before.table(containerWorkloadKind).differences(after.table(containerWorkloadKind))
  const inQuestion = [
    ...workloads.flatMap((workload) =>
      workload.addresses.filter(({ address }) => !isOutranked(workload, address, before, after))
    ),
    ...pods.flatMap(({ addresses }) => addresses)
  ]
  for (const address of new Set(inQuestion.map(({ address }) => address))) {
    const [from, to] = [workloadAt(before, address), workloadAt(after, address)]
    if (from?.id !== to?.id) recordHandover(tx, address, from, to)
  }
  for (const workload of workloads) if (workload.deletedAt !== null) keepLabels(tx, workload)
}
