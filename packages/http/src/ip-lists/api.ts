import { IpListId } from "@firebreak/core"
import { IpListInput, queries } from "@firebreak/core/internal"
import { Schema } from "effect"
import { tolerated } from "../operations/body.js"
import { inPieces } from "../operations/in-pieces.js"
import { policy } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi } from "../operations/resource.js"
import { policyStamps } from "../wire/common.js"
import { href } from "../wire/forms.js"
import { omittedWhenNull } from "../wire/write.js"

const unlessUnset = omittedWhenNull(Schema.String)

export const ipListsApi = inPieces(
  resourceApi({
    path: `${policy}/ip_lists`,
    nouns: ["an IP list", "IP lists"],
    id: IpListId,
    // The Python SDK's own tests send the second spelling.
    query: query(queries.ipLists, { ipAddress: ["ip_address", "ip_list"] }),
    input: IpListInput,
    echoes: [tolerated("size", "caps")],
    record: Schema.Struct({
      href: href(IpListId),
      ...IpListInput.fields,
      ipRanges: Schema.Array(
        Schema.Struct({ fromIp: Schema.String, toIp: unlessUnset, exclusion: Schema.Boolean, description: unlessUnset })
      ),
      fqdns: Schema.Array(Schema.Struct({ fqdn: Schema.String, description: unlessUnset })),
      ...policyStamps
    })
  })
)
