import { type CollectorFilter, CollectorFilterId, TrafficCollector } from "@firebreak/core"
import { CollectorFilterInput, explained } from "@firebreak/core/internal"
import { Schema } from "effect"
import { implement } from "../operations/Group.js"
import { org } from "../operations/Operation.js"
import { paged, resourceApi, resourceHandlers } from "../operations/resource.js"
import { presented, stamps } from "../wire/common.js"
import { href, withForm } from "../wire/forms.js"
import { omittedWhenNull } from "../wire/write.js"

const letters = { broadcast: "B", multicast: "M", unicast: "U" } as const

/** Terraform writes a word, and understands only its letter when it reads the setting back. */
const transmission = withForm<CollectorFilter["transmission"], CollectorFilter["transmission"]>(
  CollectorFilterInput.fields.transmission,
  {
    shape: Schema.Literal(...CollectorFilterInput.fields.transmission.literals, ...Object.values(letters)),
    read: (json) => Object.entries(letters).find(([, letter]) => letter === json)?.[0] ?? json,
    write: (word) => letters[word]
  }
)

const [port, text] = [omittedWhenNull(Schema.Int), omittedWhenNull(Schema.String)]

const api = resourceApi({
  path: `${org}/settings/traffic_collector`,
  nouns: ["a filter of the traffic collector", "the filters of the traffic collector"],
  experimental: true,
  id: CollectorFilterId,
  query: paged,
  input: Schema.Struct({
    ...CollectorFilterInput.fields,
    transmission: explained(transmission, "The kind of flow to act on, which is read back as `U`, `B` or `M`.")
  }),
  record: Schema.Struct({
    href: href(CollectorFilterId),
    transmission,
    action: CollectorFilterInput.fields.action,
    target: omittedWhenNull(
      Schema.Struct({ proto: Schema.Int, dstPort: port, dstIp: text, srcPort: port, srcIp: text })
    ),
    dataSource: text,
    network: text,
    ...stamps
  })
})

export const trafficCollector = implement("traffic_collector", api, resourceHandlers(TrafficCollector, presented))
