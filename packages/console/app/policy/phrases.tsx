// The parts from which rules, scopes and assertions are put into words. docs/reference/policy.md says what each means.
import { Fragment, type ReactNode } from "react"
import { messageOf } from "../api/problems.js"
import { Pill } from "../ui/marks.js"
import { type Actor, describeActor, type Party, refsOf } from "./actors.js"
import { type NameOf, type Ref, useNames } from "./names.js"
import "./policy.css"

export const joined = (parts: ReadonlyArray<ReactNode>, word: string): ReactNode =>
  parts.map((part, index) => (
    <Fragment key={index}>
      {index > 0 && word}
      {part}
    </Fragment>
  ))

/** Words that need names. Without them it shows nothing, since labels are grouped by their keys and would read wrongly. */
export const Worded = ({
  refs,
  children
}: {
  readonly refs: ReadonlyArray<Ref>
  readonly children: (nameOf: NameOf) => ReactNode
}): ReactNode => {
  const { nameOf, isLoading, error } = useNames(refs)
  if (error) return <span className="muted">The names could not be read. {messageOf(error)}</span>
  return isLoading ? (
    <span className="sentence muted" aria-busy>
      Loading…
    </span>
  ) : (
    <span className="sentence">{children(nameOf)}</span>
  )
}

type PillOf = (party: Party) => ReactNode

const plainPill: PillOf = ({ kind, text }) => <Pill kind={kind} text={text} />

/** From the narrowest to the widest, as in "web with shop and prod". Other keys follow. */
const keyOrder = ["role", "app", "env", "loc"]
const rankOf = (key: string): number => (keyOrder.includes(key) ? keyOrder.indexOf(key) : keyOrder.length)

/** Labels of one key are alternatives, and all the keys must hold. An exclusion needs some other label of its key. */
const labelPhrase = (entries: ReadonlyArray<Party>, pillOf = plainPill): ReactNode => {
  const keyOf = ({ key = "" }: Party): string => key
  const keys = [...new Set(entries.map(keyOf))].toSorted((a, b) => rankOf(a) - rankOf(b))
  const anyOf = (some: ReadonlyArray<Party>): ReactNode => {
    const pills = joined(some.map(pillOf), " or ")
    return some.length > 1 && some.length < entries.length ? <>({pills})</> : pills
  }
  const [plain, open]: [Array<ReactNode>, Array<ReactNode>] = [[], []]
  for (const key of keys) {
    const own = entries.filter((entry) => keyOf(entry) === key)
    const [included, excluded] = [own.filter(({ exclusion }) => !exclusion), own.filter(({ exclusion }) => exclusion)]
    const except = excluded.length > 0 && (
      <>
        {" "}
        <strong>except</strong> {anyOf(excluded)}
      </>
    )
    ;(included.length > 0 ? plain : open).push(
      <>
        {included.length > 0 ? anyOf(included) : `any ${key}`}
        {except}
      </>
    )
  }
  const [first = pillOf({ isAll: true, text: "All workloads" }), ...others] = plain
  const conditions = [...others, ...open]
  return (
    <>
      {first}
      {conditions.length > 0 && <> with {joined(conditions, " and ")}</>}
    </>
  )
}

/** One side of a rule, which matches when any of its alternatives does. */
export const partiesPhrase = (parties: ReadonlyArray<Party>, pillOf = plainPill): ReactNode => {
  const entries = parties.filter(({ key }) => key !== undefined)
  const exclusions = entries.filter(({ exclusion }) => exclusion)
  const hasAll = parties.some(({ isAll }) => isAll)
  const selectors = [
    ...(hasAll ? [exclusions] : []),
    ...(entries.length > (hasAll ? exclusions.length : 0) ? [entries] : [])
  ]
  const named = parties.filter(({ key, isAll }) => key === undefined && !isAll)
  const alternatives = [...selectors.map((selector) => labelPhrase(selector, pillOf)), ...named.map(pillOf)]
  return alternatives.length === 0
    ? "…"
    : joined(alternatives, entries.length > 1 || exclusions.length > 0 ? ", or " : " or ")
}

const partiesOf = (actors: ReadonlyArray<Actor>, nameOf: NameOf): Array<Party> =>
  actors.map((actor) => describeActor(actor, nameOf))

export const sidePhrase = (actors: ReadonlyArray<Actor>, nameOf: NameOf): ReactNode =>
  partiesPhrase(partiesOf(actors, nameOf))

export const scopesPhrase = (scopes: ReadonlyArray<ReadonlyArray<Party>>): ReactNode =>
  joined(
    (scopes.length === 0 ? [[]] : scopes).map((scope) => labelPhrase(scope)),
    "; and separately "
  )

export type Scopes = ReadonlyArray<ReadonlyArray<Actor>>

export const isUnscoped = (scopes: Scopes): boolean => scopes.every((scope) => scope.length === 0)

export const ScopesPhrase = ({ scopes }: { readonly scopes: Scopes }): ReactNode => (
  <Worded refs={refsOf(scopes.flat())}>
    {(nameOf) => scopesPhrase(scopes.map((scope) => partiesOf(scope, nameOf)))}
  </Worded>
)
