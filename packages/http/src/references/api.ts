import { NameRequest, OptionalText, UsedObjectFields } from "@firebreak/core/internal"
import { Schema } from "effect"
import { body } from "../operations/body.js"
import { json, operation, org, policy } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { NestedHref } from "../wire/forms.js"

const named = { href: NestedHref, name: OptionalText }

export const referencesApi = {
  names: operation({
    method: "POST",
    path: `${policy}/names`,
    summary: "Find the names of the records that rules refer to",
    experimental: true,
    auditable: false,
    body: body(NameRequest),
    reply: json(Schema.Array(Schema.Struct({ ...named, key: OptionalText })))
  }),
  uses: operation({
    method: "GET",
    path: `${org}/uses`,
    summary: "List what keeps a label, label group, service or IP list from being deleted",
    experimental: true,
    query: query(UsedObjectFields),
    reply: json(
      Schema.Array(
        Schema.Struct({
          kind: Schema.String,
          activeOnly: Schema.Boolean,
          total: Schema.Int,
          listed: Schema.Array(Schema.Struct(named))
        })
      )
    )
  })
}
