import { DiscoveredVirtualServers, VirtualServers } from "@firebreak/core"
import { implement } from "../operations/Group.js"
import { fixedResourceHandlers, resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { discoveredVirtualServersApi, virtualServersApi } from "./api.js"

export const virtualServers = implement(
  "virtual_servers",
  virtualServersApi,
  resourceHandlers(VirtualServers, (server) => ({ ...presented(server), labels: server.labelRecords }))
)

export const discoveredVirtualServers = implement(
  "discovered_virtual_servers",
  discoveredVirtualServersApi,
  fixedResourceHandlers(DiscoveredVirtualServers, presented)
)
