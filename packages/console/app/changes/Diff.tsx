import { Link } from "@tanstack/react-router"
import { Minus, Pencil, Plus } from "lucide-react"
import type { ReactNode } from "react"
import { idOf } from "../api/client.js"
import type { Party } from "../policy/actors.js"
import { joined, partiesPhrase } from "../policy/phrases.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, type Look, Time } from "../ui/marks.js"
import "./changes.css"
import { actorsOf, entriesOf, itemsOf, unquoted } from "./notation.js"
import type { Change } from "./pending.js"

const actions = {
  create: { text: "New", tone: "good", icon: Plus },
  update: { text: "Changed", tone: "accent", icon: Pencil },
  delete: { text: "Deleted", tone: "bad", icon: Minus }
} satisfies Record<string, Look>

const nouns = new Map([
  ["rule_set", "Ruleset"],
  ["ip_list", "IP list"],
  ["enforcement_boundary", "Boundary"],
  ["rules", "Allow"],
  ["denyRules", "Deny"],
  ["ipTablesRules", "iptables"],
  ["addresses", "Address"],
  ["extraScope", "Sources outside the scope too"]
])

const nounOf = (name: string): string =>
  nouns.get(name) ??
  name
    .replaceAll("_", " ")
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (letter) => letter.toUpperCase())

const isSide = (field: string): boolean => field === "from" || field === "to"

const termsOf = (field: string, value: string): Array<Party> => {
  if (isSide(field)) return actorsOf(value)
  return (field === "services" ? itemsOf(value) : [value]).map((text) => ({ text: unquoted(text) }))
}

interface ValueProps {
  readonly field: string
  readonly value: string
  /** The value on the other line of a pair, or "" if that lacks the field. What it does not have is marked. */
  readonly other: string | null
}

const Terms = ({ field, value, other }: ValueProps): ReactNode => {
  const terms = termsOf(field, value)
  const others = new Set(termsOf(field, other ?? value).map((term) => JSON.stringify(term)))
  const pillOf = (term: Party): ReactNode => {
    const isNew = terms.includes(term) && !others.has(JSON.stringify(term))
    const Tag = isNew ? "mark" : "span"
    return (
      <Tag className="pill">
        {term.kind && <span className="muted">{term.kind}</span>} <span>{term.text}</span>
      </Tag>
    )
  }
  return (
    <span className="sentence">{isSide(field) ? partiesPhrase(terms, pillOf) : joined(terms.map(pillOf), " or ")}</span>
  )
}

const Rule = ({ value, other }: ValueProps): ReactNode => {
  const others = new Map(entriesOf(other ?? value))
  return (
    <div className="diff-rule">
      {entriesOf(value).map(([field, part]) => {
        const word = field === "services" ? "on" : nounOf(field).toLowerCase()
        if (field === "name")
          return (
            <span key={field} className="diff-name">
              {unquoted(part)}
            </span>
          )
        // A switch is written only where it is not as by default.
        return part === "true" || (field === "enabled" && part === "false") ? (
          <Terms
            key={field}
            field=""
            value={part === "true" ? word : "disabled"}
            other={others.has(field) ? null : ""}
          />
        ) : (
          <span key={field}>
            <span className="muted">{word}</span> <Terms field={field} value={part} other={others.get(field) ?? ""} />
          </span>
        )
      })}
    </div>
  )
}

const Line = ({ side, ...value }: ValueProps & { readonly side: "before" | "after" }): ReactNode => {
  const Sign = side === "before" ? Minus : Plus
  return (
    <li className="diff-line" data-tone={side === "before" ? "bad" : "good"}>
      <Sign role="img" aria-label={side === "before" ? "Removed" : "Added"} />
      <span className="diff-field">{nounOf(value.field)}</span>
      {/^(rules|\w+Rules)$/.test(value.field) ? (
        <Rule {...value} />
      ) : /^(from|to|services)$/.test(value.field) ? (
        <Terms {...value} />
      ) : (
        <span className="mono">{value.value}</span>
      )}
    </li>
  )
}

/** Where one rule has gone and one has come, they are shown as two forms of one, so that what differs is marked. */
const paired = (differences: Change["differences"]): Change["differences"] => {
  const [gone, come, ...others] = differences
  const isSwap =
    gone?.action === "delete" && come?.action === "create" && gone.field === come.field && others.length === 0
  return isSwap ? [{ ...gone, action: "update", after: come.after }] : differences
}

interface Props {
  readonly changes: ReadonlyArray<Change>
  /** Whether the objects are those of the draft, so that a name can lead to its page. */
  readonly isLinked?: boolean
  /** What stands before and after an object's name, such as its checkbox and its button. */
  readonly controls?: (change: Change) => { readonly start?: ReactNode; readonly end?: ReactNode }
}

const ObjectDiff = ({
  change,
  isLinked,
  controls
}: Omit<Props, "changes"> & { readonly change: Change }): ReactNode => {
  const { kind, name, object, action, edited, differences } = change
  const { start, end } = controls?.(change) ?? {}
  return (
    <div className="diff" role="group" aria-label={`${nounOf(kind)} ${name}`}>
      <div className="row">
        {start}
        {kind !== "firewall_settings" && <span className="muted">{nounOf(kind)}</span>}
        <strong>
          {isLinked && object && kind === "rule_set" && action !== "delete" ? (
            <Link to={`/policy/rulesets/${idOf(object)}`}>{name}</Link>
          ) : (
            name
          )}
        </strong>
        <Badge {...actions[action]} />
        <span className="diff-edited muted small">
          {edited && <Time at={edited.at} />}
          {edited?.name && ` by ${edited.name}`}
        </span>
        {end}
      </div>
      {differences.length === 0 ? (
        action === "update" && <p className="muted">It was edited, and says the same as before.</p>
      ) : (
        <Gradually items={paired(differences)} first={50}>
          {(shown) => (
            <ul>
              {shown.flatMap(({ field, before, after }, index) => [
                before !== null && <Line key={`-${index}`} side="before" field={field} value={before} other={after} />,
                after !== null && <Line key={`+${index}`} side="after" field={field} value={after} other={before} />
              ])}
            </ul>
          )}
        </Gradually>
      )}
    </div>
  )
}

/** Objects by name, each with the rules and fields that differ. */
export const Diff = ({ changes, ...rest }: Props): ReactNode => (
  <Gradually items={changes} first={50}>
    {(shown) => shown.map((change) => <ObjectDiff key={change.object?.href} change={change} {...rest} />)}
  </Gradually>
)
