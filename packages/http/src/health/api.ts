import { OptionalText, withLastKnownRevision } from "@firebreak/core/internal"
import { Schema } from "effect"
import { json, type Operation, operation, org } from "../operations/Operation.js"
import { authenticate } from "../server/credentials.js"

const Status = Schema.Literal("normal", "warning", "critical")
const Figure = Schema.NullOr(Schema.Number)
const Usage = Schema.Struct({ status: Status, percent: Figure })
const Names = Schema.Array(Schema.String)

const Entries = Schema.Array(
  Schema.Array(
    Schema.Struct({
      status: Status,
      name: Schema.String,
      type: Schema.Literal("percent", "string"),
      value: Schema.Union(Schema.Number, Schema.String)
    })
  )
)
export type Entries = typeof Entries.Type

const Node = Schema.Struct({
  hostname: Schema.String,
  ipAddress: Schema.String,
  type: Schema.Literal("core", "data"),
  runlevel: Schema.Int,
  uptimeSeconds: Figure,
  cpu: Usage,
  memory: Usage,
  disk: Schema.Array(Schema.Struct({ location: Schema.String, value: Usage })),
  services: Schema.Struct({
    status: Status,
    services: Schema.Record({ key: Schema.String, value: Names }),
    // pylo reads the lists one level higher than the specification puts them, and knows only these three.
    running: Schema.optional(Names),
    notRunning: Schema.optional(Names),
    partial: Schema.optional(Names)
  }),
  metrics: Schema.Array(Schema.Struct({ metric: Schema.String, entries: Entries, lastUpdatedAt: Schema.String })),
  generatedAt: Schema.String
})

const Replication = Schema.Struct({
  type: Schema.Literal("intracluster", "intercluster"),
  details: Schema.partial(
    Schema.Struct({
      databaseName: Schema.Literal("agent", "traffic"),
      primaryFqdn: Schema.String,
      replicaFqdn: Schema.String,
      masterFqdn: Schema.String,
      slaveFqdn: Schema.String,
      fqdn: Schema.String
    })
  ),
  value: Schema.Struct({ status: Status, lagSeconds: Figure })
})

/** The stable and the experimental record are served at one path, so this has the fields of both. */
const HealthRecord = Schema.Struct({
  status: Status,
  type: Schema.Literal("standalone", "leader", "member"),
  fqdn: Schema.String,
  availableSeconds: Schema.Number,
  notifications: Schema.Array(Schema.Struct({ status: Status, token: Schema.String, message: Schema.String })),
  listenOnlyModeEnabledAt: OptionalText,
  upgradePending: Schema.Boolean,
  nodes: Schema.Array(Node),
  network: Schema.Struct({ replication: Schema.Array(Replication) }),
  metric: Schema.Struct({
    metric: Schema.String,
    entries: Entries,
    lastUpdated: Schema.String,
    display: Schema.Literal("table", "join")
  }),
  generatedAt: Schema.String
})
export type HealthRecord = typeof HealthRecord.Type

/** A monitor must get its answer while the database is down, so its key is checked against what was last known. */
export const evenWithoutStorage: NonNullable<Operation["authenticate"]> = (request, sourceIp) =>
  withLastKnownRevision(authenticate(request, sourceIp))

const get = {
  method: "GET",
  summary: "Get the health of the servers",
  authenticate: evenWithoutStorage,
  reply: json(Schema.Array(HealthRecord))
} as const

export const healthApi = {
  get: operation({ ...get, path: "/health" }),
  getInOrg: operation({ ...get, path: `${org}/health` })
}
