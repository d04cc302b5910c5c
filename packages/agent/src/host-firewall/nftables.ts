import { Effect } from "effect"
import { families } from "../addresses.js"
import { listTables, transact } from "../nft.js"
import { type Backend, type Chain, isNetworkPlumbing, keyOf, type Listing, mark, openedMatches } from "./chains.js"

const chainOf = (table: string, name: string, body: string): Chain => {
  // A long rule goes on in lines that are indented further.
  const lines = body.split(/\n(?=\t\t[^\t }])/).map((line) => line.trim())
  const declaration = lines.find((line) => line.startsWith("type "))
  const hook = /^type filter hook (input|output) /.exec(declaration ?? "")?.[1]
  const role = hook === "input" || hook === "output" ? hook : "other"
  return {
    table,
    name,
    base: declaration === undefined ? null : { role, declaration },
    rules: lines.filter((line) => !/^(type |comment "|$)/.test(line))
  }
}

const read = (table: string, text: string): Listing => {
  const blocks = Array.from(text.matchAll(/^\t(\w[\w ]*) (\S+) \{\n([^]*?)^\t\}$/gm))
  return {
    chains: blocks.flatMap(([, kind, name = "", body = ""]) => (kind === "chain" ? chainOf(table, name, body) : [])),
    named: blocks.flatMap(([text, kind, name]) =>
      kind === "chain" || kind === "flowtable" ? [] : { table, name: `${kind} ${name}`, text }
    )
  }
}

const isTheirs = (family: string, name: string): boolean =>
  ["ip", "ip6", "inet"].includes(family) && !/^firebreak($|_)/.test(name) && !isNetworkPlumbing(name)

const commit = (commands: ReadonlyArray<string>) =>
  commands.length === 0 ? Effect.void : transact(`${commands.join("\n")}\n`)

/**
 * The tables that were written with nft, as by firewalld or from /etc/nftables.conf. The chains that iptables lists are
 * left to it, since nft cannot load all that it shows of them, and iptables cannot read all that nft writes.
 */
export const nftablesBackend = (ofIptables: ReadonlySet<string>): Backend => ({
  name: "nft",
  list: Effect.map(listTables(isTheirs), (tables) => {
    const listings = tables.map(([table, text]) => read(table, text))
    const chains = listings.flatMap(({ chains }) => chains).filter((chain) => !ofIptables.has(keyOf(chain)))
    return { chains, named: listings.flatMap(({ named }) => named) }
  }),
  familiesOf: ({ table }) => (table.startsWith("ip ") ? [4] : table.startsWith("ip6 ") ? [6] : families),
  rewrite: ({ chains, named }) =>
    commit([
      ...chains.map(({ table, name, base }) => `table ${table} {\nchain ${name} {\n${base?.declaration ?? ""}\n}\n}`),
      ...named.map(({ table, text }) => `table ${table} {\n${text}\n}`),
      ...chains.flatMap(({ table, name, rules }) => [
        `flush chain ${table} ${name}`,
        ...rules.map((rule) => `add rule ${table} ${name} ${rule}`)
      ])
    ]),
  open: (chains, opening) =>
    commit(
      chains.flatMap((chain) =>
        openedMatches(chain, opening, (field, port) => `tcp ${field} ${port}`).map(
          (match) => `insert rule ${chain.table} ${chain.name} ${match}accept comment "${mark}"`
        )
      )
    )
})
