import { Plus, Trash2 } from "lucide-react"
import { type ReactNode, useMemo } from "react"
import { type Caller, useCaller } from "../../api/caller.js"
import { type Body, type Reply } from "../../api/client.js"
import { Button } from "../../ui/Button.js"
import { Checkbox } from "../../ui/fields.js"
import { counted } from "../../ui/format.js"
import { type Actor, allWorkloads, isByLabel } from "../actors.js"
import { type Editable, type FieldsProps, isDeleted, required } from "../editing/Editable.js"
import {
  blankNaming,
  DescriptionField,
  NameField,
  type Naming,
  namingBody,
  namingLabels,
  namingOf
} from "../editing/parts.js"
import { type Scopes, ScopesPhrase } from "../phrases.js"
import { ActorPicker } from "../pickers.js"

export type Ruleset = Reply<"ruleSets", "get">

interface Values extends Naming {
  readonly enabled: boolean
  /** The whole org is a scope that holds `allWorkloads`, so that an empty one stands for nothing. */
  readonly scopes: Scopes
}

/** "3 allow rules and 1 deny rule". */
const countRules = ({ rules, deny_rules, ip_tables_rules }: Ruleset): string => {
  const lists = [
    [rules, "allow rule"],
    [deny_rules, "deny rule"],
    [ip_tables_rules, "iptables rule"]
  ] as const
  const counts = lists.flatMap(([list, noun]) => {
    const { length } = [...list].filter((rule) => !isDeleted(rule))
    return length === 0 ? [] : counted(length, noun)
  })
  return counts.length === 0 ? "no rules" : new Intl.ListFormat("en-GB").format(counts)
}

/** The scopes within which the caller may write, or undefined if they may anywhere. */
const ownScopes = ({ rule_set_scopes }: Caller): Scopes | undefined =>
  rule_set_scopes.some((scope) => scope.length === 0) ? undefined : rule_set_scopes

const scopeField = (index: number): string => (index === 0 ? "scopes" : `scope ${index + 1}`)

const ScopeFields = ({ values: { scopes }, set, record }: FieldsProps<Ruleset, Values>): ReactNode => {
  const own = ownScopes(useCaller())
  const change = (index: number) => (scope: Array<Actor>) => set({ scopes: scopes.with(index, scope) })
  return (
    <div className="stack tight">
      {scopes.map((scope, index) => (
        <div key={index} className="scope">
          <ActorPicker
            label={index === 0 ? "Scope" : `Scope ${index + 1}`}
            name={scopeField(index)}
            placeholder={own ? "Labels" : "Labels, or All workloads"}
            offers={own ? ["label", "label_group"] : ["all", "label", "label_group"]}
            value={scope}
            onChange={change(index)}
          />
          {scopes.length > 1 && (
            <Button
              variant="quiet"
              icon={Trash2}
              aria-label={`Remove scope ${index + 1}`}
              onPress={() => set({ scopes: scopes.toSpliced(index, 1) })}
            />
          )}
        </div>
      ))}
      <p className="muted small">
        {record === undefined ? "The rules apply" : `It has ${countRules(record)}. Rules apply`} within each scope, and
        within each label of a key. No traffic crosses from one to another.
        {own && (
          <>
            {" "}
            You may write within <ScopesPhrase scopes={own} />
          </>
        )}
      </p>
      <div className="row">
        <Button icon={Plus} onPress={() => set({ scopes: [...scopes, []] })}>
          Add a scope
        </Button>
      </div>
    </div>
  )
}

const Fields = (props: FieldsProps<Ruleset, Values>): ReactNode => {
  const { values, set, record } = props
  return (
    <>
      <NameField {...props} />
      <DescriptionField {...props} />
      {!record?.limits?.is_locked && (
        <>
          <ScopeFields {...props} />
          <div>
            <Checkbox label="Enabled" value={values.enabled} onChange={(enabled) => set({ enabled })} />
            {!values.enabled && <p className="muted small">None of its rules will allow or deny anything.</p>}
          </div>
        </>
      )}
    </>
  )
}

const Summary = ({ record }: { readonly record: Ruleset }): ReactNode => {
  const { scopes, rules, deny_rules, ip_tables_rules, update_type } = record
  const pending = [...rules, ...deny_rules, ...ip_tables_rules].filter((rule) => rule.update_type !== null).length
  return (
    <>
      <ScopesPhrase scopes={scopes} />{" "}
      <span className="muted">
        · {countRules(record)}
        {update_type === "update" && pending > 0 && `, with ${counted(pending, "pending change")}`}
      </span>
    </>
  )
}

const rulesetsFor = (caller: Caller): Editable<Ruleset, Values, Body<"ruleSets", "create">> => ({
  noun: "ruleset",
  routes: (client) => client.ruleSets,
  nameOf: ({ name }) => name,
  Summary,
  mayCreate: (may) => may("write", "rule_sets"),
  mayChange: ({ caps }) => caps.includes("write"),
  mayDelete: ({ limits }) => !limits?.is_locked,
  loss: () =>
    "Its rules go with it. Hosts that enforce policy will block what only they allow, and pass what only they deny.",
  blank: { ...blankNaming, enabled: true, scopes: [ownScopes(caller)?.[0] ?? []] },
  labels: { ...namingLabels, enabled: "Enabled", scopes: "Scope" },
  valuesOf: (ruleset) => ({
    ...namingOf(ruleset),
    enabled: ruleset.enabled,
    scopes: (ruleset.scopes.length === 0 ? [[]] : ruleset.scopes).map((scope) =>
      scope.length === 0 ? [allWorkloads] : scope
    )
  }),
  bodyOf: (values) => ({
    ...namingBody(values),
    enabled: values.enabled,
    scopes: values.scopes.map((scope, index) =>
      required(
        scopeField(index),
        scope,
        index === 0
          ? "Choose the labels that the rules are about."
          : `Scope ${index + 1} is empty. Choose its labels, or remove it.`
      ).filter(isByLabel)
    )
  }),
  Fields
})

export const useRulesets = (): ReturnType<typeof rulesetsFor> => {
  const caller = useCaller()
  return useMemo(() => rulesetsFor(caller), [caller])
}
