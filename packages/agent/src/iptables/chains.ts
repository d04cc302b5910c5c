// The agent's own iptables chains. The statements for INPUT are kept in FIREBREAK-INPUT, to which the first rule of INPUT
// jumps, and so for each chain of each table. Nothing else of the host's is changed.
//
// iptables commits one table of one family at a time, and `--test` does not ask the kernel. So rules are first rehearsed
// in chains that return before their first statement, where the kernel checks them and no packet meets them.
import { Effect } from "effect"
import { families, type Family, familyOf } from "../addresses.js"
import { Failure } from "../Failure.js"
import type { CustomRule } from "../protocol.js"
import type { Endpoint } from "../rules/exemptions.js"
import { isOneRule } from "./parameters.js"
import { linesOf, listChains, programs, restore, type Script } from "./programs.js"

export type Rules = ReadonlyArray<CustomRule>

const [inForce, rehearsed] = ["FIREBREAK-", "FIREBREAK-TRY-"]

const hooks = ["PREROUTING", "INPUT", "FORWARD", "OUTPUT", "POSTROUTING"]
const tables = ["filter", "mangle", "nat"]

export const isOwnChain = (name: string): boolean => name.startsWith(inForce)

interface OwnChain {
  readonly table: string
  readonly hook: string
  readonly statements: ReadonlyArray<string>
}

const chainsOf = (rules: Rules, family: Family): Array<OwnChain> => {
  const all = rules.flatMap(({ ipVersion, statements }) => (ipVersion === `${family}` ? (statements ?? []) : []))
  return tables.flatMap((table) =>
    hooks.flatMap((hook) => {
      const own = all.filter(({ tableName, chainName }) => tableName === table && chainName === hook)
      return own.length === 0 ? [] : { table, hook, statements: own.map(({ parameters }) => parameters) }
    })
  )
}

const scriptFor = <A extends { readonly table: string }>(
  chains: Array<A>,
  commands: (chain: A) => Array<string>
): Script => tables.map((table) => [table, chains.filter((chain) => chain.table === table).flatMap(commands)])

const refuseUnsafe = (rules: Rules): Effect.Effect<void, Failure> => {
  const unsafe = rules.find(
    ({ statements }) => statements?.length === 0 || statements?.some(({ parameters }) => !isOneRule(parameters))
  )
  return unsafe === undefined
    ? Effect.void
    : new Failure({
        message: `${unsafe.rule.href} has a statement that is not one plain rule. Write it again to see why`
      })
}

/** iptables names a line of its input, which the operator has never seen. */
const withStatement = (rules: Rules, script: Script, failure: Failure): Failure => {
  const { message } = failure
  const line = linesOf(script)[Number(/line:? (\d+)/.exec(message)?.[1]) - 1]
  if (line === undefined) return failure
  const [, hook = "", parameters] = /^-[AI] (?:FIREBREAK-(?:TRY-)?)?(\w+) (.*)/.exec(line) ?? []
  const source = rules.find(({ statements }) => statements?.some((each) => each.parameters === parameters))
  const said = message.replace(/ (Error occurred at line: \d+|line \d+:?)/, "")
  if (source) return new Failure({ message: `${said}, in ${source.rule.href}: ${hook} ${parameters}` })
  const advice = "The kernel refused a match or a target there, and its log says which"
  return new Failure({ message: `${said}. ${advice}. The rules are ${rules.map(({ rule }) => rule.href).join(", ")}` })
}

/** Makes the chains with the prefix hold just these rules, whatever an earlier run or another program has left. */
const write = (family: Family, prefix: string, rules: Rules): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const wanted = chainsOf(rules, family)
    const { chains: found, unreadable } = yield* listChains(programs[family])
    const ours = hooks.map((hook) => prefix + hook)
    const blind = wanted.find(({ table }) => unreadable.includes(table))
    if (blind !== undefined) {
      const message = `${programs[family]} cannot read its table ${blind.table}, which holds rules that were made with nft`
      return yield* new Failure({ message })
    }
    // A table may have become unreadable since the agent wrote to it. Chains can still be emptied by name.
    for (const table of unreadable) {
      for (const name of ours) yield* Effect.ignore(restore(programs[family], [[table, [`-F ${name}`]]]))
    }
    const stale = found.filter(
      ({ table, name }) =>
        ours.includes(name) && !wanted.some((each) => each.table === table && prefix + each.hook === name)
    )
    // Without the match, the legacy tables would see that the statements cannot be reached, and not check them.
    const guard = prefix === rehearsed ? ["-m comment --comment rehearsal -j RETURN"] : []
    const steps = [
      ...[...stale, ...wanted.map(({ table, hook }) => ({ table, name: prefix + hook }))].map(({ table, name }) => ({
        table,
        commands: [`:${name} - [0:0]`]
      })),
      ...found.map(({ table, name, rules }) => ({
        table,
        commands: rules.filter((rule) => rule === `-j ${prefix}${name}`).map((rule) => `-D ${name} ${rule}`)
      })),
      ...wanted.map(({ table, hook, statements }) => ({
        table,
        commands: [
          ...[...guard, ...statements].map((parameters) => `-A ${prefix}${hook} ${parameters}`),
          `-I ${hook} -j ${prefix}${hook}`
        ]
      }))
    ]
    const script = scriptFor(steps, ({ commands }) => commands)
    yield* Effect.mapError(restore(programs[family], script), (failure) =>
      wanted.length > 0 ? withStatement(rules, script, failure) : failure
    )
    // A chain to which somebody else jumps cannot be deleted. It is empty by now, which is enough.
    yield* Effect.ignore(
      restore(
        programs[family],
        scriptFor(stale, ({ name }) => [`-X ${name}`])
      )
    )
  })

const clear = (prefix: string): Effect.Effect<void, Failure> =>
  Effect.validateAll(families, (family) => write(family, prefix, []), { discard: true }).pipe(
    Effect.mapError(([first]) => first)
  )

/** Fails unless iptables and the kernel take all the rules. No packet is treated otherwise meanwhile. */
export const rehearse = (rules: Rules): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    yield* refuseUnsafe(rules)
    for (const family of families.filter((each) => chainsOf(rules, each).length > 0)) {
      yield* Effect.ensuring(write(family, rehearsed, rules), Effect.ignore(write(family, rehearsed, [])))
    }
  }).pipe(Effect.uninterruptible)

/** Puts rehearsed rules in force, in the place of those that are. */
export const install = (rules: Rules): Effect.Effect<void, Failure> =>
  rules.length === 0
    ? clear(inForce)
    : Effect.zipRight(
        refuseUnsafe(rules),
        Effect.forEach(families, (family) => write(family, inForce, rules), { discard: true })
      )

/** Removes what a run that was killed in a rehearsal has left. */
export const endRehearsal: Effect.Effect<void, Failure> = clear(rehearsed)

const inEachChain = (
  rules: Rules,
  commands: (hook: string, family: Family) => Array<string>
): Effect.Effect<Array<string>, Failure> =>
  Effect.forEach(families, (family) =>
    restore(
      programs[family],
      scriptFor(chainsOf(rules, family), ({ hook }) => commands(hook, family))
    )
  )

/** How the chains of the rules are listed, or null if one is missing or nothing leads to it. It reads no other chain. */
export const listingOf = (rules: Rules): Effect.Effect<string | null> =>
  inEachChain(rules, (hook) => [`-C ${hook} -j ${inForce}${hook}`, `-S ${inForce}${hook}`]).pipe(
    // A quota is listed as what is left of it.
    Effect.match({ onFailure: () => null, onSuccess: (texts) => texts.join("").replace(/--quota \d+/g, "") })
  )

/** Runs the work while the server's packets, and neighbour discovery, skip the rules. All others meet them as before. */
export const whileBypassed = <A>(
  rules: Rules,
  { addresses, port }: Endpoint,
  work: Effect.Effect<A>
): Effect.Effect<A, Failure> => {
  const matches = (family: Family): Array<string> => [
    ...addresses
      .filter((address) => familyOf(address) === family)
      .flatMap((address) => [`-d ${address} -p tcp --dport ${port}`, `-s ${address} -p tcp --sport ${port} ! --syn`]),
    ...(family === 6 ? [135, 136] : []).map((type) => `-p icmpv6 --icmpv6-type ${type}`)
  ]
  const edit = (command: "-I" | "-D") =>
    inEachChain(rules, (hook, family) =>
      matches(family).map((match) => `${command} ${inForce}${hook} ${match} -j RETURN`)
    )
  // If this fails, the next check finds the chains changed and writes them again.
  return Effect.ensuring(Effect.zipRight(edit("-I"), work), Effect.ignore(edit("-D")))
}
