import { BoundaryId } from "@firebreak/core"
import { BoundaryInput, queries } from "@firebreak/core/internal"
import { Schema } from "effect"
import { policy } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi } from "../operations/resource.js"
import { parties } from "../rule-sets/records.js"
import { Caps, policyStamps } from "../wire/common.js"
import { href } from "../wire/forms.js"

export const boundaryFields = { href: href(BoundaryId), ...BoundaryInput.fields, ...parties }

export const boundariesApi = resourceApi({
  path: `${policy}/enforcement_boundaries`,
  nouns: ["an enforcement boundary", "enforcement boundaries"],
  id: BoundaryId,
  // The second spelling of each is Terraform's.
  query: query(queries.boundaries, {
    port: ["service_ports.port", "service_address.port"],
    proto: ["service_ports.proto", "service_address.proto"]
  }),
  input: BoundaryInput,
  record: Schema.Struct({ ...boundaryFields, caps: Caps, ...policyStamps })
})
