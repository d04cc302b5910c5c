// What the server's answer holds, and the words for it.
import type { Body, Reply } from "../api/client.js"
import { counted } from "../ui/format.js"
import { type Look, verdicts } from "../ui/marks.js"

export type Drawing = Reply<"trafficMap", "draw">
export type Node = Drawing["nodes"][number]
export type Link = Drawing["links"][number]
export type Verdict = Link["active"]["decision"]

/** Anything whose flows were summed up: a link, one of its services, or a shared service. */
export type Use = Pick<Link, "flows" | "active" | "draft">

export const policies = { active: "Active policy", draft: "Draft" }
export type Policy = keyof typeof policies

/** Which traffic a map is about, and how it is grouped. */
export interface Question {
  readonly traffic: Pick<Body<"trafficMap", "draw">, "labels" | "start_date" | "end_date">
  readonly by: ReadonlyArray<string>
  readonly open: string | null
  readonly isFolded: boolean
}

export type LinkQuestion = Omit<Body<"trafficMap", "flowsOfLink">, "max_results" | "fold_shared">

export type Ends = Pick<Link, "source" | "destination">

export const linkId = ({ source, destination }: Ends): string => `${source} ${destination}`

/** What the panel beside the map is about. */
export type Choice = { readonly node: string } | { readonly link: Ends } | "shared" | undefined

/** An answer with its nodes by key, under one of the policies. */
export interface View extends Drawing {
  readonly question: Question
  readonly policy: Policy
  readonly nodeOf: (key: string) => Node | undefined
  readonly nameOf: (key: string) => string
}

export const viewOf = (drawing: Drawing, question: Question, policy: Policy): View => {
  const nodes = new Map(drawing.nodes.map((node) => [node.key, node]))
  return { ...drawing, question, policy, nodeOf: (key) => nodes.get(key), nameOf: (key) => nodes.get(key)?.name ?? "" }
}

export const worstFirst: ReadonlyArray<Verdict> = ["blocked", "potentially_blocked", "allowed", "unknown"]

export const isPartly = (use: Use, policy: Policy): boolean =>
  use[policy].decision !== "allowed" && use[policy].allowed > 0

/** The verdict is that of the flow that fares worst, and "partly" says that others are allowed. */
export const lookOf = (use: Use, policy: Policy): Look => {
  const look = verdicts[use[policy].decision]
  return isPartly(use, policy) ? { ...look, text: `Partly ${look.text.toLowerCase()}` } : look
}

export const isChanged = ({ active, draft }: Use): boolean =>
  (["allowed", "potentially_blocked", "blocked"] as const).some((verdict) => active[verdict] !== draft[verdict])

export const linkName = ({ nameOf }: View, { source, destination }: Ends): string =>
  source === destination ? `Within ${nameOf(source)}` : `${nameOf(source)} to ${nameOf(destination)}`

export const servicesText = ({ services, num_services }: Link, most: number): string => {
  const shown = services.slice(0, most).map(({ service }) => service)
  return [...shown, ...(num_services > shown.length ? [`+${num_services - shown.length}`] : [])].join(" ")
}

/** What stands under a node's name. A group outside the caller's scope has no size but its hosts that were seen. */
export const sizeText = ({ kind, num_hosts, num_talking }: Node): string | undefined => {
  if (kind === "host" || kind === "address") return undefined
  if (kind !== "group") return counted(num_talking, "address", "addresses")
  return num_hosts === null ? `${counted(num_talking, "host")} seen` : counted(num_hosts, "host")
}
