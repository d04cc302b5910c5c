/** The hosts of one role in one application and environment. */
export interface Group {
  readonly labels: { readonly app: string; readonly env: string; readonly role: string }
  readonly addresses: ReadonlyArray<string>
  /** A host that is switched off in the first week, and takes over in the second. */
  readonly standby: string | undefined
  readonly isWindows: boolean
}

/** Addresses outside the inventory. */
export interface Crowd {
  readonly labels?: undefined
  readonly addresses: ReadonlyArray<string>
  /** How many of them are about on one day. */
  readonly atOnce: number
}

export type Party = Group | Crowd

export interface Port {
  readonly proto: 6 | 17
  readonly first: number
  /** Each connection to a range takes a port of it at random. */
  readonly last: number
  /** Nothing comes back, as with syslog. */
  readonly isOneWay?: boolean
}

export const tcp = (first: number, last = first): Port => ({ proto: 6, first, last })
export const udp = (port: number): Port => ({ proto: 17, first: port, last: port })

export interface Habit {
  /** `now and then` is a person, who visits a few of all the rule's hosts on a working day. */
  readonly when: "always" | "working days" | "nightly" | "weekly" | "monthly" | "now and then"
  /** Which of the servers a client meets: every one, two that change daily, or the first. Or only the first client talks. */
  readonly who: "all" | "balanced" | "primary" | "leader"
}

/** One rule of the true policy. It allows its ports between each of its pairs. */
export interface TrueRule extends Habit {
  readonly pairs: ReadonlyArray<readonly [Party, Party]>
  readonly ports: ReadonlyArray<Port>
  /** The pairs that make use of it, where not all do. */
  readonly used?: ReadonlyArray<readonly [Party, Party]>
}

export interface Company {
  readonly groups: ReadonlyArray<Group>
  readonly crowds: ReadonlyArray<Crowd>
  readonly ipLists: Readonly<Record<string, ReadonlyArray<string>>>
  readonly rules: ReadonlyArray<TrueRule>
}

/** The connections of one day from one address to one port of another. */
export interface Sighting {
  readonly day: number
  readonly source: string
  readonly destination: string
  readonly proto: number
  readonly port: number
  readonly count: number
  readonly fate: "answered" | "one way" | "unanswered" | "rejected"
}
