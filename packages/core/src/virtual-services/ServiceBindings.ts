import { Effect, Struct } from "effect"
import { Store, type Write } from "../catalog/Store.js"
import type { InvalidInput } from "../errors.js"
import { bulk, bulkCreate, type BulkResult } from "../resources/bulk.js"
import { crud } from "../resources/crud.js"
import { externalDataFilters, refersTo } from "../resources/filters.js"
import { asGiven, Resource } from "../resources/Resource.js"
import type { OrgId } from "../schema/ids.js"
import { WorkloadId, workloadKind } from "../workloads/model.js"
import {
  type ServiceBinding,
  ServiceBindingId,
  ServiceBindingInput,
  serviceBindingKind,
  VirtualServiceId,
  virtualServiceKind
} from "./model.js"

export const serviceBindings = new Resource({
  kind: serviceBindingKind,
  capability: "virtual_services",
  input: ServiceBindingInput,
  id: (tx) => ServiceBindingId.make(tx.uuid()),
  build: asGiven,
  within: ({ virtualService }, reach, { view }) =>
    reach.coversLabels(view.table(virtualServiceKind.active).get(virtualService)?.labels ?? []),
  filters: {
    ...externalDataFilters,
    virtualService: refersTo(VirtualServiceId, (binding: ServiceBinding) => [binding.virtualService]),
    workload: refersTo(WorkloadId, (binding: ServiceBinding) => [binding.workload])
  },
  details: (binding, { view }) => {
    const workload = view.table(workloadKind).get(binding.workload)
    return { workloadName: workload?.name ?? null, workloadHostname: workload?.hostname ?? null }
  }
})

/** Which workloads run which virtual services. A binding needs an active virtual service, and takes effect at once. */
export class ServiceBindings extends Effect.Service<ServiceBindings>()("firebreak/ServiceBindings", {
  dependencies: [Store.Default],
  effect: Effect.map(Store, (store) => ({
    ...Struct.omit(crud(store, serviceBindings), "update"),
    bulkCreate: (
      orgId: OrgId,
      inputs: ReadonlyArray<ServiceBindingInput>
    ): Write<ReadonlyArray<BulkResult<ServiceBindingId>>, InvalidInput> =>
      bulk(store, orgId, inputs, bulkCreate(serviceBindings, "service_binding.create"))
  }))
}) {}
