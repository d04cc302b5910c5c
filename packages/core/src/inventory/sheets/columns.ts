/**
 * Says what each column of a sheet is read as. In falling order of weight, that is told by:
 *
 * 1. the caller's map;
 * 2. a heading that the export writes, or the key or the name of a label dimension;
 * 3. what a known program means by the heading;
 * 4. what people usually mean by it, with or without a remark in brackets.
 *
 * Of the columns that could be one field, the weightiest is read. Addresses may take several.
 */
import { Either, Record } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import { invalid } from "../../base/schema/parse.js"
import { Unreadable } from "../../base/sheets/Sheet.js"
import type { LabelDimension } from "../../records/labels.js"
import { type Field, labelField, type LabelField, labelKeyOf, textFieldNames } from "./fields.js"
import { quoted, type SheetImportOptions } from "./model.js"
import { cleaned } from "./text.js"

/** Headings are compared by their letters and digits alone. ServiceNow puts `u_` before a customer's own fields. */
const bare = (heading: string): string =>
  heading
    .slice(0, 255)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^u_|[^\p{L}\p{N}]/gu, "")

/** The usual headings of each field, bare and the likeliest first. */
const usualHeadings: Readonly<Record<Exclude<Field, LabelField>, string> & Record<LabelField, string>> = {
  id: "workloadid href",
  hostname: "hostname fqdn dnsname fullyqualifieddomainname servername computername machinename host server computer",
  name: "name vm vmname virtualmachine workload workloadname devicename displayname ciname assetname device",
  address:
    "interfaces ip ips ipaddr ipaddress ipaddresses address addresses privateip privateipaddress internalip hostip " +
    "serverip primaryip primaryipaddress primaryipv4 primaryipv6 ipv4 ipv4address ipv6 ipv6address",
  interface: "interface interfacename niclabel nic",
  public_ip: "publicip publicipaddress",
  description: "description shortdescription annotation",
  os_id: "osid",
  os_detail: "osdetail osaccordingtothevmwaretools osaccordingtotheconfigurationfile operatingsystem os",
  data_center: "datacenter datacentre",
  external_data_set: "externaldataset",
  external_data_reference: "externaldatareference",
  status: "powerstate operationalstatus installstatus status",
  template: "template srmplaceholder",
  "label:role": "role serverrole devicerole",
  "label:app": "app application applicationname appname businessapplication",
  "label:env": "env environment usedfor",
  "label:loc": "loc location site"
}

const usual = new Map(
  Object.entries(usualHeadings).flatMap(([field, headings]) =>
    headings.split(" ").map((heading, rank) => [heading, { field: field as Field, rank }] as const)
  )
)

/** The export's own headings. No label dimension can take one of them over. */
const ownHeadings = new Map<string, Field>([
  ...textFieldNames.map((field) => [bare(field), field] as const),
  ["interfaces", "address"],
  ["workloadid", "id"]
])

type Has = (heading: string) => boolean

const isRvtools = (has: Has): boolean => has("vm") && has("powerstate")
const isNetbox = (has: Has): boolean => has("site") && has("tenant") && (has("rack") || has("cluster"))

/** The usual headings that mean something else in this sheet. */
const misleadingIn = (has: Has): ReadonlyArray<string> => [
  // These are the machine that a VM runs on.
  ...(has("vm") || has("vmname") || has("virtualmachine") ? ["host", "server"] : []),
  // NetBox's location is a room within the site, and it counts interfaces.
  ...(isNetbox(has) ? ["location", "interfaces", "device"] : []),
  // Beside a column of IP addresses, these are a street's address and a count.
  ...(has("ip") || has("ipaddress") ? ["address", "interfaces"] : [])
]

/** Which of a workload's addresses a cell speaks for. One that holds its `primary` address says nothing of the others. */
export type Coverage = "all" | "primary" | 4 | 6

export interface Column {
  readonly heading: string
  readonly field: Field | null
  readonly covers: Coverage
}

export interface Layout {
  readonly columns: ReadonlyArray<Column>
  /** The sheet has a row for each interface, so a host may have several. */
  readonly isPerInterface: boolean
}

interface Candidate {
  readonly field: Field | null
  readonly rank: number
}

const ranks = { mapped: -3, own: -2, dimensionName: -1, withRemark: 100 }

const takesSeveral = (field: Field | null): boolean => field === "address" || field === "status" || field === "template"

export const namesHost = (field: Field | null): boolean =>
  field === "hostname" ||
  field === "name" ||
  field === "id" ||
  field === "address" ||
  field === "external_data_reference"

type Mapping = (typeof SheetImportOptions.Type)["map"][number]

/** The headings that an org understands. */
export class Headings {
  private readonly mapped = new Map<string, Field | null>()

  /** The label dimensions, by the bare forms of their keys and names. */
  private readonly labels = new Map<string, Candidate>()

  constructor(private readonly dimensions: ReadonlyArray<LabelDimension>) {
    const last = dimensions.toReversed()
    for (const { key, displayName } of last)
      this.labels.set(bare(displayName), { field: labelField(key), rank: ranks.dimensionName })
    for (const { key } of last) this.labels.set(bare(key), { field: labelField(key), rank: ranks.own })
    this.labels.delete("")
  }

  /** Adds the caller's own choices. */
  map(mappings: ReadonlyArray<Mapping>): Either.Either<Headings, InvalidInput> {
    for (const { column, field: given } of mappings) {
      const field = given.toLowerCase() === "ignore" ? null : this.fieldNamed(given)
      if (field === undefined) {
        const fields = Record.keys(usualHeadings).filter((name) => labelKeyOf(name) === undefined)
        const known = [...fields, ...this.dimensions.map(({ key }) => key), "ignore"].join(", ")
        return invalid("map", `names the field ${quoted(given)}, which is none of: ${known}`)
      }
      if (this.mapped.has(Headings.keyOf(column))) return invalid("map", `names the column ${quoted(column)} twice`)
      this.mapped.set(Headings.keyOf(column), field)
    }
    return Either.right(this)
  }

  /** Equal for a heading and the name by which a map calls its column. */
  static keyOf(heading: string): string {
    return bare(heading) || cleaned(heading)
  }

  /** The heading under which the export writes a label. */
  ofLabel(key: string): string {
    return this.candidateFor(key)?.field === labelField(key) ? key : labelField(key)
  }

  /** How many fields a row would give as the header. It is zero unless one of them can say which host is meant. */
  readonly score = (cells: ReadonlyArray<string>): number => {
    const fields = new Set(cells.slice(0, 1000).flatMap((cell) => this.candidateFor(cell)?.field ?? []))
    return [...fields].some(namesHost) ? fields.size : 0
  }

  knows(heading: string): boolean {
    return this.candidateFor(heading) !== undefined
  }

  layoutOf(header: ReadonlyArray<string>): Layout {
    const present = new Set(header.map(bare))
    const has: Has = (heading) => present.has(heading)
    const misleading = misleadingIn(has)
    const candidates = header.map((heading) => {
      const candidate = this.candidateFor(heading)
      const isMisleading = candidate?.rank !== ranks.mapped && misleading.includes(bare(heading))
      return { heading: cleaned(heading), field: null, rank: 0, ...(!isMisleading && candidate) }
    })
    const chosen = new Set([...groupBy(candidates, ({ field }) => field).values()].flatMap(weightiest))
    const columns = candidates.map((candidate) => ({
      heading: candidate.heading,
      field: chosen.has(candidate) ? candidate.field : null,
      covers: isNetbox(has) ? "primary" : coverageOf(bare(candidate.heading))
    }))
    const isPerInterface = columns.some(({ field }) => field === "interface") || (isRvtools(has) && has("adapter"))
    return { columns, isPerInterface }
  }

  private fieldNamed(name: string): Field | undefined {
    const candidate = this.knownAs(name)
    return candidate?.field ?? (bare(name) === "id" ? "id" : undefined)
  }

  private candidateFor(heading: string): Candidate | undefined {
    const mapped = this.mapped.get(Headings.keyOf(heading))
    if (mapped !== undefined) return { field: mapped, rank: ranks.mapped }
    const known = this.knownAs(heading)
    const bracket = heading.search(/[([（]/)
    if (known !== undefined || bracket < 0) return known
    const remarked = this.knownAs(heading.slice(0, bracket))
    return remarked && { ...remarked, rank: ranks.withRemark + remarked.rank }
  }

  private knownAs(heading: string): Candidate | undefined {
    const [text, name] = [cleaned(heading), bare(heading)]
    const prefixed = labelKeyOf(text)
    const own = ownHeadings.get(name)
    if (own !== undefined && prefixed === undefined) return { field: own, rank: ranks.own }
    const key = prefixed ?? text
    if (this.dimensions.some((dimension) => dimension.key === key)) return { field: labelField(key), rank: ranks.own }
    return (
      this.labels.get(prefixed === undefined ? name : bare(prefixed)) ?? usual.get(name) ?? usual.get(unnumbered(name))
    )
  }
}

/** A sheet may have "IP 1" and "IP 2". */
const unnumbered = (heading: string): string => /^(ip(?:v[46])?(?:address)?)\d$/.exec(heading)?.[1] ?? heading

const coverageOf = (heading: string): Coverage =>
  heading.startsWith("primary") ? "primary" : heading.includes("ipv4") ? 4 : heading.includes("ipv6") ? 6 : "all"

/** Of the columns that could be one field, those that are read. */
const weightiest = <C extends Candidate & { readonly heading: string }>(rivals: ReadonlyArray<C>): Array<C> => {
  const [best, next] = rivals.toSorted((a, b) => a.rank - b.rank)
  if (best === undefined || best.field === null) return []
  const hasRemark = ({ rank }: C): boolean => rank >= ranks.withRemark + ranks.own
  if (takesSeveral(best.field)) return rivals.filter((rival) => hasRemark(rival) === hasRemark(best))
  if (next?.rank !== best.rank) return [best]
  throw new Unreadable(
    `has two columns for ${best.field}, ${quoted(best.heading)} and ${quoted(next.heading)}. Rename one, or map it to ignore`
  )
}
