// The entries of an IP list as lines of text: "10.0.0.0/8", "10.0.0.5-10.0.0.9 # printers", "!10.1.0.0/16".
import type { Reply } from "../../api/client.js"
import { Mistake } from "../../api/problems.js"

export type IpList = Reply<"ipLists", "get">
type Range = IpList["ip_ranges"][number]
type Domain = IpList["fqdns"][number]

interface Noted {
  readonly description?: string | undefined
}

interface Notation<A extends Noted> {
  readonly field: string
  readonly write: (entry: A) => string
  readonly read: (text: string) => A
}

export const boundsOf = ({ from_ip, to_ip }: { readonly from_ip: string; readonly to_ip?: string | null }): string =>
  to_ip ? `${from_ip}-${to_ip}` : from_ip

export const ranges: Notation<Range> = {
  field: "ip_ranges",
  write: (range) => `${range.exclusion ? "!" : ""}${boundsOf(range)}`,
  read: (text) => {
    const [, not, from_ip, to_ip] = /^(!)?\s*([^\s!–-]+)(?:\s*[-–]\s*([^\s–-]+))?$/.exec(text) ?? []
    if (from_ip === undefined) throw new Mistake("ip_ranges", `“${text}” is not an address, a CIDR block or a range.`)
    return { from_ip, to_ip, exclusion: not !== undefined }
  }
}

export const domains: Notation<Domain> = { field: "fqdns", write: ({ fqdn }) => fqdn, read: (fqdn) => ({ fqdn }) }

/** A note's own line breaks would start new entries. */
const lineOf = <A extends Noted>({ write }: Notation<A>, entry: A): string =>
  entry.description ? `${write(entry)} # ${entry.description.replace(/\s+/g, " ")}`.trim() : write(entry)

export const writeLines = <A extends Noted>(notation: Notation<A>, entries: ReadonlyArray<A>): string =>
  entries.map((entry) => lineOf(notation, entry)).join("\n")

/** A line that has not been touched gives back its stored entry as it is. */
export const readLines = <A extends Noted>(
  notation: Notation<A>,
  text: string,
  stored: ReadonlyArray<A> = []
): Array<A> => {
  const known = new Map(stored.map((entry) => [lineOf(notation, entry), entry]))
  return text.split("\n").flatMap((written) => {
    const line = written.trim()
    const kept = known.get(line)
    if (kept !== undefined) return [kept]
    const [entries = "", ...note] = line.split("#")
    const description = note.join("#").trim() || undefined
    const items = entries.split(/[,;]/).flatMap((item) => item.trim() || [])
    if (items.length === 0 && description !== undefined)
      throw new Mistake(notation.field, `“${line}” would not be stored. Put a note after an entry, or remove the line.`)
    return items.map((item) => ({ ...notation.read(item), description }))
  })
}
