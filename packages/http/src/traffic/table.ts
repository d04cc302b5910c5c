import type { FlowRow, LabelDimension, ShownEnd } from "@firebreak/core"
import { formatSeconds, protocolName, protocols, withFormulaGuards } from "@firebreak/core/internal"
import { stringify } from "csv-stringify/browser/esm/sync"

type Cell = string | number | null | undefined
type Column<A> = readonly [heading: string, cell: (value: A) => Cell]

/** This file gives ICMPv6 by its number. */
const protocolCell = (proto: number): Cell => (proto === protocols.icmpv6 ? proto : (protocolName(proto) ?? proto))

/** ICMP has no port, so its `type.code` stands there, as in nfdump. A plain 0 is ICMP of no known type. */
const portCell = ({ proto, port, traits: { icmpType, icmpCode } }: FlowRow): Cell => {
  if (icmpType === undefined || (proto !== protocols.icmp && proto !== protocols.icmpv6)) return port
  return icmpCode === undefined && icmpType > 0 ? icmpType : `${icmpType}.${icmpCode ?? 0}`
}

const builtInOrder = ["app", "env", "loc", "role"]

/** `potentially_blocked` becomes `Potentially Blocked`. */
const inWords = (name: string | null | undefined): string | undefined =>
  name?.replace(/[_-]/g, " ").replace(/\b[a-z]/g, (letter) => letter.toUpperCase())

const endColumns = (dimensions: ReadonlyArray<LabelDimension>): Array<Column<ShownEnd>> => {
  const rank = ({ key }: LabelDimension): number =>
    builtInOrder.includes(key) ? builtInOrder.indexOf(key) : builtInOrder.length
  return [
    ["IP", ({ ip }) => ip],
    ["IPList", ({ ipLists }) => ipLists.map(({ name }) => name).join(" | ")],
    ["Name", ({ workload }) => workload?.name],
    ["Hostname", ({ workload }) => workload?.hostname],
    ["Enforcement", ({ workload }) => workload && inWords(workload.managed ? workload.enforcementMode : "unmanaged")],
    ...dimensions
      .toSorted((a, b) => rank(a) - rank(b))
      .map(({ key, displayName }): Column<ShownEnd> => [
        displayName,
        ({ workload }) => workload?.labels.find((label) => label.key === key)?.value
      ])
  ]
}

/** A PCE's export lacks these, so a table has them only if they hold something, and after all that a PCE's has. */
const extraColumns: ReadonlyArray<Column<FlowRow>> = [
  ["Boundary Decision", ({ traits }) => inWords(traits.boundary)],
  ["Answered", ({ traits }) => traits.answered?.toString()]
]

interface Shape {
  readonly dimensions: ReadonlyArray<LabelDimension>
  readonly hasExtraTraits: boolean
}

const columnsOf = ({ dimensions, hasExtraTraits }: Shape, withDraft: boolean): Array<Column<FlowRow>> => {
  const at = (title: string, end: "source" | "destination"): Array<Column<FlowRow>> =>
    endColumns(dimensions).map(([heading, cell]) => [`${title} ${heading}`, (row) => cell(row[end])])
  const draft: Column<FlowRow> = ["Draft Policy Decision", (row) => inWords(row.draft?.decision)]
  return [
    ...at("Source", "source"),
    ...at("Destination", "destination"),
    ["Destination FQDN", ({ traits }) => traits.fqdn],
    ["Transmission", ({ traits }) => inWords(traits.transmission ?? "unicast")],
    ["Port", portCell],
    ["Protocol", ({ proto }) => protocolCell(proto)],
    ["Process", ({ traits }) => traits.processName],
    ["Service", ({ traits }) => traits.windowsServiceName],
    ["Username", ({ traits }) => traits.userName],
    ["Num Flows", ({ connections }) => connections],
    ["Bytes In", ({ bytesIn }) => bytesIn],
    ["Bytes Out", ({ bytesOut }) => bytesOut],
    ["Connection State", ({ state }) => inWords(state)],
    ["Reported Policy Decision", ({ decision }) => inWords(decision)],
    ["Reported by", ({ traits }) => (traits.direction === "inbound" ? "Destination" : "Source")],
    ["First Detected", ({ firstSeconds }) => formatSeconds(firstSeconds)],
    ["Last Detected", ({ lastSeconds }) => formatSeconds(lastSeconds)],
    ...(withDraft ? [draft] : []),
    ...(hasExtraTraits ? extraColumns : [])
  ]
}

const lines = (records: Array<Array<Cell>>): string =>
  stringify(records, { record_delimiter: "windows", quoted_match: /[\r\n]/, cast: { string: withFormulaGuards } })

/** Writes a result as RFC 4180 CSV. */
export const tableWriter = (
  shape: Shape,
  withDraft: boolean
): { readonly heading: string; readonly write: (rows: ReadonlyArray<FlowRow>) => string } => {
  const columns = columnsOf(shape, withDraft)
  return {
    heading: lines([columns.map(([heading]) => heading)]),
    write: (rows) => lines(rows.map((row) => columns.map(([, cell]) => cell(row))))
  }
}
