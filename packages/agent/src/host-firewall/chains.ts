// The host's own firewall: the chains of other programs that filter what the host itself takes in and sends out.
import { type Effect, Schema } from "effect"
import type { Family } from "../addresses.js"
import type { Failure } from "../Failure.js"

export const Chain = Schema.Struct({
  table: Schema.String,
  name: Schema.String,
  /** Null for a chain that is reached only from others. */
  base: Schema.NullOr(
    Schema.Struct({
      /** `other` is for NAT, forwarding and all else that is left alone. */
      role: Schema.Literal("input", "output", "other"),
      /** Its policy, or all of its declaration, in the words of its program. */
      declaration: Schema.String
    })
  ),
  rules: Schema.Array(Schema.String)
})
export type Chain = typeof Chain.Type

/** A set, a map or another named thing that rules may refer to, with the text that declares it. */
export const Named = Schema.Struct({ table: Schema.String, name: Schema.String, text: Schema.String })

export const Listing = Schema.Struct({ chains: Schema.Array(Chain), named: Schema.Array(Named) })
export type Listing = typeof Listing.Type

/** The TCP ports to open, or all traffic. */
export type Opening = ReadonlyArray<number> | "all"

/** One of the programs through which a host may have a firewall. */
export interface Backend {
  readonly name: string
  readonly list: Effect.Effect<Listing, Failure>
  readonly familiesOf: (chain: Chain) => ReadonlyArray<Family>
  /** Gives the chains their declarations and rules. */
  readonly rewrite: (wanted: Listing) => Effect.Effect<unknown, Failure>
  /** Puts rules with the comment `mark` at the start of the chains. */
  readonly open: (chains: ReadonlyArray<Chain>, opening: Opening) => Effect.Effect<unknown, Failure>
}

export const mark = "firebreak-unpaired"

/** Container and virtual machine networks have tables and chains on the host's own hooks too. Those stay theirs. */
export const isNetworkPlumbing = (name: string): boolean =>
  /^(kube|docker|cni|cali|cilium|flannel|netavark|libvirt|lxd|incus)/i.test(name)

export const keyOf = ({ table, name }: Pick<Chain, "table" | "name">): string => `${table} ${name}`

export const isOnOwnHook = ({ base }: Chain): boolean => base !== null && base.role !== "other"

export const namedIn = ({ table, rules }: Chain, { named }: Listing): Listing["named"] => {
  const words = new Set(rules.join(" ").split(/[\s@",]+/))
  return named.filter((each) => each.table === table && words.has(each.name.replace(/.* /, "")))
}

/** A map may hold verdicts and jumps too. */
const partsOf = (chain: Chain, listing: Listing): Array<string> => [
  chain.base?.declaration ?? "",
  ...chain.rules,
  ...namedIn(chain, listing).map(({ text }) => text)
]

/** The chains, and all of the listing to which they lead. */
export const reachedFrom = (starts: ReadonlyArray<Chain>, listing: Listing): Set<Chain> => {
  const byKey = new Map(listing.chains.map((chain) => [keyOf(chain), chain]))
  const reached = new Set(starts)
  for (const chain of reached) {
    for (const [, name = ""] of partsOf(chain, listing)
      .join("\n")
      .matchAll(/(?:^|\s)(?:-[jg]|jump|goto) ([^\s,;]+)/g)) {
      const target = byKey.get(keyOf({ table: chain.table, name }))
      if (target !== undefined && !isNetworkPlumbing(name)) reached.add(target)
    }
  }
  return reached
}

/** A comment, or the name of a chain such as `ufw-reject-input`, is no verdict. */
const blocks = (text: string): boolean =>
  /(^|\s)(drop|reject|queue|nfqueue)($|[\s;,])/i.test(text.replace(/"(\\.|[^"\\])*"/g, ""))

/** The policy, rules and maps that can block a packet on its way through the chain, each with the place where it is. */
export const blockersOf = (chain: Chain, listing: Listing): Array<string> =>
  [...reachedFrom([chain], listing)].flatMap((each) =>
    partsOf(each, listing).flatMap((part) => (blocks(part) ? `${each.name} ${part}` : []))
  )

export const openedMatches = ({ base }: Chain, opening: Opening, tcp: (field: string, port: number) => string) =>
  opening === "all" ? [""] : opening.map((port) => `${tcp(base?.role === "input" ? "dport" : "sport", port)} `)
