import { Effect, Either, Schema } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import { patchOf } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { checkOnePerKey } from "../../inventory/labels/rules.js"
import { usesOf } from "../../inventory/labels/usage.js"
import type { View } from "../../records/catalog/View.js"
import { labelsOf } from "../../records/labels.js"
import { ServiceId, withoutEmptyRange } from "../../records/services.js"
import {
  type VirtualService,
  VirtualServiceId,
  VirtualServiceInput,
  virtualServiceKind
} from "../../records/virtual-services.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import { containsAddress } from "../../store/resources/address-filter.js"
import { bulk, bulkCreate, type BulkResult } from "../../store/resources/bulk.js"
import { extending, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { contains, describedFilters, externalDataFilters, labelled, refersTo } from "../../store/resources/filters.js"
import type { Patch } from "../../store/resources/Resource.js"
import { Conditions } from "../../store/resources/revise.js"
import { draftCrud, type DraftCrud, policyResource } from "../../store/versions/drafts.js"
import type { AtVersion } from "../../store/versions/history.js"
import { entriesIn, portFilter, protocolFilter } from "../services/filters.js"

const entriesOf = ({ service, servicePorts }: VirtualService, view: View): ReturnType<typeof entriesIn> =>
  entriesIn(view, service === null ? servicePorts : [service])

export const virtualServices = policyResource({
  kind: virtualServiceKind,
  capability: "virtual_services",
  input: VirtualServiceInput,
  id: (tx) => VirtualServiceId.make(tx.uuid()),
  adjust: (patch) => {
    if (patch.service) return { ...patch, servicePorts: patch.servicePorts ?? [] }
    return patch.servicePorts?.length ? { ...patch, service: null } : patch
  },
  build: (fields, { tx, stored }) =>
    (fields.service === null) === (fields.servicePorts.length === 0)
      ? invalid([], "must have exactly one of `service` and `servicePorts`")
      : Either.map(checkOnePerKey(tx.view, fields.labels), () => ({
          ...fields,
          servicePorts: fields.servicePorts.map(withoutEmptyRange),
          ...stored
        })),
  within: ({ labels }, reach) => reach.coversLabels(labels),
  filters: {
    ...describedFilters,
    ...externalDataFilters,
    labels: labelled(({ labels }: VirtualService) => [labels]),
    service: refersTo(ServiceId, ({ service }: VirtualService) => [service]),
    port: portFilter(entriesOf),
    proto: protocolFilter(entriesOf),
    fqdn: contains(({ serviceAddresses }: VirtualService) => serviceAddresses.map(({ fqdn }) => fqdn)),
    ip: containsAddress(({ serviceAddresses }: VirtualService) => serviceAddresses.map(({ ip }) => ip))
  },
  details: ({ labels }, { view }) => ({ labelRecords: labelsOf(view, labels) }),
  usage: ({ id }, view) => {
    const uses = usesOf(view, { kind: virtualServiceKind.name, id })
    return { rule: uses.inRules, serviceBinding: uses.by("service_binding") }
  }
})

type Bulk = Write<ReadonlyArray<BulkResult<VirtualServiceId>>, InvalidInput>

const parseUpdate = parse(
  Schema.Struct({ id: VirtualServiceId, patch: patchOf(VirtualServiceInput), ...Conditions.fields })
)

export interface ShownVirtualService extends ShownBy<typeof virtualServices> {}
export interface VirtualServiceQuery extends QueryOf<typeof virtualServices>, AtVersion {}

type Operations = DraftCrud<VirtualServiceId, ShownVirtualService, VirtualServiceQuery, VirtualServiceInput>

export interface VirtualServiceUpdate extends Conditions {
  readonly id: VirtualServiceId
  readonly patch: Patch<VirtualServiceInput>
}

/** Services with labels of their own, which the workloads that they are bound to enforce. */
export class VirtualServices extends Effect.Service<VirtualServices>()("firebreak/VirtualServices", {
  effect: Effect.map(Store, (store) =>
    extending<Operations>(draftCrud(store, virtualServices))({
      /** Creates many virtual services in the draft, with a result for each. */
      bulkCreate: (orgId: OrgId, inputs: ReadonlyArray<VirtualServiceInput>): Bulk =>
        bulk(store, orgId, inputs, bulkCreate(virtualServices, "virtual_services.bulk_create")),

      /** Changes many virtual services in the draft, with a result for each. */
      bulkUpdate: (orgId: OrgId, updates: ReadonlyArray<VirtualServiceUpdate>): Bulk =>
        bulk(store, orgId, updates, {
          permission: ["virtual_services", "write"],
          event: "virtual_services.bulk_update",
          parse: parseUpdate,
          apply: (tx, { id, patch, ...conditions }) =>
            Either.map(virtualServices.update(tx, id, patch, conditions), () => id)
        })
    })
  )
}) {}
