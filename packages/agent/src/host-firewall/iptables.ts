import { Effect } from "effect"
import type { Family } from "../addresses.js"
import { isOwnChain } from "../iptables/chains.js"
import { listChains, restore, type Script } from "../iptables/programs.js"
import { type Backend, type Chain, isNetworkPlumbing, mark, openedMatches } from "./chains.js"

const roles: Record<string, "input" | "output"> = { INPUT: "input", OUTPUT: "output" }

const leadsToPlumbing = (rule: string): boolean => isNetworkPlumbing(/(?:^| )-[jg] (\S+)$/.exec(rule)?.[1] ?? "")

const isTheirs = (rule: string): boolean => !leadsToPlumbing(rule) && !isOwnChain(rule.replace(/^-j /, ""))

const inFilter = (commands: ReadonlyArray<string>): Script => [["filter", commands]]

/** The table `filter` of one iptables program. Its jumps to the chains of container networks are not listed, and stay. */
export const iptablesBackend = (program: string, family: Family): Backend => {
  const filter = Effect.map(listChains(program), ({ chains }) => chains.filter(({ table }) => table === "filter"))
  return {
    name: program,
    list: Effect.map(filter, (chains) => ({
      named: [],
      chains: chains.map(({ table, name, policy, rules }): Chain => ({
        table,
        name,
        base: policy === null ? null : { role: roles[name] ?? "other", declaration: policy },
        // Forwarding is listed whole, since all that it leads to is left alone.
        rules: name === "FORWARD" ? rules : rules.filter(isTheirs)
      }))
    })),
    familiesOf: () => [family],
    rewrite: ({ chains }) =>
      Effect.flatMap(filter, (found) => {
        const staying = (name: string): ReadonlyArray<string> =>
          found.find((chain) => chain.name === name)?.rules.filter(leadsToPlumbing) ?? []
        return restore(
          program,
          inFilter([
            ...chains.map(({ name, base }) => `:${name} ${base?.declaration ?? "-"} [0:0]`),
            ...chains.flatMap(({ name, rules }) => [
              `-F ${name}`,
              ...[...staying(name), ...rules].map((rule) => `-A ${name} ${rule}`)
            ])
          ])
        )
      }),
    open: (chains, opening) =>
      restore(
        program,
        inFilter(
          chains.flatMap((chain) =>
            openedMatches(chain, opening, (field, port) => `-p tcp --${field} ${port}`).map(
              (match) => `-I ${chain.name} ${match}-m comment --comment ${mark} -j ACCEPT`
            )
          )
        )
      )
  }
}
