// A host that pairs may be one that was imported from an inventory, or unpaired earlier, and should then get that
// workload back. But its hostname and its addresses are only its own word. They find the workload, and where that has
// access which the key does not give, the address from which the request comes must prove the claim.
import { formatAddress, parseAddress } from "../../base/addresses/address.js"
import type { View } from "../../records/catalog/View.js"
import { occupantAt } from "../../records/container-addresses.js"
import { type LabelId, labelsOf } from "../../records/labels.js"
import { scanKind } from "../../records/vulnerabilities.js"
import { addressIndex, unmanagedHostnameIndex, type Workload, workloadKind } from "../../records/workloads.js"
import type { Reach } from "../../store/access/Reach.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { raiseWarning } from "../raiseWarning.js"
import { locksLabel, type PairingTerms } from "./model.js"

/** What a key gives a host that pairs as a new workload. */
interface Terms {
  readonly profile: PairingTerms
  readonly labels: ReadonlyMap<string, LabelId>
  readonly reach: Reach
}

const isShortFor = (short: string, long: string): boolean =>
  short !== "" && !short.includes(".") && long.toLowerCase().startsWith(`${short.toLowerCase()}.`)

/** Those with the host's very name, or else those that share an address and have the name's short or long form. */
const lookalikesOf = (view: View, host: Workload): Array<Workload> => {
  const table = view.table(workloadKind)
  const name = host.hostname ?? ""
  const reported = new Set(host.addresses.map(({ address }) => address))
  const namesakes = [...table.find(unmanagedHostnameIndex(name))].filter(
    ({ addresses }) => addresses.length === 0 || addresses.some(({ address }) => reported.has(address))
  )
  if (namesakes.length > 0) return namesakes
  const neighbours = new Set([...reported].flatMap((address) => [...table.find(addressIndex(address))]))
  return [...neighbours].filter(
    ({ agent, hostname }) =>
      agent === null && hostname !== null && (isShortFor(name, hostname) || isShortFor(hostname, name))
  )
}

/** Whether policy names the workload, as a rule or a service binding may, which gives it access whatever its labels. */
const isNamed = (view: View, { id }: Workload): boolean =>
  [...view.holders({ kind: workloadKind.name, id })].some(({ kind }) => kind.name !== scanKind.name)

const gainsAccess = (view: View, workload: Workload, { profile, labels }: Terms): boolean =>
  labelsOf(view, workload.labels).some(({ key }) => !labels.has(key) && locksLabel(profile, key)) ||
  isNamed(view, workload)

const isHeldBy = (view: View, sourceIp: string | null, { id }: Workload): boolean => {
  const source = parseAddress(sourceIp ?? "")
  return source !== undefined && occupantAt(view, formatAddress(source))?.id === id
}

/** The unmanaged workload that a host takes over. A claim that lacks its proof raises a warning. */
export const takenOverBy = (tx: Transaction, host: Workload, terms: Terms): Workload | undefined => {
  const { view } = tx
  const [only, ...others] = lookalikesOf(view, host)
  if (only === undefined || others.length > 0 || !terms.reach.coversLabels(only.labels)) return undefined
  if (labelsOf(view, only.labels).some(({ key, id }) => (terms.labels.get(key) ?? id) !== id)) return undefined
  const sourceIp = tx.circumstances.caller.request?.sourceIp ?? null
  if (!gainsAccess(view, only, terms) || isHeldBy(view, sourceIp, only)) return only
  raiseWarning(tx, "agent.takeover_refused", { workload: only.id, claimant: host.id, sourceIp })
  return undefined
}
