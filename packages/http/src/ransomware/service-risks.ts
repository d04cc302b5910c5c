import { type OrgId, Ransomware, type Service, type ServiceId } from "@firebreak/core"
import { RansomwareRisk } from "@firebreak/core/internal"
import { Effect, Schema } from "effect"
import type { Handled } from "../operations/Group.js"

/** A service's `risk_details`, which hold its mean protection when a list asks for that. */
export const ServiceRiskDetails = Schema.NullOr(
  Schema.Struct({
    ransomware: Schema.NullOr(
      Schema.Struct({ ...RansomwareRisk.fields, averageProtectionPercent: Schema.optional(Schema.Number) })
    )
  })
)

export const ProtectionOption = Schema.Struct({ includeRansomwareProtectionPercent: Schema.optional(Schema.Boolean) })

type ServiceRecord = { readonly href: ServiceId } & Pick<Service, "riskDetails">

/** Gives the function that adds the mean protection to a risky service's record. */
export const protectionOf = (orgId: OrgId): Handled<<R extends ServiceRecord>(record: R) => R> =>
  Effect.map(
    Effect.flatMap(Ransomware, ({ percentByService }) => percentByService(orgId)),
    (percents) => (record) => {
      const risk = record.riskDetails?.ransomware
      const averageProtectionPercent = percents.get(record.href) ?? 0
      return risk ? { ...record, riskDetails: { ransomware: { ...risk, averageProtectionPercent } } } : record
    }
  )
