import type { ReactNode } from "react"
import { api } from "../api/client.js"
import type { Described } from "../ui/fields.js"
import { searchLabels } from "../ui/LabelPicker.js"
import { Picker } from "../ui/Picker.js"
import { type Actor, allWorkloads, describeActor, isAllWorkloads, isByLabel, refsOf } from "./actors.js"
import { identityOf, type Ref, rememberName, useNames } from "./names.js"
import { type PortEntry, portsFor, writePorts } from "./ports.js"
import { describeService, isNamed, type RuleService } from "./RuleSentence.js"

const byName = (text: string) => ({ name: text || undefined, max_results: 10 })

/** What is about to be deleted cannot be referred to. */
const refsTo = (
  records: ReadonlyArray<Ref & { readonly name: string; readonly key?: string; readonly update_type: string | null }>
): Array<Ref> =>
  records
    .filter(({ update_type }) => update_type !== "delete")
    .map((record) => rememberName(record, { text: record.name, key: record.key }))

/** The workloads whose name or hostname holds the text. */
export const searchWorkloads = async (text: string, signal: AbortSignal): Promise<Array<Ref>> => {
  const queries = [byName(text), ...(text === "" ? [] : [{ hostname: text, max_results: 10 }])]
  const found = await Promise.all(queries.map((query) => api.workloads.list({ query, signal })))
  return [...new Map(found.flat().map((workload) => [workload.href, workload])).values()].map((workload) =>
    rememberName(workload, { text: workload.name || workload.hostname || "Unnamed workload" })
  )
}

type Search = (text: string, signal: AbortSignal, key: string | undefined) => Promise<ReadonlyArray<Actor>>

const searches = {
  all: async (text) => ("all workloads".startsWith(text.toLowerCase()) ? [allWorkloads] : []),
  label: async (text, signal, key) =>
    (await searchLabels(key === undefined ? text : `${key}=${text}`, signal)).map((label) => ({
      label: rememberName(label, { text: label.value, key: label.key })
    })),
  label_group: async (text, signal, key) =>
    refsTo(await api.labelGroups.list({ query: { ...byName(text), key }, signal })).map((label_group) => ({
      label_group
    })),
  ip_list: async (text, signal) =>
    refsTo(await api.ipLists.list({ query: byName(text), signal })).map((ip_list) => ({ ip_list })),
  workload: async (text, signal) =>
    text === "" ? [] : (await searchWorkloads(text, signal)).map((workload) => ({ workload })),
  virtual_service: async (text, signal) =>
    refsTo(text === "" ? [] : await api.virtualServices.list({ query: byName(text), signal })).map(
      (virtual_service) => ({ virtual_service })
    )
} satisfies Record<string, Search>

/** The field that an actor of each kind has. */
export type Offer = keyof typeof searches

interface Field<A> extends Described {
  readonly name: string
  readonly placeholder?: string
  readonly value: ReadonlyArray<A>
  readonly onChange: (value: Array<A>) => void
}

interface ActorProps extends Field<Actor> {
  readonly offers: ReadonlyArray<Offer>
  /** For the members of a group, which have one key and cannot be exclusions. */
  readonly labelKey?: string
}

export const exclusionHint = "To leave a label out, type “not” before it."

const isPlainLabel = (actor: Actor): boolean => isByLabel(actor) && !actor.exclusion

/** Beside all workloads, a label would look as if it narrowed them, and it does not. So the later of the two stays. */
const withLatest = (actors: ReadonlyArray<Actor>): Array<Actor> => {
  const latest = actors.at(-1) ?? {}
  const yields = isAllWorkloads(latest) ? isPlainLabel : isPlainLabel(latest) ? isAllWorkloads : () => false
  return actors.filter((actor) => !yields(actor))
}

/** One side of a rule, a scope, or the members of a group. Whatever it holds stays, even of a kind that it does not offer. */
export const ActorPicker = ({ offers, labelKey, value, onChange, ...field }: ActorProps): ReactNode => {
  const { nameOf } = useNames(refsOf(value))
  const search = async (typed: string, signal: AbortSignal): Promise<Array<Actor>> => {
    const excluded = labelKey === undefined ? /^(?:!|(?:not|except)(?:\s|$))\s*(.*)/is.exec(typed)?.[1] : undefined
    const kinds = offers.filter((offer) => excluded === undefined || offer === "label" || offer === "label_group")
    const found = await Promise.all(
      kinds.map((offer) => {
        const find: Search = searches[offer]
        return find(excluded ?? typed, signal, labelKey)
      })
    )
    return found.flat().map((actor) => (excluded === undefined ? actor : { ...actor, exclusion: true }))
  }
  return (
    <Picker<Actor>
      {...field}
      value={value}
      onChange={(actors) => onChange(actors.length > value.length ? withLatest(actors) : actors)}
      describe={(actor) => {
        const { id, kind, text } = describeActor(actor, nameOf)
        return actor.exclusion ? { id: `not ${id}`, kind: `except ${kind}`, text } : { id, kind, text }
      }}
      search={search}
      searchKey={["actors", offers, labelKey]}
    />
  )
}

/** Services by name, and ports as they are typed. */
export const ServicePicker = ({
  takes,
  ...field
}: Field<RuleService> & {
  /** A rule takes ranges of TCP and UDP. A question takes one port, or another protocol. */
  readonly takes: "ranges" | "packets"
}): ReactNode => {
  const { nameOf } = useNames(field.value.filter(isNamed))
  const fits = ({ proto, to_port }: PortEntry): boolean =>
    takes === "ranges" ? proto === 6 || proto === 17 : to_port === undefined
  return (
    <Picker<RuleService>
      {...field}
      placeholder="A service, or a port such as tcp/443"
      describe={(service) => ({
        id: isNamed(service) ? identityOf(service) : writePorts(service),
        kind: isNamed(service) ? "service" : undefined,
        text: describeService(service, nameOf)
      })}
      search={async (text, signal) => [
        ...portsFor(text).filter(fits),
        ...refsTo(await api.services.list({ query: { ...byName(text), max_results: 30 }, signal }))
      ]}
      searchKey={["services", takes]}
    />
  )
}
