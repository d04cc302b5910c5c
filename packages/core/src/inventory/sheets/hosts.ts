/**
 * Gathers the rows that are about one host, and finds that host's workload.
 *
 * 1. Rows that name one host are joined, those with the fullest names first. So a VM's interfaces on one sheet join its
 *    labels on another.
 * 2. Each host is looked for among the workloads that the caller may see. The others do not exist for this import.
 * 3. Hosts that turn out to be one workload are joined too.
 */
import { Array as Arr, Either } from "effect"
import { formatAddress } from "../../base/addresses/address.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { claimKey, externalClaim } from "../../records/catalog/Kind.js"
import { countsInPolicy } from "../../records/workload-addresses.js"
import { type Workload, workloadKind } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { workloads } from "../workloads/resource.js"
import { addressesIn } from "./address-cells.js"
import { foldedName, HostIndex, type Identity, type Match, shortFormOf } from "./HostIndex.js"
import { noteAt, placeText, problemAt, quoted, type RowNote, type RowProblem } from "./model.js"
import type { HostRow } from "./rows.js"

export interface Host {
  readonly rows: Arr.NonEmptyArray<HostRow>
  /** Undefined for a host that is new. */
  readonly workload: Workload | undefined
}

/** What the steps of a plan have to say about rows. */
export interface Remarks {
  readonly problems: Array<RowProblem>
  readonly notes: Array<RowNote>
}

export const titleOf = ({ name, hostname }: Partial<Pick<Workload, "name" | "hostname">>): string =>
  hostname || name || ""

const identityOf = ({ values, addressCells }: HostRow): Identity => ({
  hostname: foldedName(values.hostname),
  name: foldedName(values.name),
  addresses: addressCells
    .flatMap(({ text }) => Either.getOrElse(addressesIn(text), () => []))
    .flatMap(({ address }) => (countsInPolicy(address) ? formatAddress(address) : []))
})

/** Lower for a row that says more exactly which host it means. */
const vagueness = ({ hostname, name }: Identity): number =>
  hostname !== "" ? (shortFormOf(hostname) ? 0 : 1) : name !== "" ? (shortFormOf(name) ? 2 : 3) : 4

/** The workload that a row names by its id, which may end an href, or by its key in another system. */
const keyedBy = (reading: Reading, row: HostRow, { notes }: Remarks): Workload | undefined => {
  const { id, external_data_set: externalDataSet, external_data_reference: externalDataReference } = row.values
  const table = reading.view.table(workloadKind)
  const visible = (workload: Workload | undefined): Workload | undefined =>
    workload && workloads.may(reading, "read", workload) ? workload : undefined
  const byId = id === undefined ? undefined : visible(table.live(id.slice(id.lastIndexOf("/") + 1).toLowerCase()))
  if (byId !== undefined) return byId
  if (id !== undefined) notes.push(noteAt(row, "unknown_id"))
  if (externalDataReference === undefined) return undefined
  const [claim] = externalClaim({ externalDataSet: externalDataSet ?? null, externalDataReference })
  return claim && visible(table.first(claimKey(claim)))
}

const ambiguity = (row: HostRow, because: "several" | "doubtful", others: ReadonlyArray<string>): RowProblem => {
  const listed = others.slice(0, 3).join(" or ") + (others.length > 3 ? " or another" : "")
  const reason =
    because === "several"
      ? `It could be ${listed}. Give its full hostname, its address or its workload_id`
      : `It could be ${listed}, which has other addresses. Write the hostname as it is there, or in full for another host`
  return problemAt(row, "ambiguous_match", reason)
}

interface Joined {
  readonly rows: Host["rows"]
  identity: Identity
}

function* joinRows(rows: ReadonlyArray<HostRow>, { problems }: Remarks): Paced<Array<Joined>> {
  const byVagueness: Array<Array<readonly [HostRow, Identity]>> = [[], [], [], [], []]
  for (const row of rows) {
    const identity = identityOf(row)
    byVagueness[vagueness(identity)]?.push([row, identity])
    yield
  }
  const hosts: Array<Joined> = []
  const index = new HostIndex<Joined>()
  for (const [row, identity] of byVagueness.flat()) {
    yield
    const match = index.find(identity)
    if ("because" in match) {
      const others = match.candidates.slice(0, 4).map(({ rows: [other] }) => `the host of ${placeText(other, row)}`)
      problems.push(ambiguity(row, match.because, others))
    } else if (match.found === undefined) {
      const host: Joined = { rows: [row], identity }
      hosts.push(host)
      index.add(host, identity)
    } else {
      const { found } = match
      const known = found.identity
      const addresses = [...new Set([...known.addresses, ...identity.addresses])].slice(0, mostAddresses)
      found.rows.push(row)
      found.identity = { hostname: known.hostname, name: known.name || identity.name, addresses }
      if (found.identity.name !== known.name) index.add(found, found.identity)
    }
  }
  return hosts
}

/** More than these add nothing to telling which host is meant. */
const mostAddresses = 100

function* visibleWorkloads(reading: Reading): Paced<HostIndex<Workload>> {
  const index = new HostIndex<Workload>()
  for (const workload of reading.view.table(workloadKind).allLive()) {
    yield
    if (!workloads.may(reading, "read", workload)) continue
    const addresses = workload.addresses.map(({ address }) => address)
    index.add(workload, { hostname: foldedName(workload.hostname), name: foldedName(workload.name), addresses })
  }
  return index
}

const described = (workload: Workload): string =>
  `the workload ${quoted(titleOf(workload))} (${workload.addresses[0]?.address ?? "no address"})`

export function* hostsOf(reading: Reading, rows: ReadonlyArray<HostRow>, remarks: Remarks): Paced<Array<Host>> {
  const known = new Map<Workload, Array<HostRow>>()
  const claim = (workload: Workload, own: ReadonlyArray<HostRow>): void => {
    for (const row of own) ensure(known, workload, () => []).push(row)
  }
  const unkeyed: Array<HostRow> = []
  for (const row of rows) {
    const workload = keyedBy(reading, row, remarks)
    if (workload === undefined) unkeyed.push(row)
    else claim(workload, [row])
    yield
  }
  const index = unkeyed.length === 0 ? new HostIndex<Workload>() : yield* visibleWorkloads(reading)
  const unmatched: Array<readonly [Joined, Match<Workload>]> = []
  for (const host of yield* joinRows(unkeyed, remarks)) {
    const match = index.find(host.identity)
    if ("found" in match && match.found !== undefined) claim(match.found, host.rows)
    else unmatched.push([host, match])
    yield
  }
  const hosts: Array<Host> = []
  for (const [workload, own] of known) if (Arr.isNonEmptyArray(own)) hosts.push({ rows: own, workload })
  for (const [{ rows: own }, match] of unmatched) {
    // A doubt is settled when other rows have turned out to be those workloads.
    if ("found" in match || (match.because === "doubtful" && match.candidates.every((one) => known.has(one)))) {
      hosts.push({ rows: own, workload: undefined })
    } else remarks.problems.push(ambiguity(own[0], match.because, match.candidates.slice(0, 4).map(described)))
    yield
  }
  return hosts
}
