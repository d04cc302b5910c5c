// The rules by which an address's history grows and shrinks. `records/address-history.ts` says what one is.
import { type AddressHistory, firstMark, type Holder, vacantMark } from "../../records/address-history.js"
import type { Stored } from "../../records/catalog/Kind.js"

export type History = Omit<AddressHistory, keyof Stored>

/** The holders, and the terms, that one address remembers. It bounds the cost of a write to an address that flaps. */
export const mostRemembered = 200

/** What an address without a record stands for: it has never been held, or only by this claim. */
export const untouchedHistory = (held?: { readonly workload: string; readonly revision: number }): History => ({
  holders: held === undefined ? [] : [{ mark: firstMark, workload: held.workload, untilSeconds: null }],
  terms: [{ sinceSeconds: 0, mark: firstMark }],
  lastMark: vacantMark,
  firstClaim: held?.revision ?? null,
  mistake: null
})

const withTerm = (history: History, mark: number, nowSeconds: number): History => {
  const last = history.terms.at(-1)
  if (last?.mark === mark) return history
  // The clocks of two servers may disagree, and the terms must stay in order.
  const sinceSeconds = Math.max(nowSeconds, last?.sinceSeconds ?? 0)
  const earlier = history.terms.filter((term) => term.sinceSeconds < sinceSeconds)
  return { ...history, terms: [...earlier, { sinceSeconds, mark }].slice(-mostRemembered) }
}

/** The holder gives the address up. */
export const released = (history: History, nowSeconds: number): History => {
  const holders = history.holders.map((holder) => ({ ...holder, untilSeconds: holder.untilSeconds ?? nowSeconds }))
  return withTerm({ ...history, holders }, history.firstClaim === null ? firstMark : vacantMark, nowSeconds)
}

/** The first claim was a mistake, so the address's past waits for a holder again. */
export const withdrawn = (history: History, mistake: History["mistake"]): History => ({
  ...history,
  holders: history.holders.filter(({ mark }) => mark !== firstMark),
  firstClaim: null,
  // The flows of an unproven claim's own time have a mark of their own.
  mistake: history.holders.some(({ isUnproven }) => isUnproven) ? history.mistake : mistake
})

export interface Claim {
  readonly workload: string
  readonly revision: number
  /** Whether somebody who may read all of the org's traffic says that the workload has the address. */
  readonly isVouchedFor: boolean
  /** Whether an earlier holder is the same host under another id. */
  readonly isSameHost: (earlier: string) => boolean
}

const withPast = (history: History, { workload, revision, isVouchedFor }: Claim): History => {
  if (history.firstClaim !== null) return history
  const first: Holder = { mark: firstMark, workload, untilSeconds: null, ...(!isVouchedFor && { isUnproven: true }) }
  return { ...history, holders: [first, ...history.holders], firstClaim: revision }
}

/** A workload takes a vacant address. One that comes back has its former mark, so that its flows merge as before. */
export const claimed = (vacant: History, claim: Claim, nowSeconds: number): History => {
  const { workload, isSameHost } = claim
  const history = withPast(vacant, claim)
  const holders = history.holders.map((holder) =>
    holder.workload === workload || isSameHost(holder.workload)
      ? { ...holder, workload, lastLabels: undefined, untilSeconds: null }
      : holder
  )
  // Flows of the first mark in a mistake's last second are taken for the mistaken workload's.
  const isAmbiguous = (mark: number): boolean => mark === firstMark && nowSeconds <= (history.mistake?.toSeconds ?? -1)
  const own = holders.findLast((each) => each.workload === workload && !each.isUnproven && !isAmbiguous(each.mark))
  if (own !== undefined) return withTerm({ ...history, holders }, own.mark, nowSeconds)
  const mark = history.lastMark + 1
  const all = [...holders, { mark, workload, untilSeconds: null }].slice(-mostRemembered)
  return withTerm({ ...history, holders: all, lastMark: mark }, mark, nowSeconds)
}

/** The history without what ended before a time. Null is one that says no more than having no record does. */
export const expired = (history: History, beforeSeconds: number): History | null => {
  const holders = history.holders.filter(({ untilSeconds }) => (untilSeconds ?? Infinity) >= beforeSeconds)
  const terms = history.terms.filter(
    (_, index) => (history.terms[index + 1]?.sinceSeconds ?? Infinity) >= beforeSeconds
  )
  const mistake = history.mistake !== null && history.mistake.toSeconds >= beforeSeconds ? history.mistake : null
  const isPlain = holders.every(({ mark, untilSeconds }) => mark === firstMark && untilSeconds === null)
  if (isPlain && terms.length === 1 && mistake === null) return null
  const isSame = holders.length === history.holders.length && terms.length === history.terms.length
  return isSame && mistake === history.mistake ? history : { ...history, holders, terms, mistake }
}
