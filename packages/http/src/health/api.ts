import { Schema } from "effect"
import { json, operation, org } from "../operations/Operation.js"
import { OptionalText } from "../wire/common.js"

const Status = Schema.Literal("normal", "warning", "critical")
const Usage = Schema.Struct({ status: Status, percent: Schema.NullOr(Schema.Number) })
const Names = Schema.Array(Schema.String)

const Node = Schema.Struct({
  hostname: Schema.String,
  ipAddress: Schema.String,
  type: Schema.Literal("core", "data"),
  runlevel: Schema.Int,
  uptimeSeconds: Schema.NullOr(Schema.Number),
  cpu: Usage,
  memory: Usage,
  disk: Schema.Array(Schema.Struct({ location: Schema.String, value: Usage })),
  // pylo reads the list one level higher than the specification puts it.
  services: Schema.Struct({ status: Status, services: Schema.Struct({ running: Names }), running: Names }),
  generatedAt: Schema.String
})

const HealthRecord = Schema.Struct({
  status: Status,
  type: Schema.Literal("standalone"),
  fqdn: Schema.String,
  availableSeconds: Schema.Number,
  notifications: Schema.Array(Schema.Struct({ status: Status, token: Schema.String, message: Schema.String })),
  listenOnlyModeEnabledAt: OptionalText,
  nodes: Schema.Array(Node),
  network: Schema.Struct({ replication: Schema.Array(Schema.Unknown) }),
  generatedAt: Schema.String
})

const get = { method: "GET", summary: "Get the server's health", reply: json(Schema.Array(HealthRecord)) } as const

export const healthApi = {
  get: operation({ ...get, path: "/health" }),
  getInOrg: operation({ ...get, path: `${org}/health` })
}
