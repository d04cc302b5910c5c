import { NodeKind, Verdict } from "@firebreak/core/internal"
import { Schema } from "effect"
import { counted } from "../analysis/text.js"
import { OptionalText } from "../client/names.js"

const Verdicts = Schema.Struct({ decision: Verdict, allowed: Schema.Number })

const use = {
  flows: Schema.Number,
  attempts: Schema.Number,
  connections: Schema.Number,
  last_seen: Schema.String,
  active: Verdicts,
  draft: Verdicts
}
export type Use = Schema.Struct.Type<typeof use>

const service = { service: Schema.String, name: OptionalText, ...use }

export const Drawing = Schema.Struct({
  nodes: Schema.Array(
    Schema.Struct({
      key: Schema.String,
      kind: NodeKind,
      name: Schema.String,
      labels: Schema.Array(Schema.Struct({ key: Schema.String, value: Schema.String })),
      num_talking: Schema.Number,
      num_hosts: Schema.NullOr(Schema.Number)
    })
  ),
  num_links: Schema.Number,
  links: Schema.Array(
    Schema.Struct({
      source: Schema.String,
      destination: Schema.String,
      ...use,
      num_services: Schema.Number,
      services: Schema.Array(Schema.Struct(service))
    })
  ),
  shared_services: Schema.Array(
    Schema.Struct({
      node_name: Schema.String,
      side: Schema.Literal("source", "destination"),
      num_hosts: Schema.Number,
      ...service
    })
  ),
  num_folded_links: Schema.Number,
  unanswered_regions: Schema.Array(Schema.String)
})
export type Drawing = typeof Drawing.Type
export type Link = Drawing["links"][number]
export type Node = Drawing["nodes"][number]

export const servicesText = ({ services, num_services: total }: Link, most: number): string => {
  const shown = services.slice(0, most).map(({ service }) => service)
  return `${shown.join(" ")}${total > shown.length ? ` +${total - shown.length}` : ""}`
}

export const verdictText = ({ flows }: Use, { decision, allowed }: Use["active"]): string =>
  `${allowed > 0 && allowed < flows ? "partly " : ""}${decision.replace("_", " ")}`

export const namesIn = ({ nodes }: Drawing): ((key: string) => string) => {
  const names = new Map(nodes.map(({ key, name }) => [key, name]))
  return (key) => names.get(key) ?? key
}

/** What stands under a node's name, if anything. */
export const sizeText = ({ kind, num_hosts: all, num_talking: talking }: Node): Array<string> => {
  if (kind === "host" || kind === "address") return []
  if (kind === "group") return [counted(all ?? talking, "host")]
  return [`${talking.toLocaleString("en")} ${talking === 1 ? "address" : "addresses"}`]
}
