import type { Reply } from "../api/client.js"
import type { Pickable } from "../ui/Picker.js"
import { identityOf, type NameOf, type Ref } from "./names.js"

/** One party to a rule. The entries of a scope and of an assertion are actors too. */
export type Actor = Reply<"secRules", "get">["consumers"][number]

export const allWorkloads: Actor = { actors: "ams" }

export const isAllWorkloads = ({ actors }: Actor): boolean => actors === "ams"
export const isByLabel = ({ label, label_group }: Actor): boolean => (label ?? label_group) !== undefined

const nouns = {
  label: "label",
  label_group: "group",
  workload: "workload",
  ip_list: "IP list",
  virtual_service: "virtual service",
  virtual_server: "virtual server"
} as const

const fields = ["label", "label_group", "workload", "ip_list", "virtual_service", "virtual_server"] as const

export const refsOf = (actors: ReadonlyArray<Actor>): Array<Ref> =>
  actors.flatMap((actor) => fields.flatMap((field) => actor[field] ?? []))

/** What an actor is called, whether or not it is an exclusion. */
export const describeActor = (actor: Actor, nameOf: NameOf): Pickable & { readonly key?: string | undefined } => {
  for (const field of fields) {
    const ref = actor[field]
    if (ref === undefined) continue
    const { key, text } = nameOf(ref)
    const kind = key === undefined ? nouns[field] : field === "label" ? key : `${key} group`
    return { id: identityOf(ref), kind, key, text }
  }
  return { id: actor.actors ?? "", text: isAllWorkloads(actor) ? "All workloads" : "Container hosts" }
}
