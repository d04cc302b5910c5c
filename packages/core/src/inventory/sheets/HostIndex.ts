import { parseAddress } from "../../base/addresses/address.js"
import { ensure } from "../../base/runtime/ensure.js"
import { folded } from "./text.js"

/** What a host is known by. A name is folded, and is empty where the host has none. */
export interface Identity {
  readonly hostname: string
  readonly name: string
  /** In canonical text. */
  readonly addresses: ReadonlyArray<string>
}

export const foldedName = (text: string | null | undefined): string => (text ? folded(text).replace(/\.$/, "") : "")

/** The first part of a full hostname. Anything else has none. */
export const shortFormOf = (name: string): string | undefined =>
  parseAddress(name) === undefined ? /^([\w-]+)\.[\w.-]+$/.exec(name)?.[1] : undefined

/** Whether two folded names are the same, or one is short for the other. */
export const areAlike = (a: string, b: string): boolean => a === b || shortFormOf(a) === b || shortFormOf(b) === a

interface Entry<A> extends Identity {
  readonly item: A
}

type Entries<A> = ReadonlyArray<Entry<A>>

class ByName<A> {
  private readonly whole = new Map<string, Array<Entry<A>>>()
  private readonly short = new Map<string, Array<Entry<A>>>()

  add(name: string, entry: Entry<A>): void {
    if (name === "") return
    ensure(this.whole, name, () => []).push(entry)
    const short = shortFormOf(name)
    if (short !== undefined) ensure(this.short, short, () => []).push(entry)
  }

  exactly(name: string): Entries<A> {
    return this.whole.get(name) ?? []
  }

  /** Those under the name's short form, or under its full forms. */
  otherForms(name: string): Entries<A> {
    const short = shortFormOf(name)
    return (short === undefined ? this.short.get(name) : this.whole.get(short)) ?? []
  }
}

export type Match<A> =
  | { readonly found: A | undefined }
  /** `doubtful` ones have only a form of the name, and are at other addresses. */
  | { readonly because: "several" | "doubtful"; readonly candidates: ReadonlyArray<A> }

/** Past this many namesakes, no search is made among them, so that a sheet of nothing else stays quick. */
const mostNamesakes = 100

/**
 * Finds the host that a row means, among workloads or among other rows.
 *
 * The very same name is tried first, then its short or full form, and then the address. Two hosts whose hostnames differ
 * are never taken for one by a name alone. Of several that fit, the one that also has the row's name or address is meant.
 */
export class HostIndex<A> {
  private readonly hostnames = new ByName<A>()
  private readonly names = new ByName<A>()
  private readonly namesWithoutHostname = new ByName<A>()
  private readonly addresses = new Map<string, Array<Entry<A>>>()

  add(item: A, identity: Identity): void {
    const entry = { ...identity, item }
    this.hostnames.add(entry.hostname, entry)
    this.names.add(entry.name, entry)
    if (entry.hostname === "") this.namesWithoutHostname.add(entry.name, entry)
    for (const address of entry.addresses) ensure(this.addresses, address, () => []).push(entry)
  }

  find(wanted: Identity): Match<A> {
    const { hostname, name } = wanted
    const { hostnames, names, namesWithoutHostname: plain } = this
    const [same, alike] =
      hostname === ""
        ? [
            [names.exactly(name), hostnames.exactly(name)],
            [hostnames.otherForms(name), names.otherForms(name)]
          ]
        : [
            [hostnames.exactly(hostname), plain.exactly(name), plain.exactly(hostname)],
            [hostnames.otherForms(hostname), plain.otherForms(hostname), name === "" ? names.exactly(hostname) : []]
          ]
    const hasAny = (entries: Entries<A>): boolean => entries.length > 0
    const [sure, likely] = [same.find(hasAny), alike.find(hasAny)]
    const entries = sure ?? likely ?? this.atAddressOf(wanted)
    const first = entries.slice(0, mostNamesakes)
    if (entries.length > mostNamesakes) return { because: "several", candidates: itemsOf(first) }
    const own = new Set(wanted.addresses)
    const sharesAddress = ({ addresses }: Entry<A>): boolean => addresses.some((address) => own.has(address))
    const possible =
      sure || own.size === 0 ? first : first.filter((one) => one.addresses.length === 0 || sharesAddress(one))
    if (hasAny(first) && !hasAny(possible)) return { because: "doubtful", candidates: itemsOf(first) }
    const candidates = itemsOf(narrowed(narrowed(possible, sharesAddress), (one) => name !== "" && one.name === name))
    return candidates.length > 1 ? { because: "several", candidates } : { found: candidates[0] }
  }

  /** An address alone tells only where one of the two has no name but its address, or their names agree. */
  private atAddressOf({ hostname, name, addresses }: Identity): Entries<A> {
    const isNameless = (one: Entry<A>): boolean =>
      one.hostname === "" && (one.name === "" || one.addresses.includes(one.name))
    return addresses
      .flatMap((address) => this.addresses.get(address)?.slice(0, mostNamesakes) ?? [])
      .filter((one) => (hostname === "" && name === "") || isNameless(one) || (name !== "" && one.name === name))
  }
}

const itemsOf = <A>(entries: Entries<A>): Array<A> => [...new Set(entries.map(({ item }) => item))]

const narrowed = <A>(entries: Entries<A>, test: (entry: Entry<A>) => boolean): Entries<A> =>
  entries.some(test) ? entries.filter(test) : entries
