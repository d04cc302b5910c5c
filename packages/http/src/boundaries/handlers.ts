import { Boundaries } from "@firebreak/core"
import { implement } from "../operations/Group.js"
import { resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { boundariesApi } from "./api.js"

export const boundaries = implement("enforcement_boundaries", boundariesApi, resourceHandlers(Boundaries, presented))
