import { Schema } from "effect"
import { explained } from "../../base/schema/descriptions.js"
import { defaulted, flag, integer } from "../../base/schema/fields.js"
import type { Verdict } from "../../evaluator/meaning/precedence.js"
import { trafficSelection } from "../connections/selection.js"
import type { ShownHost } from "../connections/shown.js"
import type { NamedRule } from "../decisions/names.js"
import { grouping, LinkChoice, type Node } from "./nodes.js"

const limit = (usual: number) => defaulted(integer(0, 100_000), usual)

export const MapRequest = Schema.Struct({
  ...trafficSelection,
  ...grouping,
  foldShared: explained(flag(false), "Leaves shared services, such as DNS and monitoring, out of the links."),
  limit: explained(limit(5000), "The most links, busiest first, 5,000 by default.")
})
export interface MapRequest extends Schema.Schema.Encoded<typeof MapRequest> {}

export const LinkRequest = Schema.Struct({
  ...trafficSelection,
  link: explained(LinkChoice, "The keys of the nodes at a link's ends, with the `by` and `open` of its map."),
  foldShared: explained(flag(false), "Leaves out the flows of shared services, as a map that folds them does."),
  limit: explained(limit(500), "The most flows, busiest first, 500 by default.")
})
export interface LinkRequest extends Schema.Schema.Encoded<typeof LinkRequest> {}

/** What a policy does with some flows. */
export interface Verdicts {
  /** That of the flow that fares worst. */
  readonly decision: Verdict
  readonly allowed: number
  readonly potentiallyBlocked: number
  readonly blocked: number
}

/** A flow here is one source, one destination and one port. */
export interface Use {
  readonly flows: number
  /** Those of the flows that were blocked or unanswered when they were recorded. */
  readonly attempts: number
  readonly connections: number
  readonly lastSeen: string
  readonly active: Verdicts
  readonly draft: Verdicts
}

export interface MapService extends Use {
  /** Such as `tcp/443`. */
  readonly service: string
  /** That of a service which has this port, if there is one. */
  readonly name: string | null
  readonly isShared: boolean
}

export interface MapLink extends Use {
  /** The keys of two nodes, which may be the same. */
  readonly source: string
  readonly destination: string
  readonly numServices: number
  /** The busiest, at most 20. */
  readonly services: ReadonlyArray<MapService>
}

export interface MapNode extends Node {
  /** Its hosts or addresses that have traffic on this map. */
  readonly numTalking: number
  /** All the hosts of a group that the caller may see. It is null for other nodes. */
  readonly numHosts: number | null
}

/** A service of a few servers that nearly every host uses, or of a few clients that nearly every host offers. */
export interface SharedService extends Use {
  /** The key of the node of those few. */
  readonly node: string
  readonly nodeName: string
  /** Whether they are its servers or its clients. */
  readonly side: "destination" | "source"
  readonly service: string
  readonly name: string | null
  /** The hosts at the other end. */
  readonly numHosts: number
}

export interface Drawing {
  /** Those at an end of one of `links`. */
  readonly nodes: ReadonlyArray<MapNode>
  /** The node that is shown host by host. It is null if none was asked for, or if that one has no traffic here. */
  readonly opened: MapNode | null
  readonly numLinks: number
  /** The busiest come first. */
  readonly links: ReadonlyArray<MapLink>
  readonly sharedServices: ReadonlyArray<SharedService>
  /** The links that have only shared services, and were left out for that. */
  readonly numFoldedLinks: number
}

export interface Ruling {
  readonly decision: Verdict
  /** The rules that settle it. There are none where nothing allows it. */
  readonly rules: ReadonlyArray<NamedRule>
}

export interface LinkFlow {
  readonly source: ShownHost
  readonly destination: ShownHost
  readonly service: string
  /** As it was recorded. */
  readonly outcome: "made" | "unanswered" | "blocked"
  readonly connections: number
  readonly days: number
  readonly lastSeen: string
  readonly active: Ruling
  readonly draft: Ruling
}

export interface LinkFlows {
  readonly numFlows: number
  /** The busiest come first. */
  readonly flows: ReadonlyArray<LinkFlow>
}
