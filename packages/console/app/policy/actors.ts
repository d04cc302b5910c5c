import type { Reply } from "../api/client.js"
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

/** An actor by name. */
export interface Party {
  readonly kind?: string
  readonly text: string
  /** Set for a label and for a label group. */
  readonly key?: string | undefined
  readonly exclusion?: boolean | undefined
  readonly isAll?: boolean
}

export const describeActor = (actor: Actor, nameOf: NameOf): Party & { readonly id: string } => {
  for (const field of fields) {
    const ref = actor[field]
    if (ref === undefined) continue
    const { key, text } = nameOf(ref)
    const kind = key === undefined ? nouns[field] : field === "label" ? key : `${key} group`
    return {
      id: identityOf(ref),
      kind,
      key: isByLabel(actor) ? (key ?? "label") : undefined,
      text,
      exclusion: actor.exclusion
    }
  }
  const isAll = isAllWorkloads(actor)
  return { id: actor.actors ?? "", isAll, text: isAll ? "All workloads" : "Container hosts" }
}
