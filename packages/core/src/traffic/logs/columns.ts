/** Works out from a header which column holds what, and which format has such columns. */
import { Record as Rec } from "effect"
import { type FlowLogFormat, none, quoted, unreadable } from "./record.js"
import { bare } from "./values.js"

const from = "(?:src|source|consumer|from|client|orig|originator|initiator)"
const to = "(?:dst|dest|destination|provider|to|server|target|resp|responder)"
const ip = "(?:ip(?:v4)?(?:addr|address)?|(?:ipv4)?addr|address)"
const port = "(?:port|pt)(?:number|num|no)?"

/** What a header may call each field, without case or marks. Of two columns that fit, the earlier spelling wins. */
const spellings = {
  source: [
    `${from}${ip}|${ip}${from}|ipv4srcaddr|sa|saddr|sip|idorigh`,
    from,
    `${from}(?:host|hostname)`,
    `${from}name`
  ],
  destination: [`${to}${ip}|${ip}${to}|ipv4dstaddr|da|daddr|dip|idresph`, to, `${to}(?:host|hostname)`, `${to}name`],
  packetSource: ["pktsrcaddr"],
  packetDestination: ["pktdstaddr"],
  sourcePort: [`(?:l4)?${from}(?:transport)?${port}|port${from}|sp|sport|spt|idorigp`],
  destinationPort: [`(?:l4)?${to}(?:transport)?${port}|port${to}|dp|dport|dpt|idrespp|serviceport`],
  protocol: [
    "(?:ip|l4|transport|network)proto(?:col)?|(?:network)?transport",
    "proto(?:col)?(?:number|num|id|identifier)",
    "proto(?:col)?|pr",
    "prot(?:oname|ocolname|okoll|ocole|ocolo)?"
  ],
  icmpType: ["icmptype"],
  icmpCode: ["icmpcode"],
  first: [
    "first(?:detected|seen)?|datefirstseen|(?:flow)?start(?:time)?|stime|ts",
    "timestamp|datetime|eventtime|timegenerated|generatetime|receivetime",
    "time(?:utc)?",
    "(?:log|logged|event|received?|created|detected|observed|seen)(?:time|timestamp|at|date)|when|epoch|unixtime"
  ],
  last: ["last(?:detected|seen)?|datelastseen|(?:flow)?end(?:time)?|etime|te"],
  date: ["date|day"],
  duration: ["duration(?:s|sec|seconds)?|dur|td"],
  verdict: ["reportedpolicydecision", "policydecision", "action|verdict|decision|disposition|pfaction"],
  boundary: ["boundarydecision"],
  answered: ["answered"],
  count: ["num(?:flows|connections)|connections|(?:connection|flow|hit|session)count", "count|flows|hits|sessions"],
  bytes: ["origipbytes|bytessent|sentbytes?|bytesin|inbytes|ibyt|dstbi|srcbytes", "origbytes|bytes|octets"],
  bytesBack: ["respipbytes|bytesreceived|rcvdbytes?|bytesout|outbytes|obyt|dstbo|dstbytes", "respbytes"],
  packets: ["origpkts|packetssent|inpackets|inpkts|ipkt", "packets|pkts"],
  packetsBack: ["resppkts|packetsreceived|outpackets|outpkts|opkt"],
  tcpFlags: ["tcpflags|flg", "flags"],
  logStatus: ["logstatus"],
  state: ["connstate|connectionstate|flowstate", "state"],
  history: ["history"],
  fqdn: ["destinationfqdn|providerfqdn"],
  transmission: ["transmission"],
  reportedBy: ["reportedby"],
  process: ["(?:providing)?process"],
  user: ["(?:providing)?user(?:name)?"],
  windowsService: ["(?:providing)?service"],
  sourceProcess: ["consumingprocess"],
  sourceUser: ["consumingusername"],
  sourceWindowsService: ["consumingservice"]
}

export type Field = keyof typeof spellings

const whole = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`)
const patterns = Rec.map(spellings, (list) => list.map(whole))

/** A data frame numbers the second of two columns with the same name. */
const anyPort = whole(`${port}\\d?`)

/** The columns that say where packets were counted. */
const placeColumn = whole("interfaceid|instanceid|tgwattachmentid|flowdirection|reporter|place|ra|routerip|in|input")

export interface Layout {
  readonly format: FlowLogFormat
  readonly width: number
  /** The column of each field, or `none`. */
  readonly at: Readonly<Record<Field, number>>
  readonly placeColumns: ReadonlyArray<number>
  /** The header calls the ends client and server, or the like, so no row is a reply. */
  readonly namesRoles: boolean
}

const columnsWith = (names: ReadonlyArray<string>, pattern: RegExp): Array<number> =>
  names.flatMap((name, index) => (pattern.test(name) ? index : []))

/** Whether a column of this bare name could hold the field. */
export const mayHold = (name: string, field: Field): boolean => patterns[field].some((pattern) => pattern.test(name))

/** The bare name of a column that is never read. */
export const ignored = "ignore"

const candidates = (names: ReadonlyArray<string>, field: Field): Array<number> =>
  patterns[field].map((pattern) => columnsWith(names, pattern)).find((found) => found.length > 0) ?? []

const formatOf = (names: ReadonlyArray<string>): FlowLogFormat => {
  const has = (pattern: string): boolean => columnsWith(names, whole(pattern)).length > 0
  if (has("idorigh")) return "zeek"
  if (has("(?:pkt)?srcaddr") && has("logstatus|interfaceid|accountid|vpcid|tgwid|pktsrcaddr")) return "aws"
  if (has("srcaddr") && has("srcport") && has("protocol") && has("start|end|version|tcpflags")) return "aws"
  if ((has("sa") && has("da") && has("pr")) || (has("srcaddr") && has("firstseen") && has("srcport"))) return "nfdump"
  return has("firstdetected") && has("lastdetected") && (has("reportedby") || !has(`${from}${port}`))
    ? "explorer"
    : "csv"
}

/** Whether these cells name the two ends of a flow. */
export const isHeader = (cells: ReadonlyArray<string>): boolean => {
  const names = cells.map(bare)
  const has = (...fields: Array<Field>): boolean => fields.some((field) => candidates(names, field).length > 0)
  return has("source", "packetSource") && has("destination", "packetDestination")
}

type Columns = Record<Field, number>

/** What the bare names alone show. */
export const columnsByName = (names: ReadonlyArray<string>): Columns =>
  Rec.map(spellings, (_, field) => candidates(names, field)[0] ?? none)

const ambiguous = (what: string): never => {
  throw unreadable(`has ${what}. Name the columns src_ip, src_port, dst_ip, dst_port and protocol`)
}

/** A column that is only called "Port" is the destination's, unless it stands after the source and before that. */
const assignPorts = (at: Columns, ports: ReadonlyArray<number>): void => {
  const [first, second, third] = ports
  if (first === undefined || (at.sourcePort !== none && at.destinationPort !== none)) return
  const endBefore = (column: number): number =>
    Math.max(none, ...[at.source, at.destination].filter((end) => end < column))
  if (second !== undefined) {
    const [ofSource, ofDestination] = [at.source, at.destination].map((end) =>
      ports.find((column) => endBefore(column) === end)
    )
    if (third !== undefined || ofSource === undefined || ofDestination === undefined) {
      return ambiguous('several columns called "Port", and does not say whose each is')
    }
    at.sourcePort = ofSource
    if (at.destinationPort === none) at.destinationPort = ofDestination
  } else if (at.destinationPort !== none) {
    if (endBefore(first) === at.source) at.sourcePort = first
  } else if (at.sourcePort === none && first === at.source + 1 && first < at.destination) {
    ambiguous('one column called "Port", which stands beside the source and may be its port')
  } else {
    at.destinationPort = first
  }
}

const keyColumns: ReadonlyArray<readonly [Field, string]> = [
  ["source", "source"],
  ["destination", "destination"],
  ["sourcePort", "source port"],
  ["destinationPort", "destination port"],
  ["protocol", "protocol"]
]

/** workloader's sheet starts with these four, under any names. A name that means something else rules that out. */
const assignByPosition = (at: Columns, names: ReadonlyArray<string>): void => {
  const fields = ["source", "destination", "destinationPort", "protocol"] as const
  const taken = new Set(Object.values(at))
  const fits = (field: Field, column: number): boolean =>
    at[field] === column || (at[field] === none && !taken.has(column) && names[column] !== ignored)
  const hasOtherPort = names.some((name, column) => column !== 2 && /(?<!re|ex|im|trans|sup)port/.test(name))
  if (names.length < fields.length || hasOtherPort || !fields.every(fits)) return
  fields.forEach((field, column) => (at[field] = column))
}

/** Reads a header. It throws where a column that is needed is missing, or could be either of two. */
export const layoutOf = (header: ReadonlyArray<string>, named?: FlowLogFormat): Layout => {
  const names = header.map(bare)
  const format = named ?? formatOf(names)
  const at = columnsByName(names)
  for (const [field, what] of keyColumns) {
    const found = candidates(names, field).map((column) => quoted(header[column] ?? ""))
    if (found.length > 1 && format !== "explorer") ambiguous(`two columns for the ${what}, ${found[0]} and ${found[1]}`)
  }
  if (at.source === none) at.source = at.packetSource
  if (at.destination === none) at.destination = at.packetDestination
  // An export has two columns for each type of label, and an org may call a type "Port" or "Address".
  if (format === "explorer" && names.includes("port")) at.sourcePort = at.destinationPort = none
  assignPorts(at, columnsWith(names, anyPort))
  if (format === "csv") assignByPosition(at, names)

  // Where replies are records of their own, only the source port shows which records those are.
  const needsSourcePort = format === "aws" || format === "nfdump"
  const missing = keyColumns.filter(([field]) => at[field] === none && (needsSourcePort || field !== "sourcePort"))
  if (missing.length > 0) {
    const list = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(missing.map(([, what]) => `the ${what}`))
    throw unreadable(`has no column for ${list}. Its header is ${quoted(header.join(","))}`)
  }
  // nfdump counts its own records, of which one connection has many.
  if (format === "nfdump") at.count = none
  return {
    format,
    width: header.length,
    at,
    // A gateway logs a packet as it comes and as it goes, on one interface but with another address of its own.
    placeColumns: [...columnsWith(names, placeColumn), ...(at.packetSource === none ? [] : [at.source])],
    namesRoles: /^(?:consumer|client|orig|initiator)/.test(names[at.source] ?? "")
  }
}
