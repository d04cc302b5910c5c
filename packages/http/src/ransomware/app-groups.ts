import { type AppGroup, AppGroupId, Ransomware, ServiceId } from "@firebreak/core"
import { AppGroupFigures, AppGroupPort } from "@firebreak/core/internal"
import { Effect, Schema } from "effect"
import { implement } from "../operations/Group.js"
import { collection, json, operation, org } from "../operations/Operation.js"
import { pageOf, unfiltered } from "../operations/resource.js"
import { LabelSummary } from "../wire/common.js"
import { href } from "../wire/forms.js"

const group = { href: href(AppGroupId), name: Schema.String, labels: Schema.Array(LabelSummary) }
const figures = { ...AppGroupFigures.fields, lastUpdatedAt: Schema.String }

const Port = Schema.Struct({ href: href(ServiceId), ...AppGroupPort.omit("service").fields, protocol: Schema.Int })

const api = {
  riskSummary: operation({
    method: "GET",
    path: `${org}/app_groups/risk_summary`,
    summary: "List the app groups with their ransomware protection, the least protected first",
    experimental: true,
    query: unfiltered,
    // Clients expect every group, and do not ask for more.
    defaultLimit: Infinity,
    reply: collection(Schema.Struct({ ...group, riskSummary: Schema.Struct({ ransomware: Schema.Struct(figures) }) }))
  }),
  riskDetails: operation({
    method: "GET",
    path: `${org}/app_groups/:id/risk_details`,
    params: { id: AppGroupId },
    summary: "Get how well each risky port is protected in an app group",
    experimental: true,
    versionIn: () => "active",
    reply: json(
      Schema.Struct({
        ...group,
        riskDetails: Schema.Struct({
          ransomware: Schema.Struct({ ...figures, workloadRiskSummaryByService: Schema.Array(Port) })
        })
      })
    )
  })
}

const named = ({ id, name, labels }: AppGroup) => ({ href: id, name, labels })

export const appGroups = implement("app_groups", api, {
  riskSummary: ({ orgId, query }) =>
    Effect.map(
      Effect.flatMap(Ransomware, (service) => service.appGroups(orgId)),
      (all) =>
        pageOf(
          all.map((one) => ({ ...named(one), riskSummary: { ransomware: one } })),
          query
        )
    ),
  riskDetails: ({ orgId, params }) =>
    Effect.map(
      Effect.flatMap(Ransomware, (service) => service.appGroup(orgId, params.id)),
      (one) => {
        const ports = one.ports.map((port) => ({ ...port, href: port.service, protocol: port.proto }))
        return { ...named(one), riskDetails: { ransomware: { ...one, workloadRiskSummaryByService: ports } } }
      }
    )
})
