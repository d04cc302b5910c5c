import { DiscoveredVirtualServerId, VirtualServerId } from "@firebreak/core"
import { DiscoveredVirtualServerInput, queries, VirtualServerInput } from "@firebreak/core/internal"
import { Schema, Struct } from "effect"
import { org, policy } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi } from "../operations/resource.js"
import { Caps, LabelSummary, policyStamps, stamps } from "../wire/common.js"
import { href } from "../wire/forms.js"

export const virtualServersApi = resourceApi({
  path: `${policy}/virtual_servers`,
  nouns: ["a virtual server", "virtual servers"],
  experimental: true,
  id: VirtualServerId,
  query: query(queries.virtualServers),
  input: VirtualServerInput,
  record: Schema.Struct({
    href: href(VirtualServerId),
    ...VirtualServerInput.fields,
    labels: Schema.Array(LabelSummary),
    vipPort: Schema.NullOr(DiscoveredVirtualServerInput.fields.vipPort),
    caps: Caps,
    ...policyStamps
  })
})

/** Firebreak talks to no load balancer, so an operator registers what one would have discovered. */
export const discoveredVirtualServersApi = Struct.omit(
  resourceApi({
    path: `${org}/discovered_virtual_servers`,
    nouns: ["a load balancer's address and port", "the addresses and ports of load balancers"],
    experimental: true,
    id: DiscoveredVirtualServerId,
    query: query(queries.discoveredVirtualServers),
    input: DiscoveredVirtualServerInput,
    record: Schema.Struct({
      href: href(DiscoveredVirtualServerId),
      ...DiscoveredVirtualServerInput.fields,
      deleted: Schema.Boolean,
      ...stamps
    })
  }),
  "update"
)
