// What `saved` has to put back.
//
// The agent never writes to the host's own firewall. But a packet must pass both, so an administrator often switches that
// firewall off to let policy rule, and the host would be wide open once the agent had gone. Such a chain gets its saved
// rules back. One that is still in use is as its administrator wants it, and no rule that is in force is ever removed.
import type { Family } from "../addresses.js"
import {
  type Backend,
  blockersOf,
  type Chain,
  isOnOwnHook,
  keyOf,
  type Listing,
  namedIn,
  reachedFrom
} from "./chains.js"

/** What one program held at pairing, and what it holds now. */
export interface History {
  readonly backend: Pick<Backend, "familiesOf">
  readonly saved: Listing
  readonly now: Listing
}

const closingPolicy = /^DROP$|\bpolicy drop\b/
const closingRule = /^(-j (DROP|REJECT)|(counter |log (prefix "[^"]*" )?)*(drop|reject))\b/

const closesByDefault = ({ base, rules }: Chain): boolean =>
  closingPolicy.test(base?.declaration ?? "") || closingRule.test(rules.at(-1) ?? "")

const namesake = (chain: Chain, { chains }: Listing): Chain | undefined =>
  chains.find((each) => keyOf(each) === keyOf(chain))

/** Whether anything with which the chain blocked at pairing still blocks. */
const isInUse = (chain: Chain, saved: Listing, now: Listing): boolean => {
  const [before, after] = [namesake(chain, saved), namesake(chain, now)]
  if (before === undefined || after === undefined) return false
  const present = new Set(blockersOf(after, now))
  return blockersOf(before, saved).some((blocker) => present.has(blocker))
}

const duty = (family: Family, { base }: Chain): string => `${family} ${base?.role}`

/** The families and directions that another firewall has taken over since pairing. The old one would cut what it admits. */
const takenOver = (histories: ReadonlyArray<History>): Set<string> =>
  new Set(
    histories.flatMap(({ backend, saved, now }) =>
      now.chains
        .filter((chain) => isOnOwnHook(chain) && closesByDefault(chain) && !isInUse(chain, saved, now))
        .flatMap((chain) => backend.familiesOf(chain).map((family) => duty(family, chain)))
    )
  )

/** What was added since, as by fail2ban, keeps its place ahead of what comes back. */
const merged = (saved: Chain, now: Listing): Chain => {
  const present = namesake(saved, now)?.rules ?? []
  const known = new Set(present)
  return { ...saved, rules: [...present, ...saved.rules.filter((rule) => !known.has(rule))] }
}

/** The chains and sets to write in one of the host's programs. None is one that forwarding or NAT leads to as well. */
export const toPutBack = ({ backend, saved, now }: History, all: ReadonlyArray<History>): Listing => {
  const taken = takenOver(all)
  const switchedOff = saved.chains.filter(
    (chain) =>
      isOnOwnHook(chain) &&
      blockersOf(chain, saved).length > 0 &&
      !isInUse(chain, saved, now) &&
      !backend.familiesOf(chain).some((family) => taken.has(duty(family, chain)))
  )
  const others = now.chains.filter((chain) => chain.base !== null && !isOnOwnHook(chain))
  const shared = new Set([...reachedFrom(others, now)].map(keyOf))
  const chains = [...reachedFrom(switchedOff, saved)].filter((chain) => !shared.has(keyOf(chain)))
  const present = new Set(now.named.map(keyOf))
  return {
    chains: chains.map((chain) => merged(chain, now)),
    named: [...new Set(chains.flatMap((chain) => namedIn(chain, saved)))].filter((each) => !present.has(keyOf(each)))
  }
}
