import { IpLists } from "@firebreak/core"
import { implement } from "../operations/Group.js"
import { resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { ipListsApi } from "./api.js"

export const ipLists = implement("ip_lists", ipListsApi, resourceHandlers(IpLists, presented))
