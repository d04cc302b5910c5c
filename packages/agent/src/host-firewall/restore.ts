// What `firewall_restore` does to the host's own firewall. Pairing saves a copy of it. Unpairing puts back what has been
// switched off since, or opens the firewall with a marked rule at the start of each chain that can block.
//
// Only chains that the input and output hooks lead to are written, and none that forwarding or NAT leads to as well.
import { Effect, Option, Schema } from "effect"
import { existsSync } from "node:fs"
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { families } from "../addresses.js"
import { attempt, Failure } from "../Failure.js"
import { readSaved, replaceFile } from "../files.js"
import { isInstalled, listChains, programs, versionOf } from "../iptables/programs.js"
import { type Orders, write } from "../protocol.js"
import type { PairedState } from "../state.js"
import {
  type Backend,
  blockersOf,
  isOnOwnHook,
  keyOf,
  Listing,
  mark,
  namedIn,
  type Opening,
  reachedFrom
} from "./chains.js"
import { iptablesBackend } from "./iptables.js"
import { nftablesBackend } from "./nftables.js"
import { toPutBack } from "./switched-off.js"

const fileIn = (folder: string): string => join(folder, "host-firewall.json")

const Copy = Schema.Array(Schema.Struct({ backend: Schema.String, ...Listing.fields }))

const savedBy = (name: string, copy: typeof Copy.Type): Listing =>
  copy.find(({ backend }) => backend === name) ?? { chains: [], named: [] }

export const hasFirewallCopy = (folder: string): boolean => existsSync(fileIn(folder))

/** A host may have rules in both kinds of iptables at once. A table that nft has saved, as before iptables came, stays nft's. */
const backendsFor = (copy: typeof Copy.Type): Effect.Effect<Array<Backend>, Failure> =>
  Effect.gen(function* () {
    const backends: Array<Backend> = []
    const ofIptables = new Set<string>()
    for (const family of families) {
      const [usual, prefix] = [programs[family], family === 4 ? "ip" : "ip6"]
      const kinds = yield* Effect.filter([`${usual}-nft`, `${usual}-legacy`], isInstalled)
      const isSavedByNft = copy.some(({ chains }) =>
        chains.some(({ table, name }) => table === `${prefix} filter` && /^(IN|OUT)PUT$/.test(name))
      )
      for (const program of kinds.length > 0 ? kinds : [usual]) {
        const isOverNft = (yield* versionOf(program))?.includes("nf_tables")
        if (!isOverNft || !isSavedByNft) backends.push(iptablesBackend(program, family))
        if (!isOverNft) continue
        const saved = savedBy(program, copy).chains
        for (const { table, name } of [...saved, ...(yield* listChains(program)).chains]) {
          if (table !== "filter" || !isSavedByNft) ofIptables.add(keyOf({ table: `${prefix} ${table}`, name }))
        }
      }
    }
    return [...backends, nftablesBackend(ofIptables)]
  })

const cannot = (action: string, failures: ReadonlyArray<Failure>): Failure =>
  new Failure({ message: `Cannot ${action}: ${failures.map(({ message }) => message).join(". ")}` })

/** One program's failure does not keep the others from their work. */
const attemptAll = <A, B>(action: string, items: ReadonlyArray<A>, work: (item: A) => Effect.Effect<B, Failure>) =>
  Effect.mapError(Effect.validateAll(items, work), (failures) => cannot(action, failures))

const inEachBackend = <A>(
  action: string,
  work: (backend: Backend, now: Listing) => Effect.Effect<A, Failure>,
  copy: typeof Copy.Type = []
): Effect.Effect<Array<A>, Failure> =>
  backendsFor(copy).pipe(
    Effect.mapError((failure) => cannot(action, [failure])),
    Effect.flatMap((backends) =>
      attemptAll(action, backends, (backend) => Effect.flatMap(backend.list, (now) => work(backend, now)))
    )
  )

/** Takes out what an earlier unpairing has opened. */
const closeAgain = (backend: Backend, { chains }: Listing): Effect.Effect<unknown, Failure> => {
  const opened = chains.filter((chain) => isOnOwnHook(chain) && chain.rules.some((rule) => rule.includes(mark)))
  const closed = opened.map((chain) => ({ ...chain, rules: chain.rules.filter((rule) => !rule.includes(mark)) }))
  return backend.rewrite({ chains: closed, named: [] })
}

export const saveFirewallCopy = (folder: string): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    yield* removeFirewallCopy(folder)
    const copy = yield* inEachBackend("save a copy of the host's firewall", (backend, now) => {
      const chains = [...reachedFrom(now.chains.filter(isOnOwnHook), now)]
      const named = new Set(chains.flatMap((chain) => namedIn(chain, now)))
      return Effect.succeed({ backend: backend.name, chains, named: [...named] })
    })
    yield* replaceFile(fileIn(folder), write(copy))
  })

export const removeFirewallCopy = (folder: string): Effect.Effect<void, Failure> =>
  attempt(`remove ${fileIn(folder)}`, () => rm(fileIn(folder), { force: true }))

/** A firewall may have moved from one program to another, so all are read before any is written. */
const putBack = (copy: typeof Copy.Type, action: string): Effect.Effect<unknown, Failure> =>
  inEachBackend(
    action,
    (backend, now) => Effect.succeed({ backend, saved: savedBy(backend.name, copy), now }),
    copy
  ).pipe(Effect.flatMap((all) => attemptAll(action, all, (each) => each.backend.rewrite(toPutBack(each, all)))))

const open = (opening: Opening): Effect.Effect<unknown, Failure> =>
  inEachBackend("open the host's firewall", (backend, now) =>
    Effect.zipRight(
      closeAgain(backend, now),
      backend.open(
        now.chains.filter((chain) => isOnOwnHook(chain) && blockersOf(chain, now).length > 0),
        opening
      )
    )
  )

/** Carries out the server's last orders. To do so twice is harmless. */
export const restoreFirewall = (
  folder: string,
  { policy }: PairedState,
  { firewallRestore, portsLeftOpen, quarantined }: Orders
): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    if (quarantined) return
    if (firewallRestore === "disable") return yield* Effect.asVoid(open("all"))
    if (portsLeftOpen !== null) return yield* Effect.asVoid(open(portsLeftOpen))
    // An idle host's firewall is its administrator's alone, and so is all that they have changed in it.
    if (policy === null || policy.enforcementMode === "idle") return
    const copy = yield* readSaved(Copy, fileIn(folder))
    if (Option.isNone(copy)) return
    yield* putBack(copy.value, `put back the firewall that is saved in ${fileIn(folder)}`)
  })
