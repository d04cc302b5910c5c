import {
  ContainerClusterId,
  ContainerProfileId,
  ContainerWorkloadId,
  LabelId,
  limits,
  VirtualServiceId
} from "@firebreak/core"
import {
  ClusterError,
  clusterFacts,
  ClusterNode,
  ClusterReport,
  ContainerClusterInput,
  ContainerProfileInput,
  EnforcementMode,
  explained,
  LabelTermInput,
  list,
  OptionalText,
  patchOf,
  queries,
  VisibilityLevel
} from "@firebreak/core/internal"
import { Predicate, Schema, Struct } from "effect"
import { body, emptyBody } from "../operations/body.js"
import { collection, created, json, noContent, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi, unfiltered } from "../operations/resource.js"
import { LegacyMode } from "../wire/aliases.js"
import { Caps, LabelSummary, stamps } from "../wire/common.js"
import { href, NestedHref, readId, RefShape, withForm } from "../wire/forms.js"
import { omittedWhenNull } from "../wire/write.js"
import { authenticateCluster } from "./credentials.js"

const clustersPath = `${org}/container_clusters` as const
const profilesPath = `${clustersPath}/:cluster/container_workload_profiles` as const
const experimental = true

const ClusterRecord = Schema.Struct({
  href: href(ContainerClusterId),
  ...ContainerClusterInput.fields,
  ...clusterFacts,
  nodes: Schema.Array(ClusterNode),
  errors: Schema.Array(
    Schema.Struct({
      ...ClusterError.fields,
      auditEvent: Schema.Struct({ href: href(ClusterError.fields.auditEvent, "event") })
    })
  ),
  online: Schema.Boolean,
  lastConnected: OptionalText,
  pceFqdn: OptionalText,
  /** Only the answer to a creation has it. */
  containerClusterToken: Schema.optional(Schema.String),
  updatedAt: Schema.String,
  caps: Caps
})

const BackendService = omittedWhenNull(Schema.Struct({ href: href(VirtualServiceId), name: Schema.String }))

const BackendRecord = Schema.Struct({
  name: Schema.String,
  kind: Schema.String,
  namespace: Schema.String,
  // Clients know the one object under both names.
  virtualService: BackendService,
  virtualServices: BackendService,
  ...Struct.pick(stamps, "createdAt", "updatedAt")
})

export const containerClustersApi = {
  ...resourceApi({
    path: clustersPath,
    nouns: ["a container cluster", "container clusters"],
    experimental,
    id: ContainerClusterId,
    query: query(queries.containerClusters),
    input: ContainerClusterInput,
    record: ClusterRecord
  }),
  replaceToken: operation({
    method: "POST",
    path: `${clustersPath}/:id/token`,
    summary: "Replace a container cluster's token with a new one, which is shown only this once",
    experimental,
    params: { id: ContainerClusterId },
    body: emptyBody,
    reply: created(Schema.Struct({ containerClusterToken: Schema.String }))
  }),
  serviceBackends: operation({
    method: "GET",
    path: `${clustersPath}/:id/service_backends`,
    summary: "List the service backends that a container cluster has reported",
    experimental,
    params: { id: ContainerClusterId },
    query: unfiltered,
    reply: collection(BackendRecord)
  })
}

const ProfileMode = Schema.Literal("unmanaged", ...LegacyMode.literals)

const readLabel = readId("label", LabelId.ast)

/** The Go client cannot leave an assignment out, so it sends an empty object for none. */
const Assignment = withForm(LabelId, {
  shape: RefShape,
  read: (json, place, path) =>
    Predicate.isRecord(json) && Object.keys(json).length === 0 ? undefined : readLabel(json, place, path)
})

const perKey = { max: limits.labelDimensions }

export const ContainerProfileBody = Schema.Struct({
  ...ContainerProfileInput.fields,
  labels: explained(
    Schema.optional(
      list(
        Schema.Struct({
          ...LabelTermInput.fields,
          assignment: explained(Schema.optional(Assignment), "The label that every pod gets, whatever it asks for.")
        }),
        perKey
      )
    ),
    "For each key, an `assignment` or a `restriction`; a pod gets no label of any other key."
  ),
  assignLabels: explained(
    Schema.optional(list(LabelId, perKey)),
    "The older view of the assignments, and a write to it replaces all of `labels`."
  ),
  mode: explained(
    Schema.optional(ProfileMode),
    "The older view of `managed` and `enforcement_mode`, in which `illuminated` is `visibility_only` and `enforced` is `full`."
  )
})

const TermLabel = Schema.Struct({ href: href(LabelId), value: Schema.String })

export const ContainerProfileRecord = Schema.Struct({
  href: NestedHref,
  ...ContainerProfileBody.fields,
  labels: Schema.Array(
    Schema.Struct({
      key: Schema.String,
      assignment: Schema.optional(TermLabel),
      restriction: Schema.optional(Schema.Array(TermLabel))
    })
  ),
  namespace: OptionalText,
  linked: explained(
    Schema.Boolean,
    "Whether the cluster has the profile's namespace now, in which case the profile cannot be deleted."
  ),
  ...stamps
})

const nestedProfileQuery = query(
  Schema.extend(
    queries.containerProfiles.pipe(Schema.omit("mode")),
    Schema.Struct({ mode: Schema.optional(ProfileMode) })
  )
)

/** `assign_labels` is a list of alternatives like any label filter, and a flat list is taken for one alternative. */
const profileQuery: typeof nestedProfileQuery = {
  ...nestedProfileQuery,
  read: (search, place) => {
    const text = search["assign_labels"]
    const isFlat = Predicate.isString(text) && /^\s*\[\s*["{]/.test(text)
    return nestedProfileQuery.read(isFlat ? { ...search, assign_labels: `[${text}]` } : search, place)
  }
}

const parents = { cluster: ContainerClusterId }

export const containerProfilesApi = {
  ...resourceApi({
    path: profilesPath,
    nouns: ["a container workload profile", "container workload profiles"],
    experimental,
    id: ContainerProfileId,
    parents,
    query: profileQuery,
    input: ContainerProfileBody,
    required: ["name"],
    record: ContainerProfileRecord
  }),
  updateMany: operation({
    method: "PUT",
    path: `${profilesPath}/update`,
    summary: "Make one change to many container workload profiles",
    experimental,
    params: parents,
    body: body(
      Schema.extend(
        patchOf(ContainerProfileBody.omit("name")),
        Schema.Struct({ containerWorkloadProfiles: list(ContainerProfileId, { max: limits.bulkItems }) })
      ),
      { echoes: [ContainerProfileRecord.pick("labels")] }
    ),
    reply: noContent
  })
}

export const ContainerWorkloadRecord = Schema.Struct({
  href: href(ContainerWorkloadId),
  name: Schema.String,
  namespace: Schema.String,
  node: OptionalText,
  containerCluster: Schema.Struct({ href: href(ContainerClusterId), name: Schema.String }),
  containerWorkloadProfile: Schema.Struct({ href: NestedHref }),
  labels: Schema.Array(LabelSummary),
  interfaces: Schema.Array(Schema.Struct({ name: Schema.String, address: Schema.String })),
  managed: Schema.Boolean,
  online: Schema.Boolean,
  enforcementMode: EnforcementMode,
  visibilityLevel: VisibilityLevel,
  logTraffic: Schema.Boolean,
  ...stamps
})

export const containerWorkloadsApi = {
  list: operation({
    method: "GET",
    path: `${org}/container_workloads`,
    summary: "List container workloads",
    experimental,
    query: query(queries.containerWorkloads),
    reply: collection(ContainerWorkloadRecord)
  }),
  get: operation({
    method: "GET",
    path: `${org}/container_workloads/:id`,
    summary: "Get a container workload",
    experimental,
    params: { id: ContainerWorkloadId },
    reply: json(ContainerWorkloadRecord)
  })
}

export const clusterProtocolApi = {
  report: operation({
    method: "PUT",
    path: "/agent/v1/cluster",
    atRoot: true,
    authenticate: authenticateCluster,
    summary: "Report a container cluster's nodes, namespaces, pods and service backends, with its token",
    body: body(ClusterReport),
    reply: noContent
  })
}
